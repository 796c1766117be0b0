// A row group is compressed in one step, so the calling thread takes only those that are sure to be quick.
import type { CanonicalArray } from '../arrays/canonical.ts';
import type { Level } from '../schemes/levels.ts';

/** These times are those of data that is slow to compress, such as many distinct values. */
const MAX_INLINE_MICROSECONDS = 1100;
const ARRAY_MICROSECONDS = 15;
const NUMBER_MICROSECONDS = 0.015;
const TEXT_BYTE_MICROSECONDS = 0.02;

/** The levels differ little for a column of numbers, and much in their search of text and of related fields. */
const LEVEL_FACTORS: Record<Level, number> = { fast: 1, balanced: 2, compact: 8 };

const sumMicroseconds = (arrays: readonly CanonicalArray[]): number =>
  arrays.reduce((total, array) => total + estimateMicroseconds(array), 0);

function estimateMicroseconds(array: CanonicalArray): number {
  const ownTime = ARRAY_MICROSECONDS + NUMBER_MICROSECONDS * array.length;
  switch (array.kind) {
    case 'numbers':
    case 'bits':
      return ownTime;
    case 'bytes':
      return ownTime + TEXT_BYTE_MICROSECONDS * array.getCanonicalSize();
    case 'masked':
    case 'options':
      return ARRAY_MICROSECONDS + estimateMicroseconds(array.values);
    case 'struct':
      return sumMicroseconds(array.fields);
    case 'list':
      return ownTime + estimateMicroseconds(array.items);
    case 'variants':
      return ownTime + sumMicroseconds(array.variants);
  }
}

export function canCompressInline(array: CanonicalArray, level: Level): boolean {
  const { kind } = array.kind === 'masked' ? array.values : array;
  return (kind === 'numbers' ? 1 : LEVEL_FACTORS[level]) * estimateMicroseconds(array) <= MAX_INLINE_MICROSECONDS;
}
