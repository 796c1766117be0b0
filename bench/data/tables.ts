/** Whole tables, as Arrow IPC: the Parquet files of a data directory, or files of vega-datasets. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { open } from 'lanepack';
import { toArrow } from 'lanepack/arrow';
import { ROOT } from '../cache.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createPythonTask } from '../peers/process.ts';
import { listDataFiles } from './directory.ts';
import { getVegaPath } from './vega.ts';

const PACKAGED_FILES = {
  birdstrikes: 'birdstrikes.csv',
  flights: 'flights-20k.json',
  jobs: 'jobs.json',
  species: 'species.csv',
  weather: 'seattle-weather-hourly-normals.csv',
  zipcodes: 'zipcodes.csv',
};

/** Returns the path of each table, by name. */
export function listTables(dataDirectory: string | undefined): Record<string, string> {
  if (dataDirectory) return listDataFiles(dataDirectory, /\.parquet$/);
  return Object.fromEntries(Object.entries(PACKAGED_FILES).map(([name, file]) => [name, getVegaPath(file)]));
}

/** If `usePyarrow` is set, pyarrow reads Parquet files, so that it is measured on the Arrow types that it chooses. */
export async function loadTable(path: string, usePyarrow: boolean): Promise<Uint8Array> {
  if (!usePyarrow || !path.endsWith('.parquet')) return readWithCommand(path);
  using directory = createTempDirectory();
  const arrowPath = join(directory.path, 'table.arrows');
  await createPythonTask('parquet_tables', 'convert', path, arrowPath);
  return new Uint8Array(readFileSync(arrowPath));
}

function readWithCommand(path: string): Uint8Array {
  const args = [join(ROOT, 'dist/cli.cjs'), 'compress', path, '-', '--level', 'fast', '--quiet'];
  return toArrow(open(execFileSync(process.execPath, args, { maxBuffer: Infinity })));
}
