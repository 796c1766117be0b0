// A minimal Parquet encoder, by default of INT32 leaves. It writes the schemas and the invalid headers that no current writer does.
import { crc32 } from 'node:zlib';

const encodeVarint = (value) =>
  value < 128 ? [value] : [(value % 128) | 128, ...encodeVarint(Math.floor(value / 128))];

const getThriftType = (value) =>
  Array.isArray(value) ? 9 : { number: 5, bigint: 6, string: 8, object: 12 }[typeof value];

/** Thrift's compact protocol. A struct is an object whose keys are field ids. */
function encodeThrift(value) {
  if (typeof value === 'string') return [...encodeVarint(value.length), ...Buffer.from(value)];
  if (typeof value !== 'object') return encodeVarint(value < 0 ? -2 * Number(value) - 1 : 2 * Number(value));
  if (Array.isArray(value)) return [0xf0 | getThriftType(value[0] ?? {}), value.length, ...value.flatMap(encodeThrift)];
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return [...fields.flatMap(([id, field]) => [getThriftType(field), 2 * id, ...encodeThrift(field)]), 0];
}

export const encodeInts = (values) => [...new Uint8Array(Int32Array.from(values).buffer)];

/** One RLE run for each level. */
const encodeLevels = (levels) =>
  levels ? [...encodeInts([2 * levels.length]), ...levels.flatMap((level) => [2, level])] : [];

export const [PLAIN, RLE, DELTA_BINARY_PACKED, RLE_DICTIONARY] = [0, 3, 5, 8];

/** Header fields 5, 7 and 8 hold the headers of a data page, a dictionary page and a version 2 data page. */
export function encodePage(type, header, body, overrides) {
  const crc = crc32(Uint8Array.from(body)) | 0;
  return [...encodeThrift({ 1: type, 2: body.length, 3: body.length, 4: crc, ...header, ...overrides }), ...body];
}

export const encodeDataPage = (count, encoding, body, overrides) =>
  encodePage(0, { 5: { 1: count, 2: encoding, 3: RLE, 4: RLE } }, body, overrides);

export const encodeDictionaryPage = (values) =>
  encodePage(2, { 7: { 1: values.length, 2: PLAIN } }, encodeInts(values));

export function createColumn(values, definitionLevels, repetitionLevels) {
  const count = (definitionLevels ?? values).length;
  const body = [...encodeLevels(repetitionLevels), ...encodeLevels(definitionLevels), ...encodeInts(values)];
  return { count, pages: encodeDataPage(count, PLAIN, body) };
}

const CONVERTED_TYPES = { MAP: 1, MAP_KEY_VALUE: 2, LIST: 3, INT_8: 15 };

/** Returns the field's schema elements, depth first. */
export function createField(repetition, name, annotation, ...children) {
  const element = {
    1: children.length === 0 ? 1 : undefined,
    3: ['required', 'optional', 'repeated'].indexOf(repetition),
    4: name,
    5: children.length || undefined,
    6: CONVERTED_TYPES[annotation],
  };
  return [element, ...children.flat()];
}

/** A file with one top-level field and one row group. */
export function encodeFile(field, rowCount, ...columns) {
  const bytes = [...Buffer.from('PAR1')];
  const chunks = columns.map(({ count, pages, codec = 0, physicalType = 1 }) => {
    const start = BigInt(bytes.push(...pages) - pages.length);
    return {
      2: start,
      3: { 1: physicalType, 3: ['x'], 4: codec, 5: BigInt(count), 7: BigInt(pages.length), 9: start },
    };
  });
  const rowGroup = { 1: chunks, 2: 0n, 3: BigInt(rowCount) };
  const footer = encodeThrift({ 1: 1, 2: [{ 4: 'schema', 5: 1 }, ...field], 3: BigInt(rowCount), 4: [rowGroup] });
  return Uint8Array.from([...bytes, ...footer, ...encodeInts([footer.length]), ...Buffer.from('PAR1')]);
}
