import { execFileSync } from 'node:child_process';
import { decompress, open } from 'lanepack';
import { expect, test } from 'vitest';
import { crossColumnEncodings } from '../../lib/encodings/cross-column/registry.ts';
import { logicalEncodings, physicalEncodings } from '../../lib/encodings/registry.ts';
import { disableStackTraces, generateBitFlips, listPrefixes } from '../support/corruption.js';
import { computeDigest } from '../support/digest.js';
import { getOutcome } from '../support/frames.js';
import { createSamples } from '../support/samples.js';

const samples = createSamples().sort((a, b) => a.bytes.length - b.bytes.length);
const findSample = (sampleName) => samples.find(({ name }) => name === sampleName);

/** The smallest sample of each encoding, and the file layouts. */
const cases = [
  ...[...physicalEncodings, ...crossColumnEncodings, ...logicalEncodings].map(({ id }) => [
    id,
    samples.find(({ bytes }) => open(bytes).encodings().includes(id)),
  ]),
  ...['empty', 'row groups', 'core records', 'small records', 'small typed array'].map((name) => [
    name,
    findSample(name),
  ]),
];

function getDistinctOutcomes(corruptedCopies) {
  disableStackTraces();
  const outcomes = new Set();
  for (const bytes of corruptedCopies)
    outcomes.add(getOutcome(() => decompress(bytes))).add(getOutcome(() => open(bytes).verify()));
  return [...outcomes];
}

test.each(cases)('every bit flip and every truncation of a sample of %s is detected', (_, sample) => {
  expect(sample, 'test/support/samples.js needs a column with this encoding').toBeDefined();
  const { bytes, values } = sample;
  expect(computeDigest(decompress(bytes))).toBe(computeDigest(values));
  expect([getDistinctOutcomes(generateBitFlips(bytes)), getDistinctOutcomes(listPrefixes(bytes))]).toEqual([
    ['ERR_CORRUPT'],
    ['ERR_CORRUPT'],
  ]);
});

test('the bytes do not depend on the process, the instruction set or uninitialized memory', () => {
  const script = `
    import { fillUninitializedMemory } from './test/support/uninitialized-memory.js';
    const { createSamples } = await import('./test/support/samples.js');
    const { computeDigest } = await import('./test/support/digest.js');
    for (const byte of [0, 0xff, 0x5a]) {
      fillUninitializedMemory(byte);
      console.log(computeDigest(createSamples().sort((a, b) => a.bytes.length - b.bytes.length)));
    }`;
  const options = { encoding: 'utf8', env: { ...process.env, LANEPACK_ISA: 'portable' } };
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', script], options)).toBe(
    `${computeDigest(samples)}\n`.repeat(3),
  );
});
