import { createRequire } from 'node:module';
import * as flechette from '@uwdata/flechette';
import * as apache from 'apache-arrow';
import { Column, compress, LanepackError, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { createRandom, generateArray } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';

const generateWithNulls = (length, generate) => generateArray(length, (i) => (i % 5 === 2 ? null : generate(i)));
const { Field, Int32, List, Struct, Utf8, makeData, vectorFromArray } = apache;

test.each([
  ['nullable(i32)', new Int32(), (i) => i - 9],
  ['nullable(u64)', new apache.Uint64(), (i) => 2n ** 64n - BigInt(i + 1)],
  ['nullable(f16)', new apache.Float16(), (i) => [-0, 2 ** -24, Infinity, Number.NaN, i / 4][i % 7] ?? 65504],
  ['nullable(bool)', new apache.Bool(), (i) => i % 3 === 0],
  ['nullable(string)', new Utf8(), (i) => `é${i}`],
  ['nullable(string)', new apache.LargeUtf8(), (i) => 'x'.repeat(i % 90)],
  ['nullable(string)', new apache.Utf8View(), (i) => '😀'.repeat(i % 20)],
  ['nullable(string)', new apache.Dictionary(new Utf8(), new apache.Int8()), (i) => `k${i % 11}`],
  ['nullable(fixedSizeBinary(2))', new apache.FixedSizeBinary(2), (i) => Uint8Array.of(i & 255, 1)],
  ['nullable(time(s))', new apache.TimeSecond(), (i) => i, BigInt],
  ['nullable(time(ns))', new apache.TimeNanosecond(), (i) => BigInt(i) * 10n ** 11n],
  ['nullable(duration(us))', new apache.DurationMicrosecond(), (i) => BigInt(50 - i)],
  [
    'nullable(decimal(9, 2))',
    new apache.Decimal(2, 9, 128),
    (i) => Uint32Array.of(100 * i + 5, 0, 0, 0),
    ([low]) => `${low / 100}`,
  ],
  [
    'nullable(decimal(30, 0))',
    new apache.Decimal(0, 30, 128),
    (i) => Uint32Array.of(0, 0, i, 0),
    (words) => `${BigInt(words[2]) << 64n}`,
  ],
  [
    'nullable(struct({days: i32, milliseconds: i32}))',
    new apache.IntervalDayTime(),
    (i) => Int32Array.of(i, -i - 1),
    ([days, milliseconds]) => ({ days, milliseconds }),
  ],
  ['nullable(date32)', new apache.DateDay(), (i) => new Date((i - 50) * 86_400_000)],
  ['nullable(date)', new apache.DateMillisecond(), (i) => new Date((i - 50) * 86_400_000)],
  [
    'nullable(list(nullable(i32)))',
    new List(new Field('item', new Int32(), true)),
    (i) => generateWithNulls(i % 4, (j) => i + j),
  ],
  [
    'nullable(fixedSizeList(nullable(i32), 2))',
    new apache.FixedSizeList(2, new Field('item', new Int32(), true)),
    (i) => [i, -1],
  ],
  [
    'nullable(struct({a: nullable(string)}))',
    new Struct([new Field('a', new Utf8(), true)]),
    (i) => ({ a: i % 2 ? `${i}` : null }),
  ],
])('a sliced vector becomes %s (%s)', (name, type, generate, toExpected = (value) => value) => {
  const rows = generateWithNulls(600, generate);
  const column = fromArrow(vectorFromArray(rows, type).slice(3, 521));
  expect(column.type.name).toBe(name);
  expectRows(
    column.toArray(),
    rows.slice(3, 521).map((row) => (row === null ? null : toExpected(row))),
  );
});

test.each([
  [flechette.largeList(flechette.utf8()), (i) => generateArray(i % 3, String)],
  [flechette.runEndEncoded(flechette.int32(), flechette.utf8()), (i) => `${i >> 3}`],
  [flechette.dictionary(flechette.int64(), flechette.uint16()), (i) => 2n ** 62n + BigInt(i % 4)],
  [flechette.timestamp(flechette.TimeUnit.MILLISECOND), (i) => i * 1000, BigInt],
  [flechette.map(flechette.utf8(), flechette.float64()), (i) => [[`k${i}`, i]], Object.fromEntries],
  [flechette.map(flechette.int32(), flechette.bool()), (i) => [[i, true]], (entries) => new Map(entries)],
  [flechette.decimal(9, 2, 32), (i) => BigInt(-100 * i - 25), (unscaled) => `${Number(unscaled) / 100}`],
  [flechette.decimal(60, 0, 256), (i) => -(10n ** 50n) * BigInt(i), String],
  [flechette.timeMillisecond(), (i) => 1000 * i, BigInt],
  [flechette.duration(flechette.TimeUnit.SECOND), (i) => BigInt(-i)],
  [flechette.interval(flechette.IntervalUnit.YEAR_MONTH), (i) => i - 7],
  [
    flechette.interval(flechette.IntervalUnit.MONTH_DAY_NANO),
    (i) => [i, 1 - i, 2 ** 40 + i],
    ([months, days, nanoseconds]) => ({ months, days, nanoseconds: BigInt(nanoseconds) }),
  ],
  [flechette.fixedSizeBinary(3), (i) => Uint8Array.of(i, 0, 255)],
  ...[flechette.UnionMode.Sparse, flechette.UnionMode.Dense].map((mode) => [
    flechette.union(mode, [flechette.float64(), flechette.utf8()], [5, 2], (value) =>
      typeof value === 'string' ? 2 : 5,
    ),
    (i) => (i % 3 ? i : `${i}`),
  ]),
])('flechette tables in many batches, and their bytes, hold type %#', (type, generate, expected = (value) => value) => {
  const rows = generateWithNulls(300, generate);
  const table = flechette.tableFromArrays({ x: rows }, { types: { x: type }, maxBatchRows: 37, useBigInt: true });
  for (const input of [table, flechette.tableToIPC(table, { format: 'file' })]) {
    expectRows(
      fromArrow(input).field('x').toArray(),
      rows.map((row) => (row === null ? null : expected(row))),
    );
  }
});

test('a union that JS cannot tell apart becomes an enum', () => {
  const members = [flechette.field('small', flechette.int8()), flechette.field('real', flechette.float64())];
  const type = flechette.union(flechette.UnionMode.Dense, members, [0, 1], (value) =>
    Number.isInteger(value) ? 0 : 1,
  );
  expect(fromArrow(flechette.columnFromArray([1, 2.5], type)).toArray()).toEqual([
    { tag: 'small', value: 1 },
    { tag: 'real', value: 2.5 },
  ]);
});

const createDictionaryData = (entries, codes, nullBitmap) =>
  makeData({
    type: new apache.Dictionary(new Utf8(), new Int32(), 0),
    length: codes.length,
    data: Int32Array.from(codes),
    nullBitmap,
    dictionary: new apache.Vector(entries.map((chunk) => vectorFromArray(chunk, new Utf8()).data[0])),
  });

test('each chunk uses its own dictionary, which may have several chunks and hold a null', () => {
  const vector = new apache.Vector([
    createDictionaryData([['a', 'b']], [1, 0]),
    createDictionaryData([['c'], [null, 'd']], [2, 0, 1, 2]),
  ]);
  expect(fromArrow(vector).toArray()).toEqual(['b', 'a', 'd', 'c', null, 'd']);
});

test('the slot of a null is neither dereferenced nor stored', () => {
  const nullBitmap = Uint8Array.of(0b101);
  expect(fromArrow(new apache.Vector([createDictionaryData([['a']], [0, 999, 0], nullBitmap)])).toArray()).toEqual([
    'a',
    null,
    'a',
  ]);
  const data = makeData({ type: new Int32(), data: Int32Array.of(1, 2147483647, 2), nullBitmap });
  expect(fromArrow(new apache.Vector([data])).toBytes()).toEqual(compress([1, null, 2], { type: t.nullable(t.i32) }));
});

test('offsets may start above zero and continue past the rows', () => {
  const data = makeData({
    type: new Utf8(),
    length: 2,
    data: Buffer.from('..abc??'),
    valueOffsets: Int32Array.of(2, 3, 5, 99, -1),
  });
  expect(fromArrow(new apache.Vector([data])).toArray()).toEqual(['a', 'bc']);
});

test('the bytes do not depend on how the rows are split into batches', () => {
  const values = Int32Array.from(generateArray(70_000, (i) => i % 1000));
  const table = apache.tableFromArrays({ values });
  const rebatched = table.slice(0, 5).concat(table.slice(5, 66_000), table.slice(66_000));
  expect(Buffer.compare(fromArrow(rebatched).toBytes(), fromArrow(table).toBytes())).toBe(0);
  expect(fromArrow(rebatched).field('values').decode()).toEqual(values);
  expect(fromArrow(rebatched.batches[0]).length).toBe(5);
});

test('rows that expand to many bytes go into smaller row groups', () => {
  const long = 'long '.repeat(20_000);
  const column = fromArrow(
    new apache.Vector([
      createDictionaryData(
        [[long, 'x']],
        generateArray(400, (i) => i & 1),
      ),
    ]),
  );
  expect(column.explain()).toMatch(/400 rows in 2 groups/);
  expect([column.get(398), column.get(399)]).toEqual([long, 'x']);
});

test('input may be unaligned, an ArrayBuffer, or from another copy of a library', () => {
  const bytes = toArrow(Column.from([{ a: 1.5 }]));
  const other = createRequire(import.meta.url)('apache-arrow');
  expect(other.Table).not.toBe(apache.Table);
  for (const input of [Buffer.concat([Buffer.of(0), bytes]).subarray(1), bytes.buffer, other.tableFromIPC(bytes)]) {
    expect(fromArrow(input).toArray()).toEqual([{ a: 1.5 }]);
  }
});

test('unsupported types and inputs are rejected, and the error names them', () => {
  const table = flechette.tableFromArrays(
    { a: [null] },
    { types: { a: flechette.struct({ b: flechette.decimal(9, 77) }) } },
  );
  expect(() => fromArrow(table)).toThrow(/^Field "a.b" has the Arrow type Decimal.* scale .* 77/);
  for (const input of [null, 'a.arrow', [1], new Int32Array(2)])
    expect(() => fromArrow(input)).toThrow(/takes IPC bytes/);
  for (const bytes of [Buffer.alloc(0), Buffer.from('a,b\n1,2\n')])
    expect(() => fromArrow(bytes)).toThrow(LanepackError);
});

test.each([
  [new apache.DateDay(), Int32Array.of(1, 2 ** 31 - 1), /^Field "x" has a date 2147483647 days/],
  [
    new apache.TimeSecond(),
    Int32Array.of(1, 86_401),
    /time\(s\) is stored as 86401, expected 0 to 86400, in field "x"/,
  ],
  [new apache.TimeNanosecond(), BigInt64Array.of(1n, -1n), /stored as -1, expected 0 to 86400000000000, in field "x"/],
  [
    new apache.Decimal(0, 3, 128),
    Uint32Array.of(1, 0, 0, 0, 1000, 0, 0, 0),
    /1000, expected at most 3 digits, in field "x"/,
  ],
  [new apache.Decimal(0, 19, 128), Uint32Array.of(1, 0, 0, 0, 0, 0, 1, 0), /expected at most 19 digits, in field "x"/],
])('a value outside the range of %s is rejected, except in the slot of a null', (type, data, message) => {
  const read = (nullBitmap) =>
    fromArrow(new apache.Table({ x: new apache.Vector([makeData({ type, length: 2, data, nullBitmap })]) }));
  expect(() => read()).toThrow(message);
  expect(read(Uint8Array.of(0b01)).get(1)).toEqual({ x: null });
});

test.each([
  ['offsets that go backwards', { data: Buffer.from('abc'), valueOffsets: Int32Array.of(0, 3, 1) }],
  ['offsets past the end', { data: Buffer.from('abc'), valueOffsets: Int32Array.of(0, 1, 4) }],
  ['too few offsets', { data: Buffer.from('abc'), valueOffsets: Int32Array.of(0, 1) }],
  ['bytes that are not UTF-8', { data: Buffer.of(65, 255), valueOffsets: Int32Array.of(0, 1, 2) }],
  ['a row that ends inside a character', { data: Buffer.from('é'), valueOffsets: Int32Array.of(0, 1, 2) }],
])('%s are corrupt', (_, buffers) => {
  expect(() => fromArrow(new apache.Vector([makeData({ type: new Utf8(), length: 2, ...buffers })]))).toThrow(
    LanepackError,
  );
});

test('corrupted buffers return readable values or throw a LanepackError', () => {
  const rows = generateWithNulls(40, (i) => [i % 2 ? `é${i}` : [i], { on: i % 3 === 0 }]);
  const bytes = toArrow(Column.from(rows));
  const body = flechette.tableFromIPC(bytes).children[0].data[0].validity.byteOffset;
  const random = createRandom(7);
  let errorCount = 0;
  for (let attempt = 0; attempt < 300; attempt++) {
    const corrupted = bytes.slice();
    corrupted[body + Math.floor(random() * (bytes.length - 8 - body))] ^= 1 << Math.floor(random() * 8);
    let column;
    try {
      column = fromArrow(corrupted);
    } catch (error) {
      expect(error).toBeInstanceOf(LanepackError);
      errorCount++;
    }
    if (column) expect(column.toArray().length).toBe(rows.length);
  }
  expect(errorCount).toBeGreaterThan(50);
});

test('IPC bytes that are truncated inside a message, or have trailing bytes, are corrupt', () => {
  const column = Column.from([{ a: 1.5 }]);
  const findReadablePrefixes = (bytes) =>
    generateArray(bytes.length, (length) => length).filter((length) => {
      try {
        return fromArrow(bytes.subarray(0, length));
      } catch (error) {
        expect(error.code).toBe('ERR_CORRUPT');
        return false;
      }
    });
  const stream = toArrow(column);
  expect(findReadablePrefixes(toArrow(column, { format: 'file' }))).toEqual([]);
  // Arrow lets a stream end after any message: here, the schema or the batch.
  expect(findReadablePrefixes(stream).length).toBe(2);
  expect(() => fromArrow(Buffer.concat([stream, stream]))).toThrow('follow the end of the Arrow stream');
});

test('a file is read by its footer, regardless of its first message', () => {
  const table = flechette.tableFromArrays({ word: ['a', 'b', 'a'] });
  const bytes = flechette.tableToIPC(table, { format: 'file' }).fill(0, 8, 24);
  expect(fromArrow(bytes).field('word').toArray()).toEqual(['a', 'b', 'a']);
});

test('a batch that declares a trillion nulls is rejected at once', () => {
  const bytes = Uint8Array.from(toArrow(Column.from(generateArray(12_345, () => null))));
  const int64s = new BigInt64Array(bytes.buffer, 0, bytes.length >> 3);
  int64s.set(int64s.map((value) => (value === 12_345n ? 10n ** 12n : value)));
  expect(() => fromArrow(bytes)).toThrow(/record batch of more than 2147483647 rows/);
});
