// Bounds the work of hyparquet's Thrift parser, which takes quadratic time for a long varint and has no size limit.
import type { DataReader } from 'hyparquet';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { checkFitsHeap } from '../../../arrays/size-model.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { ThriftType } from '../format.ts';

const MAX_VARINT_BYTES = 10;
const MAX_DEPTH = 32;
/** Of a parsed value and of hyparquet's copy of it. */
const HEAP_BYTES_PER_VALUE = 128;

const readByte = (reader: DataReader): number => reader.view.getUint8(reader.offset++);

export function skipVarint(reader: DataReader): void {
  for (let byteCount = 1; readByte(reader) >= 0x80; byteCount++) {
    if (byteCount === MAX_VARINT_BYTES)
      throw createCorruptionError(`a varint has more than ${MAX_VARINT_BYTES} bytes, expected at most that many`);
  }
}

function skipList(reader: DataReader, depth: number): number {
  const header = readByte(reader);
  const length = header >> 4 === 15 ? readVarInt(reader) : header >> 4;
  const itemType = Math.max(header & 15, ThriftType.byte);
  let valueCount = 1;
  for (let i = 0; i < length; i++) valueCount += skipValue(reader, itemType, depth + 1);
  return valueCount;
}

function skipStruct(reader: DataReader, depth: number): number {
  let valueCount = 1;
  for (let header = readByte(reader); header & 15; header = readByte(reader)) {
    if (header >> 4 === 0) skipVarint(reader);
    valueCount += skipValue(reader, header & 15, depth + 1);
  }
  return valueCount;
}

/** Returns the number of values that it skipped, nested ones included. */
function skipValue(reader: DataReader, type: number, depth: number): number {
  if (depth > MAX_DEPTH)
    throw createCorruptionError(`Thrift data is ${depth} levels deep, expected at most ${MAX_DEPTH}`);
  if (type === ThriftType.struct) return skipStruct(reader, depth);
  if (type === ThriftType.list) return skipList(reader, depth);
  if (type > ThriftType.list) throw createCorruptionError(`a Thrift type is ${type}, expected 1 to 9 or 12`);
  if (type >= ThriftType.i16 && type <= ThriftType.i64) skipVarint(reader);
  else if (type > ThriftType.false) {
    const byteLength = type === ThriftType.binary ? readVarInt(reader) >>> 0 : type === ThriftType.double ? 8 : 1;
    reader.offset += byteLength;
    if (reader.offset > reader.view.byteLength)
      throw createCorruptionError(
        `a Thrift value ends at byte ${reader.offset}, expected at most ${reader.view.byteLength}`,
      );
  }
  return 1;
}

/** Checks the struct at the offset of `reader`, which it does not advance. */
export function checkThriftStruct({ view, offset }: DataReader): void {
  const heapBytes = HEAP_BYTES_PER_VALUE * skipStruct({ view, offset }, 0);
  checkFitsHeap(() => heapBytes, heapBytes);
}
