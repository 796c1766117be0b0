import { canStartWorkers, canStopWorkers, getCoreCount, startIdleTimer } from '#platform';
import { getArenaPool } from './arena-pool.ts';
import { PoolWorker } from './pool-worker.ts';

/** Workers that have had no task for this long exit, and release their memory. */
const IDLE_TIMEOUT_MS = 10_000;

/** The workers of every async call of this thread. Each is started when a task first needs it. */
export class WorkerPool {
  readonly maxThreads = getCoreCount();
  private workers: PoolWorker[] = [];
  private hasFailedToStart = false;
  private readonly idleTimer = startIdleTimer(() => this.stopIfIdle(), IDLE_TIMEOUT_MS);

  /**
   * The worker with the shortest queue, which may still be starting. If all are busy and there are fewer than
   * `maxThreads`, it starts another. Undefined if none can be started.
   */
  selectWorker(maxThreads: number): PoolWorker | undefined {
    this.idleTimer.refresh();
    this.removeExitedWorkers();
    const worker = findLeastBusy(this.workers);
    const canStart = !this.hasFailedToStart && this.workers.length < Math.min(maxThreads, this.maxThreads);
    if (!canStartWorkers || !canStart || worker?.queue.length === 0) return worker;
    this.workers.push(new PoolWorker());
    return this.workers.at(-1);
  }

  private removeExitedWorkers(): void {
    this.hasFailedToStart ||= this.workers.some(({ hasExited, isReady }) => hasExited && !isReady);
    this.workers = this.workers.filter(({ hasExited }) => !hasExited);
  }

  private stopIfIdle(): void {
    if (!canStopWorkers) return;
    const isIdle = getArenaPool().isIdle && this.workers.every(({ isReady, hasExited }) => isReady || hasExited);
    this.removeExitedWorkers();
    if (isIdle) for (const worker of this.workers.splice(0)) worker.terminate();
    else this.idleTimer.refresh();
  }
}

/** Of several, the first, whose code is the most likely to be compiled. */
export const findLeastBusy = (workers: readonly PoolWorker[]): PoolWorker | undefined =>
  workers.reduce((best, worker) => (worker.queue.length < best.queue.length ? worker : best), workers[0]);

let workerPool: WorkerPool | undefined;

export function getWorkerPool(): WorkerPool {
  workerPool ??= new WorkerPool();
  return workerPool;
}
