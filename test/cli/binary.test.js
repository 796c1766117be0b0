import { readFileSync } from 'node:fs';
import * as flechette from '@uwdata/flechette';
import * as apache from 'apache-arrow';
import { compress, decompress, t } from 'lanepack';
import { fromVortex } from 'lanepack/vortex';
import { expect, test } from 'vitest';
import { createStruct } from '../../lib/types/type.ts';
import { generateArray } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { compressWithCli, createCliFixture, getCliError } from './command.js';

test('raw numbers round-trip bit for bit', () => {
  const raw = Buffer.from(BigUint64Array.from(generateArray(150_000, (i) => 0x7ff0000000000000n + BigInt(i))).buffer);
  const { runSuccessfully, read } = createCliFixture({ 'a.f64': raw });
  runSuccessfully('compress a.f64');
  expect(decompress(read('a.lpk'))).toBeInstanceOf(Float64Array);
  expect(runSuccessfully('compress - --type f64', raw).bytes.equals(read('a.lpk'))).toBe(true);
  expect(runSuccessfully('decompress a.lpk --to raw --rows 1:').bytes.equals(raw.subarray(8))).toBe(true);
  expect(getCliError('a.i32', 'abcde')).toMatch(/not a multiple of 4/);
});

test('raw output needs one field of numbers, and a fill for nulls', () => {
  const { runSuccessfully, run } = createCliFixture({
    'a.lpk': compress([
      { a: 1, b: 'x' },
      { a: null, b: 'y' },
    ]),
  });
  expect(run('decompress a.lpk --to raw').errors).toMatch(/choose it with --fields/);
  expect(run('decompress a.lpk --to raw --fields a').errors).toMatch(/--fill/);
  expect(run('decompress a.lpk a.i32 --fields a').errors).toMatch(/the numbers are f64/);
  expect(runSuccessfully('decompress a.lpk --to raw --fields a --fill -1').bytes).toEqual(
    Buffer.from(Float64Array.of(1, -1).buffer),
  );
});

test.each([
  [
    'arrow',
    (bytes) =>
      apache
        .tableFromIPC(bytes)
        .toArray()
        .map((row) => row.toJSON()),
  ],
  ['arrows', (bytes) => flechette.tableFromIPC(bytes).toArray()],
  ['vortex', (bytes) => fromVortex(bytes).toArray()],
])('.%s files round-trip', (extension, readRows) => {
  const rows = generateArray(70_000, (i) => ({ n: i % 9 ? i : null, word: `w${i % 100}` }));
  const { runSuccessfully, read, column } = createCliFixture({ 'a.lpk': compress(rows) });
  runSuccessfully(`decompress a.lpk b.${extension} --rows 5:`);
  expectRows(readRows(read(`b.${extension}`)), rows.slice(5));
  runSuccessfully(`compress b.${extension}`);
  expectRows(column('b.lpk').toArray(), rows.slice(5));
  expect(getCliError(`a.${extension}`, read(`b.${extension}`).subarray(0, -20))).toMatch(/Corrupt data/);
});

test('an Arrow stream is read in several sources, which share its dictionaries', () => {
  const n = new Float64Array(4_300_000).map((_, i) => i);
  const word = generateArray(n.length, (i) => (i % 3 ? 'a' : 'b'));
  const ipc = flechette.tableToIPC(flechette.tableFromArrays({ n, word }, { maxBatchRows: 1 << 20 }));
  const column = compressWithCli('arrows', ipc);
  expect([column.length, column.get(n.length - 1)]).toEqual([n.length, { n: n.length - 1, word: 'b' }]);
  expect(column.field('n').sum()).toBe((n.length * (n.length - 1)) / 2);
});

test('input that is not Parquet is rejected', () => {
  expect(getCliError('a.parquet', 'a,b\n1,2\n3,4\n5,6\n')).toMatch(/is text, such as CSV or JSON, not a Parquet file/);
});

test('a Parquet file is converted, and a corrupt page leaves no output', () => {
  const readFixture = (name) => readFileSync(new URL(`../parquet/files/${name}.parquet`, import.meta.url));
  expect(compressWithCli('parquet', readFixture('dotted-field-name')).get(1)).toEqual({
    s: { 'a.b': 3n, a: { b: 4n } },
  });
  expect(getCliError('a.parquet', readFixture('page-checksum-mismatch'))).toMatch(/checksum .* in field "amount"/);
});

test('Arrow output has a column for each rest field', () => {
  const rows = generateArray(5000, (i) => ({ id: i, level: 'x', [`k${i % 100}`]: 1 }));
  const type = createStruct(['id', 'level'], [t.f64, t.string], t.f64);
  const { runSuccessfully, read } = createCliFixture({ 'a.lpk': compress(rows, { type }) });
  runSuccessfully('decompress a.lpk b.arrow');
  const table = flechette.tableFromIPC(read('b.arrow'));
  expect(table.numCols).toBe(102);
  expect(table.get(107)).toMatchObject({ id: 107, level: 'x', k7: 1, k8: null });
});

test('--max-bytes limits what the Arrow, Parquet and Vortex readers decode', () => {
  const { runSuccessfully, read } = createCliFixture({ 'a.lpk': compress(generateArray(1000, (i) => ({ n: i }))) });
  const inputs = { parquet: readFileSync(new URL('../parquet/files/time-zone.parquet', import.meta.url)) };
  for (const format of ['arrow', 'vortex'])
    inputs[format] = runSuccessfully(`decompress a.lpk b.${format}`) && read(`b.${format}`);
  for (const [format, bytes] of Object.entries(inputs)) {
    expect(getCliError(`a.${format}`, bytes, '--max-bytes', '10')).toMatch(/max-?bytes is 10\b/i);
  }
});
