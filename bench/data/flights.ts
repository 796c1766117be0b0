/** US flights of 2001, from flights-3m.parquet in vega-datasets (source: the Bureau of Transportation Statistics). */
import { getCachedBytes } from '../cache.ts';
import { loadCorpusColumn } from './corpus.ts';
import { readFlightField } from './vega.ts';

export interface Flight {
  /** Epoch milliseconds. */
  date: number;
  delay: number;
  distance: number;
  origin: string;
  destination: string;
}

interface FlightColumns {
  /** Epoch microseconds. */
  date: BigInt64Array;
  delay: Int32Array;
  distance: Int32Array;
  origin: string[];
  destination: string[];
}

/** Returns the first `rowCount` flights, as a column per field. */
async function loadFlightColumns(rowCount = 3_000_000): Promise<FlightColumns> {
  return {
    date: (await loadCorpusColumn('flights3m_date_us.i64')).slice(0, rowCount) as BigInt64Array,
    delay: (await loadCorpusColumn('flights3m_delay.i32')).slice(0, rowCount) as Int32Array,
    distance: (await loadCorpusColumn('flights3m_distance.i32')).slice(0, rowCount) as Int32Array,
    origin: await loadAirportCodes('origin', rowCount),
    destination: await loadAirportCodes('destination', rowCount),
  };
}

export async function loadFlightRows(rowCount = 200_000): Promise<Flight[]> {
  const { date, delay, distance, origin, destination } = await loadFlightColumns(rowCount);
  return Array.from(date, (micros, row) => ({
    date: Number(micros / 1000n),
    delay: delay[row],
    distance: distance[row],
    origin: origin[row],
    destination: destination[row],
  }));
}

export async function loadAirportCodes(field: string, rowCount: number): Promise<string[]> {
  const read = async () => Buffer.from(JSON.stringify(await readFlightField(field, rowCount)));
  return JSON.parse(Buffer.from(await getCachedBytes(`data/flights_${field}_${rowCount}.json`, read)).toString());
}

export interface SevenFieldRow extends Flight {
  id: number;
  isLate: boolean;
}

/** Flights with a row number and a boolean. */
export const loadSevenFieldRows = async (rowCount?: number): Promise<SevenFieldRow[]> =>
  (await loadFlightRows(rowCount)).map(({ date, delay, distance, origin, destination }, id) => ({
    id,
    date,
    delay,
    distance,
    origin,
    destination,
    isLate: delay > 15,
  }));
