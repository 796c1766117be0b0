import { dictionary, int8, tableFromArrays, tableFromIPC, utf8 } from '@uwdata/flechette';
import { parquetMetadata } from 'hyparquet';
import { Column, compress, decompress, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { expect, test } from 'vitest';
import { createRandom, generateArray, pickRandom, randomInt } from '../support/numbers.js';
import { expectRows, forRandomRows } from '../support/rows.js';

const CODECS = ['snappy', 'zstd', 'gzip', 'brotli', 'none'];

const createColumn = (type, values) =>
  Column.from(
    values.map((x) => ({ x })),
    { type: t.struct({ x: type }) },
  );

const readChunkMetadata = (bytes) => parquetMetadata(bytes).row_groups[0].columns[0].meta_data;

async function expectRoundTrip(column, options) {
  const copy = await fromParquet(await toParquet(column, options));
  // The bytes of a slice have no variant that only other rows use.
  expect(copy.type.name).toBe(open(column.toBytes()).type.name);
  expectRows(copy.toArray(), column.toArray());
}

test('a column of a random type keeps its type and its rows, unless the type is refused by its field', async () => {
  const cases = [];
  forRandomRows(400, (type, rows, random, level) => {
    const column = Column.from(rows, { type, level }).slice(Math.min(rows.length, randomInt(random, 3)));
    cases.push({ column, compression: pickRandom(random, CODECS) });
  });
  let writtenCount = 0;
  for (const { column, compression } of cases) {
    await expectRoundTrip(column, { compression }).then(
      () => writtenCount++,
      (cause) => {
        if (/^(Field|The name) ".*" has .*(but Parquet|a lone surrogate)/s.test(cause.message)) return;
        throw new Error(`${column.length} rows of ${column.type.name}: ${cause.message}`, { cause });
      },
    );
  }
  expect(writtenCount).toBeGreaterThan(0.4 * cases.length);
});

// biome-ignore format: one case per line
test.each([
  [t.f16, [1.5, -0, Number.NaN, 65504]],
  [t.decimal(9, 2), ['-9999999.99', '0.05']],
  [t.decimal(18, 0), ['-999999999999999999', '7']],
  [t.decimal(19, 19), ['-0.9999999999999999999', '0.0000000000000000001']],
  [t.decimal(76, 6), [`-${'9'.repeat(70)}.999999`, '1.000000']],
  [t.date, [new Date(-1), new Date(8.64e15), new Date(Number.NaN)]],
  [t.date32, [new Date('1969-12-31'), new Date('2024-02-29')]],
  [t.timestamp('s', 'Asia/Tokyo'), [-1n, 9223372036854775n]],
  [t.time('s'), [0n, 86_400n]],
  [t.time('ms'), [1n, 86_400_000n]],
  [t.time('ns'), [1n, 86_399_999_999_999n]],
  [t.duration('s'), [-(2n ** 63n), 5n]],
  [t.fixedSizeBinary(2), [Uint8Array.of(255, 0), Uint8Array.of(0, 1)]],
  [t.fixedSizeList(t.f32, 2), [Float32Array.of(1, 2), Float32Array.of(-0, 4)]],
  [t.fixedSizeList(t.string, 1), [['a'], ['']]],
  [t.typedArray(t.i16), [Int16Array.of(-1, 2), Int16Array.of()]],
  [t.set(t.string), [new Set(['b', 'a']), new Set()]],
  [t.entries(t.string, t.bool), [new Map([['a', true]]), new Map()]],
  [t.entries(t.nullable(t.date32), t.u8), [new Map([[null, 1], [new Date(0), 2]])]],
  [t.instant(), [Temporal.Instant.fromEpochNanoseconds(-1n)]],
  [t.plainDate, [Temporal.PlainDate.from('2024-03-01')]],
  [t.plainTime, [Temporal.PlainTime.from('23:59:59.000000001')]],
  [t.plainDateTime('us'), [Temporal.PlainDateTime.from('1492-10-12T06:00')]],
  [t.zonedDateTime(), [Temporal.ZonedDateTime.from('2024-03-01T12:00[Asia/Tokyo]')]],
].map(([type, values]) => [type.name, type, values]))('%s keeps its type and its values, also with nulls', async (_, type, values) => {
  await expectRoundTrip(createColumn(type, values));
  await expectRoundTrip(createColumn(t.nullable(type), generateArray(200, (i) => [null, ...values][i % (values.length + 1)])));
});

test('a field that may be both null and absent keeps which it is, at any depth', async () => {
  const generateField = (i) => [{}, { a: null }, { a: { b: null } }, { a: {} }, { a: { b: i } }][i % 5];
  const rows = generateArray(300, (i) => ({
    ...generateField(i),
    list: generateArray(i % 4, (j) => generateField(i + j)),
  }));
  await expectRoundTrip(Column.from(rows));
});

test('a typed array comes back as one', async () => {
  const values = Uint8ClampedArray.of(1, 255);
  expect(decompress((await fromParquet(await toParquet(Column.from(values)))).toBytes())).toStrictEqual(values);
});

test('rows span pages and row groups', async () => {
  const ids = Column.from(new Float64Array(600_000).map((_, i) => i / 3));
  const bytes = await toParquet(ids);
  expect(parquetMetadata(bytes).row_groups.map(({ num_rows }) => num_rows)).toEqual([524_288n, 75_712n]);
  expect(Buffer.from((await fromParquet(bytes)).toBytes()).equals(ids.toBytes())).toBe(true);
  const random = createRandom(1);
  const generateList = () =>
    generateArray(randomInt(random, 5), () => (random() < 0.1 ? null : `${random()}`.repeat(50)));
  await expectRoundTrip(createColumn(t.list(t.nullable(t.string)), generateArray(2000, generateList)));
});

test('a dictionary is used only where it is smaller', async () => {
  const getEncodings = async (generate) =>
    readChunkMetadata(await toParquet(Column.from(generateArray(5000, generate)))).encodings;
  expect(await getEncodings((i) => `key ${i % 100}`)).toContain('RLE_DICTIONARY');
  expect(await getEncodings((i) => i % 100)).toContain('RLE_DICTIONARY');
  expect(await getEncodings((i) => `key ${i}`)).not.toContain('RLE_DICTIONARY');
});

// biome-ignore format: one case per line
test.each([
  [t.u32, [1, 2 ** 32 - 1], 1, 2 ** 32 - 1],
  [t.i8, [5, -128], -128, 5],
  [t.u64, [2n ** 64n - 1n, 3n], 3n, 2n ** 64n - 1n],
  [t.f64, [0], -0, 0],
  [t.f32, [1, Number.NaN], undefined, undefined],
  [t.f16, [-2, 1.5, -3], -3, 1.5],
  [t.bool, [true], true, true],
  [t.string, ['é', 'z', 'za'], 'z', 'é'],
  [t.string, ['a'.repeat(100)], 'a'.repeat(64), `${'a'.repeat(63)}b`],
  [t.string, [`a${'ÿ'.repeat(10)}é${'ÿ'.repeat(50)}`], `a${'ÿ'.repeat(10)}é${'ÿ'.repeat(20)}`, `a${'ÿ'.repeat(10)}ê`],
  [t.binary, [new Uint8Array(100).fill(255)], undefined, undefined],
  [t.decimal(30, 1), ['25.6', '-0.1', '-30.0'], -30, 25.6],
].map(([type, ...rest]) => [type.name, type, ...rest]))('the statistics of %s bound its values', async (_, type, values, min, max) => {
  const { statistics } = readChunkMetadata(await toParquet(createColumn(t.nullable(type), [null, ...values])));
  expect([statistics.null_count, statistics.min_value, statistics.max_value]).toEqual([1n, min, max]);
});

test('the bytes depend only on the rows that the column shows', async () => {
  const rows = generateArray(3000, (i) => ({ flag: i % 3 > 0, word: i % 5 ? `w${i % 7}` : null, n: i % 2 ? i : null }));
  const column = Column.from(rows);
  const expected = await toParquet(Column.from(rows.slice(5, 1000), { type: column.type, level: 'fast' }));
  expect(await toParquet(column.slice(5, 1000))).toEqual(expected);
  expect(await toParquet(Column.concat([column.slice(5, 70), column.slice(70, 1000)]))).toEqual(expected);
});

// biome-ignore format: one case per line
test.each([
  [t.struct({ y: t.union(t.f64, t.string) }), { y: 1 }, /Field "x.y" has the type union\(f64, string\), but Parquet has no unions/],
  [t.list(t.struct({})), [], /Field "x" has the type struct\({}\), but Parquet has no groups without fields/],
  [t.decimal(5, -1), '10', /Field "x" has the type decimal\(5, -1\), but Parquet needs a scale/],
  [t.timestamp('s'), 2n ** 60n, /Field "x" has 1152921504606846976 seconds/],
  [t.string, '\ud800', /Field "x" has a lone surrogate/],
].map(([type, ...rest]) => [type.name, type, ...rest]))('%s is refused with the name of the field', async (_, type, value, message) => {
  await expect(toParquet(createColumn(type, [value]))).rejects.toThrow(message);
});

test('arguments and maxBytes are checked', async () => {
  const column = open(compress(new Float64Array(10_000)));
  await expect(toParquet([1])).rejects.toThrow('toParquet takes a Column');
  await expect(toParquet(column, { compression: 'lzo' })).rejects.toThrow("compression is one of 'snappy', ");
  await expect(toParquet(column, { maxBytes: 79_999 })).rejects.toThrow('maxBytes is 79999');
});

test('a dictionary field keeps its index type, unless its values no longer fit that', async () => {
  const createCategories = (prefix) => {
    const names = generateArray(100, (i) => prefix + i);
    return fromArrow(tableFromArrays({ x: names }, { types: { x: dictionary(utf8(), int8()) } }));
  };
  const getIndexWidth = async (column) =>
    tableFromIPC(toArrow(await fromParquet(await toParquet(column)))).schema.fields[0].type.indices.bitWidth;
  expect(await getIndexWidth(createCategories('a'))).toBe(8);
  expect(await getIndexWidth(Column.concat([createCategories('a'), createCategories('b')]))).toBe(32);
});
