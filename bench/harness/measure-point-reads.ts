import { deepStrictEqual } from 'node:assert';
import { compress } from 'lanepack';
import { openFile } from 'lanepack/io';
import { createRandomUint32 } from '../data/synthetic.ts';
import type { Bench } from './bench.ts';

const [ROW_COUNT, VECTOR_LENGTH, READ_COUNT] = [20_000, 384, 100];

export const VECTOR_CLASSES: Record<string, (vector: Float32Array) => ArrayLike<number>> = {
  Float32Array: (vector) => vector,
  Array: (vector) => Array.from(vector),
};

/** The bytes that `openFile` and `take` fetch for random rows of normally distributed vectors. */
export async function measurePointReads(bench: Bench, name: string, vectorClass: string): Promise<void> {
  const getUint32 = createRandomUint32(VECTOR_LENGTH);
  const random = (): number => getUint32() / 2 ** 32;
  const createItem = (): number => 0.05 * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const rows = Array.from({ length: ROW_COUNT }, (_, id) => ({
    id,
    embedding: VECTOR_CLASSES[vectorClass](new Float32Array(VECTOR_LENGTH).map(createItem)),
  }));
  const bytes = compress(rows);
  let [bytesRead, readCount] = [0, 0];
  const read = (offset: number, length: number): Uint8Array => {
    bytesRead += length;
    readCount++;
    return bytes.subarray(offset, offset + length);
  };
  const indices = Array.from({ length: READ_COUNT }, () => Math.floor(random() * ROW_COUNT));
  const taken = await (await openFile({ byteLength: bytes.length, read })).take(indices);
  deepStrictEqual(
    taken.toArray(),
    indices.map((row) => rows[row]),
  );
  const percentRead = (100 * bytesRead) / bytes.length;
  const cells = { 'file, MB': bytes.length / 1e6, '% read': percentRead, reads: readCount };
  bench.addRow('100 random vectors out of 20,000 x 384 floats', name, cells);
  bench.checkTarget(`${name}: % read for 100 vectors`, percentRead, '<=', 5);
}
