import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { computeKernels } from '../addon/compute-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { ByteWidth, HighBits, Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray } from '../arrays/batched-array.ts';
import type { PhysicalArray, PhysicalEncoding } from '../arrays/physical-array.ts';
import { getSpacing, type IndexSelection } from '../arrays/selection.ts';
import type { SumAccumulator } from '../arrays/sum-accumulator.ts';
import { takeValues } from '../arrays/take.ts';
import { compareValues } from '../predicates/compare-values.ts';
import type { PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { CachedChild } from './cached-child.ts';
import { slicePhysical } from './sliced.ts';
import { ROWS_PER_SEARCH, SortedIndices } from './sorted-indices.ts';

/** Run `i` repeats `values[i]` up to, but not including, row `ends[i]`. */
export class RunEndArray extends BatchedArray {
  override readonly encoding = runEnd;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly ends: SortedIndices;
  readonly values: CachedChild;

  constructor(length: number, ends: PhysicalArray, values: PhysicalArray) {
    super();
    this.byteWidth = values.byteWidth;
    this.length = length;
    this.ends = new SortedIndices(ends, length);
    this.values = new CachedChild(values);
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const ends = this.ends.emitValues(list, this.length);
    const values = this.values.emitValues(list, this.length);
    list.addCommand(Command.expandRuns, this.byteWidth, this).addRange().addInteger(ends.length);
    list.addSpan(ends).addSpan(values).addBatch(out);
  }

  get(row: number, high?: HighBits): number {
    return this.values.getCached().get(this.findRun(row), high);
  }

  override getDouble(row: number): number {
    return this.values.getCached().getDouble(this.findRun(row));
  }

  private findRun(row: number): number {
    const run = this.ends.search(row + 1);
    if (run >= this.values.getCached().length) throw this.createError();
    return run;
  }

  /** The runs that overlap rows `[start, end)`, at least one. May allocate scratch memory. */
  private getRuns(start: number, end: number): { ends: Span; values: Span } {
    const { ends, values } = this;
    const isWhole = end - start === this.length;
    const lastRun = ends.array.length - 1;
    const first = isWhole ? 0 : Math.min(lastRun, ends.search(start + 1));
    const last = 1 + (isWhole ? lastRun : Math.max(first, Math.min(lastRun, ends.search(end))));
    return { ends: ends.getForRead(isWhole).slice(first, last), values: values.getForRead(isWhole).slice(first, last) };
  }

  override slice(start: number, end: number): RunEndArray {
    const { ends } = this;
    const first = ends.search(start + 1);
    const last = ends.search(end) + 1;
    if (first >= last || last > ends.array.length) throw this.createError();
    const values = slicePhysical(this.values.array, first, last);
    return new RunEndArray(end - start, ends.sliceAndShift(first, last, start), values);
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    const { ends, values } = this.getRuns(start, end);
    const matches = compareValues(values, predicate);
    // biome-ignore format: an array and its offset belong together
    const isValid = computeKernels.expandRunBits(start, end, ends.length, ends.array, ends.byteOffset,
      matches.array, matches.byteOffset, out.array, out.byteOffset);
    if (!isValid) throw this.createError();
  }

  protected override takeInto(selection: IndexSelection, out: Span): void {
    if (getSpacing(selection) < ROWS_PER_SEARCH) {
      super.takeInto(selection, out);
      return;
    }
    const { indices } = selection;
    const ends = this.ends.getCachedOnReuse();
    const runs = scratch.allocate(4, indices.length);
    // biome-ignore format: an array and its offset belong together
    computeKernels.findRunIndices(ends.length, ends.array, ends.byteOffset, indices.length, indices.array, indices.byteOffset,
      runs.array, runs.byteOffset);
    takeValues(this.values.getCachedOnReuse(), runs, out.array, out.byteOffset);
  }

  override sum(accumulator: SumAccumulator, start: number, end: number): void {
    if (accumulator.isFloat) {
      super.sum(accumulator, start, end);
      return;
    }
    const { ends, values } = this.getRuns(start, end);
    const { state, isSigned } = accumulator;
    // biome-ignore format: an array and its offset belong together
    const isValid = computeKernels.sumRuns(this.byteWidth, isSigned, start, end, ends.length, ends.array, ends.byteOffset,
      values.array, values.byteOffset, state.array, state.byteOffset);
    if (!isValid) throw this.createError();
    accumulator.count += end - start;
  }

  createError(): Error {
    return this.ends.createError('run ends', `ascending, with the last at least ${this.length}`, Infinity);
  }

  protected override listFields(): SerializedField[] {
    return [this.ends.array.length, this.ends.array, this.values.array];
  }
}

export const runEnd: PhysicalEncoding = {
  id: 'lanepack.runend',
  tag: 11,
  parse(reader, byteWidth, length) {
    const runCount = reader.readNumber(1, length, 'run count');
    const ends = reader.readPhysicalArray('ends', 4, runCount);
    return new RunEndArray(length, ends, reader.readPhysicalArray('values', byteWidth, runCount));
  },
};
