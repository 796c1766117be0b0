// Files with corrupt contents under valid checksums.
import { createAppendedSamples, listFrames, repairChecksums } from '../support/appended-files.js';
import { encodeVarint, replaceBytes } from '../support/frames.js';
import { createSamples } from '../support/samples.js';
import { generatePhysicalArray } from './random-arrays.js';
import { findSites } from './sites.js';

export const samples = createSamples().map(({ bytes }) => ({ bytes, sites: findSites(bytes) }));
const serializedArrays = samples.flatMap(({ bytes, sites }) =>
  sites.readArray.map(({ start, end }) => bytes.subarray(start, end)),
);

/** For each read method of the parser, a function that returns replacement bytes. */
const MUTATORS = {
  readNumber: ({ result, args }, _, { pickRandom, mutateNumber, randomHugeNumber }) => {
    const max = Math.min(args[1], Number.MAX_SAFE_INTEGER);
    return encodeVarint(pickRandom([mutateNumber(result), mutateNumber(result), max, max + 1, randomHugeNumber()]));
  },
  readByte: ({ result }, _, { pickRandom, randomInt }) => [
    pickRandom([randomInt(20), 32 + randomInt(8), 64 + randomInt(4), result ^ 1, randomInt(256)]),
  ],
  readBuffer(_, original, { mutateBytes }) {
    const bytes = Uint8Array.from(original);
    mutateBytes(bytes);
    return bytes;
  },
  readPhysicalArray: ({ args: [, byteWidth, length] }, _, rng) => generatePhysicalArray(rng, byteWidth, length),
  readArray: (_, __, { pickRandom }) => pickRandom(serializedArrays),
};

const METHOD_WEIGHTS = { readNumber: 2, readByte: 1, readBuffer: 2, readPhysicalArray: 3, readArray: 1 };
const WEIGHTED_METHODS = Object.entries(METHOD_WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name));
for (const name of Object.keys(METHOD_WEIGHTS)) {
  if (!samples.some(({ sites }) => sites[name].length > 0)) throw new Error(`No call of ${name} was recorded`);
}

export function mutateFile({ bytes, sites }, rng) {
  const edits = [];
  for (let count = rng.pickRandom([1, 1, 2, 3]); count > 0; count--) {
    const kind = rng.pickRandom(WEIGHTED_METHODS);
    const site = rng.pickRandom(sites[kind]);
    if (!site || edits.some(({ start, end }) => start < site.end && site.start < end)) continue;
    edits.push({ ...site, bytes: MUTATORS[kind](site, bytes.subarray(site.start, site.end), rng) });
  }
  return replaceBytes(bytes, edits);
}

export const appendedSamples = await createAppendedSamples();

/** Changes the contents of a few frames, but not their sizes. */
export function mutateAppendedFile({ bytes }, rng) {
  const edited = bytes.slice();
  const frames = listFrames(bytes);
  for (let count = rng.pickRandom([1, 1, 2, 3]); count > 0; count--) {
    const indexFrames = frames.filter(({ kind }) => kind >= 6);
    // Every reader depends on the slots and on the last root.
    const candidates = rng.pickRandom([frames, indexFrames, [...indexFrames.slice(0, 2), indexFrames.at(-1)]]);
    const { start, end } = rng.pickRandom(candidates);
    rng.mutateBytes(edited.subarray(start + 5, end - 4));
  }
  return repairChecksums(bytes, edited);
}
