/** Arrow import and export, compared with `compress` and `decompress` and with conversion through JS rows. */
import { deepStrictEqual } from 'node:assert/strict';
import { tableFromArrays, tableFromIPC, tableToIPC } from '@uwdata/flechette';
import { Column, compress, decompress, open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { loadColumn, type NumericArray } from '../data/columns.ts';
import { CORPUS } from '../data/corpus.ts';
import { loadFlightRows } from '../data/flights.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { computeGeometricMeans, type Metrics, toGigabytesPerSecond, toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';

async function measureNumbers(values: NumericArray): Promise<Metrics> {
  const ipc = tableToIPC(tableFromArrays({ values }), {}) as Uint8Array;
  const bytes = compress(values);
  const checkValues = expectBytes(values);
  const seconds = await measureTimes({
    compress: createTask(
      () => compress(values),
      (result) => checkValues(decompress(result) as NumericArray),
    ),
    fromArrow: createTask(
      () => fromArrow(ipc),
      (column) => checkValues(column.field('values').decode()),
    ),
    decompress: createTask(() => decompress(bytes) as NumericArray, checkValues),
    toArrow: createTask(
      () => toArrow(open(bytes)),
      (result) => checkValues(tableFromIPC(result, { useBigInt: true }).getChildAt(0).toArray() as NumericArray),
    ),
  });
  return toGigabytesPerSecond(values.byteLength, seconds);
}

async function measureRecords(bench: Bench, name: string): Promise<void> {
  const rows = await loadFlightRows();
  const column = Column.from(rows);
  const toColumns = (records: typeof rows) =>
    Object.fromEntries(Object.keys(records[0]).map((key) => [key, records.map((row) => row[key as keyof typeof row])]));
  const exportViaRows = () => tableToIPC(tableFromArrays(toColumns(column.toArray())), {}) as Uint8Array;
  const [plain, dictionaries] = [toArrow(column), exportViaRows()];
  const checkRows = (result: Column) => deepStrictEqual(result.toArray(), rows);
  const checkTable = (ipc: Uint8Array) => deepStrictEqual(tableFromIPC(ipc).toArray(), rows);
  const seconds = await measureTimes({
    fromArrow: createTask(() => fromArrow(plain), checkRows),
    'fromArrow, dictionaries': createTask(() => fromArrow(dictionaries), checkRows),
    'import via rows': createTask(() => Column.from(tableFromIPC(dictionaries).toArray()), checkRows),
    toArrow: createTask(() => toArrow(column), checkTable),
    'export via rows': createTask(exportViaRows, checkTable),
  });
  bench.addRow('Records, ns per row', name, toNanosecondsPerItem(rows.length, seconds));
}

export default (async (bench) => {
  const throughputs: Metrics[] = [];
  for (const column of CORPUS) {
    await bench.runCase(column.name, async (name) => {
      throughputs.push(await measureNumbers(await loadColumn(column)));
      bench.addRow('Numbers, GB/s', name, throughputs[throughputs.length - 1]);
    });
  }
  if (throughputs.length > 0) {
    const mean = computeGeometricMeans(throughputs);
    bench.addRow('Numbers, GB/s', 'geometric mean', mean);
    bench.checkTarget('fromArrow: speedup vs compress', mean.fromArrow / mean.compress, '>=', 0.5);
    bench.checkTarget('toArrow: speedup vs decompress', mean.toArrow / mean.decompress, '>=', 0.5);
  }
  await bench.runCase('flight records', (name) => measureRecords(bench, name));
}) satisfies Suite;
