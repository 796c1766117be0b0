// A corrupt file under valid checksums as one of many files, as the input of a merge, and as a file to append to.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { open as openHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { open } from 'lanepack';
import { createWriter, mergeFiles, openFiles } from 'lanepack/io';
import { createConditions } from '../../support/readers.js';
import { captureResult } from '../errors.js';
import { appendedSamples, mutateAppendedFile, mutateFile, samples } from '../mutate-file.js';
import { LIMIT_OPTIONS } from '../read-all.js';
import { toSource } from '../sources.js';

const directory = mkdtempSync(join(tmpdir(), 'lanepack-fuzz-'));
const path = join(directory, 'file.lpk');
process.on('exit', () => rmSync(directory, { recursive: true }));

// No case can lose power, so syncs would only slow it.
const handle = await openHandle(import.meta.filename);
Object.assign(Object.getPrototypeOf(handle), { sync: async () => {}, datasync: async () => {} });
await handle.close();

const recordSamples = samples.filter(({ bytes }) => open(bytes).type.kind === 'struct');

const withTable = (read) => async (inputs, fieldNames) => {
  await using table = await openFiles(inputs.map(toSource), LIMIT_OPTIONS);
  return table.length <= LIMIT_OPTIONS.maxBytes && (await read(table, fieldNames))?.toArray();
};

async function mergeInputs(inputs, sortBy) {
  if (inputs.some((bytes) => open(bytes).length > LIMIT_OPTIONS.maxBytes)) return false;
  const options = { ...LIMIT_OPTIONS, sortBy, sortBufferBytes: 1 << 16, overwrite: true };
  await mergeFiles(inputs.map(toSource), path, options);
  return open(readFileSync(path)).verify() ?? true;
}

/** Appends the first rows of the intact file to the corrupt one. */
async function appendRows([intact, corrupt]) {
  writeFileSync(path, corrupt);
  const writer = createWriter(path, { append: true });
  try {
    await writer.write(
      open(intact)
        .slice(0, Math.min(3, open(intact).length))
        .toArray(),
    );
    await writer.close();
  } finally {
    await writer.abort();
  }
  return open(readFileSync(path), LIMIT_OPTIONS).toArray();
}

/** Each takes the files, and the names of up to two fields that can be keys. */
const ACTIONS = Object.entries({
  read: withTable((table) => table.read({ where: createConditions(table.type) })),
  take: withTable((table) => table.take([table.length - 1, 0, table.length >> 1])),
  groupBy: withTable((table, [key, other = key]) => key && table.groupBy(key).aggregate({ top: ['max', other] })),
  merge: (inputs) => mergeInputs(inputs, undefined),
  sort: (inputs, fieldNames) => fieldNames.length > 0 && mergeInputs(inputs, fieldNames),
  append: appendRows,
});
let succeededCount = 0;

export async function runCase(rng) {
  const source = rng.pickRandom([samples, recordSamples, appendedSamples]);
  const sample = rng.pickRandom(source);
  const corrupt = source === appendedSamples ? mutateAppendedFile(sample, rng) : mutateFile(sample, rng);
  const intact = rng.oneIn(6) ? rng.pickRandom(source).bytes : sample.bytes;
  const fieldNames = createConditions(open(intact).type).map(([name]) => name);
  const [name, action] = rng.pickRandom(ACTIONS);
  if ((await captureResult(name, () => action([intact, corrupt], fieldNames))).value) succeededCount++;
}

export const finish = () => `${succeededCount} operations succeeded`;
