// Files with corrupt contents under valid checksums, and files that change after they were opened.
import { open } from 'lanepack';
import { createFileReaders } from '../../support/readers.js';
import { appendedSamples, mutateAppendedFile, mutateFile, samples } from '../mutate-file.js';
import { LIMIT_OPTIONS, readColumn, readCorrupted, runRandomReaders } from '../read-all.js';

let decodedCount = 0;

function changeAfterOpen(bytes, rng) {
  const column = open(bytes);
  for (let row = 0; row < column.length; row += 60_000) column.get(row);
  rng.mutateBytes(bytes.subarray(rng.randomInt(bytes.length)));
  return readColumn(column, rng);
}

export async function runCase(rng) {
  const sample = rng.pickRandom(samples);
  if (rng.oneIn(8)) return changeAfterOpen(Uint8Array.from(sample.bytes), rng);
  const bytes = rng.oneIn(8) ? mutateAppendedFile(rng.pickRandom(appendedSamples), rng) : mutateFile(sample, rng);
  await runRandomReaders(createFileReaders(bytes, LIMIT_OPTIONS), 1, rng);
  if (await readCorrupted((options) => open(bytes, options), rng)) decodedCount++;
}

export const finish = () => `${decodedCount} corrupted files were readable`;
