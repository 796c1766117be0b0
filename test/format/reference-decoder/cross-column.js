// Reads the cross-column arrays of docs/format-records.md. The reader of a record's column chunk has `getField(index)`, and
// `selectors`, the bitmaps of the options arrays around the current array.
import { equal, ok } from 'node:assert/strict';
import { generateArray } from './byte-reader.js';
import { getChecked, READERS_BY_TAG, readNumbers, readPhysicalArray } from './physical-arrays.js';
import { getArrayType, getValueType } from './types.js';

function readReference(reader, n, getRows) {
  const field = reader.getField(reader.readVarint());
  let rows = getRows(field);
  for (const selector of reader.selectors) {
    equal(selector.length, rows.length);
    rows = rows.filter((_, i) => selector[i]);
  }
  equal(rows.length, n);
  return [rows, field.type];
}

function readKeys(reader, n) {
  const [rows] = readReference(reader, n, (field) => field.rows);
  const keysByValue = new Map();
  const keys = rows.map((row) =>
    keysByValue.getOrInsert(row instanceof Uint8Array ? row.toHex() : row, keysByValue.size),
  );
  equal(reader.readVarint(1, n), keysByValue.size);
  return [keys, keysByValue.size];
}

function toOperand(element, ArrayType, digits) {
  if (ArrayType.name.includes('Uint')) return element;
  if (ArrayType.name.includes('Int')) return BigInt.asIntN(8 * ArrayType.BYTES_PER_ELEMENT, element);
  const scaled = new ArrayType(BigUint64Array.of(element).buffer)[0] * Number(`1e${digits}`);
  if (!(Math.abs(scaled) < 2 ** 51)) return 0n;
  const rounded = Math.round(scaled);
  return BigInt(rounded - scaled === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded);
}

function readMapping(reader, n, byteWidth) {
  const [keys, keyCount] = readKeys(reader, n);
  const entryCount = reader.readVarint(1, n);
  const offsets = readNumbers(reader, keyCount, 4);
  const entries = readPhysicalArray(reader, entryCount, byteWidth);
  return readNumbers(reader, n, 2).map((rank, i) => getChecked(entries, offsets[keys[i]] + rank));
}

function readDifference(reader, n, byteWidth) {
  const [elements, type] = readReference(reader, n, ({ rows }) => rows.slots ?? rows);
  const digits = reader.readVarint(0, 18);
  return readPhysicalArray(reader, n, byteWidth).map(
    (difference, i) => difference + toOperand(elements[i], getArrayType(getValueType(type)), digits),
  );
}

function readKeyedDelta(reader, n, byteWidth) {
  const [keys, keyCount] = readKeys(reader, n);
  const totals = readPhysicalArray(reader, keyCount, byteWidth);
  return readPhysicalArray(reader, n, byteWidth).map((delta, i) => (totals[keys[i]] += delta));
}

function readFlags(reader, n, byteWidth) {
  ok(byteWidth === 1 && n <= 8192, 'flags hold at most 8,192 u8');
  const flags = readPhysicalArray(reader, 8 * n - reader.readVarint(0, 7), 1);
  return generateArray(n, (i) =>
    flags.slice(8 * i, 8 * i + 8).reduce((byte, flag, bit) => byte | (BigInt(flag === 1n) << BigInt(bit)), 0n),
  );
}

const CROSS_COLUMN_READERS_BY_TAG = { 40: readMapping, 41: readDifference, 42: readKeyedDelta, 43: readFlags };

// A cross-column array may stand wherever a physical array does.
Object.assign(READERS_BY_TAG, CROSS_COLUMN_READERS_BY_TAG);
