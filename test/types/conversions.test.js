// Casts and joins between decimals, times and collections.
import { join } from 'node:path';
import { Column, open, t } from 'lanepack';
import { createWriter, openFile } from 'lanepack/io';
import { expect, test } from 'vitest';
import { expectRows } from '../support/rows.js';
import { createTempDirectory } from '../support/temp-directory.js';

const DAY = new Date('2024-03-01');
const PLAIN_DAY = Temporal.PlainDate.from('2024-03-01');
const createColumn = (type, value) => Column.from([{ value }], { type: t.struct({ value: type }) });

test.each([
  [t.decimal(5, 2), '19.90', t.f64, 19.9],
  [t.decimal(5, 2), '-7.00', t.i8, -7],
  [t.decimal(5, 2), '19.90', t.decimal(9, 2), '19.90'],
  [t.decimal(5, 2), '19.90', t.decimal(40, 4), '19.9000'],
  [t.decimal(30, 0), '9007199254740993', t.i64, 9007199254740993n],
  [t.decimal(5, 2), '19.90', t.string, '19.90'],
  [t.date32, DAY, t.date, DAY],
  [t.date32, DAY, t.f64, +DAY],
  [t.date32, DAY, t.plainDate, PLAIN_DAY],
  [t.date32, DAY, t.timestamp('s'), BigInt(DAY / 1000)],
  [t.plainDate, PLAIN_DAY, t.plainDateTime(), PLAIN_DAY.toPlainDateTime()],
  [t.timestamp('ms', 'Asia/Tokyo'), BigInt(+DAY), t.instant(), DAY.toTemporalInstant()],
  [t.instant('ms'), DAY.toTemporalInstant(), t.date, DAY],
  [t.instant('ms'), DAY.toTemporalInstant(), t.i64, BigInt(+DAY)],
  [t.time('s'), 61n, t.plainTime, Temporal.PlainTime.from('00:01:01')],
  [t.time('s'), 61n, t.time('ms'), 61_000n],
  [t.duration('ms'), -2000n, t.duration('s'), -2n],
  [t.i32, 5, t.duration('s'), 5n],
  [t.list(t.f64), [2, 1], t.set(t.u8), new Set([2, 1])],
  [t.list(t.f64), [2, 1], t.fixedSizeList(t.f16, 2), Float16Array.of(2, 1)],
  [t.set(t.date32), new Set([DAY]), t.list(t.plainDate), [PLAIN_DAY]],
  [t.map(t.duration('s')), { a: 1n }, t.entries(t.string, t.duration('ms')), new Map([['a', 1000n]])],
  [t.binary, Uint8Array.of(1), t.fixedSizeBinary(1), Uint8Array.of(1)],
])('a cast from $0.name to $2.name and back keeps the value', (source, value, target, expected) => {
  const cast = createColumn(source, value).cast(t.struct({ value: target }));
  expectRows(open(cast.toBytes()).toArray(), [{ value: expected }]);
  expectRows(cast.field('value').cast(source).toArray(), [value]);
});

test.each([
  [t.decimal(5, 2), '19.95', t.decimal(5, 1)],
  [t.decimal(5, 2), '119.95', t.decimal(4, 2)],
  [t.decimal(5, 2), '19.90', t.i32],
  [t.decimal(5, 2), '19.90', t.f32],
  [t.decimal(30, 0), '9007199254740993', t.f64],
  [t.decimal(5, 0), '19', t.duration('s')],
  [t.date, new Date(1), t.date32],
  [t.date32, DAY, t.i32],
  [t.i64, 86_401n, t.time('s')],
  [t.duration('s'), 1n, t.timestamp('s')],
  [t.time('s'), 1n, t.duration('s')],
  [t.time('ms'), 1n, t.time('s')],
  [t.timestamp('s'), 2n ** 62n, t.instant('s')],
  [t.time('ns'), 86_400_000_000_000n, t.plainTime],
  [t.instant(), DAY.toTemporalInstant(), t.zonedDateTime()],
  [t.list(t.f64), [1, 1], t.set(t.f64)],
  [t.list(t.f64), [1], t.fixedSizeList(t.f64, 2)],
  [t.entries(t.f64, t.f64), new Map([[1, 2]]), t.map(t.f64)],
])('a cast from $0.name to $2.name that would change the value names it', (source, value, target) => {
  expect(() => createColumn(source, value).cast(t.struct({ value: target }))).toThrow(/^Row 0, field value/);
});

