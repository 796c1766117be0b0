import { getUtf8ByteLength, writeUtf8 } from '#platform';
import { csvKernels } from '../../../addon/csv-kernels.ts';
import { Span } from '../../../addon/span.ts';
import {
  BinaryArray,
  BooleanArray,
  type CanonicalArray,
  CanonicalMaskedArray,
  CanonicalOptionsArray,
} from '../../../arrays/canonical.ts';
import { getValidValues } from '../../../arrays/nulls.ts';
import { PrimitiveArray } from '../../../arrays/physical-array.ts';
import { getLimbCount } from '../../../types/limbs.ts';
import { ROW_GROUP_BYTES } from '../../../types/limits.ts';
import type { NumberType } from '../../../types/numbers.ts';
import { DAY_MS } from '../../../types/time.ts';
import { getPhysicalType, hasNullSlots, type Type, t } from '../../../types/type.ts';
import { decodeDecimals } from '../../decimals.ts';
import type { CellVector } from './row-selection.ts';

const INITIAL_TEXT_BYTES = 256;

/** Large allocations cause major garbage collections, so buffers start small and grow in few steps. */
const GROWTH_FACTOR = 4;

/** Returns `array`, or a copy that has from `minLength` to `maxLength` elements. */
export function reserveElements<A extends Uint8Array | Uint32Array | Float64Array>(
  array: A,
  minLength: number,
  maxLength = Infinity,
): A {
  if (array.length >= minLength) return array;
  const length = Math.min(Math.max(minLength, GROWTH_FACTOR * array.length), maxLength);
  const grown = new (array.constructor as new (length: number) => A)(length);
  grown.set(array);
  return grown;
}

function packBits(flags: Uint8Array | Float64Array): BooleanArray {
  const { length } = flags;
  const bits = new Uint8Array((length + 7) >>> 3);
  for (let i = 0; i < length; i++) bits[i >>> 3] |= (flags[i] & 1) << (i & 7);
  return new BooleanArray(length, Span.of(bits));
}

const isInt64 = (type: Type): boolean => getPhysicalType(type) === t.i64 || getPhysicalType(type) === t.u64;

/** The same memory as 64-bit integers. */
export const viewAsInt64 = ({ buffer, byteOffset, length }: Float64Array): BigInt64Array =>
  new BigInt64Array(buffer, byteOffset, length);

/** The 64-bit words that a NumberBuffer has for each row. */
export const getWordCount = (type: Type | undefined): number => (type?.kind === 'decimal' ? getLimbCount(type) : 1);

/** The uncompressed numbers, times or booleans of one row group. */
export class NumberBuffer {
  /** For each row, the two's complement of an integer of 64 bits or more, or any other stored value as a double. */
  private values = new Float64Array(0);
  private readonly capacity: number;
  private readonly wordCount: number;

  constructor(capacity: number, wordCount: number) {
    this.capacity = capacity;
    this.wordCount = wordCount;
  }

  /** The words of rows `[start, end)`, for a parser to write. */
  reserveRows(start: number, end: number): Float64Array {
    const { wordCount } = this;
    this.values = reserveElements(this.values, wordCount * end, wordCount * this.capacity);
    return this.values.subarray(wordCount * start, wordCount * end);
  }

  /** The values of an inferred type, as its Formatter takes them. */
  getValues(type: Type): Float64Array | BigInt64Array {
    if (type.kind === 'date32') return this.values.map((days) => DAY_MS * days);
    return isInt64(type) ? viewAsInt64(this.values) : this.values;
  }

  /**
   * `validity` has a byte for each row, which is 0 for null. The result borrows and overwrites `values`, and may borrow
   * scratch memory.
   */
  toArray(type: Type, validity: Uint8Array): CanonicalArray {
    const slots = this.toSlots(type, validity);
    if (!validity.includes(0)) return slots;
    const masked = new CanonicalMaskedArray(packBits(validity), slots);
    return hasNullSlots(type) ? masked : new CanonicalOptionsArray(masked.validity, getValidValues(masked));
  }

  private toSlots(type: Type, validity: Uint8Array): CanonicalArray {
    const words = this.values.subarray(0, this.wordCount * validity.length);
    if (type.kind === 'bool') return packBits(words);
    if (type.kind !== 'decimal' || this.wordCount === 1) return new PrimitiveArray(Span.of(narrowValues(words, type)));
    return decodeDecimals(Span.of(words), { byteWidth: 8 * this.wordCount }, type, (row) => validity[row] === 0);
  }
}

/** Converts in place. Each write is at or before the double that was just read. */
function narrowValues(doubles: Float64Array, type: Type) {
  const { byteWidth, array: ArrayClass } = getPhysicalType(type) as NumberType;
  if (byteWidth === 8) return doubles;
  const narrowed = new ArrayClass(doubles.buffer as ArrayBuffer, 0, doubles.length) as Int32Array;
  for (let i = 0; i < doubles.length; i++) narrowed[i] = doubles[i];
  return narrowed;
}

/** The uncompressed strings of one row group. Nulls have no entry. */
export class TextBuffer {
  private offsets = new Uint32Array(1);
  private data = new Uint8Array(INITIAL_TEXT_BYTES);
  private valueCount = 0;
  private readonly capacity: number;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  private get byteLength(): number {
    return this.offsets[this.valueCount];
  }

  /** Appends the cells whose `validity` byte is not 0. */
  appendCells(cells: CellVector, validity: Uint8Array): void {
    const offsets = this.reserveOffsets(cells.length);
    const byteOffset = this.valueCount * offsets.BYTES_PER_ELEMENT;
    for (; ; this.reserveData(this.data.length + 1)) {
      const { data } = this;
      const count = csvKernels.copyCsvTexts(
        ...cells.kernelArguments,
        validity,
        0,
        offsets,
        byteOffset,
        data.length,
        data,
        0,
      );
      if (count < 0) continue;
      this.valueCount += count;
      return;
    }
  }

  appendText(text: string): void {
    const end = this.byteLength + getUtf8ByteLength(text);
    this.reserveData(end);
    writeUtf8(text, this.data, this.byteLength, end - this.byteLength);
    this.reserveOffsets(1)[++this.valueCount] = end;
  }

  /** `validity` has a byte for each row, which is 0 for null. */
  toArray(validity: Uint8Array): CanonicalArray {
    const offsets = Span.of(this.offsets.subarray(0, this.valueCount + 1));
    const data = Span.of(this.data.subarray(0, this.byteLength));
    const values: CanonicalArray = new BinaryArray(offsets, data);
    const { length } = validity;
    return length === this.valueCount ? values : new CanonicalOptionsArray(packBits(validity), values);
  }

  /** Releases excess capacity, so that columns that are large in different row groups do not add up. */
  clear(): void {
    const neededLength = 2 * this.byteLength + INITIAL_TEXT_BYTES;
    if (this.data.length > GROWTH_FACTOR * neededLength) this.data = new Uint8Array(neededLength);
    this.valueCount = 0;
  }

  private reserveOffsets(valueCount: number): Uint32Array {
    this.offsets = reserveElements(this.offsets, this.valueCount + valueCount + 1, this.capacity + 1);
    return this.offsets;
  }

  /** A row group has at most ROW_GROUP_BYTES and one more row, so past that size the capacity only doubles. */
  private reserveData(byteLength: number): void {
    this.data = reserveElements(this.data, byteLength, Math.max(ROW_GROUP_BYTES, 2 * byteLength));
  }
}
