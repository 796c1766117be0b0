import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { BufferSink } from '../serde/sinks.ts';
import { FileWriter } from '../serde/write.ts';
import { viewAsBytes } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import { getArenaPool } from './arena-pool.ts';
import type { PoolWorker, SubmittedTask } from './pool-worker.ts';
import { OutputPopulator } from './populate.ts';
import type { SharedArena } from './shared-memory.ts';
import type { AsyncSteps } from './steps.ts';
import { appendResult, createTask, getResult, type OutputFile, type RowGroupBatch } from './tasks.ts';
import { needsWarmUp, warmUp } from './warm-up.ts';
import { findLeastBusy, getWorkerPool } from './worker-pool.ts';

/** This thread waits for a task once it has compressed this many bytes of the row groups after it. */
const MAX_TRAILING_BYTES = 2 << 20;

interface QueueEntry {
  readonly task: SubmittedTask;
  readonly arena: SharedArena;
  readonly type: Type;
  /** The row groups of the same type that follow those of the task, which this thread has compressed meanwhile. */
  trailing?: FileWriter<BufferSink>;
}

/** Adds row groups to a file in order, whichever thread compresses them. Call `dispose` however the work ends. */
export class CompressionQueue {
  private readonly file: OutputFile;
  private readonly entries: QueueEntry[] = [];
  private readonly populator = new OutputPopulator();
  /** The arena of the next task, once it has been asked for. */
  private nextArena: SharedArena | undefined = undefined;

  constructor(file: OutputFile) {
    this.file = file;
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  /** Whether the oldest task has finished. */
  get hasResult(): boolean {
    for (const { task } of this.entries) if (!task.isSettled) task.worker.pollReplies();
    return this.entries[0]?.task.isSettled ?? false;
  }

  get hasFreeArena(): boolean {
    return this.nextArena !== undefined || getArenaPool().hasFree;
  }

  /** A worker such that at most `maxThreads` have tasks of this queue. Undefined if there is none. */
  selectWorker(maxThreads: number): PoolWorker | undefined {
    const workers = new Set(this.entries.filter(({ task }) => !task.isSettled).map(({ task }) => task.worker));
    return workers.size < maxThreads ? getWorkerPool().selectWorker(maxThreads) : findLeastBusy([...workers]);
  }

  /** Arrays that are built in this arena reach the next task without a copy. */
  *getNextArena(): AsyncSteps<SharedArena> {
    while (!this.hasFreeArena && !this.isEmpty) yield* this.collectResult();
    this.nextArena ??= yield* getArenaPool().acquire();
    return this.nextArena;
  }

  *submit(batch: RowGroupBatch, worker: PoolWorker): AsyncSteps {
    const arena = yield* this.getNextArena();
    const task = yield* createTask(batch, arena);
    yield;
    this.entries.push({ task: worker.submit(task), arena, type: batch.descriptor.type });
    this.nextArena = undefined;
  }

  /** Compresses each row group on this thread, in a step of its own. */
  *compressInline({ descriptor, rowGroups, isOnlyRowGroup, headerMetadata }: RowGroupBatch): AsyncSteps {
    for (const rowGroup of rowGroups) {
      while ((this.entries.at(-1)?.trailing?.sink.writer.byteOffset ?? 0) > MAX_TRAILING_BYTES)
        yield* this.collectResult();
      if (needsWarmUp(rowGroup)) yield* warmUp(this.file.compressor, rowGroup, descriptor.type);
      // Trailing row groups go to an arena, which has no huge pages, and an only one gets a buffer of its size.
      if (this.isEmpty && !isOnlyRowGroup) yield* this.populateOutput(rowGroup.getCanonicalSize());
      else yield;
      withScratch(() => this.getLastFile().addRowGroup(descriptor, rowGroup, isOnlyRowGroup, headerMetadata));
    }
    this.releaseNextArena();
  }

  /** Waits for the oldest task, and adds its row groups to the file. */
  *collectResult(): AsyncSteps {
    const { task, arena, type, trailing } = this.entries[0];
    yield* appendResult(this.file, yield* task.waitForResult(), type, this.populator);
    if (trailing) yield* appendResult(this.file, getResult(trailing), type, this.populator);
    this.entries.shift();
    getArenaPool().release(arena);
  }

  /** Workers only read the caller's memory, so this does not wait for them. */
  dispose(): void {
    this.releaseNextArena();
    for (const { task, arena } of this.entries.splice(0)) task.settled.then(() => getArenaPool().release(arena));
  }

  private populateOutput(byteLength: number): AsyncSteps {
    const { array, byteOffset } = this.file.sink.reserve(0);
    return this.populator.waitForPages(new Span(array, byteOffset, 1, byteLength));
  }

  private getLastFile(): FileWriter {
    const last = this.entries.at(-1);
    if (!last) return this.file;
    last.trailing ??= new FileWriter(
      new BufferSink(viewAsBytes(last.arena.allocate(1, 2 * MAX_TRAILING_BYTES))),
      this.file.compressor,
    );
    return last.trailing;
  }

  private releaseNextArena(): void {
    if (this.nextArena) getArenaPool().release(this.nextArena);
    this.nextArena = undefined;
  }
}
