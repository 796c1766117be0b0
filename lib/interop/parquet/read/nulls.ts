// Adds null and absent rows to the values that a ChunkReader reads.

import { scratch } from '../../../addon/scratch.ts';
import { Span } from '../../../addon/span.ts';
import {
  BooleanArray,
  type CanonicalArray,
  CanonicalMaskedArray,
  CanonicalOptionsArray,
} from '../../../arrays/canonical.ts';
import { createEmptyArray } from '../../../arrays/empty.ts';
import { countTrue, createConstantBitmap } from '../../../arrays/nulls.ts';
import { PrimitiveArray } from '../../../arrays/physical-array.ts';
import { RankSelect } from '../../../arrays/rank-select.ts';
import { allocateIndices } from '../../../arrays/selection.ts';
import { takeValues } from '../../../arrays/take.ts';
import { borrowBits, extractBits, getBit } from '../../../types/bitmaps.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { numberTypes, viewAsBytes } from '../../../types/numbers.ts';
import { getValueType, hasWrapper, type Type, t } from '../../../types/type.ts';
import type { ChunkReader } from '../../arrow/chunk-merger.ts';
import { allocateArray } from './allocate.ts';
import { decodeHybrid } from './hybrid.ts';
import { checkLength } from './levels.ts';

/** Gives each null the slot of an adjacent value. `values` is not empty. */
function expandNumbers(validity: BooleanArray, { values }: PrimitiveArray): CanonicalArray {
  const bits = viewAsBytes(validity.bits);
  const indices = allocateIndices(validity.length);
  for (let row = 0, count = 0; row < indices.length; row++) {
    count += (bits[row >>> 3] >>> (row & 7)) & 1;
    indices[row] = Math.max(count - 1, 0);
  }
  const slots = scratch.allocate(values.byteWidth, indices.length);
  takeValues(values, Span.of(indices), slots.array, slots.byteOffset);
  return new CanonicalMaskedArray(validity, new PrimitiveArray(slots));
}

/** `values` has the rows whose bit is set, as the type `valueType`. */
function createSparseReader(
  bitmap: BooleanArray,
  values: ChunkReader,
  valueType: Type,
  isNullable: boolean,
): ChunkReader {
  const ranks = new RankSelect(viewAsBytes(bitmap.bits), bitmap.length);
  checkLength(values, ranks.count);
  return {
    length: bitmap.length,
    read(start, end, budget) {
      const [valueStart, valueEnd] = [ranks.countBefore(start), ranks.countBefore(end)];
      budget.add(end - start);
      const bits = new BooleanArray(end - start, borrowBits(bitmap.bits, start, end));
      if (valueStart === valueEnd) return new CanonicalOptionsArray(bits, createEmptyArray(valueType));
      const dense = values.read(valueStart, valueEnd, budget);
      if (!isNullable || dense.kind !== 'numbers') return new CanonicalOptionsArray(bits, dense);
      budget.add(dense.byteWidth * (bits.length - dense.length));
      return expandNumbers(bits, dense);
    },
  };
}

const markAllPresent = ({ length, read }: ChunkReader): ChunkReader => ({
  length,
  read: (start, end, budget) =>
    new CanonicalOptionsArray(createConstantBitmap(end - start, 1), read(start, end, budget)),
});

/** `absence` has a bit for each row without a value, set if the row is absent, as hybrid runs in base64. */
function decodePresence(validity: BooleanArray, absence: string, limit: SizeLimit): BooleanArray {
  const flags = allocateArray(numberTypes.u16, validity.length - countTrue(validity), limit);
  decodeHybrid(decodeBase64(absence), 1, flags);
  const bits = viewAsBytes(validity.bits).slice();
  for (let row = 0, count = 0; row < validity.length; row++)
    if (!getBit(validity.bits, row) && !flags[count++]) bits[row >>> 3] |= 1 << (row & 7);
  return new BooleanArray(validity.length, Span.of(bits));
}

function decodeBase64(text: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(text);
  } catch {
    throw createCorruptionError(`the absent rows start with ${JSON.stringify(text.slice(0, 20))}, expected base64`);
  }
}

/** Without `validity`, every row has a value. Without `absence`, a type that allows null has no absent rows. */
export function addNulls(
  values: ChunkReader,
  type: Type,
  validity: BooleanArray | undefined,
  absence: string | undefined,
  limit: SizeLimit,
): ChunkReader {
  const [mayBeAbsent, mayBeNull] = [hasWrapper(type, 'optional'), hasWrapper(type, 'nullable')];
  if (!validity) return mayBeAbsent ? markAllPresent(values) : values;
  if (!mayBeAbsent && !mayBeNull) throw createCorruptionError(`a value is null, expected ${type.name}`);
  const valueType = getValueType(type);
  if (!mayBeAbsent || !mayBeNull) return createSparseReader(validity, values, valueType, mayBeNull);
  if (!absence) return markAllPresent(createSparseReader(validity, values, valueType, true));
  const present = decodePresence(validity, absence, limit);
  const presentCount = countTrue(present);
  const presentValidity = new BooleanArray(
    presentCount,
    extractBits(validity.bits, present.bits, present.length, presentCount),
  );
  const nullable = createSparseReader(presentValidity, values, valueType, true);
  return createSparseReader(present, nullable, t.nullable(valueType), false);
}
