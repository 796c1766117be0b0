// Every public read operation, for a file of any type. Each returns plain values.
import { Column, decompress, decompressAsync, Mask, open, t } from 'lanepack';
import { toArrow } from 'lanepack/arrow';
import { openFile, readBatches } from 'lanepack/io';
import { toVortex } from 'lanepack/vortex';

const stripNullability = (type) =>
  type.kind === 'nullable' || type.kind === 'optional' ? stripNullability(type.inner) : type;

/** Row indices at both ends, on both sides of a block boundary, and in between. */
const getSampleIndices = ({ length }) =>
  [length - 1, 0, 1023, 1024, length >> 1, 63, length >> 3].filter((row) => row >= 0 && row < length);

function readWithSeeks(column) {
  const cursor = column.cursor();
  return getSampleIndices(column).map((row) => {
    cursor.seek(row);
    return [cursor.next().value, cursor.next().value];
  });
}

/** A batch is borrowed, and the contents of its null slots are unspecified. */
function copyBatch({ values, validity, length }) {
  if (values.length === undefined || typeof values.length === 'object') return Object.values(values).map(copyBatch);
  return Array.from({ length }, (_, i) => (!validity || validity[i >> 3] & (1 << (i & 7)) ? values[i] : null));
}

function readWithBatches(column) {
  const batches = [];
  column.forEachBatch((batch) => batches.push(copyBatch(batch)));
  return batches;
}

/** Returns the result of `convert`, or the error message if Arrow or Vortex cannot represent the column. */
export function catchUnsupported(convert) {
  try {
    return convert();
  } catch (error) {
    if (/^(Type|Range)Error.*(Arrow|Vortex|UTF-8 cannot hold)/.test(error)) return error.message;
    throw error;
  }
}

const COMMON_READERS = {
  get: (column) => getSampleIndices(column).map((row) => column.get(row)),
  toArray: (column) => column.toArray(),
  toJSON: (column) => column.toJSON(),
  iterate: (column) => [...column],
  seek: readWithSeeks,
  forEachBatch: readWithBatches,
  nullCount: (column) => column.nullCount,
  toBytes: (column) => column.toBytes(),
  describe: (column) => [column.encodings(), column.explain()],
  take: (column) => column.take(getSampleIndices(column)).toBytes(),
  takeMany: (column) =>
    column.take(Array.from({ length: Math.min(column.length, 300) }, (_, i) => (i * 7) % column.length)).toArray(),
  filter: (column) => column.filter(Mask.from(new Uint8Array(column.length).map((_, i) => i % 3))).toBytes(),
  isNull: (column) => describeMask(column.isNull()),
  toArrow: (column) => catchUnsupported(() => toArrow(column)),
  toVortex: (column) => catchUnsupported(() => toVortex(column)),
  verify: (column) => column.verify(),
};

const isBigIntType = (type) => /^[iu]64/.test(type.name) || 'unit' in type;
const describeMask = (mask) => [mask.count(), mask.indices(), mask.not().or(mask).and(mask).count()];

/** Returns the row at index `column.length >> shift`, or `fallback` if it is null or the column is empty. */
const getSampleValue = (column, fallback, shift) =>
  (column.length > 0 ? column.get(column.length >> shift) : undefined) ?? fallback;

/** `getFallback` returns a value of the column's type. */
function createComparisonReaders(getFallback) {
  const getOperands = (column, type) => [1, 2].map((shift) => getSampleValue(column, getFallback(type), shift));
  return {
    compare: (column, type) =>
      ['<', '==', '!=', '>='].map((op) => describeMask(column.compare(op, getOperands(column, type)[0]))),
    between: (column, type) => describeMask(column.between(...getOperands(column, type))),
    isIn: (column, type) => describeMask(column.isIn(getOperands(column, type))),
    filterBy: (column, type) => column.filter(column.compare('<=', getOperands(column, type)[0])).toArray(),
    minMax: (column) => [column.min(), column.max()],
    sort: (column) => [column.sort({ descending: true, limit: 3 }).toArray(), column.unique().length],
  };
}

const getFillValue = (type) => (isBigIntType(type) ? 7n : 7);

function decodeWithFill(column, type) {
  const values = column.decode({ fill: getFillValue(type) });
  return [values, column.decode({ fill: getFillValue(type), into: structuredClone(values).fill(getFillValue(type)) })];
}

