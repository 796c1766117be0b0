import { bool, type DataType, dictionary, float64, int32, tableFromArrays, tableToIPC, utf8 } from '@uwdata/flechette';
import { mapValues } from '../harness/metrics.ts';
import type { Flight, SevenFieldRow } from './flights.ts';

/** The flights as uncompressed Arrow, with a dictionary for each airport field. */
export function encodeFlightsAsArrow(rows: Flight[] | SevenFieldRow[]): Uint8Array {
  const [origin, destination] = [dictionary(utf8()), dictionary(utf8())];
  const flightTypes = { date: float64(), delay: int32(), distance: int32(), origin, destination };
  const types: Record<string, DataType> =
    'id' in rows[0] ? { id: int32(), ...flightTypes, isLate: bool() } : flightTypes;
  const columns = mapValues(types, (_, field) =>
    rows.map((row) => (row as SevenFieldRow)[field as keyof SevenFieldRow]),
  );
  return tableToIPC(tableFromArrays(columns, { types }), {}) as Uint8Array;
}
