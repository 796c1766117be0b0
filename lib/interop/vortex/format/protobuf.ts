// The Protocol Buffers wire format, which holds an array's metadata and its scalars.

import { Span } from '../../../addon/span.ts';
import { type ByteReader, createReader } from '../../../serde/byte-reader.ts';
import { createCorruptionError } from '../../../types/errors.ts';

const WireType = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 } as const;

/** A varint below 2^49 is a number. */
type Varint = number | bigint;

function readVarint(reader: ByteReader, messageName: string): Varint {
  let low = 0;
  for (let scale = 1; scale < 2 ** 49; scale *= 128) {
    const byte = reader.readByte(messageName);
    low += (byte & 127) * scale;
    if (byte < 128) return low;
  }
  let value = BigInt(low);
  for (let shift = 49n; shift < 70n; shift += 7n) {
    const byte = reader.readByte(messageName);
    value |= BigInt(byte & 127) << shift;
    if (byte < 128) return BigInt.asUintN(64, value);
  }
  throw createCorruptionError(`${messageName} has a varint of 11 or more bytes, expected at most 10`);
}

function readFieldValue(reader: ByteReader, wireType: number, messageName: string): Varint | Span {
  if (wireType === WireType.varint) return readVarint(reader, messageName);
  if (wireType === WireType.bytes) return reader.readSizedBuffer(messageName);
  if (wireType === WireType.fixed32) return reader.readBuffer(1, 4, messageName);
  if (wireType === WireType.fixed64) return reader.readBuffer(1, 8, messageName);
  throw createCorruptionError(`a field of ${messageName} has wire type ${wireType}, expected 0, 1, 2 or 5`);
}

/** The highest field number in Vortex's messages. Higher ones are skipped. */
const MAX_TAG = 15;

export class Message {
  private readonly fields: (Varint | Span | undefined)[] = [];
  private readonly name: string;

  /** `name` appears in error messages. */
  constructor(bytes: Span, name: string) {
    this.name = name;
    for (const reader = createReader(bytes); reader.remainingBytes > 0;) {
      const key = reader.readNumber(8, 2 ** 32 - 1, `a field key of ${name}`);
      const value = readFieldValue(reader, key & 7, name);
      if (key >>> 3 <= MAX_TAG) this.fields[key >>> 3] = value;
    }
  }

  has(tag: number): boolean {
    return this.fields[tag] !== undefined;
  }

  /** A missing field is zero. */
  getNumber(tag: number, min = 0, max = Number.MAX_SAFE_INTEGER): number {
    const value = this.getVarint(tag);
    if (value >= min && value <= max) return Number(value);
    throw this.createError(tag, value, `${min} to ${max}`);
  }

  getVarint(tag: number): Varint {
    const value = this.fields[tag] ?? 0;
    if (value instanceof Span) throw this.createError(tag, `${value.length} bytes`, 'a varint');
    return value;
  }

  getBytes(tag: number): Span {
    const value = this.fields[tag];
    if (value instanceof Span) return value;
    throw this.createError(tag, value ?? 'absent', 'bytes');
  }

  getMessage(tag: number): Message {
    return new Message(this.getBytes(tag), `field ${tag} of ${this.name}`);
  }

  private createError(tag: number, actual: Varint | string, expected: string): Error {
    return createCorruptionError(`field ${tag} of ${this.name} is ${actual}, expected ${expected}`);
  }
}

/** The values of a message whose only field is a repeated field 1 of wire type `bytes`. */
export function readRepeatedField(bytes: Span, messageName: string): Span[] {
  const values: Span[] = [];
  for (const reader = createReader(bytes); reader.remainingBytes > 0;) {
    reader.readNumber(8 + WireType.bytes, 8 + WireType.bytes, `a field key of ${messageName}`);
    values.push(reader.readSizedBuffer(messageName));
  }
  return values;
}

export function pushVarint(output: number[], value: Varint): void {
  let rest = value;
  for (; rest > Number.MAX_SAFE_INTEGER; rest = BigInt(rest) >> 7n) output.push(Number(BigInt(rest) & 127n) | 128);
  for (rest = Number(rest); rest >= 128; rest = Math.floor(rest / 128)) output.push((rest % 128) | 128);
  output.push(rest);
}

/** Fields by tag, from 1. An Array holds bytes, and undefined is omitted. */
export function encodeMessage(...fields: (Varint | readonly number[] | undefined)[]): number[] {
  const output: number[] = [];
  fields.forEach((value, i) => {
    if (value === undefined) return;
    const isBytes = typeof value === 'object';
    output.push(8 * (i + 1) + (isBytes ? WireType.bytes : WireType.varint));
    pushVarint(output, isBytes ? value.length : value);
    if (isBytes) output.push(...value);
  });
  return output;
}

/** Encodes the first value of a span as a fixed32 or fixed64 field. */
export function encodeFixed(tag: number, { byteWidth, view, byteOffset }: Span): number[] {
  const output = [8 * tag + (byteWidth === 4 ? WireType.fixed32 : WireType.fixed64)];
  for (let i = 0; i < byteWidth; i++) output.push(view.getUint8(byteOffset + i));
  return output;
}
