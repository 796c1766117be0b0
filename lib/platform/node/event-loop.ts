// Not the globals, which a user's fake timers replace.
const timers = process.getBuiltinModule('node:timers');

/** Resolves after pending I/O callbacks and timers have run. From an I/O callback, one immediate would precede both. */
export const yieldToEventLoop = (): Promise<void> =>
  new Promise((resolve) => timers.setImmediate(timers.setImmediate, resolve));

/** A monotonic clock. The first use of `performance` would load modules for milliseconds. */
export const getTimeMs = (): number => 1000 * process.uptime();

export interface IdleTimer {
  /** Restarts the delay, also after the timer has fired. */
  refresh(): void;
  close(): void;
}

/** A timer that does not keep the process alive. */
export const startIdleTimer = (callback: () => void, delayMs: number): IdleTimer =>
  timers.setTimeout(callback, delayMs).unref();

export const emitWarning = (message: string, code: string): void => process.emitWarning(message, { code });
