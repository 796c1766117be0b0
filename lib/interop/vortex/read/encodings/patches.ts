// `tag` is the metadata field that describes the patches, and `firstChild` is the index of their first child.

import type { PhysicalArray } from '../../../../arrays/physical-array.ts';
import { Patches } from '../../../../encodings/patches.ts';
import type { NumberType } from '../../../../types/numbers.ts';
import { type ArrayNode, readIntegerType } from '../array-node.ts';
import { addScalar, resizeIntegers } from '../integer-ops.ts';

const CHUNK_OFFSETS_TYPE_TAG = 5;

/** The optional third child only speeds up Vortex's searches. */
export function countPatchChildren({ metadata }: ArrayNode, tag: number): number {
  if (!metadata.has(tag)) return 0;
  return metadata.getMessage(tag).has(CHUNK_OFFSETS_TYPE_TAG) ? 3 : 2;
}

/** The patched rows, as u32. */
export function parsePatchIndices(node: ArrayNode, tag: number, firstChild: number, length: number): PhysicalArray {
  const metadata = node.metadata.getMessage(tag);
  const count = node.readTableSize(1, 1, length, metadata);
  const { physical } = node.parseNumbers(firstChild, readIntegerType(metadata, 3), count);
  return resizeIntegers(addScalar(physical, -metadata.getNumber(2)), 4);
}

/** Adds `rowOffset` to each row index. `length` includes those leading rows. */
export function importPatches(
  node: ArrayNode,
  tag: number,
  firstChild: number,
  ptype: NumberType,
  length: number,
  rowOffset = 0,
): Patches | undefined {
  if (!node.metadata.has(tag)) return undefined;
  const indices = addScalar(parsePatchIndices(node, tag, firstChild, length), rowOffset);
  return new Patches(indices, node.parseNumbers(firstChild + 1, ptype, indices.length).physical, length);
}
