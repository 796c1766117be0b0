import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Column, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { describe, expect, test } from 'vitest';
import { loadColumn } from '../../bench/data/columns.ts';
import { CORPUS } from '../../bench/data/corpus.ts';
import { loadFlightRows } from '../../bench/data/flights.ts';
import { loadStringColumn, STRING_COLUMNS } from '../../bench/data/strings.ts';
import { expectSameBits } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { createTypedSamples, HINTED_TYPE_PATTERN } from '../support/typed-samples.js';
import { craftedFiles } from '../vortex/crafted.js';
import {
  createFixtureSamples,
  createNumberSamples,
  createOtherSamples,
  createRandomSamples,
  toVortexType,
  toVortexValue,
} from '../vortex/samples.js';
import { runPython } from './python.js';

const SEED = Number(process.env.SEED ?? 7);

function createDirectoryWith(files) {
  const directory = createTempDirectory();
  for (const [extension, contents] of Object.entries(files)) {
    for (const [i, bytes] of contents.entries()) writeFileSync(join(directory, `${i}.${extension}`), bytes);
  }
  return directory;
}

/** The column that Vortex decodes from each file. */
function readWithVortex(files) {
  const directory = createDirectoryWith({ vortex: files });
  runPython('vortex_files.py', 'read', directory);
  return files.map((_, i) => fromArrow(readFileSync(join(directory, `${i}.decoded`))).field('value'));
}

/** The file that Vortex writes for each table. */
function writeWithVortex(tables, ...edition) {
  const directory = createDirectoryWith({ arrow: tables.map((table) => toArrow(table, { format: 'file' })) });
  runPython('vortex_files.py', 'write', directory, ...edition);
  return tables.map((_, i) => readFileSync(join(directory, `${i}.vortex`)));
}

function expectSamples(columns, samples) {
  samples.forEach(({ name, type, rows }, i) => {
    try {
      expectRows(
        columns[i].toArray(),
        rows.map((row) => toVortexValue(type, row)),
      );
    } catch (cause) {
      throw new Error(`Sample ${i}, ${name}`, { cause });
    }
  });
}

const createTable = ({ type, rows }, options) =>
  Column.from(
    rows.map((row) => ({ x: toVortexValue(type, row) })),
    { type: t.struct({ x: toVortexType(type) }), ...options },
  );

