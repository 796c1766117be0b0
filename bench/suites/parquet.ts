/** Parquet import and export, compared with hyparquet's row objects, and the size of the files with pyarrow's. */
import { deepStrictEqual, strictEqual } from 'node:assert/strict';
import { Column, open } from 'lanepack';
import { fromArrow } from 'lanepack/arrow';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { loadFlightRows } from '../data/flights.ts';
import { loadEarthquakes, loadSynsets } from '../data/nested.ts';
import { listTables, loadTable } from '../data/tables.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { measureNewProcesses } from '../harness/first-calls.ts';
import { computeGeometricMeans, type Metrics, mapValues } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import { rewriteWithPyarrow } from '../peers/pyarrow-parquet.ts';
import type { Scenario } from '../probes/first-calls.ts';

type Peer = typeof import('../peers/parquet-objects.ts');

const CODECS = { snappy: 'SNAPPY', zstd: 'ZSTD' } as const;
const SYNSET_COUNT = 30_000;

/** With peers, the imported file is pyarrow's. */
async function measureCodec(column: Column, compression: keyof typeof CODECS, peer: Peer | undefined) {
  const exported = await toParquet(column, { compression });
  const file = peer ? await rewriteWithPyarrow(exported, compression) : exported;
  const [rows, stored] = [column.toArray(), column.toBytes()];
  const checkRows = (result: Column) => deepStrictEqual(result.toArray(), rows);
  // pyarrow's copy has milliseconds for seconds.
  const checkImport = (result: Column) =>
    checkRows(result.type.name === column.type.name ? result : result.cast(column.type));
  const checkLength = ({ length }: unknown[]) => strictEqual(length, rows.length);
  const writeObjects = await peer?.createObjectWriter(exported.buffer);
  const seconds = await measureTimes({
    fromParquet: createTask(() => fromParquet(file), checkImport),
    'fromParquet, fast': createTask(() => fromParquet(file, { level: 'fast' }), checkImport),
    hyparquet: peer && createTask(() => peer.readObjects(file.buffer), checkLength),
    toParquet: createTask(
      () => toParquet(open(stored), { compression }),
      async (result) => checkRows(await fromParquet(result)),
    ),
    'hyparquet-writer':
      writeObjects &&
      createTask(
        () => writeObjects(CODECS[compression]),
        async (result) => checkLength(await (peer as Peer).readObjects(result)),
      ),
  });
  return { seconds, relativeSize: peer ? exported.length / file.length : Number.NaN };
}

async function measureTable(bench: Bench, name: string, column: Column, peer: Peer | undefined): Promise<Metrics> {
  const relativeSizes: Record<string, number> = {};
  for (const compression of ['snappy', 'zstd'] as const) {
    const { seconds, relativeSize } = await measureCodec(column, compression, peer);
    const label = `${name}, ${compression}`;
    bench.addRow(
      'Milliseconds',
      label,
      mapValues(seconds, (time) => 1000 * time),
    );
    bench.checkTarget(`${label}: import speedup`, seconds.hyparquet / seconds.fromParquet, '>=', 1);
    bench.checkTarget(`${label}: export speedup`, seconds['hyparquet-writer'] / seconds.toParquet, '>=', 1);
    relativeSizes[compression] = relativeSize;
  }
  bench.addRow("Size relative to pyarrow's file", name, relativeSizes);
  return relativeSizes;
}

/** Each time includes the import of the modules. */
async function measureFirstCalls(bench: Bench, name: string): Promise<void> {
  const column = Column.from((await loadFlightRows()).slice(0, 1000));
  const measureTotals = (scenarios: Scenario[], input: Uint8Array) => {
    const selected = Object.fromEntries(
      scenarios.slice(0, bench.peers ? 2 : 1).map((scenario) => [scenario, scenario]),
    );
    return mapValues(measureNewProcesses(selected, input), ({ total }) => total);
  };
  const totals = {
    ...measureTotals(['fromParquet', 'hyparquet'], await toParquet(column)),
    ...measureTotals(['toParquet', 'hyparquet-writer'], column.toBytes()),
  };
  bench.addRow('Milliseconds', name, totals);
  bench.checkTarget(`${name}: import speedup`, totals.hyparquet / totals.fromParquet, '>=', 1);
  bench.checkTarget(`${name}: export speedup`, totals['hyparquet-writer'] / totals.toParquet, '>=', 1);
}

function listCases({ dataDirectory }: Bench): Record<string, () => Promise<Column>> {
  const tables = mapValues(
    listTables(dataDirectory),
    (path) => async () => (dataDirectory ? fromParquet(path) : fromArrow(await loadTable(path, false))),
  );
  if (dataDirectory) return tables;
  return {
    ...tables,
    'nested synsets': async () => Column.from((await loadSynsets()).slice(0, SYNSET_COUNT)),
    'nested earthquakes': async () => Column.from(await loadEarthquakes()),
    '2,000 flights': async () => Column.from((await loadFlightRows()).slice(0, 2000)),
    '100 flights': async () => Column.from((await loadFlightRows()).slice(0, 100)),
  };
}

export default (async (bench) => {
  const peer = bench.peers ? await import('../peers/parquet-objects.ts') : undefined;
  const sizes: Metrics[] = [];
  for (const [name, loadColumn] of Object.entries(listCases(bench)))
    await bench.runCase(name, async () => void sizes.push(await measureTable(bench, name, await loadColumn(), peer)));
  if (sizes.length > 0) bench.addRow("Size relative to pyarrow's file", 'geometric mean', computeGeometricMeans(sizes));
  await bench.runCase('first call, 1,000 flights', (name) => measureFirstCalls(bench, name));
}) satisfies Suite;
