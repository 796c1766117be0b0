// A key is the index of a row's value among the distinct values of its field, in order of first appearance.

import { crossColumnKernels, toBufferArgs } from '../../addon/cross-column-kernels.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { Span, ZERO } from '../../addon/span.ts';
import type { BooleanArray } from '../../arrays/canonical.ts';
import { fillNulls } from '../../arrays/nulls.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray } from '../../arrays/physical-array.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { unpackBits } from '../../types/bitmaps.ts';
import { NumericKind, viewAsBytes } from '../../types/numbers.ts';
import { BitmapArray } from '../bitmap.ts';
import { DictionaryArray } from '../dictionary.ts';
import type { LogicalArray } from '../logical-array.ts';
import { MaskedArray } from '../masked.ts';
import { OptionsArray } from '../nested/options.ts';
import { NumericArray } from '../numeric.ts';
import { RunEndArray } from '../run-end.ts';
import { TextDictionaryArray } from '../text/dictionary.ts';

/** Prevents input from being chosen to collide. The keys do not depend on it. */
const SEED = (Math.random() * 2 ** 31) | 0;

export interface Keys {
  /** A u16 for each row. */
  readonly keys: Span;
  readonly keyCount: number;
}

/** `values` has 1 to 65,536 elements. `distinct` has the value of each key. The result is in scratch memory. */
export function assignKeys(values: Span): Keys & { readonly distinct: Span } {
  const { byteWidth, length } = values;
  const keys = scratch.allocate(2, length);
  const distinct = scratch.allocate(byteWidth, length);
  const mark = scratch.mark();
  const slots = scratch.allocate(4, 4 * length);
  // biome-ignore format: one line of sizes, one of buffers
  const keyCount = crossColumnKernels.assignKeys(byteWidth, length, SEED,
    ...toBufferArgs(values), ...toBufferArgs(slots), ...toBufferArgs(distinct), ...toBufferArgs(keys));
  scratch.release(mark);
  return { keys, keyCount, distinct: distinct.slice(0, keyCount) };
}

/** The numbers as 64-bit integers in scratch memory. A float is multiplied by `10 ** digits`, and rounded. */
export function convertToOperands(values: Span, numericKind: NumericKind, digits = 0): Span {
  const out = scratch.allocate(8, values.length);
  // biome-ignore format: one line of sizes, one of buffers
  crossColumnKernels.convertToOperands(values.byteWidth, numericKind, digits, values.length,
    ...toBufferArgs(values), ...toBufferArgs(out));
  return out;
}

/** Gives the next of `values` to each row whose bit is set, and -1 to the others. */
export function expandPresent({ bits, length }: BooleanArray, values: Span): Span {
  const out = scratch.allocate(values.byteWidth, length);
  const source = values.length > 0 ? values : ZERO;
  // biome-ignore format: one line of sizes, one of buffers
  crossColumnKernels.expandPresent(values.byteWidth, length, source.length,
    ...toBufferArgs(bits), ...toBufferArgs(source), ...toBufferArgs(out));
  return out;
}

/** A byte, 0 or 1, for each bit. */
export function unpackFlags({ bits, length }: BooleanArray): Span {
  const flags = scratch.allocate(1, length);
  unpackBits(bits, flags);
  return flags;
}

/** Whether `computeKeys` accepts `array`. */
export function hasKeys(array: LogicalArray): boolean {
  if (array instanceof MaskedArray || array instanceof OptionsArray) return hasKeys(array.values);
  return array instanceof NumericArray || array instanceof TextDictionaryArray || array instanceof BitmapArray;
}

/** Where the encoding has found equal values already, they are not compared again. */
function computePhysicalKeys(array: PhysicalArray): Keys {
  const { length } = array;
  if (array instanceof RunEndArray) {
    const { keys, keyCount } = computePhysicalKeys(array.values.array);
    return {
      keys: decodeValues(new RunEndArray(length, array.ends.array, new PrimitiveArray(keys)), 0, length),
      keyCount,
    };
  }
  if (array instanceof DictionaryArray && areDistinct(array.entries.array)) return computePhysicalKeys(array.codes);
  return assignKeys(decodeValues(array, 0, length));
}

const areDistinct = (values: PhysicalArray): boolean =>
  withScratch(() => assignKeys(decodeValues(values, 0, values.length)).keyCount === values.length);

const nullKey = new Uint16Array(4);

function computeMaskedKeys({ values, validity, length }: MaskedArray): Keys {
  const { keys, keyCount } = computeKeys(values);
  const present = validity.decode(0, length);
  // If all slots are distinct, there may be no unused 16-bit key. Then a key is its row, and a null row has one to spare.
  nullKey[0] = keyCount < length ? keyCount : Math.max(viewAsBytes(unpackFlags(present)).indexOf(0), 0);
  fillNulls(present, 2, keys.array, keys.byteOffset, nullKey);
  return assignKeys(keys);
}

/** Random codes all occur within this many rows for each of them, nearly always. */
const ROWS_PER_CODE = 12;

/**
 * The codes of a text dictionary and the key of each code, in scratch memory, if its first rows have all of them. Most
 * rows are then not numbered.
 */
export function findCodeKeys(array: LogicalArray, keyCount: number): { codes: Span; keys: Span } | undefined {
  const prefixLength = ROWS_PER_CODE * keyCount;
  if (!(array instanceof TextDictionaryArray) || array.entries.length !== keyCount || 2 * prefixLength > array.length)
    return undefined;
  const codes = decodeValues(array.codes, 0, array.length);
  const { distinct } = assignKeys(codes.slice(0, prefixLength));
  const keys = allocateIndices(keyCount).fill(-1);
  for (let key = 0; key < distinct.length; key++) keys[distinct.get(key)] = key;
  return distinct.length === keyCount && !keys.includes(-1) ? { codes, keys: Span.of(keys) } : undefined;
}

/** The keys of every row, in scratch memory. Null and absent each count as a value. */
export function computeKeys(array: LogicalArray): Keys {
  const { length } = array;
  if (array instanceof NumericArray) return computePhysicalKeys(array.physical);
  if (array instanceof TextDictionaryArray) return computePhysicalKeys(array.codes);
  if (array instanceof BitmapArray) return assignKeys(unpackFlags(array.decode(0, length)));
  if (array instanceof MaskedArray) return computeMaskedKeys(array);
  const { present, values } = array as OptionsArray;
  const operands = convertToOperands(computeKeys(values).keys, NumericKind.unsigned);
  return assignKeys(expandPresent(present.decode(0, length), operands));
}
