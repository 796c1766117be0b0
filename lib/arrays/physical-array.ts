// Arrays of fixed-width integers, which hold the bits of every number, code, offset and length.

import type { CommandList } from '../addon/command-list.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { type ByteWidth, createHighBits, type HighBits, type Span } from '../addon/span.ts';
import { compareValues } from '../predicates/compare-values.ts';
import type { CompiledPredicate } from '../predicates/compiled-predicate.ts';
import type { PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { allocateBitmap, copyBitRange, fillBits } from '../types/bitmaps.ts';
import { type CanonicalKernels, EncodedArray, type Encoding, type SerializedField } from './array.ts';
import type { PageSource } from './page-data.ts';
import { type BitmapSelection, getSpacing, type IndexSelection } from './selection.ts';
import { takeNumbersOrZero, takeValues } from './take.ts';

export const BLOCK_ROWS = 1024;

/** Far more than the compressor produces. */
export const MAX_PHYSICAL_DEPTH = 16;

export const countBlocks = (rowCount: number): number => (rowCount + BLOCK_ROWS - 1) >>> 10;

/** Reading one row with `get` costs about as much as decoding this many in bulk. */
const ROWS_PER_GET = 1024;

const takenHighBits = createHighBits();

export abstract class PhysicalArray extends EncodedArray<PrimitiveArray> {
  abstract readonly byteWidth: ByteWidth;

  /** The one read primitive: writes rows `[start, end)` to `out` from `byteOffset`, and nothing else. */
  abstract read(start: number, end: number, out: TypedArray, byteOffset: number): void;

  /** The bits of one row; see `HighBits`. */
  abstract get(row: number, high?: HighBits): number;

  /** As `read`, but the rows may be written only once `list` runs. */
  emitRead(_list: CommandList, start: number, end: number, out: TypedArray, byteOffset: number): void {
    this.read(start, end, out, byteOffset);
  }

  /** An 8-byte row as a double, where that is faster than joining the halves that `get` returns. */
  getDouble?(row: number): number;

  /** Pushes a filter down to a child. Call `filterPhysical`, which has the fallback. */
  filter?(selection: BitmapSelection): PhysicalArray | undefined;

  /** Rows `[start, end)` in the same encoding. Call `slicePhysical`, which has the fallback. */
  slice?(start: number, end: number): PhysicalArray | undefined;

  decode(start: number, end: number): PrimitiveArray {
    return new PrimitiveArray(decodeValues(this, start, end));
  }

  take(selection: IndexSelection): PrimitiveArray {
    const out = scratch.allocate(this.byteWidth, selection.count);
    const mark = scratch.mark();
    this.takeInto(selection, out);
    scratch.release(mark);
    return new PrimitiveArray(out);
  }

  /** Whether this `take` should decode, because the index that `get` would build costs more than that. */
  protected defersIndex?(): boolean;

  protected takeInto(selection: IndexSelection, out: Span): void {
    const { start, end, count, indices } = selection;
    if (getSpacing(selection) > ROWS_PER_GET && !this.defersIndex?.()) {
      for (let i = 0; i < count; i++) out.set(i, this.get(indices.get(i), takenHighBits), takenHighBits);
      return;
    }
    // Each row lies at its own index. Those before the first selected block stay unwritten.
    const decoded = scratch.allocate(this.byteWidth, end);
    const blockStart = start - (start % BLOCK_ROWS);
    this.read(blockStart, end, decoded.array, decoded.byteOffset + blockStart * this.byteWidth);
    takeValues(decoded, indices, out.array, out.byteOffset);
  }

  override compare({ numbers }: CompiledPredicate, start: number, end: number, out: Span): void {
    this.comparePhysical(numbers as PhysicalPredicate, start, end, out);
  }

  /** Aligns the range to blocks for `compareBlocks`. */
  comparePhysical(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    const skipped = start % BLOCK_ROWS;
    if (predicate.kind === 'constant') {
      fillBits(out, end - start, predicate.result);
    } else if (skipped === 0 && end % BLOCK_ROWS === 0) {
      this.compareBlocks(predicate, start, end, out);
    } else {
      const bits = allocateBitmap(BLOCK_ROWS * countBlocks(skipped + end - start));
      this.compareBlocks(predicate, start - skipped, end, bits);
      copyBitRange(bits, skipped, skipped + end - start, out, 0);
    }
  }

  /** The hook for a fused comparison. `start` begins a block, and `out` has capacity for the whole last block. */
  compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    if (predicate.kind === 'constant') fillBits(out, end - start, predicate.result);
    else compareValues(decodeValues(this, start, end), predicate, out);
  }
}

/** Reads the fields of one array in order, and throws ERR_CORRUPT where the bytes do not hold them. */
export interface PhysicalFieldReader {
  readNumber(min: number, max: number, fieldName: string): number;
  readBuffer(byteWidth: ByteWidth, length: number, fieldName: string): Span;
  /** A child of at least one row. `explain` shows its name. */
  readPhysicalArray(name: string, byteWidth: ByteWidth, length: number): PhysicalArray;
  /** Undefined if the pages are among the bytes, as a buffer. */
  readPages?(byteLength: number): PageSource | undefined;
}

export interface PhysicalEncoding extends Encoding {
  parse(reader: PhysicalFieldReader, byteWidth: ByteWidth, length: number): PhysicalArray;
}

export const raw: PhysicalEncoding = {
  id: 'lanepack.raw',
  tag: 1,
  parse: (reader, byteWidth, length) => new PrimitiveArray(reader.readBuffer(byteWidth, length, 'raw values')),
};

/** The canonical encoding of numbers: one uncompressed buffer. */
export class PrimitiveArray extends PhysicalArray implements CanonicalKernels {
  readonly kind = 'numbers';
  override readonly encoding = raw;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly values: Span;

  constructor(values: Span) {
    super();
    this.byteWidth = values.byteWidth;
    this.length = values.length;
    this.values = values;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    this.values.slice(start, end).writeTo(out, byteOffset);
  }

  get(row: number, high?: HighBits): number {
    return this.values.get(row, high);
  }

  override getDouble(row: number): number {
    return this.values.getDouble(row);
  }

  override slice(start: number, end: number): PrimitiveArray {
    return this.decode(start, end);
  }

  protected override takeInto({ indices }: IndexSelection, out: Span): void {
    takeValues(this.values, indices, out.array, out.byteOffset);
  }

  takeOrFill(indices: Int32Array): PrimitiveArray {
    return new PrimitiveArray(takeNumbersOrZero(this.values, indices));
  }

  compareAll({ numbers }: CompiledPredicate, out: Span): void {
    compareValues(this.values, numbers as PhysicalPredicate, out);
  }

  getValidNumbers(): Span | undefined {
    return this.length > 0 ? this.values : undefined;
  }

  getCanonicalSize(): number {
    return this.values.byteLength;
  }

  override get serializedFields(): SerializedField[] {
    return [this.values];
  }

  override get byteLength(): number {
    return 1 + this.values.byteLength;
  }
}

/** Read-only values of rows `[start, end)`: in scratch memory, or borrowed if the array is uncompressed. */
export function decodeValues(array: PhysicalArray, start: number, end: number): Span {
  if (array instanceof PrimitiveArray) return array.values.slice(start, end);
  const values = scratch.allocate(array.byteWidth, end - start);
  array.read(start, end, values.array, values.byteOffset);
  return values;
}
