// Derives definition and repetition levels from validity bitmaps and list offsets, one level of nesting at a time.
import { scratch } from '../../../addon/scratch.ts';
import type { BooleanArray, CanonicalListArray } from '../../../arrays/canonical.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../../../types/numbers.ts';

/**
 * The levels down to one array, in scratch memory. The entries at `maxDefinition` are that array's rows, in order. The
 * others stand for a null or an empty list above it.
 */
export interface Levels {
  readonly definitionLevels: Uint16Array;
  /** Empty if `maxRepetition` is 0. */
  readonly repetitionLevels: Uint16Array;
  readonly maxDefinition: number;
  readonly maxRepetition: number;
}

const allocateLevels = (count: number): Uint16Array => viewAsTypedArray(scratch.allocate(2, count), numberTypes.u16);

export const createRootLevels = (rowCount: number): Levels => ({
  definitionLevels: allocateLevels(rowCount).fill(0),
  repetitionLevels: allocateLevels(0),
  maxDefinition: 0,
  maxRepetition: 0,
});

/** The levels of the rows whose bit is set. */
export function addOptionalLevel(parent: Levels, validity: BooleanArray): Levels {
  const { definitionLevels: parentLevels, maxDefinition } = parent;
  const bits = viewAsBytes(validity.bits);
  const definitionLevels = allocateLevels(parentLevels.length);
  for (let i = 0, row = 0; i < parentLevels.length; i++) {
    const level = parentLevels[i];
    definitionLevels[i] = level === maxDefinition ? level + ((bits[row >>> 3] >>> (row++ & 7)) & 1) : level;
  }
  return { ...parent, definitionLevels, maxDefinition: maxDefinition + 1 };
}

/** The levels of the items of the lists. */
export function addRepeatedLevel(parent: Levels, { offsets, items }: CanonicalListArray): Levels {
  const { definitionLevels: parentLevels, maxDefinition, maxRepetition } = parent;
  const capacity = parentLevels.length + items.length;
  const definitionLevels = allocateLevels(capacity).fill(maxDefinition + 1);
  const repetitionLevels = allocateLevels(capacity).fill(maxRepetition + 1);
  let count = 0;
  for (let i = 0, row = 0; i < parentLevels.length; i++) {
    const itemCount = parentLevels[i] === maxDefinition ? offsets.get(++row) - offsets.get(row - 1) : 0;
    repetitionLevels[count] = maxRepetition > 0 ? parent.repetitionLevels[i] : 0;
    if (itemCount === 0) definitionLevels[count++] = parentLevels[i];
    count += itemCount;
  }
  return {
    definitionLevels: definitionLevels.subarray(0, count),
    repetitionLevels: repetitionLevels.subarray(0, count),
    maxDefinition: maxDefinition + 1,
    maxRepetition: maxRepetition + 1,
  };
}
