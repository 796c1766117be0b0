import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromArrow } from 'lanepack/arrow';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { expect, test } from 'vitest';
import { createCliFixture } from '../cli/command.js';
import { expectRows } from '../support/rows.js';
import { runPython } from './python.js';

function expectSameTable(actual, expected, expectedRows = expected.toArray()) {
  expect(actual.type.name).toBe(expected.type.name);
  expectRows(actual.toArray(), expectedRows);
}

test('every Parquet variant of a table has the type and the rows of its Arrow form', async () => {
  const { cwd, list, read } = createCliFixture();
  runPython('parquet_variants.py', cwd, 1000);
  const expected = fromArrow(read('expected.arrow'));
  const expectedRows = expected.toArray();
  const names = list().filter((name) => name.endsWith('.parquet'));
  expect(names.length).toBe(20);
  for (const name of names) expectSameTable(await fromParquet(read(name)), expected, expectedRows);
});

test('files of pyarrow, DuckDB and polars are read as pyarrow reads them, and the engines read equal copies', async () => {
  const { cwd, read } = createCliFixture();
  runPython('parquet_engines.py', 'write', cwd);
  for (const name of ['pyarrow', 'duckdb', 'polars', 'empty', 'intervals']) {
    const column = await fromParquet(read(`${name}.parquet`));
    if (name !== 'intervals') expectSameTable(column, fromArrow(read(`${name}.arrow`)));
    else expect(column.get(13)).toEqual({ span: { months: 13, days: 0, nanoseconds: 13_013_000_000n }, label: 'a' });
    for (const compression of name === 'pyarrow' ? ['snappy', 'zstd', 'gzip', 'brotli', 'none'] : ['zstd'])
      writeFileSync(join(cwd, `${name}.${compression}.copy`), await toParquet(column, { compression }));
  }
  expect(runPython('parquet_engines.py', 'check', cwd).trim()).toBe('9');
});
