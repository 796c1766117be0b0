// Long work is written as a generator that yields between short steps, so that its caller decides when to pause it.
import { getTimeMs } from '#platform';
import { Span } from '../addon/span.ts';
import { scheduler } from './yield-scheduler.ts';

/** Work that never waits, so it can also be run synchronously. */
export type Steps<T = void> = Generator<void, T, void>;

/** Work that may also yield a promise, and is resumed once that has resolved. */
// biome-ignore lint/suspicious/noConfusingVoidType: it must accept the void that Steps yield
export type AsyncSteps<T = void> = Generator<Promise<unknown> | void, T, void>;

const STEP_MS = 0.2;
const MAX_STEP_GROWTH = 4;

/** Bounds the one step in which rows become much larger than those before. */
const MAX_STEP_ROWS = 256;
/** For rows that all have the same small size. */
export const MAX_SCALAR_STEP_ROWS = 8192;

const COPY_STEP_BYTES = 512 << 10;

/** Adapts the number of rows in a step to the time that the previous step took. No output may depend on it. */
export class StepSizer {
  private rowCount = 1;
  private readonly maxRowCount: number;

  private readonly stepMs: number;

  constructor(maxRowCount = MAX_STEP_ROWS, stepMs = STEP_MS) {
    this.maxRowCount = maxRowCount;
    this.stepMs = stepMs;
  }

  /** Calls `processRows` with the end of the next step within rows `[start, end)`, and returns its result. */
  runStep<T>(start: number, end: number, processRows: (stepEnd: number) => T): T {
    const { rowCount } = this;
    if (end - start < rowCount) return processRows(end);
    const startMs = getTimeMs();
    const result = processRows(start + rowCount);
    const growth = Math.min(this.stepMs / (getTimeMs() - startMs), MAX_STEP_GROWTH);
    this.rowCount = Math.min(Math.ceil(growth * rowCount), this.maxRowCount);
    return result;
  }

  /** Calls `processRows` for consecutive ranges that cover rows `[start, end)`. */
  *forEachRange(start: number, end: number, processRows: (start: number, end: number) => unknown): Steps {
    for (let row = start; row < end; yield) {
      this.runStep(row, end, (stepEnd) => {
        processRows(row, stepEnd);
        row = stepEnd;
      });
    }
  }

  forEachRow(rowCount: number, processRow: (row: number) => unknown): Steps {
    return this.forEachRange(0, rowCount, (start, end) => {
      for (let row = start; row < end; row++) processRow(row);
    });
  }
}

/** Yields each part of the target before it writes to it. */
export function* copyInParts(source: Span, target: Span['array'], byteOffset: number): Generator<Span, void> {
  for (let copiedBytes = 0; copiedBytes < source.byteLength; copiedBytes += COPY_STEP_BYTES) {
    const byteLength = Math.min(COPY_STEP_BYTES, source.byteLength - copiedBytes);
    yield new Span(target, byteOffset + copiedBytes, 1, byteLength);
    source.reinterpret(1, byteLength, copiedBytes).writeTo(target, byteOffset + copiedBytes);
  }
}

/** Runs the remaining steps now. */
export function finishSteps(steps: Steps): void {
  while (!steps.next().done);
}

/** What may end `runSteps` early, by throwing. */
export interface Cancellation {
  checkCanContinue(): void;
  raceAbort(promise: Promise<unknown>): Promise<unknown>;
}

/** Yields to the event loop between steps whenever the time slice is over. An error is thrown inside `steps`. */
export async function runSteps<T>(steps: AsyncSteps<T>, cancellation?: Cancellation): Promise<T> {
  for (let awaited: Promise<unknown> | undefined; ;) {
    try {
      if (awaited) await (cancellation?.raceAbort(awaited) ?? awaited);
      if (scheduler.shouldYield) await scheduler.yieldTurn();
      cancellation?.checkCanContinue();
    } catch (error) {
      steps.throw(error);
      throw error;
    }
    const { done, value } = steps.next();
    if (done) return value;
    awaited = value as Promise<unknown> | undefined;
  }
}
