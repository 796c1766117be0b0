// Entropy-codes the streams of LZ sequences. They suit no other scheme, so estimates would only cost time and mislead.

import { numericKernels } from '../../addon/numeric-kernels.ts';
import type { TreeSearch } from '../../addon/partition-tree-kernels.ts';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { findMinMax } from '../../arrays/min-max.ts';
import { type PhysicalArray, PrimitiveArray } from '../../arrays/physical-array.ts';
import { gatherValues } from '../../arrays/take.ts';
import { CachedChild } from '../../encodings/cached-child.ts';
import { DictionaryArray } from '../../encodings/dictionary.ts';
import { NumericKind, numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';
import { type Compressor, SchemeInput } from '../compressor.ts';
import { DictionaryScheme } from '../dictionary.ts';
import { EntropyScheme, encodeTree } from '../entropy.ts';
import { compressUnordered } from './contiguous.ts';

/** Expanding the sequences takes longer than decoding their trees, so a node has a lower penalty than for numbers. */
const BALANCED_SEARCH: TreeSearch = [1024, 24, 1, 4];
/** For fewer values, the nodes of a tree take most of what it saves. */
const MIN_TREE_VALUES = 128;
const MIN_RANKED_LITERALS = 512;
const BYTE_VALUES = 256;

export function encodeSequenceStream(values: Span, compressor: Compressor): PhysicalArray {
  const search = compressor.level.name === 'compact' ? undefined : BALANCED_SEARCH;
  const tree =
    values.length >= MIN_TREE_VALUES &&
    compressor.includes(EntropyScheme.version) &&
    encodeTree(new SchemeInput(compressor, values, NumericKind.unsigned), search);
  if (!tree || tree.byteLength > values.byteLength) return compressUnordered(values, compressor);
  // A tree takes at least a bit for each value, so near that size one value dominates and another scheme may do better.
  if (search && tree.byteLength > values.length / 6) return tree;
  const other = compressUnordered(values, compressor);
  return other.byteLength < tree.byteLength ? other : tree;
}

/** Replaces each byte by its rank in frequency, because a tree partitions by range. */
export function encodeLiterals(literals: Span, compressor: Compressor): PhysicalArray {
  if (literals.length < MIN_RANKED_LITERALS || !compressor.includes(DictionaryScheme.version))
    return encodeSequenceStream(literals, compressor);
  const [order, ranks] = [scratch.allocate(2, BYTE_VALUES), scratch.allocate(2, BYTE_VALUES)];
  const table = viewAsTypedArray(order, numberTypes.u16);
  for (let byte = 0; byte < BYTE_VALUES; byte++) table[byte] = byte;
  const wide = gatherValues(order, literals);
  const workspace = scratch.allocate(4, 6 * BYTE_VALUES);
  // biome-ignore format: an array and its offset belong together
  numericKernels.rankByFrequency(wide.length, BYTE_VALUES, wide.array, wide.byteOffset,
    workspace.array, workspace.byteOffset, order.array, order.byteOffset, ranks.array, ranks.byteOffset);
  const codes = gatherValues(narrowToBytes(ranks), literals);
  const entries = narrowToBytes(order).slice(0, findMinMax(codes, NumericKind.unsigned).get(1) + 1);
  const array = new DictionaryArray(
    new CachedChild(new PrimitiveArray(entries)),
    encodeSequenceStream(codes, compressor),
  );
  return array.byteLength < literals.length ? array : new PrimitiveArray(literals);
}

function narrowToBytes(values: Span): Span {
  const bytes = scratch.allocate(1, values.length);
  viewAsBytes(bytes).set(viewAsTypedArray(values, numberTypes.u16));
  return bytes;
}