/** `toVortexType` does not model these, which have their own tests below. */
const OTHER_TYPE_PATTERN = /f16|decimal|date32|time\(|duration|fixedSize|instant|plain|zoned|typedArray|set\(|entries/;

const WRITERS = {
  core: (values, type) => toVortex(Column.from(values, { type, edition: 'core' })),
  latest: (values, type) => toVortex(Column.from(values, { type })),
  v2: (values, type) => toVortex(Column.from(values, { type }), { v2: true }),
};

describe('the corpus', async () => {
  const arrays = await Promise.all(CORPUS.map(loadColumn));

  test.each(Object.keys(WRITERS))('is read by Vortex bit for bit, from %s', (writer) => {
    const decoded = readWithVortex(arrays.map((values) => WRITERS[writer](values)));
    for (const [i, column] of decoded.entries()) expectSameBits(column.decode(), arrays[i]);
  });

  test('is read from Vortex bit for bit', () => {
    const tables = arrays.map((values) => Column.from(values));
    for (const [i, bytes] of writeWithVortex(tables).entries()) {
      expectSameBits(fromVortex(bytes).field('values').decode(), arrays[i]);
    }
  });
});

async function loadRealSamples() {
  const names = STRING_COLUMNS.filter((name) => !name.endsWith('2M'));
  const texts = await Promise.all(
    names.map(async (name) => ({ name, type: t.string, rows: await loadStringColumn(name) })),
  );
  const type = t.struct({ date: t.date, delay: t.i16, distance: t.u16, origin: t.string, destination: t.string });
  const rows = (await loadFlightRows()).map((flight) => ({ ...flight, date: new Date(flight.date) }));
  return [...texts, { name: 'flights', type, rows }];
}

describe.each([
  ['real text and flights', loadRealSamples],
  ['random types', () => createRandomSamples(700).filter(({ name }) => !OTHER_TYPE_PATTERN.test(name))],
  ['short columns of every shape', () => [...createNumberSamples(2500, 10, SEED), ...createOtherSamples(2500, SEED)]],
  [
    'long columns of every shape',
    () => [...createNumberSamples(140_000, 1, SEED), ...createOtherSamples(140_000, SEED + 1)],
  ],
])('%s', async (_, generate) => {
  const samples = await generate();

  test('are read by Vortex', () => {
    const writers = Object.values(WRITERS);
    const files = samples.map(({ rows, type }, i) => writers[(i + SEED) % writers.length](rows, type));
    expectSamples(readWithVortex(files), samples);
  });

  test('are read from Vortex', () => {
    const files = writeWithVortex(samples.map((sample) => createTable(sample)));
    expectSamples(
      files.map((bytes) => fromVortex(bytes).field('x')),
      samples,
    );
  });
});

describe('decimals, times, fixed sizes and maps', () => {
  const samples = createTypedSamples(1500);
  const columns = samples.map(({ type, rows }) => Column.from(rows, { type }));
  const expectUnhintedRows = (actual, indices) => {
    for (const [i, index] of indices.entries())
      if (!HINTED_TYPE_PATTERN.test(samples[index].name)) expectRows(actual[i].toArray(), samples[index].rows);
  };

  test('are read by Vortex', () => {
    expectUnhintedRows(readWithVortex(columns.map((column) => toVortex(column))), [...samples.keys()]);
  });

  test.each([
    [[], /^(duration|fixedSizeBinary)/],
    [['preview'], /^duration/],
  ])('are read from Vortex, with the editions %j', (edition, unsupportedPattern) => {
    const indices = [...samples.keys()].filter((index) => !unsupportedPattern.test(samples[index].name));
    const files = writeWithVortex(
      indices.map((index) => columns[index]),
      ...edition,
    );
    expectUnhintedRows(
      files.map((bytes) => fromVortex(bytes)),
      indices,
    );
  });
});

test('the preview edition is read, with its delta encoding', () => {
  const samples = [...createNumberSamples(20_000, 1, SEED), ...createOtherSamples(20_000, SEED)];
  const files = writeWithVortex(
    samples.map((sample) => createTable(sample)),
    'preview',
  );
  expectSamples(
    files.map((bytes) => fromVortex(bytes).field('x')),
    samples,
  );
});

test('Vortex filters exported encodings as pyarrow filters the values', () => {
  const samples = [...createNumberSamples(5000, 10, SEED), ...createOtherSamples(5000, SEED)];
  const tables = samples.map((sample, i) => createTable(sample, { edition: i % 3 ? 'core' : 'latest' }));
  const vortex = tables.map((table, i) => toVortex(table, { v2: i % 3 === 0 }));
  const directory = createDirectoryWith({ vortex, arrow: tables.map((table) => toArrow(table, { format: 'file' })) });
  expect(Number(runPython('vortex_files.py', 'filter', directory))).toBeGreaterThan(500);
});

test("Vortex's oldest edition is read", () => {
  const samples = [
    ...createNumberSamples(20_000, 1, SEED),
    ...createOtherSamples(20_000, SEED).filter(({ name }) => !name.startsWith('maps')),
  ];
  const files = writeWithVortex(
    samples.map((sample) => createTable(sample)),
    'core2025.05.0',
  );
  expectSamples(
    files.map((bytes) => fromVortex(bytes).field('x')),
    samples,
  );
});

test('Vortex agrees on the arrays that the unit tests assemble', () => {
  expectSamples(readWithVortex(craftedFiles.map(({ bytes }) => bytes)), craftedFiles);
});

test('dates, extension types, fixed-size lists and non-struct columns are read, and an error names the compact preset', () => {
  const directory = createTempDirectory();
  runPython('vortex_files.py', 'special', directory);
  const read = (name) => fromVortex(readFileSync(join(directory, `${name}.vortex`)));
  const rows = Array.from({ length: 2000 }, (_, i) => {
    const day = i % 7 === 3 ? null : new Date(Date.UTC(1969, 0, 1 + i));
    return { day, day64: day, pair: i % 5 === 1 ? null : [i, 0 - i], nothing: null, byId: new Map([[i, 'x']]) };
  });
  expectRows(read('special').toArray(), rows);
  expectSameBits(
    read('bare').decode(),
    Int32Array.from({ length: 100_000 }, (_, i) => 3 * i),
  );
  expect(read('extensions').get(1997)).toEqual({
    id: Uint8Array.fromHex((1997).toString(16).padStart(32, '0')),
    sameId: new TextEncoder().encode('0123456789abcdef'),
    json: '[]',
  });
  expect(read('duration').type.name).toBe('struct({x: nullable(duration(ms))})');
  expect(read('extensions').field('id').nullCount).toBe(667);
  expect(() => read('compact')).toThrow("Vortex's encoding vortex.pco, which its compact preset writes");
});

test.runIf(process.env.UPDATE)('regenerates the fixtures of the unit tests', () => {
  for (const { name, rows, type, edition = [] } of createFixtureSamples()) {
    const [file] = writeWithVortex([Column.from(rows, { type })], ...edition);
    expectRows(fromVortex(file).toArray(), rows);
    writeFileSync(new URL(`../vortex/${name}.vortex`, import.meta.url), file);
  }
});
