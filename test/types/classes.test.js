// Inference of Sets, Maps, typed arrays and Temporal values.
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { Column, compress, compressAsync, decompress, decompressAsync, open, t } from 'lanepack';
import { createWriter, openFile } from 'lanepack/io';
import { expect, test } from 'vitest';
import { expectColumn, expectRows } from '../support/rows.js';
import { createTempDirectory } from '../support/temp-directory.js';

const { Instant, PlainDate, PlainTime, PlainDateTime, ZonedDateTime } = Temporal;

const CASES = [
  ['fixedSizeList(f32, 2)', [Float32Array.of(1.5, -0), Float32Array.of(3, 4)]],
  ['typedArray(f16)', [Float16Array.of(1.5), new Float16Array(0)]],
  ['typedArray(u8, Uint8ClampedArray)', [Uint8ClampedArray.of(1, 255), Uint8ClampedArray.of(7)]],
  ['union(list(f64), fixedSizeList(u64, 1), fixedSizeList(i8, 1))', [Int8Array.of(-1), [2], BigUint64Array.of(3n)]],
  ['set(nullable(union(f64, string)))', [new Set([3, 'a', null]), new Set()]],
  [
    'entries(union(f64, struct({x: f64})), optional(set(bool)))',
    [new Map([[{ x: 1 }, new Set([true])]]), new Map([[2, undefined]])],
  ],
  ['entries(string, f64)', [new Map([['__proto__', 1]])]],
  ['instant(ns)', [new Instant(-1n), Instant.from('2262-01-01T00:00:00.000000001Z')]],
  ['instant(us)', [new Instant(1000n), Instant.from('1492-10-12T06:00Z')]],
  ['instant(us)', [Instant.from('+275760-09-13T00:00Z')]],
  ['plainDate', ['0001-01-01', '-271821-04-20', '2024-02-29', '+275760-09-13'].map((text) => PlainDate.from(text))],
  ['plainTime', [new PlainTime(), PlainTime.from('23:59:59.999999999')]],
  [
    'plainDateTime(us)',
    ['9999-12-31T23:59:59.999999', '1969-12-31T23:59:59.5'].map((text) => PlainDateTime.from(text)),
  ],
  [
    'zonedDateTime(ns)',
    ['2024-11-03T01:30-05:00[America/New_York]', '2024-01-01T00:00+05:30[+05:30]'].map((text) =>
      ZonedDateTime.from(text),
    ),
  ],
  ['union(date, instant(ns))', [new Instant(5n), new Date(5)]],
];

test.each(CASES)('%s is inferred, and its values come back as what they were', async (name, values) => {
  // The last values differ from a sample of the first.
  for (const repeatCount of [0, 1500]) {
    const rows = [...new Array(repeatCount).fill(values[0]), ...values].map((value) => ({ value }));
    const bytes = compress(rows);
    expect(open(bytes).type.fields.value.name).toBe(name);
    expectRows(decompress(bytes), rows);
    expectColumn(open(bytes).slice(Math.max(0, repeatCount - 2)), rows.slice(Math.max(0, repeatCount - 2)));
    expect(await compressAsync(rows)).toEqual(bytes);
    expectRows(await decompressAsync(bytes), rows);
  }
});

test.each(CASES)('a writer infers %s a row at a time', async (name, values) => {
  const path = join(createTempDirectory(), 'rows.lpk');
  const writer = createWriter(path);
  for (const value of values) await writer.write([{ value }]);
  await writer.close();
  await using file = await openFile(path);
  expect(file.type.fields.value.name).toBe(name);
  expectRows((await file.read()).field('value').toArray(), values);
});

test('a writer copies collections before its call settles', async () => {
  const path = join(createTempDirectory(), 'reused.lpk');
  const row = { vector: Float32Array.of(1), tags: new Set([[1]]), counts: new Map([['a', [1]]]) };
  const expected = structuredClone(row);
  const writer = createWriter(path);
  await writer.write([row]);
  row.vector[0]++;
  [...row.tags][0].push(2);
  row.counts.get('a').push(2);
  await writer.close();
  await using file = await openFile(path);
  expectRows((await file.read()).toArray(), [expected]);
});

test('collections from another realm are recognized', () => {
  const rows = runInNewContext('[{ a: new Set([1]), b: new Map([[1, 2]]), c: Int16Array.of(3) }]');
  expectRows(decompress(compress(rows)), [{ a: new Set([1]), b: new Map([[1, 2]]), c: Int16Array.of(3) }]);
});

test('a typed array in a row keeps the payload of a NaN, and shares no memory', () => {
  const bits = Uint32Array.of(0x7f800001, 0xffc12345);
  for (const level of ['fast', 'balanced']) {
    const column = Column.from(new Array(40).fill(new Float32Array(bits.buffer)), { level });
    for (const vector of [...column.toArray(), column.get(1)]) expect(new Uint32Array(vector.buffer)).toEqual(bits);
  }
});

