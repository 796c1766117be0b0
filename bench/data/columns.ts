import { readFile } from 'node:fs/promises';
import { getCachedBytes } from '../cache.ts';

const ARRAY_TYPES = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array };

type NumericType = keyof typeof ARRAY_TYPES;
export type Cell = string | number | bigint | null | undefined;
export type NumericArray = Int32Array | Uint32Array | BigInt64Array | Float32Array | Float64Array;

/** A real column of numbers, with its nulls dropped. */
export interface RealColumn {
  /** Ends in the element type, as in `zip_code.i32`. */
  name: `${string}.${NumericType}`;
  rawByteLength: number;
  /**
   * The size under the best cascade of lightweight encodings, three deep, over the whole column and without framing.
   */
  referenceByteLength?: number;
  read(): Promise<Iterable<Cell>>;
}

export async function loadColumn({ name, rawByteLength, read }: RealColumn): Promise<NumericArray> {
  const numericType = name.slice(-3) as NumericType;
  const buffer = await getCachedBytes(`data/${name}`, async () => {
    const values = toTypedArray(numericType, await read());
    if (values.byteLength !== rawByteLength)
      throw new Error(`${name} has ${values.byteLength} bytes, expected ${rawByteLength}`);
    return values;
  });
  return new ARRAY_TYPES[numericType](buffer);
}

function toTypedArray(numericType: NumericType, cells: Iterable<Cell>): NumericArray {
  const present = [...cells].filter((cell) => cell !== null && cell !== undefined && cell !== '');
  return numericType === 'i64'
    ? BigInt64Array.from(present as bigint[])
    : new ARRAY_TYPES[numericType](present.map(Number));
}

export async function readCsvField(path: string, field: string): Promise<string[]> {
  const { parse } = await import('csv-parse/sync');
  const columns = (names: string[]) => names.map((name) => name === field && name);
  return parse<Record<string, string>>(await readFile(path), { columns }).map((row) => row[field]);
}
