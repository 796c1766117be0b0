import { withScratch } from '../../addon/scratch.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { RankSelect } from '../../arrays/rank-select.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import type { Type } from '../../types/type.ts';
import type { BatchDecoder } from '../batch-decoder.ts';
import type { BitmapArray } from '../bitmap.ts';
import { type FieldReader, LogicalArray } from '../logical-array.ts';

function throwNoRow(): never {
  throw createCorruptionError('a row refers to a child array whose length is 0, expected at least 1');
}

export const EMPTY_DECODER: BatchDecoder = { load: throwNoRow, get: throwNoRow };

/** A child with no rows, which takes no serialized bytes. */
export class EmptyArray extends LogicalArray {
  get(): never {
    return throwNoRow();
  }

  decode(): never {
    return throwNoRow();
  }

  createDecoder(): BatchDecoder {
    return EMPTY_DECODER;
  }
}

export const parseChild = (reader: FieldReader, name: string, type: Type, length: number): LogicalArray =>
  length > 0 ? reader.readArray(name, type, length) : new EmptyArray(type, 0);

export const omitEmpty = (children: readonly LogicalArray[]): LogicalArray[] =>
  children.filter((child) => child.length > 0);

/** As `array.decode`, for a range that may be empty. */
export const decodeChild = (array: LogicalArray, type: Type, start: number, end: number): CanonicalArray =>
  start < end ? array.decode(start, end) : createEmptyArray(type);

/** Decodes a bitmap that must have `expectedCount` set bits. The result is a copy, so that count cannot change. */
export function createRankSelect(name: string, bitmap: BitmapArray, expectedCount: number): RankSelect {
  const { length } = bitmap;
  const rankSelect = withScratch(() => new RankSelect(viewAsBytes(bitmap.decode(0, length).bits), length));
  if (rankSelect.count === expectedCount) return rankSelect;
  throw createCorruptionError(`the bitmap '${name}' has ${rankSelect.count} set bits, expected ${expectedCount}`);
}
