import { compress } from 'lanepack';
import { expect, test } from 'vitest';
import { createCliFixture } from '../cli/command.js';
import { generateArray } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { runPython } from './python.js';

const FIELDS = {
  small: [-128, null, 127],
  unsigned: [2 ** 32 - 1, null, 0],
  large: [2n ** 64n - 1n, null, 0n],
  real: [0.5, null, -0],
  flag: [true, null, false],
  text: ['\ufeffé', null, ''],
  data: [Uint8Array.of(255), null, Uint8Array.of()],
  day: [new Date('1969-12-31'), null, new Date('2024-02-29')],
  at: [1700000000123456789n, null, -1n],
  price: ['0.30', null, '-1.05'],
  money: ['12345678901234567890.12', null, '-0.05'],
  list: [[[1, null], null, []], null, []],
  point: [{ x: 1, tags: ['a'] }, null, { x: null, tags: null }],
  points: [[{ x: 1, tags: [] }, null], null, []],
  map: [{ a: 1, b: null }, null, {}],
};

test("the command reads pyarrow's Parquet files value for value", () => {
  const { cwd, runSuccessfully, column } = createCliFixture();
  runPython('parquet_files.py', cwd);
  const convertFile = (name) => runSuccessfully(`compress ${name}.parquet`) && column(`${name}.lpk`);
  for (const codec of ['snappy', 'zstd', 'gzip']) {
    const table = convertFile(codec);
    expect(Object.fromEntries(table.type.names.map((name) => [name, table.field(name).toArray()]))).toEqual(FIELDS);
  }
  expect(convertFile('empty').type.name).toBe(column('gzip.lpk').type.name);
  expectRows(convertFile('long').field('n').toArray(), generateArray(300_000, BigInt));
});

test('pyarrow reads an Arrow file that the command writes in several batches', () => {
  const rows = generateArray(140_000, (i) => ({ n: i, word: i % 3 ? `w${i % 10}` : null }));
  const { cwd, runSuccessfully, column } = createCliFixture({ 'a.lpk': compress(rows) });
  runSuccessfully('decompress a.lpk a.arrow');
  runPython('arrow_files.py', 'copy', cwd);
  runSuccessfully('compress a.copy b.lpk --from arrow');
  expectRows(column('b.lpk').toArray(), rows.toReversed());
});
