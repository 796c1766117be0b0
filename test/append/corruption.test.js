import { readFileSync } from 'node:fs';
import { compress, decompress, decompressAsync, open } from 'lanepack';
import { createWriter, readBatches } from 'lanepack/io';
import { beforeAll, expect, test } from 'vitest';
import { createCliFixture } from '../cli/command.js';
import { decodeFile } from '../format/reference-decoder/file.js';
import { collectRows } from '../io/support.js';
import { createAppendedSamples, getSlotsOffset, listFrames, repairChecksums } from '../support/appended-files.js';
import { generateBitFlips, listPrefixes } from '../support/corruption.js';
import { appendBatches, createPath, READERS, skipSyncs } from './support.js';

// Most of the time would go to the stack traces of the expected errors.
const { stackTraceLimit } = Error;
beforeAll(() => {
  Error.stackTraceLimit = 0;
  return () => void Object.assign(Error, { stackTraceLimit });
});

const SLOT_BYTES = 33;

const samples = await createAppendedSamples();
const readers = Object.values(READERS);

const verify = (bytes) => open(bytes).verify();
const WHOLE_FILE_READERS = [
  decompress,
  decompressAsync,
  READERS.stream,
  (bytes) => collectRows(readBatches(new Blob([bytes]))),
];

/** The rows as JSON, or the code of the error. */
const getOutcome = (read, bytes) => Promise.try(read, bytes).then(JSON.stringify, (error) => error.code ?? error);

const flipBit = (bytes, bit) => bytes.with(bit >> 3, bytes[bit >> 3] ^ (1 << (bit & 7)));

test('the samples follow the specification, and have a node and a copy', () => {
  for (const { bytes, rows } of samples) expect(decodeFile(bytes).values).toEqual(rows);
  expect(listFrames(samples[0].bytes).some(({ kind }) => kind === 8)).toBe(true);
  expect(listFrames(samples[4].bytes).some(({ kind }) => kind === 10)).toBe(true);
});

test('every cut is ERR_CORRUPT', async () => {
  const outcomes = new Set();
  for (const { bytes } of samples) {
    for (let length = 0; length < bytes.length; length++)
      for (const read of bytes.length < 1000 ? readers : [READERS.open])
        outcomes.add(await getOutcome(read, bytes.subarray(0, length)));
  }
  expect([...outcomes]).toEqual(['ERR_CORRUPT']);
});

/** The large sample gets one flip in each byte. */
function* listFlips(bytes) {
  for (let bit = 0; bit < 8 * bytes.length; bit += bytes.length < 1000 ? 1 : 7) yield [bit, flipBit(bytes, bit)];
}

test('with random access, every flipped bit is ERR_CORRUPT or changes no row', async () => {
  for (const { bytes, rows } of samples) {
    const outcomes = new Set();
    for (const [bit, flipped] of listFlips(bytes))
      outcomes.add(await getOutcome(bit % 2 ? READERS.open : READERS.openFile, flipped));
    expect(outcomes).toEqual(new Set(['ERR_CORRUPT', JSON.stringify(rows)]));
  }
});

test('verify and the readers of a whole file reject every flipped bit', async () => {
  const outcomes = new Set();
  for (const { bytes } of samples) {
    // Each reader gets two bits of every byte.
    for (const [bit, flipped] of listFlips(bytes))
      for (const read of [verify, WHOLE_FILE_READERS[bit % 4]]) outcomes.add(await getOutcome(read, flipped));
  }
  expect([...outcomes]).toEqual(['ERR_CORRUPT']);
});

test('they reject a flipped bit in the padding before the slots, and in an empty file that was converted', async () => {
  skipSyncs();
  const noise = Array.from({ length: 2501 }, (_, i) => Math.sin(i));
  for (const initial of [compress(noise), compress([])]) {
    const path = createPath(initial);
    await appendBatches(path, [[0.5]]);
    const bytes = new Uint8Array(readFileSync(path));
    expect(getSlotsOffset(bytes) > initial.length).toBe(initial.length > 2048);
    for (const read of [verify, ...WHOLE_FILE_READERS]) {
      await read(bytes);
      expect(await getOutcome(read, flipBit(bytes, 8 * (getSlotsOffset(bytes) - 1)))).toBe('ERR_CORRUPT');
    }
  }
});

test('the command rejects a flipped bit in each frame', () => {
  const { bytes } = samples[4];
  const files = listFrames(bytes).map(({ end }, index) => [`${index}.lpk`, flipBit(bytes, 8 * (end - 5))]);
  const { run } = createCliFixture(Object.fromEntries(files));
  const { text, errors } = run(['verify', ...files.map(([name]) => name)]);
  expect([text, errors.trim().split('\n').length]).toEqual(['', files.length]);
  expect(run('decompress 4.lpk').status).toBe(1);
});

