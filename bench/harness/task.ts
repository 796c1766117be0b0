// Imports nothing, so that pages can use it too.

/** One implementation of a benchmarked operation. */
export interface TimedTask {
  /** Runs the operation once, untimed, and throws if the result is incorrect. */
  verify(): Promise<void>;
  /** Runs the operation `callCount` times and returns the elapsed seconds. */
  time(callCount: number): Promise<number>;
}

/** Holds the last result, so that V8 cannot eliminate a call as dead code. */
const sink: { result?: unknown } = {};

/** Creates a task that runs in this process. If `run` returns a promise, each call is awaited before the next. */
export function createTask<T>(run: () => T, check: (result: Awaited<T>) => unknown): TimedTask {
  let isAsync = false;
  return {
    async verify() {
      const result = run();
      isAsync = result instanceof Promise;
      await check(await result);
    },
    async time(callCount) {
      const start = performance.now();
      if (isAsync) for (let call = 0; call < callCount; call++) sink.result = await run();
      else for (let call = 0; call < callCount; call++) sink.result = run();
      const seconds = (performance.now() - start) / 1000;
      sink.result = undefined;
      return seconds;
    },
  };
}
