// A bounds-checked FlatBuffers reader. A field is identified by its slot: its index in the table's schema.
import { type ByteWidth, NO_BYTES, type Span } from '../../addon/span.ts';
import { decodeString } from '../../arrays/text-decode.ts';
import { createCorruptionError } from '../../types/errors.ts';

/** Reads a little-endian unsigned integer. One above 2^53 is rounded, and so still exceeds every limit. */
export function readUint(view: DataView, byteOffset: number, byteWidth: ByteWidth): number {
  if (byteWidth <= 2) return byteWidth === 1 ? view.getUint8(byteOffset) : view.getUint16(byteOffset, true);
  return view.getUint32(byteOffset, true) + (byteWidth === 8 ? view.getUint32(byteOffset + 4, true) * 2 ** 32 : 0);
}

/** Writers may share strings and tables, so a traversal may visit more bytes than the buffer has. */
const getTraversalLimit = (byteLength: number): number => 2 * byteLength + (64 << 10);

class FlatBuffer {
  readonly name: string;
  private readonly bytes: Span;
  private readonly view: DataView;
  private visitedBytes = 0;

  constructor(bytes: Span, name: string) {
    this.name = name;
    this.bytes = bytes;
    this.view = bytes.view;
  }

  /** Stops the traversal of a small buffer whose shared children describe an exponentially large tree. */
  countVisit(byteLength: number): void {
    this.visitedBytes += byteLength;
    const limit = getTraversalLimit(this.bytes.length);
    if (this.visitedBytes <= limit) return;
    throw createCorruptionError(
      `${this.name} references ${this.visitedBytes} bytes of tables and vectors, expected at most ${limit}`,
    );
  }

  private checkRange(byteOffset: number, byteLength: number): void {
    if (byteOffset >= 0 && byteOffset + byteLength <= this.bytes.length) return;
    throw createCorruptionError(
      `${this.name} references ${byteLength} bytes at offset ${byteOffset}, expected a range within ${this.bytes.length} bytes`,
    );
  }

  readUint(byteOffset: number, byteWidth: ByteWidth): number {
    this.checkRange(byteOffset, byteWidth);
    return readUint(this.view, this.bytes.byteOffset + byteOffset, byteWidth);
  }

  resolveOffset(byteOffset: number): number {
    return byteOffset + this.readUint(byteOffset, 4);
  }

  /** The items of the vector or string whose length prefix is at `byteOffset`. */
  readVector(byteOffset: number, itemByteWidth: number): Span {
    const byteLength = this.readUint(byteOffset, 4) * itemByteWidth;
    this.checkRange(byteOffset + 4, byteLength);
    this.countVisit(byteLength);
    return this.bytes.slice(byteOffset + 4, byteOffset + 4 + byteLength);
  }
}

/** An absent integer field reads as zero, and an absent vector or string as empty. */
export class Table {
  private readonly buffer: FlatBuffer;
  private readonly byteOffset: number;
  private readonly vtableOffset: number;
  private readonly vtableByteLength: number;

  private constructor(buffer: FlatBuffer, byteOffset: number) {
    this.buffer = buffer;
    this.byteOffset = byteOffset;
    buffer.countVisit(4);
    this.vtableOffset = byteOffset - (buffer.readUint(byteOffset, 4) | 0);
    this.vtableByteLength = buffer.readUint(this.vtableOffset, 2);
  }

  /** `name` identifies the buffer in error messages. */
  static readRoot(bytes: Span, name: string): Table {
    const buffer = new FlatBuffer(bytes, name);
    return new Table(buffer, buffer.resolveOffset(0));
  }

  /** Zero for an absent field. */
  private getFieldOffset(slot: number): number {
    const entry = 4 + 2 * slot;
    const offset = entry < this.vtableByteLength ? this.buffer.readUint(this.vtableOffset + entry, 2) : 0;
    return offset && this.byteOffset + offset;
  }

  private getTargetOffset(slot: number): number {
    return this.buffer.resolveOffset(this.getFieldOffset(slot));
  }

  has(slot: number): boolean {
    return this.getFieldOffset(slot) > 0;
  }

  getUint(slot: number, byteWidth: ByteWidth): number {
    const offset = this.getFieldOffset(slot);
    return offset && this.buffer.readUint(offset, byteWidth);
  }

  getBigUint(slot: number): bigint {
    const offset = this.getFieldOffset(slot);
    return offset ? (BigInt(this.buffer.readUint(offset + 4, 4)) << 32n) | BigInt(this.getUint(slot, 4)) : 0n;
  }

  getTable(slot: number): Table {
    if (this.has(slot)) return new Table(this.buffer, this.getTargetOffset(slot));
    throw createCorruptionError(
      `slot ${slot} of the table at offset ${this.byteOffset} of ${this.buffer.name} is absent, expected a table`,
    );
  }

  /** The bytes of a vector of scalars or structs. */
  getBytes(slot: number, itemByteWidth = 1): Span {
    return this.has(slot) ? this.buffer.readVector(this.getTargetOffset(slot), itemByteWidth) : NO_BYTES;
  }

  /** A vector of integers, or the members of a vector of structs that have `perItem` integers each. */
  getUints(slot: number, byteWidth: ByteWidth, perItem = 1): number[] {
    const { view, byteOffset, length } = this.getBytes(slot, byteWidth * perItem);
    const values = [];
    for (let i = 0; i < length; i += byteWidth) values.push(readUint(view, byteOffset + i, byteWidth));
    return values;
  }

  getString(slot: number): string {
    return decodeString(this.getBytes(slot));
  }

  private getItemOffsets(slot: number): number[] {
    const offsets = this.getUints(slot, 4);
    const first = offsets.length && this.getTargetOffset(slot) + 4;
    return offsets.map((offset, i) => first + 4 * i + offset);
  }

  getTables(slot: number): Table[] {
    return this.getItemOffsets(slot).map((offset) => new Table(this.buffer, offset));
  }

  getStrings(slot: number): string[] {
    return this.getItemOffsets(slot).map((offset) => decodeString(this.buffer.readVector(offset, 1)));
  }
}
