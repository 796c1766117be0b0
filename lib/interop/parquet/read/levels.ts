// Derives validity bitmaps and list offsets from definition and repetition levels. As in Parquet itself, an array has
// no row where its parent is null.
import { Span } from '../../../addon/span.ts';
import { BooleanArray } from '../../../arrays/canonical.ts';
import { getBitmapByteLength } from '../../../types/bitmaps.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { numberTypes } from '../../../types/numbers.ts';
import { allocateArray } from './allocate.ts';
import type { ColumnChunk } from './column-chunk.ts';
import type { Levels } from './pages.ts';

/** The leaves of a field each have their own levels, which may disagree. */
export function checkLength({ length }: { length: number }, expected: number): void {
  if (length !== expected) throw createCorruptionError(`an array has ${length} rows, expected ${expected}`);
}

/** Of the field whose values have the levels `defined`, from any leaf below it. Undefined if no row is null. */
export function buildValidity(chunk: ColumnChunk, defined: Levels, limit: SizeLimit): BooleanArray | undefined {
  const { definitionLevels, repetitionLevels } = chunk;
  if (chunk.valueCount === definitionLevels.length) return undefined;
  const bits = allocateArray(numberTypes.u8, getBitmapByteLength(definitionLevels.length), limit).fill(0);
  const { definition, repetition } = defined;
  const isRepeated = repetitionLevels.length > 0;
  let [length, validCount] = [0, 0];
  for (let i = 0; i < definitionLevels.length; i++) {
    const level = definitionLevels[i];
    if (level < definition - 1 || (isRepeated && repetitionLevels[i] > repetition)) continue;
    const bit = +(level >= definition);
    bits[length >>> 3] |= bit << (length++ & 7);
    validCount += bit;
  }
  return validCount < length ? new BooleanArray(length, Span.of(bits)) : undefined;
}

/** Of the lists that have the levels `defined`, from any leaf below them. */
export function buildListOffsets(chunk: ColumnChunk, defined: Levels, limit: SizeLimit): Int32Array {
  const { definitionLevels, repetitionLevels } = chunk;
  const { definition, repetition } = defined;
  const offsets = allocateArray(numberTypes.i32, definitionLevels.length + 1, limit);
  let [length, itemCount] = [0, 0];
  for (let i = 0; i < definitionLevels.length; i++) {
    offsets[length] = itemCount;
    length += +(repetitionLevels[i] <= repetition) & +(definitionLevels[i] >= definition);
    itemCount += +(repetitionLevels[i] <= repetition + 1) & +(definitionLevels[i] > definition);
  }
  offsets[length] = itemCount;
  return offsets.subarray(0, length + 1);
}
