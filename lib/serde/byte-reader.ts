import { type ByteWidth, Span } from '../addon/span.ts';
import type { PageSource } from '../arrays/page-data.ts';
import { createCorruptionError } from '../types/errors.ts';

/** Reads bytes `[byteOffset, end)` of an array. A read past the end is ERR_CORRUPT, and names the field. */
export class ByteReader {
  readonly array: Uint8Array;
  byteOffset: number;
  readonly end: number;

  constructor(array: Uint8Array, byteOffset: number, end: number) {
    this.array = array;
    this.byteOffset = byteOffset;
    this.end = end;
  }

  get remainingBytes(): number {
    return this.end - this.byteOffset;
  }

  readByte(fieldName: string): number {
    return this.array[this.skip(1, fieldName)];
  }

  /** Signed, as checksums are. */
  readInt32(fieldName: string): number {
    return readInt32At(this.array, this.skip(4, fieldName));
  }

  /** Reads a varint. */
  readNumber(min: number, max: number, fieldName: string): number {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
      if (scale > Number.MAX_SAFE_INTEGER)
        throw createCorruptionError(`${fieldName} is a varint of 9 or more bytes, expected at most 8`);
      byte = this.readByte(fieldName);
      value += (byte & 127) * scale;
    }
    if (value >= min && value <= max) return value;
    throw createCorruptionError(`${fieldName} is ${value}, expected ${min} to ${max}`);
  }

  readBuffer(byteWidth: ByteWidth, length: number, fieldName: string): Span {
    return new Span(this.array, this.skip(byteWidth * length, fieldName), byteWidth, length);
  }

  /** Only a reader of a column chunk that was fetched without its pages has this. */
  readPages?(byteLength: number): PageSource;

  /** Reads a varint, and that many bytes. */
  readSizedBuffer(fieldName: string): Span {
    return this.readBuffer(1, this.readNumber(0, Infinity, fieldName), fieldName);
  }

  /** Returns the offset of the skipped bytes. */
  skip(byteLength: number, fieldName: string): number {
    const { byteOffset } = this;
    if (byteLength > this.end - byteOffset) {
      throw createCorruptionError(
        `${fieldName} is truncated: ${this.remainingBytes} bytes remain, expected ${byteLength}`,
      );
    }
    this.byteOffset = byteOffset + byteLength;
    return byteOffset;
  }

  skipIfNext(bytes: Uint8Array): boolean {
    const { array, byteOffset } = this;
    if (bytes.length > this.remainingBytes) return false;
    for (let i = 0; i < bytes.length; i++) if (array[byteOffset + i] !== bytes[i]) return false;
    this.byteOffset += bytes.length;
    return true;
  }

  expectEnd(lastFieldName: string): void {
    if (this.remainingBytes !== 0) throw createTrailingBytesError(lastFieldName, this.remainingBytes);
  }
}

export const createTrailingBytesError = (lastFieldName: string, byteLength: number): Error =>
  createCorruptionError(`${lastFieldName} is followed by ${byteLength} trailing bytes, expected 0`);

export const readInt32At = (array: Uint8Array, offset: number): number =>
  array[offset] | (array[offset + 1] << 8) | (array[offset + 2] << 16) | (array[offset + 3] << 24);

export const createReader = ({ array, byteOffset, length }: Span): ByteReader =>
  new ByteReader(array as Uint8Array, byteOffset, byteOffset + length);
