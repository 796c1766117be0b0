// Parquet files with mutated bytes. lanepack's own have page checksums, so most mutated pages come from the others.
import { readdirSync, readFileSync } from 'node:fs';
import { open } from 'lanepack';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { createSamples } from '../../support/samples.js';
import { captureResult } from '../errors.js';
import { readCorrupted } from '../read-all.js';

const FILES = new URL('../../parquet/files/', import.meta.url);
const MAX_BYTES = 1 << 24;
const ARROW_SCHEMA_PATTERN = /\/{5}[\w+/]+=*/;

async function exportSample({ bytes }) {
  const column = open(bytes);
  return (await captureResult('toParquet', () => toParquet(column.slice(0, Math.min(column.length, 200))))).value;
}

const ownFiles = (await Promise.all(createSamples().map(exportSample))).filter(Boolean);
const readFiles = (pattern) =>
  readdirSync(FILES)
    .filter((name) => pattern.test(name))
    .map((name) => readFileSync(new URL(name, FILES)));
/** The files of all types and encodings are chosen most often. */
const corpora = [ownFiles, readFiles(/./), readFiles(/^all-/), readFiles(/^all-/)];
let decodedCount = 0;

function mutateAnywhere(bytes, { randomInt, mutateBytes }) {
  const offset = randomInt(bytes.length);
  mutateBytes(new Uint8Array(bytes.buffer, bytes.byteOffset + offset, Math.min(16, bytes.length - offset)));
}

/** Keeps the base64 valid, so that the schema can disagree with the columns. */
function mutateArrowSchema(bytes, rng) {
  const match = ARROW_SCHEMA_PATTERN.exec(bytes.latin1Slice());
  if (!match) return;
  const message = Buffer.from(match[0], 'base64');
  mutateAnywhere(message, rng);
  bytes.latin1Write(message.toString('base64').slice(0, match[0].length), match.index);
}

export async function runCase(rng) {
  const { pickRandom, oneIn } = rng;
  const bytes = Buffer.from(pickRandom(pickRandom(corpora)));
  for (let count = pickRandom([1, 1, 2, 3]); count > 0; count--)
    (oneIn(4) ? mutateArrowSchema : mutateAnywhere)(bytes, rng);
  const { value } = await captureResult('fromParquet', () => fromParquet(bytes, { maxBytes: MAX_BYTES }));
  if (!value) return;
  await captureResult('toParquet', () => toParquet(value, { maxBytes: MAX_BYTES }));
  if (await readCorrupted((options) => open(value.toBytes(), options), rng)) decodedCount++;
}

export const finish = () => `${decodedCount} corrupted files were readable`;
