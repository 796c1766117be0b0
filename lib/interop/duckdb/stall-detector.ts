import { getTimeMs } from '#platform';

const PROBE_DELAY_MS = 100;
const TIMEOUT_MS = 10_000;

/**
 * Each running query occupies a thread of Node's pool. If all threads run queries that wait for reads which need the
 * pool too, none can finish. This turns that deadlock into an error, and tells it from a slow source by a trivial task.
 */
export class StallDetector {
  private waitStartMs: number | undefined = undefined;
  /** Set while the task is queued. */
  private probe: { readonly startMs: number } | undefined = undefined;

  reset(): void {
    this.waitStartMs = this.probe = undefined;
  }

  /** Call it repeatedly while waiting. Returns the milliseconds since the first call after `reset`. */
  checkWait(): number {
    const nowMs = getTimeMs();
    this.waitStartMs ??= nowMs;
    if (!this.probe && nowMs - this.waitStartMs >= PROBE_DELAY_MS) void this.runProbe(nowMs);
    if (!this.probe || nowMs - this.probe.startMs < TIMEOUT_MS) return nowMs - this.waitStartMs;
    throw new Error(
      `The scan waits for a read, but Node's thread pool has had no free thread for ${TIMEOUT_MS} ms. ` +
        'Run fewer queries at once, or raise UV_THREADPOOL_SIZE',
    );
  }

  private async runProbe(startMs: number): Promise<void> {
    this.probe = { startMs };
    await crypto.subtle.digest('SHA-256', new Uint8Array(0));
    this.reset();
  }
}
