// A sort word is a number as a u64 that has the same order.
import { toBufferArgs } from '../addon/cross-column-kernels.ts';
import { queryKernels, type WordOrderArgs } from '../addon/query-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import type { NumberType } from '../types/numbers.ts';

/** `min` and `max` give the least word to the value that those aggregates select. */
export type WordOrder = 'ascending' | 'descending' | 'min' | 'max';

const getOrderArgs = ({ numericKind }: NumberType, order: WordOrder): WordOrderArgs => [
  numericKind,
  order === 'descending' || order === 'max' ? 1 : 0,
  order === 'min' || order === 'max' ? 1 : 0,
];

/** `out` is scratch memory by default. */
export function encodeWords(
  values: Span,
  type: NumberType,
  order: WordOrder,
  out = scratch.allocate(8, values.length),
): Span {
  // biome-ignore format: one line of sizes, one of buffers
  queryKernels.encodeSortWords(type.byteWidth, ...getOrderArgs(type, order), values.length,
    ...toBufferArgs(values), ...toBufferArgs(out));
  return out;
}

/** In scratch memory. */
export function decodeWords(words: Span, type: NumberType, order: WordOrder): Span {
  const values = scratch.allocate(type.byteWidth, words.length);
  // biome-ignore format: one line of sizes, one of buffers
  queryKernels.decodeSortWords(type.byteWidth, ...getOrderArgs(type, order), words.length,
    ...toBufferArgs(words), ...toBufferArgs(values));
  return values;
}

/** A stable sort of `rows`, which are all the indices of `words`, in place. */
export function sortRowsByWords(words: Span, rows: Int32Array): Int32Array {
  const mark = scratch.mark();
  const workspace = scratch.allocate(8, 2 * rows.length);
  if (rows.length > 0)
    queryKernels.sortRowsByWords(rows.length, ...toBufferArgs(words), rows, 0, ...toBufferArgs(workspace));
  scratch.release(mark);
  return rows;
}

/** The words `high[i] * 2 ** 32 + low[i]`, in scratch memory. */
export function pairIds(high: Span, low: Span): Span {
  const words = scratch.allocate(8, high.length);
  queryKernels.pairIds(high.length, ...toBufferArgs(high), ...toBufferArgs(low), ...toBufferArgs(words));
  return words;
}
