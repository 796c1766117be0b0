import { allocateUninitialized, writeUtf8, writeUtf16 } from '#platform';
import { allocateUnzeroed } from '../addon/allocate.ts';
import { allocateScratch } from '../addon/scratch.ts';
import { type Allocator, Span } from '../addon/span.ts';
import { KERNEL_FAILURE, textKernels } from '../addon/text-kernels.ts';
import { ROW_GROUP_BYTES } from '../types/limits.ts';
import { numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { checkTextBytes, MAX_TEXT_BYTES } from './binary.ts';
import { BinaryArray } from './canonical.ts';

/** Strings are joined up to this length, so that they are still in the cache when they are turned into bytes. */
const CHUNK_UNITS = 8192;
const chunkUnits = allocateUninitialized(2 * CHUNK_UNITS);
/** Up to here, a string is faster to copy by the code unit than to join to others. */
const MAX_SHORT_UNITS = 12;
/** After this many joined rows, the next short string may be copied directly again. */
const CHUNK_ROWS = 512;
const MIN_CAPACITY = 256;
const MAX_CHARACTER_BYTES = 4;
/** Capacity is reserved for the expected rows, which may never come, so one step grows it by at most this factor. */
const MAX_GROWTH_FACTOR = 16;
/** Text that outgrows this gets all of its projected capacity, so that no later row waits for a copy of megabytes. */
const MAX_COPIED_BYTES = 512 << 10;
/** The last row of a full row group goes past its limit, which must not copy all the others. */
const MAX_RESERVED_BYTES = 1.125 * ROW_GROUP_BYTES;

/** Turns strings into WTF-8 as they come, with no native call for each. */
export class StringEncoder {
  length = 0;
  /** For the rows before `encodedRowCount`, their offsets; for each later one, its length in units in place of its end. */
  private slots: Int32Array;
  private encodedRowCount = 0;
  /** The rows from `encodedRowCount` on. Adding strings builds a rope, which V8 flattens faster than it joins an array. */
  private joined = '';
  private joinedUnits = 0;
  /** Whether the previous joined rows were ASCII, and so the next ones are likely to be. */
  private isAscii = true;
  private data: Uint8Array;
  private readonly allocate: Allocator;

  constructor(allocate: Allocator, rowCount: number) {
    this.allocate = allocate;
    this.slots = viewAsTypedArray(allocate(4, rowCount + 1), numberTypes.i32);
    this.slots[0] = 0;
    this.data = viewAsTypedArray(allocate(1, Math.max(4 * rowCount, MIN_CAPACITY)), numberTypes.u8);
  }

  /** The caller has read `units`, the string's length, where V8 knew it for a string. */
  add(value: string, units: number): void {
    const row = this.length;
    if (row + 1 === this.slots.length) this.growSlots();
    if (units > MAX_SHORT_UNITS || row !== this.encodedRowCount || !this.copyAscii(value, units, row))
      this.join(value, units, row);
    this.length = row + 1;
  }

  private copyAscii(value: string, units: number, row: number): boolean {
    const { slots, data } = this;
    const start = slots[row];
    if (start + units > data.length) return false;
    let unitBits = 0;
    for (let i = 0; i < units; i++) {
      const unit = value.charCodeAt(i);
      data[start + i] = unit;
      unitBits |= unit;
    }
    if (unitBits > 127) return false;
    slots[row + 1] = start + units;
    this.encodedRowCount = row + 1;
    return true;
  }

  private join(value: string, units: number, row: number): void {
    if (this.joinedUnits + units > CHUNK_UNITS || row - this.encodedRowCount >= CHUNK_ROWS) {
      this.flush();
      if (units <= MAX_SHORT_UNITS && this.copyAscii(value, units, row)) return;
    }
    this.joined += value;
    this.joinedUnits += units;
    this.slots[row + 1] = units;
  }

  private flush(): void {
    const { slots, encodedRowCount, joinedUnits } = this;
    const rowCount = this.length - encodedRowCount;
    if (rowCount === 0) return;
    const usedBytes = slots[encodedRowCount];
    this.reserveBytes(usedBytes, checkTextBytes(usedBytes + joinedUnits + MAX_CHARACTER_BYTES));
    // Any other character would take more bytes than units, even if the last one is left out for lack of space.
    this.isAscii &&= writeUtf8(this.joined, this.data, usedBytes, joinedUnits + MAX_CHARACTER_BYTES) === joinedUnits;
    if (!this.isAscii) this.isAscii = this.encodeUnits(rowCount, usedBytes) === joinedUnits;
    textKernels.convertLengthsToOffsets(rowCount, slots, 4 * encodedRowCount, usedBytes);
    this.encodedRowCount = this.length;
    this.joined = '';
    this.joinedUnits = 0;
  }

  /** Encodes the joined rows from UTF-16, which keeps lone surrogates. Returns the number of bytes. */
  private encodeUnits(rowCount: number, usedBytes: number): number {
    const { slots, encodedRowCount, joinedUnits } = this;
    const units = joinedUnits <= CHUNK_UNITS ? chunkUnits : allocateUnzeroed(2 * joinedUnits);
    writeUtf16(this.joined, units);
    // biome-ignore format: an array and its offset belong together
    const encode = ({ data }: this): number => textKernels.encodeWtf8(joinedUnits, units, 0,
      rowCount, slots, 4 * encodedRowCount + 4, data.length - usedBytes, data, usedBytes);
    const byteLength = encode(this);
    if (byteLength !== KERNEL_FAILURE) return byteLength;
    this.reserveBytes(usedBytes, checkTextBytes(usedBytes + 3 * joinedUnits));
    return encode(this);
  }

  private reserveBytes(usedBytes: number, bytes: number): void {
    const { data } = this;
    if (bytes <= data.length) return;
    const projectedBytes = Math.ceil((1.125 * bytes * this.slots.length) / this.length);
    const maxBytes =
      bytes > MAX_COPIED_BYTES ? MAX_RESERVED_BYTES : Math.min(MAX_GROWTH_FACTOR * bytes, MAX_COPIED_BYTES);
    const capacity = Math.max(bytes + usedBytes, Math.min(projectedBytes, maxBytes));
    this.data = viewAsTypedArray(this.allocate(1, Math.min(capacity, MAX_TEXT_BYTES)), numberTypes.u8);
    new Span(data, 0, 1, usedBytes).writeTo(this.data, 0);
  }

  private growSlots(): void {
    const { slots } = this;
    this.slots = viewAsTypedArray(this.allocate(4, Math.max(4 * slots.length, MIN_CAPACITY)), numberTypes.i32);
    this.slots.set(slots);
  }

  truncate(length: number): void {
    this.flush();
    this.length = this.encodedRowCount = length;
  }

  /** The result shares the encoder's memory. */
  toCanonical(): BinaryArray {
    this.flush();
    const { slots, length } = this;
    return new BinaryArray(new Span(slots, 0, 4, length + 1), new Span(this.data, 0, 1, slots[length]));
  }
}

/** Strings become WTF-8 in scratch memory. */
export function encodeStrings(values: readonly string[]): BinaryArray {
  checkTextBytes(values.reduce((units, { length }) => units + length, 0));
  const encoder = new StringEncoder(allocateScratch, values.length);
  for (const value of values) encoder.add(value, value.length);
  return encoder.toCanonical();
}
