// Vortex files with mutated integers, metadata and buffers. The format has no checksums to recompute.
import { readFileSync } from 'node:fs';
import { Column, open } from 'lanepack';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { Span } from '../../../lib/addon/span.ts';
import { Table } from '../../../lib/interop/flatbuffers/table.ts';
import { ArrayNode } from '../../../lib/interop/vortex/read/array-node.ts';
import { fromVortex as watchedReader } from '../../../lib/vortex.ts';
import { catchUnsupported } from '../../support/readers.js';
import { createSamples } from '../../support/samples.js';
import { createTypedSamples } from '../../support/typed-samples.js';
import { craftedFiles } from '../../vortex/crafted.js';
import { readCorrupted } from '../read-all.js';
import { watch } from '../sites.js';

let sites;
const flatBuffer = Object.getPrototypeOf(Table.readRoot(Span.of(new Uint8Array(8)), 'probe').buffer);
watch(flatBuffer, 'readUint', ({ bytes }, [offset, byteWidth], value) =>
  sites.numbers.push({ byteOffset: bytes.byteOffset + offset, byteWidth, value }),
);
watch(flatBuffer, 'readVector', (_, __, span) => sites.vectors.push(span));
watch(ArrayNode.prototype, 'getBuffer', (_, __, span) => sites.buffers.push(span));

/** Records the byte ranges that the reader accesses, by instrumenting a copy that is loaded from the sources. */
function recordSites(file) {
  const bytes = Uint8Array.from(file);
  sites = { numbers: [], vectors: [], buffers: [] };
  watchedReader(bytes).toArray();
  return { bytes, ...sites };
}

const exported = createSamples().map(({ bytes }) => catchUnsupported(() => toVortex(open(bytes))));
const typed = createTypedSamples(40).map(({ rows, type }) => toVortex(Column.from(rows, { type })));
const fixtures = ['numbers', 'others', 'preview'].map((name) => readFileSync(`test/vortex/${name}.vortex`));
const SOURCES = [exported.filter(ArrayBuffer.isView), typed, fixtures, craftedFiles.map(({ bytes }) => bytes)].map(
  (files) => files.map(recordSites),
);

function mutate(
  bytes,
  { numbers, vectors, buffers },
  { pickRandom, mutateNumber, randomHugeNumber, oneIn, mutateBytes },
) {
  if (oneIn(3)) {
    const { byteOffset, byteWidth, value } = pickRandom(numbers);
    const other = oneIn(8) ? randomHugeNumber() : mutateNumber(value);
    for (let i = 0; i < byteWidth; i++) bytes[byteOffset + i] = other / 256 ** i;
  } else {
    const { byteOffset = 0, byteLength = bytes.length } = pickRandom(pickRandom([vectors, buffers])) ?? {};
    mutateBytes(bytes.subarray(byteOffset, byteOffset + byteLength));
  }
}

let decodedCount = 0;

export async function runCase(rng) {
  const sample = rng.pickRandom(rng.pickRandom(SOURCES));
  const bytes = sample.bytes.slice();
  for (let count = rng.pickRandom([1, 1, 2, 3]) + (bytes.length >> 14); count > 0; count--) mutate(bytes, sample, rng);
  if (await readCorrupted((options) => fromVortex(bytes, options), rng)) decodedCount++;
}

export const finish = () => `${decodedCount} corrupted files were readable`;
