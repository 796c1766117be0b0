// The first compression in a thread loads its code and touches its scratch memory, which takes several milliseconds.
// Compressing and discarding a few prefixes of the first long row group spreads that over several steps.
import { withScratch } from '../addon/scratch.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import type { Compressor } from '../schemes/compressor.ts';
import { toBytes } from '../serde/byte-writer.ts';
import { getValueType, type Type } from '../types/type.ts';
import type { Steps } from './steps.ts';

const PREFIX_LENGTHS = [256, 2048, 16_384];
const MIN_ROW_COUNT = 32_768;

let isWarm = false;

const getNumbers = (array: CanonicalArray): CanonicalArray => (array.kind === 'masked' ? array.values : array);

export const needsWarmUp = (rowGroup: CanonicalArray): boolean =>
  !isWarm && rowGroup.length >= MIN_ROW_COUNT && getNumbers(rowGroup).kind === 'numbers';

/** Call it only if `needsWarmUp`. */
export function* warmUp(compressor: Compressor, rowGroup: CanonicalArray, type: Type): Steps {
  const { values } = getNumbers(rowGroup) as PrimitiveArray;
  for (const length of PREFIX_LENGTHS) {
    yield;
    withScratch(() =>
      toBytes([compressor.compress(new PrimitiveArray(values.slice(0, length)), getValueType(type)).array]),
    );
  }
  isWarm = true;
}
