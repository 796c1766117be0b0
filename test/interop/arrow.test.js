import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Column, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { loadColumn } from '../../bench/data/columns.ts';
import { CORPUS } from '../../bench/data/corpus.ts';
import { expectRows, forRandomRows } from '../support/rows.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { createTypedSamples } from '../support/typed-samples.js';
import { toWellFormedType, toWellFormedValue } from '../support/well-formed.js';
import { runPython } from './python.js';

/** pyarrow validates each column in full, and writes it again backwards, plain or with LZ4 or zstd. */
function roundTripPyarrow(columns) {
  const directory = createTempDirectory();
  for (const [i, column] of columns.entries())
    writeFileSync(join(directory, `${i}.arrow`), toArrow(column, { format: 'file' }));
  runPython('arrow_files.py', 'copy', directory);
  return columns.map((_, i) => fromArrow(readFileSync(join(directory, `${i}.copy`))));
}

test('the corpus round-trips through pyarrow bit for bit', async () => {
  const arrays = await Promise.all(CORPUS.map(loadColumn));
  roundTripPyarrow(arrays.map((values) => Column.from(values))).forEach((column, i) => {
    const values = column.decode().reverse();
    expect(values.constructor).toBe(arrays[i].constructor);
    expect(Buffer.compare(Buffer.from(values.buffer), Buffer.from(arrays[i].slice().buffer))).toBe(0);
  });
});

test('random tables round-trip through pyarrow with their types and values', () => {
  const tables = [];
  forRandomRows(600, (type, rows) => {
    // pyarrow's take puts nulls among the items of a null fixed-size list, which makes their type nullable.
    if (!/(nullable|optional)\(((repeats|lookbacks)\()*fixedSizeList/.test(type.name))
      tables.push({ type: toWellFormedType(type), rows: toWellFormedValue(rows) });
  });
  tables.push(...createTypedSamples(100));
  roundTripPyarrow(tables.map(({ type, rows }) => Column.from(rows, { type }))).forEach((column, i) => {
    const { type, rows } = tables[i];
    expect(column.type.name).toBe(type.name);
    // pyarrow drops record batch metadata, which is what distinguishes absent from null in a field that has both.
    if (!/optional\(((repeats|lookbacks)\()*nullable/.test(type.name)) expectRows(column.toArray(), rows.toReversed());
  });
});

test('pyarrow sees ordinary types and values', () => {
  const directory = createTempDirectory();
  const type = t.struct({
    at: t.date,
    count: t.optional(t.nullable(t.i16)),
    tags: t.list(t.string),
    scores: t.map(t.f32),
    either: t.nullable(t.union(t.f64, t.string)),
  });
  const rows = [
    { at: new Date(1500), count: 7, tags: ['é'], scores: { a: 0.5 }, either: 'x' },
    { at: new Date(-1000), tags: [], scores: {}, either: null },
  ];
  writeFileSync(join(directory, 'table.arrow'), toArrow(Column.from(rows, { type }), { format: 'file' }));
  const shown = JSON.parse(runPython('arrow_files.py', 'show', directory));
  expect(shown.schema.slice(0, 4)).toEqual([
    'at: timestamp[ms, tz=UTC]',
    'count: int16',
    'tags: list<item: string not null>',
    'scores: map<string, float>',
  ]);
  expect(shown.rows).toEqual([
    { at: '1970-01-01 00:00:01.500000+00:00', count: 7, tags: ['é'], scores: [['a', 0.5]], either: 'x' },
    { at: '1969-12-31 23:59:59+00:00', count: null, tags: [], scores: [], either: null },
  ]);
});

test("pyarrow's views, runs and nested dictionaries are read, from Feather and from a stream", () => {
  const directory = createTempDirectory();
  const expected = JSON.parse(runPython('arrow_files.py', 'make', directory));
  for (const name of ['table.feather', 'table.arrows']) {
    const rows = fromArrow(readFileSync(join(directory, name))).toArray();
    expect(JSON.parse(JSON.stringify(rows, (_, value) => (typeof value === 'bigint' ? Number(value) : value)))).toEqual(
      expected,
    );
  }
});

test('pyarrow finds its table equal after a round trip, with every type, name and entry of metadata', () => {
  const directory = createTempDirectory();
  runPython('arrow_files.py', 'typed', directory);
  const column = open(fromArrow(readFileSync(join(directory, 'typed.arrow'))).toBytes());
  writeFileSync(join(directory, 'whole.copy'), toArrow(column, { format: 'file' }));
  const rebatched = Column.concat([column.slice(0, 101), column.slice(101)]);
  writeFileSync(join(directory, 'zstd.copy'), toArrow(rebatched, { format: 'file', compression: 'zstd' }));
  expect(runPython('arrow_files.py', 'compare', directory)).toBe('whole\nzstd\n');
});

test('a stream may add to a dictionary and replace it', () => {
  const directory = createTempDirectory();
  runPython('arrow_files.py', 'dictionaries', directory);
  expect(
    fromArrow(readFileSync(join(directory, 'table.arrows')))
      .field('x')
      .toArray(),
  ).toEqual(['b', 'a', 'c', 'a', 'z']);
});
