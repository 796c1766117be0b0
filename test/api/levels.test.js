import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Column, compress, compressAsync, decompress, estimate, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { createWriter } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { compressWithCli, createCliFixture } from '../cli/command.js';
import { createTempDirectory } from '../support/temp-directory.js';

const LEVELS = ['fast', 'balanced', 'compact'];

/** Geometrically distributed, so that the levels have a reason to choose different encodings. */
const generateSkewedIntegers = (length) =>
  Int32Array.from({ length }, (_, i) => {
    const hash = Math.imul(i + 1, 0x9e3779b1);
    return Math.clz32(Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d)) ** 2;
  });

const INTEGERS = generateSkewedIntegers(20_000);
const ROW_TYPE = t.struct({ code: t.f64, message: t.string });
const ROWS = Array.from(INTEGERS.subarray(0, 5000), (code, i) => ({ code, message: `request ${i} returned ${code}` }));
const NDJSON = ROWS.map((row) => JSON.stringify(row)).join('\n');

const getRecordedLevel = (bytes) => Column.getData(open(bytes)).descriptor.level;
const expectSameBytes = (actual, expected) => expect(Buffer.compare(actual, expected)).toBe(0);

function compressWithBuilder(options) {
  const builder = Column.builder(ROW_TYPE, options);
  for (const row of ROWS) builder.push(row);
  return builder.finish().toBytes();
}

async function compressWithWriter(options) {
  const path = join(createTempDirectory(), 'rows.lpk');
  await using writer = createWriter(path, options);
  await writer.write(ROWS);
  await writer.close();
  return readFileSync(path);
}

/** Each function compresses ROWS with the given options, and returns the bytes or a promise of them. */
const COMPRESSORS = {
  compress: (options) => compress(ROWS, options),
  compressAsync: (options) => compressAsync(ROWS, options),
  'Column.from': (options) => Column.from(ROWS, options).toBytes(),
  'Column.builder': compressWithBuilder,
  createWriter: compressWithWriter,
  fromArrow: (options) => fromArrow(toArrow(Column.from(ROWS, { level: 'fast' })), options).toBytes(),
};

describe.each(Object.entries(COMPRESSORS))('%s', (_, compressRows) => {
  test.each(LEVELS)('records the level %s, and compresses at that level', async (level) => {
    const bytes = await compressRows({ level });
    expect(getRecordedLevel(bytes)).toBe(level);
    expect(decompress(bytes)).toEqual(ROWS);
    expect(open(bytes).encodings()).toEqual(open(compress(ROWS, { level })).encodings());
  });

  test('defaults to balanced', async () => {
    expectSameBytes(await compressRows(), await compressRows({ level: 'balanced' }));
  });

  test.each(['best', 'FAST', '', 3, null])('rejects the level %j with a RangeError', async (level) => {
    const result = Promise.try(compressRows, { level });
    await expect(result).rejects.toThrow(RangeError);
    await expect(result).rejects.toThrow('the levels are fast, balanced, compact');
  });
});

test.each(LEVELS)('compressAsync compresses row groups on workers at the level %s', async (level) => {
  const values = generateSkewedIntegers(1_000_000);
  expectSameBytes(await compressAsync(values, { level }), compress(values, { level }));
});

describe('estimate', () => {
  test.each(LEVELS)('is within 10%% of the size at the level %s', (level) => {
    expect(Math.abs(estimate(INTEGERS, { level }) / compress(INTEGERS, { level }).length - 1)).toBeLessThan(0.1);
  });

  test('rejects an invalid level with a RangeError', () => {
    expect(() => estimate(INTEGERS, { level: 'best' })).toThrow(RangeError);
  });
});

describe('the command', () => {
  test.each(LEVELS)('records --level %s, which inspect reports', (level) => {
    const { runSuccessfully, read } = createCliFixture({ 'rows.ndjson': NDJSON });
    runSuccessfully(`compress rows.ndjson --level ${level}`);
    expect(JSON.parse(runSuccessfully('inspect rows.lpk --json').text).level).toBe(level);
    expect(decompress(read('rows.lpk'))).toEqual(ROWS);
  });

  test('defaults to balanced', () => {
    expect(getRecordedLevel(compressWithCli('ndjson', NDJSON).toBytes())).toBe('balanced');
  });

  test('rejects an invalid level', () => {
    const { status, errors } = createCliFixture({ 'rows.ndjson': NDJSON }).run('compress rows.ndjson --level best');
    expect(status).toBe(2);
    expect(errors).toMatch(/fast, balanced, compact/);
  });
});

describe.each([
  ['integers', INTEGERS],
  ['records', ROWS],
])('a slice of %s', (_, values) => {
  test.each(LEVELS)("is recompressed at its column's level, %s", (level) => {
    const slice = open(compress(values, { level })).slice(100, 4100);
    expectSameBytes(slice.toBytes(), compress(values.slice(100, 4100), { level }));
  });
});

test.each([
  ['core', 'integers', INTEGERS],
  ['core', 'records', ROWS],
  ['gpu', 'integers', INTEGERS],
])('the edition %s gives the same bytes for %s at every level', (edition, _, values) => {
  const expected = compress(values, { edition });
  for (const level of LEVELS) expectSameBytes(compress(values, { edition, level }), expected);
  expect(getRecordedLevel(expected)).toBe('fast');
});
