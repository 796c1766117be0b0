import type { IdleTimer } from '../node/event-loop.ts';

import { runtime } from './runtime.ts';

export type { IdleTimer };

/** In workerd it advances only between I/O events. */
export const getTimeMs = (): number => performance.now();

let channel: InstanceType<typeof MessageChannel> | undefined;

/** A timer would take at least 4 ms, and a second in a background tab. */
function waitForMessage(): Promise<void> {
  channel ??= new MessageChannel();
  const { port1, port2 } = channel;
  return new Promise((resolve) => {
    port1.addEventListener('message', () => resolve(), { once: true });
    port1.start();
    port2.postMessage(0);
  });
}

/**
 * An edge runtime drops the pending events of a cancelled request. Calls take turns in one queue, so those of every later
 * request would wait for ever.
 */
export const yieldToEventLoop = (): Promise<void> => (runtime.isEdge ? Promise.resolve() : waitForMessage());

/** Never clears a timeout, since in workerd its id belongs to one request. That also makes `refresh` cheap. */
class DeadlineTimer implements IdleTimer {
  private readonly callback: () => void;
  private readonly delayMs: number;
  private deadlineMs = Infinity;
  /** When the pending timeout is due. Afterwards it counts as lost, as it is in workerd once its request has ended. */
  private dueMs = -Infinity;

  constructor(callback: () => void, delayMs: number) {
    this.callback = callback;
    this.delayMs = delayMs;
    this.refresh();
  }

  refresh(): void {
    const nowMs = getTimeMs();
    this.deadlineMs = nowMs + this.delayMs;
    if (nowMs >= this.dueMs) this.scheduleTimeout(nowMs);
  }

  close(): void {
    this.deadlineMs = Infinity;
  }

  private scheduleTimeout(nowMs: number): void {
    const dueMs = this.deadlineMs;
    try {
      // Where a timeout is an object, it would keep the process alive.
      setTimeout(() => this.handleTimeout(dueMs), dueMs - nowMs).unref?.();
      this.dueMs = dueMs;
    } catch {
      // workerd has no timers outside a request. The next `refresh` tries again.
    }
  }

  private handleTimeout(dueMs: number): void {
    if (dueMs !== this.dueMs) return;
    this.dueMs = -Infinity;
    if (this.deadlineMs === dueMs) this.callback();
    else if (this.deadlineMs !== Infinity) this.scheduleTimeout(getTimeMs());
  }
}

export const startIdleTimer = (callback: () => void, delayMs: number): IdleTimer =>
  new DeadlineTimer(callback, delayMs);

export const emitWarning = (message: string, code: string): void => console.warn(`[${code}] ${message}`);
