// A slow reference decoder that implements docs/format*.md and shares no code with the library. It validates the
// specification: change the specification first, and then implement from it.
import { deepEqual } from 'node:assert/strict';
import { readAppendableFile } from './appendable.js';
import { ByteReader } from './byte-reader.js';
import { readPlainFrames } from './frames.js';
import { getArrayType, getValueType } from './types.js';
import { elementsToTypedArray, toValue } from './values.js';

function readPlainFile(file) {
  deepEqual([...file.readBytes(5)], [0x4c, 0x50, 0x4b, 0x01, 0xfe]);
  const column = readPlainFrames(file);
  file.expectEnd();
  return column;
}

/** Matches `decompress`, except that numbers with nulls are returned in an Array. */
function getValues({ container, type, rowGroups }) {
  if (container === 'array' || rowGroups.some(({ rows }) => rows.includes(null) || rows.includes(undefined)))
    return rowGroups.flatMap((rowGroup) => rowGroup.rows.map((row) => toValue(row, rowGroup.type)));
  const ArrayType = container === 'clamped' ? Uint8ClampedArray : getArrayType(getValueType(type));
  const parts = rowGroups.map((rowGroup) =>
    ArrayType.from(elementsToTypedArray(getArrayType(getValueType(rowGroup.type)), rowGroup.rows)),
  );
  const bytes = Uint8Array.from(Buffer.concat(parts.map(({ buffer }) => new Uint8Array(buffer))));
  return container === 'buffer' ? Buffer.from(bytes) : new ArrayType(bytes.buffer);
}

/**
 * Returns `{ values, type, container, edition, rowGroups, keyValueMetadata, metadata }`, or throws if `bytes` violate
 * the specification.
 */
export function decodeFile(bytes) {
  const file = new ByteReader(bytes);
  const column = bytes[2] === 0x4b ? readPlainFile(file) : readAppendableFile(file);
  return { ...column, values: getValues(column) };
}