test.each([
  [[PlainDate.from('2024-01-01[u-ca=gregory]')], undefined, 'Row 0: the calendar is gregory, expected iso8601'],
  [[new Instant(1n), Instant.from('1492-10-12T06:00Z')], undefined, /^Row 1: .* does not fit 64 bits of a unit/],
  [[{ at: new Temporal.Duration(1) }], undefined, /^Row 0, field at: .* cannot be stored/],
  [[{ tags: new Set([1, Symbol()]) }], undefined, 'Row 0, field tags[1]: a symbol cannot be stored'],
  [[new Instant(1n)], t.instant('us'), /does not fit instant\(us\)/],
  [[1n], t.instant(), 'expected a Temporal.Instant'],
  [[new ZonedDateTime(0n, 'Asia/Tokyo')], t.instant(), 'expected a Temporal.Instant'],
  [[PlainDateTime.from('2024-01-01')], t.timestamp('s', 'Asia/Tokyo'), 'expected a bigint'],
  [[[1, 1]], t.set(t.f64), 'expected an instance of Set'],
  [[{ a: 1 }], t.entries(t.string, t.f64), 'expected an instance of Map'],
  [
    [{ v: Float32Array.of(1) }],
    t.struct({ v: t.fixedSizeList(t.f32, 2) }),
    'Row 0, field v: the length is 1, expected 2',
  ],
  [[Float64Array.of(0.1)], t.typedArray(t.f32), 'without Math.fround'],
  [[Uint8Array.of(1)], t.fixedSizeBinary(2), 'the length is 1, expected 2'],
  [[new Date(1)], t.date32, 'does not fit date32, which holds midnight UTC'],
  [[new Date(Number.NaN)], t.date32, 'does not fit date32'],
  [[86_401n], t.time('s'), 'does not fit time(s)'],
  [BigInt64Array.of(-1n), t.time('s'), 'does not fit time(s)'],
  [Int32Array.of(1), t.date32, 'A typed array cannot hold date32'],
  [['1.005'], t.decimal(5, 2), "'1.005' does not fit decimal(5, 2)"],
  [['1000'], t.decimal(5, 2), "'1000' does not fit decimal(5, 2)"],
  [['1,50'], t.decimal(5, 2), 'expected a decimal string'],
  [['-.'], t.decimal(5, 0), 'expected a decimal string'],
  [[0.1 + 0.2], t.decimal(5, 2), 'does not fit decimal(5, 2)'],
])('%o is refused', (rows, type, message) => {
  expect(() => compress(rows, { type })).toThrow(message);
});

test('a set that holds itself is refused', () => {
  const set = new Set();
  expect(() => compress([set.add(set)])).toThrow('holds itself');
});

test.each([
  [
    t.decimal(6, 2),
    ['19.9', '+.5', '-0', '1.500', '1e2', 12.25, 7n],
    ['19.90', '0.50', '0.00', '1.50', '100.00', '12.25', '7.00'],
  ],
  [t.decimal(2, -2), ['1200', 0], ['1200', '0']],
  [t.fixedSizeList(t.f32, 2), [[1, 2], Int8Array.of(3, 4)], [Float32Array.of(1, 2), Float32Array.of(3, 4)]],
  [t.date32, [PlainDate.from('2024-03-01')], [new Date('2024-03-01')]],
  [t.timestamp('s', 'UTC'), [new Instant(2_000_000_000n)], [2n]],
  [t.time('s'), [PlainTime.from('00:01'), 86_400], [60n, 86_400n]],
  [t.instant('ms'), [new Date(3)], [new Instant(3_000_000n)]],
])('the declared type $name converts what it holds exactly', (type, rows, expected) => {
  expectRows(decompress(compress(rows, { type })), expected);
});

test.each([
  [() => t.decimal(77, 0), 'The precision of t.decimal is 77, expected an integer from 1 to 76'],
  [() => t.decimal(10), 'The scale of t.decimal is undefined'],
  [() => t.fixedSizeList(t.f32, 1.5), 'The size of t.fixedSizeList is 1.5'],
  [() => t.fixedSizeBinary(-1), 'The size of t.fixedSizeBinary is -1'],
  [() => t.time('h'), 'The unit of t.time is one of'],
  [() => t.typedArray(t.string), 't.typedArray takes a number type'],
  [() => t.union(t.string, t.decimal(3, 1)), 'cannot tell'],
])('%s throws', (createType, message) => expect(createType).toThrow(message));

test('the type option tells sizes and classes apart', () => {
  const bytes = compress([Float32Array.of(1, 2)]);
  expect(open(bytes, { type: t.fixedSizeList(t.f32, 2) }).length).toBe(1);
  for (const type of [t.fixedSizeList(t.f32, 3), t.list(t.f32), t.set(t.f32)])
    expect(() => open(bytes, { type })).toThrow('The bytes hold fixedSizeList(f32, 2)');
});
