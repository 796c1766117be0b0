import { scratch } from '../addon/scratch.ts';
import { createHighBits } from '../addon/span.ts';
import { SequenceArray, sequence } from '../encodings/sequence.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { Scheme } from './scheme.ts';

const high = createHighBits();

function encodeSequence({ values, stats }: SchemeInput): SequenceArray {
  const terms = scratch.allocate(values.byteWidth, 2);
  terms.set(0, values.get(0, high), high);
  terms.set(1, stats.step.get(0, high), high);
  return new SequenceArray(terms, values.length);
}

/** For values that go in equal steps. */
export const SequenceScheme = new Scheme([
  {
    name: 'sequence',
    encodings: [sequence],
    decodePenalty: 1,
    accepts: 'integers',
    excludedBy: SchemeExclusions.noMagnitude,
    estimationKind: 'free',
    estimate: (input) =>
      input.stats.isSequence
        ? { cost: 1 + 2 * input.values.byteWidth, encode: () => encodeSequence(input) }
        : undefined,
  },
]);