test('no cut of a torn tail and no flipped bit in it changes a row', async () => {
  const { bytes, rows } = samples[1];
  const path = createPath(bytes);
  const writer = createWriter(path, { append: true });
  await Promise.all([writer.write([{ id: 6, name: 'n6' }]), writer.flush()]);
  await writer.abort();
  // The frames of that flush, without its commit.
  const torn = Buffer.concat([bytes, readFileSync(path).subarray(bytes.length)]);
  expect(torn.length).toBeGreaterThan(bytes.length);
  const outcomes = new Set();
  for (const inputs of [listPrefixes(torn).slice(bytes.length), generateBitFlips(torn, bytes.length)])
    for (const input of inputs) for (const read of readers) outcomes.add(await getOutcome(read, input));
  expect([...outcomes]).toEqual([JSON.stringify(rows)]);
});

test('in a file that was not closed, one invalid slot changes no row and fails only verify', async () => {
  for (const sample of samples) {
    const bytes = new Uint8Array([...sample.bytes, 0, 0]);
    const [first, second] = [10, 43].map((offset) => 8 * (getSlotsOffset(bytes) + offset));
    const readCopy = (input) => decompress(open(input).toBytes());
    for (const read of [...readers, ...WHOLE_FILE_READERS, readCopy]) {
      for (const bit of [first, second]) expect(await read(flipBit(bytes, bit))).toEqual(sample.rows);
      expect(await getOutcome(read, flipBit(flipBit(bytes, first), second))).toBe('ERR_CORRUPT');
    }
    for (const bit of [first, second]) expect(() => verify(flipBit(bytes, bit))).toThrow(/slot .* torn or damaged/);
  }
});

test('a flipped bit in the only slot that has the last flush loses no row', async () => {
  skipSyncs();
  const path = createPath();
  await appendBatches(path, [[1]]);
  const olderSlot = readFileSync(path).subarray(5, 5 + SLOT_BYTES);
  await appendBatches(path, [[2]]);
  const bytes = new Uint8Array([...readFileSync(path), 0]);
  bytes.set(olderSlot, 5 + SLOT_BYTES);
  for (let bit = 8 * 5; bit < 8 * (5 + SLOT_BYTES); bit += 5)
    expect(await readers[bit % readers.length](flipBit(bytes, bit))).toEqual([1, 2]);
  expect(decodeFile(flipBit(bytes, 99)).values).toEqual([1, 2]);
  const damagedPath = createPath(flipBit(bytes, 99));
  await appendBatches(damagedPath, [[3]]);
  expect(decompress(readFileSync(damagedPath))).toEqual([1, 2, 3]);
});

test('no value of a signature byte gives other rows', async () => {
  const { bytes, rows } = samples[1];
  for (let offset = 2; offset < 5; offset++) {
    for (let value = 0; value < 256; value++) {
      const outcome = await getOutcome(readers[value % readers.length], bytes.with(offset, value));
      expect(['ERR_CORRUPT', JSON.stringify(rows)]).toContain(outcome);
    }
  }
});

test('two row groups that changed places are ERR_CORRUPT', async () => {
  const { bytes } = samples[0];
  const frames = listFrames(bytes);
  const chunks = frames.filter(({ kind }) => kind === 3);
  for (const [a, b] of [chunks.slice(0, 2), chunks.slice(-2), chunks.slice(1, 3)]) {
    const swapped = bytes.slice();
    swapped.set(bytes.subarray(a.start, a.end), b.start);
    swapped.set(bytes.subarray(b.start, b.end), a.start);
    for (const read of readers) expect(await getOutcome(read, swapped)).toBe('ERR_CORRUPT');
  }
});

test('a wrong index under valid checksums gives rows or a LanepackError', async () => {
  const { bytes, rows } = samples[0];
  const { end: valueEnd } = listFrames(bytes).find(({ kind }) => kind === 3);
  const changed = repairChecksums(bytes, flipBit(bytes, 8 * (valueEnd - 5)));
  for (const read of readers) expect((await read(changed)).slice(1)).toEqual(rows.slice(1));
  const frames = listFrames(bytes);
  for (const { start, end } of [
    frames[0],
    frames.findLast(({ kind }) => kind === 7),
    frames.find(({ kind }) => kind === 8),
  ]) {
    for (let offset = start + 5; offset < end - 4; offset++) {
      const crafted = repairChecksums(bytes, bytes.with(offset, offset % 2 ? bytes[offset] + 1 : 255));
      expect(await getOutcome(readers[(offset >> 1) % 2], crafted)).toMatch(/^(ERR_CORRUPT|ERR_UNSUPPORTED|\[)/);
    }
  }
});
