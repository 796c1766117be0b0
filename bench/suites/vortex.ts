/** Vortex files: export and import compared with `compress`; file size and read time compared with Vortex. */
import { deepStrictEqual, equal } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Column, compress, decompress, open, type Type, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { loadColumn, type NumericArray, type RealColumn } from '../data/columns.ts';
import { CORPUS } from '../data/corpus.ts';
import { loadFlightRows } from '../data/flights.ts';
import { HOLDOUT } from '../data/holdout.ts';
import { loadStringColumn } from '../data/strings.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { computeGeometricMeans, type Metrics, mapValues, toMicroseconds } from '../harness/metrics.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import { createPythonTask } from '../peers/process.ts';

const STRING_COLUMN_NAMES = [
  'airports, 200k',
  'cities, 42k',
  'film titles, 3k',
  'source lines, 190k',
  'seeded urls, 100k',
];

/** Writes `column` with Vortex's default writer. Returns the file's bytes and a task in which Vortex reads it. */
async function writeReferenceFile(directory: string, column: Column, target: 'arrow' | 'list') {
  const path = join(directory, `${randomUUID()}.vortex`);
  const readTask = await createPythonTask('vortex_files', target, toArrow(column, { format: 'file' }), path);
  return { readTask, bytes: readFileSync(path) };
}

/** Opening is lazy; `nullCount` parses every row group without decoding values. */
function importColumn(file: Uint8Array): Column {
  const column = fromVortex(file).field('values');
  equal(column.nullCount, 0);
  return column;
}

async function measureNumbers(bench: Bench, directory: string, name: string, values: NumericArray): Promise<Metrics> {
  const checkValues = expectBytes(values);
  const [core, latest] = [Column.from(values, { edition: 'core' }), Column.from(values)];
  const exportColumn = (column: Column, v2 = false) => toVortex(column, { field: 'values', v2 });
  const decodeFile = (file: Uint8Array) => fromVortex(file).field('values').decode();
  const file = exportColumn(core);
  const into = values.slice().reverse();
  const reference = bench.peers ? await writeReferenceFile(directory, core, 'arrow') : undefined;
  const seconds = await measureTimes({
    compress: createTask(
      () => compress(values, { edition: 'core' }),
      (bytes) => checkValues(decompress(bytes) as NumericArray),
    ),
    toBytes: createTask(
      () => core.toBytes(),
      (bytes) => checkValues(decompress(bytes) as NumericArray),
    ),
    export: createTask(
      () => exportColumn(core),
      (bytes) => checkValues(decodeFile(bytes)),
    ),
    'export latest': createTask(
      () => exportColumn(latest),
      (bytes) => checkValues(decodeFile(bytes)),
    ),
    import: createTask(
      () => importColumn(file),
      (column) => checkValues(column.decode()),
    ),
    'read reference': reference && createTask(() => decodeFile(reference.bytes), checkValues),
    'read reference, into':
      reference && createTask(() => fromVortex(reference.bytes).field('values').decode({ into }), checkValues),
    'Vortex reads reference': reference?.readTask,
  });
  const sizes = { core: file.length, latest: exportColumn(latest).length, v2: exportColumn(latest, true).length };
  const vortexByteLength = reference?.bytes.length ?? Number.NaN;
  bench.addRow('Numbers, µs', name, toMicroseconds(seconds));
  bench.addRow('Files, bytes', name, { ...sizes, Vortex: vortexByteLength });
  const metrics = { ...seconds, lanepackByteLength: Math.max(sizes.core, sizes.latest), vortexByteLength };
  bench.addRow('Speedup vs compress, size relative to Vortex, read speedup vs Vortex', name, computeRatios(metrics));
  return metrics;
}

const computeRatios = (metrics: Metrics): Metrics => ({
  export: metrics.compress / metrics.export,
  import: metrics.compress / metrics.import,
  size: metrics.lanepackByteLength / metrics.vortexByteLength,
  read: metrics['Vortex reads reference'] / metrics['read reference'],
});

