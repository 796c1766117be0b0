import type { Span } from '../../addon/span.ts';
import { MAX_TEXT_BYTES } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import type { PhysicalFieldReader } from '../../arrays/physical-array.ts';
import { copyBytes, decodeString } from '../../arrays/text-decode.ts';
import { createChildEncodingError, type FieldReader } from '../logical-array.ts';
import { OffsetIndex } from './offset-index.ts';
import { BYTE_ROWS, TextArray, type TextValue } from './text-array.ts';

/** The length of each row, and the bytes of all rows one after another. */
export abstract class ContiguousTextArray extends TextArray {
  readonly index: OffsetIndex;

  constructor(index: OffsetIndex, isString: boolean) {
    super(index.lengths.length, isString);
    this.index = index;
  }

  /** The result may lie in scratch memory. */
  protected abstract readBytes(startByte: number, endByte: number): Span;

  /** The result uses no scratch memory, and is valid until the next call. */
  protected abstract peekBytes(startByte: number, endByte: number): Span;

  /** Valid until the next call. */
  getRowBytes(row: number): Span {
    const offsets = this.index.getOffsetsAround(row);
    return this.peekBytes(offsets[row], offsets[row + 1]);
  }

  get(row: number): TextValue {
    const bytes = this.getRowBytes(row);
    return this.isString ? decodeString(bytes) : copyBytes(bytes);
  }

  decode(start: number, end: number): BinaryArray {
    const { startByte, endByte, offsets } = this.index.getRange(start, end);
    return new BinaryArray(offsets, this.readBytes(startByte, endByte));
  }

  override getTextUpperBound(rowCount: number): number {
    const { index } = this;
    return 2 * rowCount > this.length ? index.byteLength : Math.min(index.byteLength, rowCount * index.getMaxLength());
  }

  override getStoredByteLength(start: number, end: number): number {
    return end - start === this.length ? this.index.byteLength : this.getTextByteLength(start, end);
  }

  protected override getTextByteLength(start: number, end: number): number {
    const { startByte, endByte } = this.index.getRange(start, end);
    return endByte - startByte;
  }
}

/** A binary child that holds its bytes itself. */
export function readByteRows(reader: FieldReader, name: string, length: number): ContiguousTextArray {
  const rows = reader.readArray(name, BYTE_ROWS, length);
  if (rows instanceof ContiguousTextArray) return rows;
  throw createChildEncodingError(name, rows, 'one that holds contiguous bytes');
}

export function parseOffsetIndex(reader: PhysicalFieldReader, length: number, minByteLength: number): OffsetIndex {
  const byteLength = reader.readNumber(minByteLength, MAX_TEXT_BYTES, 'text size');
  return new OffsetIndex(reader.readPhysicalArray('lengths', 4, length), byteLength);
}