// biome-ignore format: a case a line
const JOINS = [
  [t.decimal(4, 1), '123.5', t.decimal(20, 19), '0.5', 'decimal(22, 19)', [`123.5${'0'.repeat(18)}`, `0.5${'0'.repeat(18)}`]],
  [t.decimal(4, 1), '1.5', t.string, 'x', 'string', ['1.5', 'x']],
  [t.date32, DAY, t.date, new Date(1), 'date', [DAY, new Date(1)]],
  [t.date32, DAY, t.timestamp('us'), 1n, 'timestamp(us)', [BigInt(+DAY) * 1000n, 1n]],
  [t.duration('s'), 2n, t.duration('ms'), 2n, 'duration(ms)', [2000n, 2n]],
  [t.time('us'), 2n, t.time('s'), 2n, 'time(us)', [2n, 2_000_000n]],
  [t.instant('s'), DAY.toTemporalInstant(), t.instant(), new Temporal.Instant(1n), 'instant(ns)', [DAY.toTemporalInstant(), new Temporal.Instant(1n)]],
  [t.f16, 0.5, t.f32, 0.25, 'f32', [0.5, 0.25]],
  [t.fixedSizeBinary(1), Uint8Array.of(1), t.fixedSizeList(t.u8, 0), Uint8Array.of(), 'binary', [Uint8Array.of(1), Uint8Array.of()]],
  [t.fixedSizeList(t.i8, 1), [1], t.fixedSizeList(t.i8, 0), [], 'typedArray(i8)', [Int8Array.of(1), Int8Array.of()]],
  [t.entries(t.u8, t.time('s')), new Map([[1, 1n]]), t.entries(t.string, t.time('ms')), new Map([['a', 1n]]), 'entries(union(u8, string), time(ms))', [new Map([[1, 1000n]]), new Map([['a', 1n]])]],
];

test.each(JOINS)('$0.name and $2.name join to $4', async (typeA, a, typeB, b, name, expected) => {
  const columns = [createColumn(typeA, a), createColumn(typeB, b)];
  const path = join(createTempDirectory(), 'joined.lpk');
  const writer = createWriter(path);
  for (const column of columns) await writer.write(column);
  await writer.close();
  await using file = await openFile(path);
  for (const joined of [Column.concat(columns), await file.read()]) {
    expect(joined.field('value').type.name).toBe(name);
    expectRows(joined.field('value').toArray(), expected);
  }
});

test.each([
  [t.duration('s'), t.timestamp('s')],
  [t.time('s'), t.duration('s')],
  [t.i64, t.duration('s')],
  [t.decimal(76, 0), t.decimal(1, 1)],
])('no type holds $0.name and $1.name', (a, b) => {
  expect(() => Column.concat([a, b].map((type) => Column.from([], { type })))).toThrow('No type holds both');
});

test('where skips row groups by the statistics of decimals, dates and Temporal values', async () => {
  const type = t.struct({ price: t.decimal(38, 18), day: t.date32, at: t.zonedDateTime('s'), weight: t.f16 });
  const createRow = (i) => ({
    price: `${1000 * i - 500}.${'5'.repeat(18)}`,
    day: new Date(i * 86_400_000),
    at: new Temporal.ZonedDateTime(BigInt(i) * 10n ** 9n, 'Europe/Oslo'),
    weight: i - 1.5,
  });
  const rows = [createRow(0), createRow(1)];
  const groups = rows.map((row) => Column.from([row], { type }).take(new Uint8Array(65_536)));
  const bytes = Column.concat(groups).toBytes();
  for (const name of type.names) {
    let readCount = 0;
    const read = (offset, length) => {
      readCount++;
      return bytes.subarray(offset, offset + length);
    };
    await using file = await openFile({ byteLength: bytes.length, read });
    readCount = 0;
    expect((await file.read({ fields: [name], where: [[name, '>', rows[1][name]]] })).length).toBe(0);
    expect(readCount).toBe(0);
    expect((await file.read({ fields: [name], where: [[name, '>', rows[0][name]]] })).length).toBe(65_536);
  }
});

test.each([
  [t.decimal(5, 2), '1.0', '1.00'],
  [t.decimal(30, 2), 1, '1e0'],
  [t.nullable(t.i64), 1, 1n],
  [t.f64, 1n, 1],
  [t.timestamp('s'), new Date(1000), 1n],
  [t.union(t.string, t.timestamp('ms')), new Date(1), new Date(1)],
])('two keys that become one value of $name throw', (keyType, first, second) => {
  const builder = Column.builder(t.set(keyType));
  expect(() => builder.push(new Set([first, second]))).toThrow(/^Row 0: .* equals an earlier key of set/);
  builder.push(new Set([first]));
  expect([...builder.finish()].map(({ size }) => size)).toEqual([1]);
  const rows = [new Map([first, second].map((key) => [key, true]))];
  expect(() => Column.from(rows, { type: t.entries(keyType, t.bool) })).toThrow(RangeError);
});

test('a cast to a Set does not turn -0 into 0', () => {
  expect(() => Column.from([[-0]]).cast(t.set(t.f64))).toThrow('Row 0: -0 does not fit set(f64)');
});

test('an error shows the Temporal value', () => {
  expect(() => Column.from([new Temporal.Instant(1n)], { type: t.instant('s') })).toThrow(
    'Row 0: Temporal.Instant 1970-01-01T00:00:00.000000001Z does not fit instant(s)',
  );
});

test('a slice of a union keeps only a member with a forced encoding', () => {
  const type = t.union(t.lookbacks(t.f64), t.string);
  expect(open(Column.from(['a', 1, 2], { type }).slice(1).toBytes(), { type }).toArray()).toEqual([1, 2]);
});
