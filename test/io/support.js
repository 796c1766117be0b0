import { Writable } from 'node:stream';
import { createWriter } from 'lanepack/io';
import { expect } from 'vitest';

export const ROW_GROUP_ROWS = 65_536;

/** Returns the bytes that a writer outputs for one `write` of each item of `calls`. */
export async function writeToBytes(calls, options) {
  const chunks = [];
  const writer = createWriter(new Writable({ write: (chunk, _, done) => done(null, chunks.push(chunk)) }), options);
  for (const values of calls) await writer.write(values);
  await writer.close();
  return Buffer.concat(chunks);
}

export function splitAt(values, indices) {
  const bounds = [0, ...indices.toSorted((a, b) => a - b), values.length];
  return bounds.slice(1).map((end, i) => values.slice(bounds[i], end));
}

export const createSplitPoints = (random, length, count = 5) =>
  Array.from({ length: count }, () => Math.floor(random() * (length + 1)));

export function expectSameBytes(actual, expected) {
  expect(actual.length).toBe(expected.length);
  expect(Buffer.compare(actual, expected)).toBe(0);
}

/** A source over bytes in memory that counts what is read. */
export function createCountingSource(bytes) {
  return {
    byteLength: bytes.length,
    bytesRead: 0,
    async read(offset, length) {
      this.bytesRead += length;
      return bytes.subarray(offset, offset + length);
    },
  };
}

export async function collectRows(batches) {
  const rows = [];
  for await (const batch of batches) rows.push(batch.toArray());
  return rows.flat();
}

/** For many rows of plain JSON, where a deep comparison is slow. */
export const expectSameJson = (actual, expected) =>
  expect(JSON.stringify(actual) === JSON.stringify(expected)).toBe(true);
