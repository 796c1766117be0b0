/** Arrays of JS values in many shapes, made from files of vega-datasets. */
import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { generateIndices } from './synthetic.ts';
import { getVegaPath, readJson } from './vega.ts';

type Row = Record<string, unknown>;

const readCsvRows = async (file: string): Promise<Record<string, string>[]> =>
  parse(await readFile(getVegaPath(file)), { columns: true });

const readField = async (file: string, name: string): Promise<unknown[]> =>
  (await readJson<Row[]>(file)).map((row) => row[name]);

const readRainfall = async (): Promise<number[]> => (await readJson<{ values: number[] }>('annual-precip.json')).values;

const readStrikeReports = async (): Promise<string[]> =>
  (await readCsvRows('birdstrikes.csv')).map((row) => Object.entries(row).flat().join(' '));

/** The rainfall grid, with 500 cells per row. */
async function loadWideRows(): Promise<Row[]> {
  const cells = await readRainfall();
  const getRow = (start: number) => cells.slice(start, start + 500).map((mm, i) => [`cell${i}`, mm]);
  return Array.from({ length: 1000 }, (_, row) => Object.fromEntries(getRow(59 * row)));
}

/** Football matches with each field nested inside the previous one, seven levels deep. */
const loadDeepRows = async (): Promise<Row[]> =>
  (await readJson<Row[]>('football.json')).map((match) => ({
    match: Object.entries(match).reduceRight<Row>((rest, [key, value]) => ({ [key]: value, rest }), { end: true }),
  }));

export const TIMES_OF_DAY = ['Dawn', 'Day', 'Dusk', 'Night'];

/** A field for each phase of flight and each time of day; two fields per row are non-null. */
async function loadMostlyNullRows(): Promise<Row[]> {
  const strikes = await readCsvRows('birdstrikes.csv');
  const pivot = (strike: Record<string, string>, keyField: string, names: string[], value: unknown) =>
    names.map((name) => [name, strike[keyField] === name ? value : null]);
  const phases = [...new Set(strikes.map((row) => row['Phase of flight']))];
  return strikes.map((strike) =>
    Object.fromEntries([
      ...pivot(strike, 'Phase of flight', phases, Number(strike['Speed IAS in knots'])),
      ...pivot(strike, 'Time of day', TIMES_OF_DAY, strike['Wildlife Species']),
    ]),
  );
}

/** The habitat percentage of each county, keyed by county, with four counties per row. */
async function loadMapRows(): Promise<Row[]> {
  const entries = (await readCsvRows('species.csv')).map((row) => [
    `US${row.county_id}`,
    Number(row.habitat_yearround_pct),
  ]);
  return Array.from({ length: entries.length / 4 }, (_, row) =>
    Object.fromEntries(entries.slice(4 * row, 4 * row + 4)),
  );
}

const SHAPE_LOADERS = {
  integers: readRainfall,
  doubles: () => readField('platformer-terrain.json', 'lumosity'),
  bigints: async () => (await readCsvRows('sp500-2000.csv')).map(({ volume }) => BigInt(volume)),
  booleans: async () => (await readRainfall()).map((mm) => mm % 3 === 0),
  dates: async () => (await readField('flights-20k.json', 'date')).map((date) => new Date(`${date} UTC`)),
  'short strings': () => readField('football.json', 'home_team'),
  'long strings': readStrikeReports,
  binaries: async () =>
    (await readField('platformer-terrain.json', 'color')).map((rgb) => new TextEncoder().encode(`${rgb}`)),
  records: () => readJson<Row[]>('platformer-terrain.json'),
  wide: loadWideRows,
  deep: loadDeepRows,
  'mostly null': loadMostlyNullRows,
  lists: async () => (await readJson<{ arcs: number[][][] }>('us-10m.json')).arcs.map((points) => points.flat()),
  maps: loadMapRows,
} satisfies Record<string, () => Promise<unknown[]>>;

export type Shape = keyof typeof SHAPE_LOADERS;
export const SHAPES = Object.keys(SHAPE_LOADERS) as Shape[];

/** Deep-copies `rows`, through JSON where possible, so that their heap layout is that of parsed input. */
function cloneRows(rows: unknown[]): unknown[] {
  const [first] = rows;
  if (first instanceof Date) return rows.map((date) => new Date(date as Date));
  if (first instanceof Uint8Array) return rows.map((bytes) => (bytes as Uint8Array).slice());
  return typeof first === 'bigint' ? rows : JSON.parse(JSON.stringify(rows));
}

const RUN_LENGTH = 32;
const CLONE_BATCH_SIZE = 100_000;

/** Returns `length` rows: the file's rows in order, followed by runs of them from seeded random offsets. */
export async function loadShapeRows(shape: Shape, length: number): Promise<unknown[]> {
  const sourceRows: unknown[] = await SHAPE_LOADERS[shape]();
  const starts = generateIndices(Math.ceil(length / RUN_LENGTH), sourceRows.length - RUN_LENGTH);
  const getRow = (row: number) =>
    sourceRows[row < sourceRows.length ? row : starts[Math.floor(row / RUN_LENGTH)] + (row % RUN_LENGTH)];
  const batches = [];
  for (let start = 0; start < length; start += CLONE_BATCH_SIZE) {
    batches.push(
      cloneRows(Array.from({ length: Math.min(CLONE_BATCH_SIZE, length - start) }, (_, i) => getRow(start + i))),
    );
  }
  return batches[0].concat(...batches.slice(1));
}
