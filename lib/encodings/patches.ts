import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { computeKernels, type PatchArgs } from '../addon/compute-kernels.ts';
import { type ByteWidth, type HighBits, type Span, ZERO } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { type PhysicalArray, type PhysicalFieldReader, PrimitiveArray } from '../arrays/physical-array.ts';
import type { IndexSelection } from '../arrays/selection.ts';
import type { PhysicalRange } from '../predicates/physical-predicate.ts';
import { NO_REFERENCES } from './bit-packing-params.ts';
import { CachedChild } from './cached-child.ts';
import { SortedIndices } from './sorted-indices.ts';

export const NO_PATCHES: PatchArgs = [0, ZERO.array, 0, ZERO.array, 0];

/** Decoding the patches is a third of a fused comparison or sum, so a second one caches them if they are this few. */
const MIN_ROWS_PER_CACHED_PATCH = 24;

/** Exceptions: row `rowIndices[i]` of the parent is `values[i]`, whatever its other fields say. */
export class Patches {
  readonly count: number;
  readonly rowIndices: SortedIndices;
  readonly values: CachedChild;
  private readonly parentLength: number;

  constructor(rowIndices: PhysicalArray, values: PhysicalArray, parentLength: number) {
    this.parentLength = parentLength;
    this.count = rowIndices.length;
    this.rowIndices = new SortedIndices(rowIndices, parentLength);
    this.values = new CachedChild(values);
  }

  /** The index of the patch that replaces this row, or -1. */
  find(row: number): number {
    return this.rowIndices.find(row);
  }

  get(patchIndex: number, high?: HighBits): number {
    return this.values.getCached().get(patchIndex, high);
  }

  /** The patches of rows `[start, end)`, as kernel arguments. May allocate scratch memory. */
  getArguments(start: number, end: number): PatchArgs {
    const isWhole = end - start === this.parentLength;
    const first = isWhole ? 0 : this.rowIndices.search(start);
    const count = (isWhole ? this.count : this.rowIndices.search(end)) - first;
    if (count <= 0) return NO_PATCHES;
    const cachesOnReuse = isWhole && count * MIN_ROWS_PER_CACHED_PATCH <= this.parentLength;
    const rows = cachesOnReuse ? this.rowIndices.getCachedOnReuse() : this.rowIndices.getForRead(isWhole);
    const values = cachesOnReuse ? this.values.getCachedOnReuse() : this.values.getForRead(isWhole);
    return [count, rows.array, rows.byteOffset + 4 * first, values.array, values.byteOffset + values.byteWidth * first];
  }

  /** Patches the current batch, which is in `out`. */
  emitApply(list: CommandList, out: BatchBuffer, { perBlock, span } = NO_REFERENCES): void {
    const { parentLength } = this;
    const rows = this.rowIndices.emitValues(list, parentLength);
    const values = this.values.emitValues(list, parentLength);
    list.addCommand(Command.applyPatches, values.byteWidth, this).addRange().addIntegers(parentLength, this.count);
    list.addInteger(perBlock).addSpan(span).addSpan(rows).addSpan(values).addBatch(out);
  }

  /** Corrects the bits of the patched rows, after the parent has compared its other fields. */
  compare(range: PhysicalRange, start: number, end: number, out: Span, { perBlock, span } = NO_REFERENCES): void {
    const { isFloat, negated, limits } = range;
    // biome-ignore format: an array and its offset belong together
    const isValid = computeKernels.matchPatches(limits.byteWidth, start, end, isFloat, negated, limits.array, limits.byteOffset,
      perBlock, span.array, span.byteOffset, ...this.getArguments(start, end), out.array, out.byteOffset);
    if (!isValid) throw this.createError();
  }

  /** Corrects the patched rows among those that the parent has taken into `out`. */
  takeInto({ indices, end }: IndexSelection, out: Span, { perBlock, span } = NO_REFERENCES): void {
    const rows = this.rowIndices.getCachedOnReuse();
    const values = this.values.getCachedOnReuse();
    // biome-ignore format: an array and its offset belong together
    computeKernels.takePatches(values.byteWidth, end, perBlock, span.array, span.byteOffset,
      this.count, rows.array, rows.byteOffset, values.array, values.byteOffset,
      indices.length, indices.array, indices.byteOffset, out.array, out.byteOffset);
  }

  slice(start: number, end: number): Patches | undefined {
    const first = this.rowIndices.search(start);
    const last = this.rowIndices.search(end);
    if (first >= last) return undefined;
    const values = new PrimitiveArray(this.values.getCached().slice(first, last));
    return new Patches(this.rowIndices.sliceAndShift(first, last, start), values, end - start);
  }

  createError(): Error {
    return this.rowIndices.createError(
      'patch rows',
      `ascending, and less than ${this.parentLength}`,
      this.parentLength,
    );
  }
}

export function parsePatches(reader: PhysicalFieldReader, byteWidth: ByteWidth, length: number): Patches | undefined {
  const count = reader.readNumber(0, length, 'patch count');
  if (count === 0) return undefined;
  const rowIndices = reader.readPhysicalArray('patch rows', 4, count);
  return new Patches(rowIndices, reader.readPhysicalArray('patch values', byteWidth, count), length);
}

/** Patches are always the last fields of their array. */
export function appendPatchFields(fields: SerializedField[], patches: Patches | undefined): SerializedField[] {
  if (patches) fields.push(patches.count, patches.rowIndices.array, patches.values.array);
  else fields.push(0);
  return fields;
}
