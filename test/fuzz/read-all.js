import { computeDigest } from '../support/digest.js';
import { createColumnReaders } from '../support/readers.js';
import { fillUninitializedMemory } from '../support/uninitialized-memory.js';
import { captureResult } from './errors.js';

/** A higher limit would slow the cases without adding coverage. */
export const LIMIT_OPTIONS = { maxBytes: 600_000 };

/** Checks that the result of `read` does not depend on uninitialized memory. The first run may fill a cache. */
async function checkNoUninitializedReads(name, read) {
  const outcomes = [];
  for (const byte of [0, 0xa5, 0]) {
    fillUninitializedMemory(byte);
    const { value, error } = await captureResult(name, read);
    outcomes.push(error ? 'rejected' : computeDigest(value));
  }
  if (outcomes[0] !== outcomes[1] && outcomes[0] === outcomes[2])
    throw new Error(`${name.replace(/ of .*/s, '')} depends on uninitialized memory`, { cause: new Error(name) });
}

/** Runs `count` random readers, and returns whether any succeeded. */
export async function runRandomReaders(readers, count, { pickRandom, oneIn }) {
  const entries = Object.entries(readers);
  let hasSucceeded = false;
  for (let i = 0; i < count; i++) {
    const [name, read] = pickRandom(entries);
    if (oneIn(8)) await checkNoUninitializedReads(name, read);
    else if (!(await captureResult(name, read)).error) hasSucceeded = true;
  }
  return hasSucceeded;
}

export const readColumn = (column, rng) =>
  runRandomReaders(
    createColumnReaders(column, (names) => names.filter(() => rng.randomInt(names.length) < 6)),
    6,
    rng,
  );

/** `openColumn` takes the options of `open`. Returns whether any reader succeeded. */
export async function readCorrupted(openColumn, rng) {
  const { value, error } = await captureResult('open', () => openColumn(LIMIT_OPTIONS));
  if (error instanceof RangeError) return false;
  // The maxBytes check parses much of the file, and its errors would keep the corruption from reaching the readers.
  const column = value ?? (await captureResult('open', openColumn)).value;
  return column?.length <= LIMIT_OPTIONS.maxBytes && readColumn(column, rng);
}
