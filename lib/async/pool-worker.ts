import { emitWarning, loadWorkerSupport, startWorker } from '#platform';
import type { WorkerListener, WorkerReply, WorkerThread } from '../platform/types.ts';
import { type AsyncSteps, runSteps, type Steps } from './steps.ts';
import { type CompressResult, type CompressTask, runTask } from './tasks.ts';

let lastWarning = '';

function warnOfFailure(problem: string, cause: unknown): void {
  const message = `${problem}, so lanepack works on the calling thread instead: ${(cause as Error)?.message ?? cause}`;
  // Tasks that fail together have one cause.
  if (message !== lastWarning) emitWarning(message, 'LANEPACK_WORKER');
  lastWarning = message;
}

/** A task that was given to a worker. Once it has settled, the worker no longer uses its memory. */
export class SubmittedTask {
  readonly task: CompressTask;
  readonly worker: PoolWorker;
  private reply: WorkerReply<CompressResult> | undefined = undefined;
  private readonly settlement = Promise.withResolvers<void>();

  constructor(task: CompressTask, worker: PoolWorker) {
    this.task = task;
    this.worker = worker;
  }

  get isSettled(): boolean {
    return this.reply !== undefined;
  }

  /** Never rejects. */
  get settled(): Promise<void> {
    return this.settlement.promise;
  }

  settle(reply: WorkerReply<CompressResult>): void {
    this.reply = reply;
    this.settlement.resolve();
  }

  /**
   * A task that has failed is retried on this thread. Bad data then throws its error with the class and code that a
   * message would lose, and a worker that exits loses no work.
   */
  *waitForResult(): AsyncSteps<CompressResult> {
    if (!this.reply) yield this.settled;
    const reply = this.reply as WorkerReply<CompressResult>;
    if ('result' in reply) return reply.result;
    const result = runTask(this.task);
    if (this.worker.isReady) warnOfFailure('A worker failed', reply.errorMessage);
    return result;
  }
}

/** A thread, which the constructor starts in later turns of the event loop, and its queue of tasks. */
export class PoolWorker implements WorkerListener<CompressResult> {
  /** Whether the thread has started. It stays true after an exit. */
  isReady = false;
  /** In the order in which the thread replies. */
  readonly queue: SubmittedTask[] = [];
  private thread: WorkerThread<CompressTask> | undefined = undefined;
  private exitReply: WorkerReply<CompressResult> | undefined = undefined;

  constructor() {
    runSteps(this.start()).catch((cause) => this.onExit(cause));
  }

  get hasExited(): boolean {
    return this.exitReply !== undefined;
  }

  submit(task: CompressTask): SubmittedTask {
    const submitted = new SubmittedTask(task, this);
    if (this.exitReply) {
      submitted.settle(this.exitReply);
    } else {
      this.post(task);
      this.queue.push(submitted);
    }
    return submitted;
  }

  pollReplies(): void {
    if (this.queue.length > 0) this.thread?.pollReplies();
  }

  terminate(): void {
    this.thread?.terminate();
  }

  onReady(): void {
    this.isReady = true;
    lastWarning = '';
  }

  onReply(reply: WorkerReply<CompressResult>): void {
    this.queue.shift()?.settle(reply);
    if (this.queue.length === 0) this.thread?.setReferenced(false);
  }

  onExit(cause: unknown): void {
    this.exitReply = { errorMessage: (cause as Error)?.message };
    if (!this.isReady) warnOfFailure('No worker could be started', cause);
    for (const task of this.queue.splice(0)) task.settle(this.exitReply);
  }

  private *start(): Steps {
    yield* loadWorkerSupport();
    const thread = startWorker<CompressTask, CompressResult>(this);
    yield;
    this.thread = thread;
    for (const { task } of this.queue) this.post(task);
  }

  private post(task: CompressTask): void {
    this.thread?.post(task);
    this.thread?.setReferenced(true);
  }
}
