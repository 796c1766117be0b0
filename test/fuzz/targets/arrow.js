// Arrow IPC with mutated bytes, and Arrow objects with mutated buffers.
import { readFileSync } from 'node:fs';
import * as flechette from '@uwdata/flechette';
import { Column, open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { createLayoutTable } from '../../arrow/tables.js';
import { catchUnsupported } from '../../support/readers.js';
import { createSamples } from '../../support/samples.js';
import { createTypedSamples } from '../../support/typed-samples.js';
import { readCorrupted } from '../read-all.js';

const encodingSamples = createSamples()
  .map(({ bytes }) => catchUnsupported(() => toArrow(open(bytes).slice(0, Math.min(open(bytes).length, 200)))))
  .filter(ArrayBuffer.isView);
const typedColumns = createTypedSamples(20).map(({ rows, type }) => Column.from(rows, { type }));
const layoutBytes = createLayoutTable(30);
const layoutTable = fromArrow(layoutBytes);
const layoutColumns = layoutTable.type.names.map((name) => layoutTable.select([name]));
const exportAll = (columns, options) => columns.map((column) => toArrow(column, options));
const CORPORA = [
  encodingSamples,
  exportAll(typedColumns),
  exportAll(layoutColumns),
  exportAll(layoutColumns, { format: 'file' }),
  [...exportAll(layoutColumns, { compression: 'zstd' }), readFileSync('test/arrow/lz4-block-checksum.arrow')],
];
let decodedCount = 0;

function mutateIntegers(bytes, { pickRandom, randomInt, mutateNumber, randomHugeNumber, oneIn, mutateBytes }) {
  const integers = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  for (let count = pickRandom([1, 1, 2, 3]); count > 0; count--) {
    const index = randomInt(integers.length);
    if (oneIn(2)) integers[index] = oneIn(8) ? randomHugeNumber() : mutateNumber(integers[index]);
    else mutateBytes(bytes.subarray(4 * index, 4 * index + 8));
  }
  return bytes;
}

const listBuffers = (batch) => [
  ...Object.values(batch).filter((value) => ArrayBuffer.isView(value) && value.length > 0),
  ...(batch.children ?? []).flatMap(listBuffers),
];

/** A column of flechette, whose buffers are views of the IPC bytes. */
function createCorruptObject(rng) {
  const column = rng.pickRandom(flechette.tableFromIPC(Uint8Array.from(layoutBytes)).children);
  const { buffer, byteOffset, byteLength } = rng.pickRandom(column.data.flatMap(listBuffers));
  mutateIntegers(new Uint8Array(buffer, byteOffset, byteLength), rng);
  if (rng.oneIn(4)) rng.pickRandom(column.data).length = rng.mutateNumber(25);
  return column;
}

export async function runCase(rng) {
  const input = rng.oneIn(6)
    ? createCorruptObject(rng)
    : mutateIntegers(Uint8Array.from(rng.pickRandom(rng.pickRandom(CORPORA))), rng);
  if (await readCorrupted((options) => open(fromArrow(input).toBytes(), options), rng)) decodedCount++;
}

export const finish = () => `${decodedCount} corrupted files were readable`;
