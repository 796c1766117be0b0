import { BATCH_LENGTH, type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { type Flag, numericKernels } from '../addon/numeric-kernels.ts';
import { type ByteWidth, createHighBits, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray, emitChild } from '../arrays/batched-array.ts';
import type { PhysicalArray, PhysicalEncoding, PhysicalFieldReader } from '../arrays/physical-array.ts';
import type { BitmapSelection, IndexSelection } from '../arrays/selection.ts';
import type { PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { createCorruptionError } from '../types/errors.ts';
import { getPowerOfTen, toAlpIntegerRange } from './alp-range.ts';
import { filterPhysical } from './filtered.ts';
import { appendPatchFields, type Patches, parsePatches } from './patches.ts';
import { slicePhysical } from './sliced.ts';

/** Three views of one buffer, for reinterpreting a float as its bits. */
const floatBits = createHighBits();
const asFloat = new Float32Array(floatBits.buffer);
const asDouble = new Float64Array(floatBits.buffer);

/**
 * Adaptive Lossless floating-Point encoding. Row `i` is the float `(integers[i] * 10^f) * 10^-e`, with each step
 * rounded, unless it is patched.
 */
export class AlpArray extends BatchedArray {
  override readonly encoding: PhysicalEncoding;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly e: number;
  readonly f: number;
  readonly integers: PhysicalArray;
  readonly patches: Patches | undefined;
  private readonly multiplier: number;
  private readonly inverse: number;
  private readonly hasWideIntegers: boolean;

  constructor(byteWidth: ByteWidth, e: number, f: number, integers: PhysicalArray, patches: Patches | undefined) {
    super();
    this.encoding = integers.byteWidth === byteWidth ? alp : alpNarrow;
    this.byteWidth = byteWidth;
    this.length = integers.length;
    this.e = e;
    this.f = f;
    this.integers = integers;
    this.patches = patches;
    this.multiplier = getPowerOfTen(f);
    this.inverse = getPowerOfTen(-e);
    this.hasWideIntegers = integers.byteWidth === 8;
  }

  private get isNarrow(): Flag {
    return this.encoding === alp ? 0 : 1;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const integers = emitChild(list, this.integers);
    list.addCommand(Command.decodeAlp, this.byteWidth).addInteger(this.isNarrow).addIntegers(this.e, this.f);
    list.addInteger(BATCH_LENGTH).addBatch(integers).addBatch(out);
    this.patches?.emitApply(list, out);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const { patches } = this;
    const patchIndex = patches ? patches.find(row) : -1;
    if (patches && patchIndex >= 0) return patches.get(patchIndex, high);
    if (this.byteWidth === 8) {
      asDouble[0] = this.decodeDouble(row);
      high[1] = floatBits[1];
    } else {
      asFloat[0] =
        Math.fround(Math.fround(this.integers.get(row)) * Math.fround(this.multiplier)) * Math.fround(this.inverse);
    }
    return floatBits[0];
  }

  override getDouble(row: number): number {
    const { patches } = this;
    const patchIndex = patches ? patches.find(row) : -1;
    return patches && patchIndex >= 0 ? patches.values.getCached().getDouble(patchIndex) : this.decodeDouble(row);
  }

  private decodeDouble(row: number): number {
    const low = this.integers.get(row, floatBits);
    return (this.hasWideIntegers ? floatBits[1] * 2 ** 32 + (low >>> 0) : low) * this.multiplier * this.inverse;
  }

  override filter(selection: BitmapSelection): AlpArray | undefined {
    if (this.patches) return undefined;
    return new AlpArray(this.byteWidth, this.e, this.f, filterPhysical(this.integers, selection), undefined);
  }

  override slice(start: number, end: number): AlpArray {
    const integers = slicePhysical(this.integers, start, end);
    return new AlpArray(this.byteWidth, this.e, this.f, integers, this.patches?.slice(start, end));
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    const isFloatRange = predicate.kind === 'range' && predicate.isFloat === 1;
    const integerRange = isFloatRange && toAlpIntegerRange(predicate, this.e, this.f, this.integers.byteWidth);
    if (isFloatRange && integerRange) {
      this.integers.compareBlocks(integerRange, start, end, out);
      this.patches?.compare(predicate, start, end, out);
    } else {
      super.compareBlocks(predicate, start, end, out);
    }
  }

  protected override takeInto(selection: IndexSelection, out: Span): void {
    const { length, array, byteOffset } = this.integers.take(selection).values;
    // biome-ignore format: an array and its offset belong together
    numericKernels.decodeAlp(this.byteWidth, this.isNarrow, this.e, this.f, length,
      array, byteOffset, out.array, out.byteOffset);
    this.patches?.takeInto(selection, out);
  }

  protected override listFields(): SerializedField[] {
    return appendPatchFields([this.e, this.f, this.integers], this.patches);
  }
}

export function checkFloatWidth(id: string, byteWidth: ByteWidth): void {
  if (byteWidth < 4) throw createCorruptionError(`the byte width of ${id} is ${byteWidth}, expected 4 or 8`);
}

function parseAlp(
  reader: PhysicalFieldReader,
  byteWidth: ByteWidth,
  length: number,
  integerByteWidth: ByteWidth,
): AlpArray {
  checkFloatWidth(alp.id, byteWidth);
  const maxExponent = byteWidth === 8 ? 23 : 10;
  const e = reader.readNumber(0, maxExponent, 'ALP exponent e');
  const f = reader.readNumber(0, maxExponent, 'ALP exponent f');
  const integers = reader.readPhysicalArray('integers', integerByteWidth, length);
  return new AlpArray(byteWidth, e, f, integers, parsePatches(reader, byteWidth, length));
}

export const alp: PhysicalEncoding = {
  id: 'lanepack.alp',
  tag: 14,
  parse: (reader, byteWidth, length) => parseAlp(reader, byteWidth, length, byteWidth),
};

/** Doubles whose integers are i32, which halves the work of every child. */
export const alpNarrow: PhysicalEncoding = {
  id: 'lanepack.alp.narrow',
  tag: 15,
  parse: (reader, byteWidth, length) => parseAlp(reader, byteWidth, length, 4),
};
