import { equal, ok } from 'node:assert/strict';

export function generateArray(length, generate) {
  const items = [];
  while (items.length < length) items.push(generate(items.length));
  return items;
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function crc32c(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return ~crc >>> 0;
}

export function decodeWtf8(bytes) {
  let text = '';
  for (let byteOffset = 0; byteOffset < bytes.length;) {
    const lead = bytes[byteOffset++];
    const continuationCount = lead < 0x80 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    let codePoint = continuationCount === 0 ? lead : lead & (0x3f >> continuationCount);
    for (let i = 0; i < continuationCount; i++) codePoint = (codePoint << 6) | (bytes[byteOffset++] & 0x3f);
    text += String.fromCodePoint(codePoint);
  }
  return text;
}

/** Reads the primitives of the notation in docs/format.md sequentially. */
export class ByteReader {
  byteOffset = 0;
  selectors = [];

  constructor(bytes) {
    this.data = bytes;
  }

  get remainingBytes() {
    return this.data.length - this.byteOffset;
  }

  readBytes(count) {
    ok(count <= this.remainingBytes, `${this.remainingBytes} bytes remain, expected ${count}`);
    this.byteOffset += count;
    return this.data.subarray(this.byteOffset - count, this.byteOffset);
  }

  readByte() {
    return this.readBytes(1)[0];
  }

  /** Returns an unsigned bigint. */
  readElement(byteWidth) {
    return this.readBytes(byteWidth).reduceRight((element, byte) => (element << 8n) | BigInt(byte), 0n);
  }

  readU32() {
    return Number(this.readElement(4));
  }

  readVarint(min = 0, max = Number.MAX_SAFE_INTEGER) {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
      byte = this.readByte();
      value += (byte % 128) * scale;
    }
    ok(value >= min && value <= max, `a varint is ${value}, expected ${min} to ${max}`);
    return value;
  }

  /** Reads a varint, and that many bytes. */
  readSizedBytes() {
    return this.readBytes(this.readVarint());
  }

  expectEnd() {
    equal(this.remainingBytes, 0, `${this.remainingBytes} trailing bytes, expected 0`);
  }
}
