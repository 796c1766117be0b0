import { getTimeMs, yieldToEventLoop } from '#platform';

/** A turn of the event loop costs a few microseconds, so a slice can be short. */
const TIME_SLICE_MS = 1;

/** Tells long work on the calling thread when to yield to the event loop. All calls share one time slice. */
class YieldScheduler {
  private sliceStartMs = 0;
  private lastTurn: Promise<void> = Promise.resolve();

  get shouldYield(): boolean {
    return getTimeMs() - this.sliceStartMs >= TIME_SLICE_MS;
  }

  /** Callers resume in order, one in each turn of the event loop. */
  yieldTurn(): Promise<void> {
    this.lastTurn = this.lastTurn.then(yieldToEventLoop).then(() => {
      this.sliceStartMs = getTimeMs();
    });
    return this.lastTurn;
  }
}

export const scheduler = new YieldScheduler();
