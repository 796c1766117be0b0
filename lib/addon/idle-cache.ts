import { type IdleTimer, startIdleTimer } from '#platform';

const IDLE_MILLISECONDS = 5000;

/**
 * Large memory that is kept from one call to the next, and released after five seconds without use. V8 collects its whole heap,
 * the caller's rows included, for every 64 MB that is allocated outside it. A weak reference would not outlive that.
 */
export class IdleCache<T> {
  private value: T | undefined = undefined;
  private timer: IdleTimer | undefined = undefined;

  /** The caller owns the value until `put`. */
  take(): T | undefined {
    const { value } = this;
    this.value = undefined;
    return value;
  }

  put(value: T): T {
    this.value = value;
    this.timer ??= startIdleTimer(() => this.take(), IDLE_MILLISECONDS);
    this.timer.refresh();
    return value;
  }
}