/** Groups and sorts records by their first numeric or string field, and aggregates the last. */
function queryRecords(column) {
  const names = createConditions(column.type).map(([name]) => name);
  if (names.length === 0) return undefined;
  const aggregates = { 'the count': ['countDistinct', names.at(-1)], 'the maximum': ['max', names.at(-1)] };
  return [column.groupBy(names[0]).aggregate(aggregates).toArray(), column.sortBy(names).field(names[0]).toArray()];
}

const READERS_BY_KIND = {
  struct: { query: queryRecords },
  number: {
    ...createComparisonReaders(getFillValue),
    decode: decodeWithFill,
    sum: (column, type) => [column.sum({ bigint: !type.name.startsWith('f') }), column.mean()],
    quantile: (column) => column.quantile(0.9),
    cast: (column, type) => {
      const nullable = t.nullable({ f: t.f64, i: t.i64, u: t.u64 }[type.name[0]]);
      return column.cast(column.type.kind === 'optional' ? t.optional(nullable) : nullable).toArray();
    },
  },
  timestamp: { ...createComparisonReaders(getFillValue), decode: decodeWithFill },
  date: createComparisonReaders(() => new Date(0)),
  date32: createComparisonReaders(() => new Date(0)),
  time: createComparisonReaders(getFillValue),
  duration: createComparisonReaders(getFillValue),
  decimal: { ...createComparisonReaders(() => '7'), sum: (column) => column.sum() },
  string: {
    ...createComparisonReaders(() => 'm'),
    search: (column) =>
      [column.contains('e'), column.startsWith('a1'), column.endsWith('s')].map((mask) => mask.count()),
  },
  bool: createComparisonReaders(() => true),
};

function listViews(column, selectFields) {
  const { length } = column;
  const { kind, names } = stripNullability(column.type);
  const sliceColumn = () => column.slice(length >> 2, length - (length >> 3));
  const fields = kind === 'struct' ? selectFields(names) : [];
  return [
    ['column', () => column],
    ['slice', sliceColumn],
    ['concat', () => Column.concat([sliceColumn(), column.slice(0, length >> 2)])],
    ...fields.map((name) => [`field ${name}`, () => column.field(name)]),
    ...(fields.length > 0 ? [['select', () => column.select(fields.slice(1).reverse())]] : []),
  ];
}

async function readAsStream(bytes, limitOptions) {
  async function* generateChunks() {
    for (let offset = 0; offset < bytes.length; offset += 700) yield bytes.subarray(offset, offset + 700);
  }
  const batches = [];
  for await (const batch of readBatches(generateChunks())) batches.push(open(batch.toBytes(), limitOptions).toArray());
  return batches;
}

/** Returns conditions on the first two numeric or string fields. */
export function createConditions(type) {
  const { names = [], types } = stripNullability(type).kind === 'struct' ? stripNullability(type) : {};
  const conditions = names.map((name, i) => [
    name,
    '>=',
    { number: 150, string: 'm' }[stripNullability(types[i]).kind],
  ]);
  return conditions.filter(([, , value]) => value !== undefined).slice(0, 2);
}

async function readFromSource(bytes) {
  const file = await openFile({
    byteLength: bytes.length,
    read: (offset, length) => bytes.subarray(offset, offset + length),
  });
  const column = await file.read({ start: file.length >> 1, where: createConditions(file.type) });
  await file.close();
  return COMMON_READERS.get(column);
}

/** The readers that take bytes instead of a Column. `limitOptions` may have a `maxBytes`. */
export const createFileReaders = (bytes, limitOptions) => ({
  decompress: () => decompress(bytes, limitOptions),
  decompressAsync: () => decompressAsync(bytes, limitOptions),
  readBatches: () => readAsStream(bytes, limitOptions),
  openFile: () => readFromSource(bytes),
});

/** `selectFields` chooses the fields to read. */
export function createColumnReaders(column, selectFields = (names) => names) {
  const readers = {};
  for (const [viewName, view] of listViews(column, selectFields)) {
    const type = stripNullability(view().type);
    for (const [name, read] of Object.entries({ ...COMMON_READERS, ...READERS_BY_KIND[type.kind] })) {
      readers[`${name} of ${viewName}`] = () => read(view(), type);
    }
  }
  return readers;
}

export const createAllReaders = (bytes) => ({ ...createFileReaders(bytes), ...createColumnReaders(open(bytes)) });
