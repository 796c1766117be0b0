import { loadColumn, type NumericArray, type RealColumn } from './columns.ts';
import {
  readArrowField,
  readEarthquakeField,
  readFlightField,
  readJson,
  readJsonField,
  readVegaCsvField,
} from './vega.ts';

const SEATTLE = 'seattle-weather-hourly-normals.csv';

/** Twenty columns of vega-datasets. */
export const CORPUS: readonly RealColumn[] = [
  defineColumn('bird_cost.i32', 40_000, 866, () => readVegaCsvField('birdstrikes.csv', 'Cost Total $')),
  defineColumn('bird_speed.i32', 28_656, 6433, () => readVegaCsvField('birdstrikes.csv', 'Speed IAS in knots')),
  defineColumn('flights200k_date_ms.f64', 1_600_000, 11_717, readFlightMilliseconds),
  defineColumn('flights200k_time.f32', 800_000, 5333, () => readArrowField('flights-200k.arrow', 'time')),
  defineColumn('flights3m_date_us.i64', 24_000_000, 170_728, () => readFlightField('date')),
  defineColumn('flights3m_delay.i32', 12_000_000, 2_765_214, () => readFlightField('delay')),
  defineColumn('flights3m_distance.i32', 12_000_000, 3_974_108, () => readFlightField('distance')),
  defineColumn('jobs_count.i32', 30_600, 20_794, () => readJsonField('jobs.json', 'count')),
  defineColumn('jobs_perc.f64', 61_200, 52_621, () => readJsonField('jobs.json', 'perc')),
  defineColumn('movies_votes.i32', 11_952, 6977, () => readJsonField('movies.json', 'IMDB Votes')),
  defineColumn('precip.i32', 241_920, 80_257, readPrecipitation),
  defineColumn('quake_mag.f64', 13_656, 2472, () => readEarthquakeField('mag')),
  defineColumn('quake_time_ms.f64', 13_656, 5463, () => readEarthquakeField('time')),
  defineColumn('seattle_pressure.f64', 70_072, 4065, () => readVegaCsvField(SEATTLE, 'pressure')),
  defineColumn('seattle_temp.f64', 70_072, 5646, () => readVegaCsvField(SEATTLE, 'temperature')),
  defineColumn('sp500_close.f64', 40_840, 17_537, () => readVegaCsvField('sp500-2000.csv', 'close')),
  defineColumn('sp500_volume.f64', 40_840, 12_157, () => readVegaCsvField('sp500-2000.csv', 'volume')),
  defineColumn('zip_code.i32', 168_196, 15_517, () => readVegaCsvField('zipcodes.csv', 'zip_code')),
  defineColumn('zip_lat.f64', 336_392, 117_514, () => readVegaCsvField('zipcodes.csv', 'latitude')),
  defineColumn('zip_lon.f64', 336_392, 120_916, () => readVegaCsvField('zipcodes.csv', 'longitude')),
];

export function loadCorpusColumn(name: string): Promise<NumericArray> {
  const found = CORPUS.find((entry) => entry.name === name);
  if (!found) throw new RangeError(`The corpus has no column named ${name}`);
  return loadColumn(found);
}

function defineColumn(
  name: RealColumn['name'],
  rawByteLength: number,
  referenceByteLength: number,
  read: RealColumn['read'],
) {
  return { name, rawByteLength, referenceByteLength, read };
}

async function readFlightMilliseconds(): Promise<bigint[]> {
  return (await readFlightField<bigint>('date', 200_000)).map((micros) => micros / 1000n);
}

async function readPrecipitation(): Promise<number[]> {
  return (await readJson<{ values: number[] }>('annual-precip.json')).values;
}