function checkTargets(bench: Bench, dataSetName: string, metrics: Metrics): void {
  const ratios = computeRatios(metrics);
  bench.checkTarget(`${dataSetName}: export of core, speedup vs compress`, ratios.export, '>=', 5);
  bench.checkTarget(`${dataSetName}: import, speedup vs compress`, ratios.import, '>=', 5);
  bench.checkTarget(`${dataSetName}: size relative to Vortex`, ratios.size, '<=', 1.05);
  bench.checkTarget(`${dataSetName}: reading Vortex's files, speedup vs Vortex`, ratios.read, '>=', 1);
}

async function measureColumns(
  bench: Bench,
  directory: string,
  dataSetName: string,
  columns: readonly RealColumn[],
): Promise<void> {
  const results: Metrics[] = [];
  for (const column of columns) {
    await bench.runCase(column.name, async (name) => {
      const values = await loadColumn(column);
      // JIT warm-up takes longer than one measurement.
      if (results.length < 2) await measureNumbers(bench, directory, name, values);
      results.push(await measureNumbers(bench, directory, name, values));
    });
  }
  if (results.length === 0) return;
  checkTargets(
    bench,
    `${dataSetName}, total`,
    mapValues(results[0], (_, name) => results.reduce((sum, row) => sum + row[name], 0)),
  );
  checkTargets(bench, `${dataSetName}, geometric mean`, computeGeometricMeans(results));
}

/** Vortex decodes text either to Arrow or to Python's strings, and lanepack to Arrow or to JavaScript's. */
async function measureRows(bench: Bench, directory: string, name: string, rows: object[], type?: Type): Promise<void> {
  const checkValues = (column: Column) => deepStrictEqual(column.toArray(), rows);
  const core = compress(rows, { type, edition: 'core' });
  const file = toVortex(open(core));
  const [reference, listReference] = bench.peers
    ? [
        await writeReferenceFile(directory, open(core), 'arrow'),
        await writeReferenceFile(directory, open(core), 'list'),
      ]
    : [];
  const seconds = await measureTimes({
    compress: createTask(
      () => compress(rows, { type, edition: 'core' }),
      (bytes) => checkValues(open(bytes)),
    ),
    export: createTask(
      () => toVortex(open(core)),
      (bytes) => checkValues(fromVortex(bytes)),
    ),
    'reference to Arrow':
      reference &&
      createTask(
        () => toArrow(fromVortex(reference.bytes)),
        (ipc) => checkValues(fromArrow(ipc)),
      ),
    'Vortex to Arrow': reference?.readTask,
    'reference to values':
      reference &&
      createTask(
        () => fromVortex(reference.bytes).toArray(),
        (values) => deepStrictEqual(values, rows),
      ),
    'Vortex to values': listReference?.readTask,
  });
  bench.addRow('Text and records, µs', name, toMicroseconds(seconds));
  bench.addRow('Files, bytes', name, { core: file.length, Vortex: reference?.bytes.length ?? Number.NaN });
}

export default (async (bench) => {
  using directory = createTempDirectory();
  await measureColumns(bench, directory.path, 'corpus', CORPUS);
  if (bench.peers) await measureColumns(bench, directory.path, 'holdout', HOLDOUT);
  for (const text of STRING_COLUMN_NAMES) {
    await bench.runCase(text, async (name) => {
      await measureRows(
        bench,
        directory.path,
        name,
        (await loadStringColumn(name)).map((value) => ({ value })),
      );
    });
  }
  await bench.runCase('flight records', async (name) => {
    const type = t.struct({
      date: t.timestamp('ms'),
      delay: t.i32,
      distance: t.i32,
      origin: t.string,
      destination: t.string,
    });
    const rows = (await loadFlightRows()).map((flight) => ({ ...flight, date: BigInt(flight.date) }));
    await measureRows(bench, directory.path, name, rows, type);
  });
}) satisfies Suite;
