// Computes the children of each cross-column encoding, from a sample or from every row. They lie in scratch memory.

import { crossColumnKernels, RANK_WORKSPACE_LENGTH, toBufferArgs } from '../../addon/cross-column-kernels.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { takeValues } from '../../arrays/take.ts';
import { applyOperands } from '../../encodings/cross-column/difference.ts';
import { assignKeys, type Keys } from '../../encodings/cross-column/keys.ts';

/** The rows of each key, in order: those of key `k` are `rows[ends[k - 1], ends[k])`. */
export interface KeyGroups extends Keys {
  readonly rows: Span;
  readonly ends: Span;
}

export function groupRows({ keys, keyCount }: Keys): KeyGroups {
  const rows = scratch.allocate(2, keys.length);
  const ends = scratch.allocate(4, keyCount);
  // biome-ignore format: one line of sizes, one of buffers
  crossColumnKernels.groupRows(keys.length, keyCount,
    ...toBufferArgs(keys), ...toBufferArgs(ends), ...toBufferArgs(rows));
  return { keys, keyCount, rows, ends };
}

/** Up to this many pairs of a key and a value for each row, a counter for each pair is faster than grouping the rows. */
const MAX_DENSE_PAIRS_PER_ROW = 3;

/** Writes the buffers of `out`, and returns the entry count. May allocate scratch memory. */
function rankValues(
  reference: Keys | KeyGroups,
  { keys: ids, keyCount: idCount }: Keys,
  ...out: [offsets: Span, entryIds: Span, ranks: Span]
): number {
  const { keys, keyCount } = reference;
  const outArgs = [...toBufferArgs(out[0]), ...toBufferArgs(out[1]), ...toBufferArgs(out[2])] as const;
  if (keyCount * idCount <= MAX_DENSE_PAIRS_PER_ROW * keys.length) {
    const counters = scratch.allocate(4, (keyCount + 2) * idCount + 16);
    // biome-ignore format: one line of sizes, one of buffers
    return crossColumnKernels.rankValuesDensely(keys.length, keyCount, idCount,
      ...toBufferArgs(keys), ...toBufferArgs(ids), ...toBufferArgs(counters), ...outArgs);
  }
  const { rows, ends } = 'rows' in reference ? reference : groupRows(reference);
  const workspace = scratch.allocate(4, RANK_WORKSPACE_LENGTH);
  // biome-ignore format: one line of sizes, one of buffers
  return crossColumnKernels.rankValues(keys.length, keyCount, idCount,
    ...toBufferArgs(rows), ...toBufferArgs(ends), ...toBufferArgs(ids), ...toBufferArgs(workspace), ...outArgs);
}

export function computeMapping(values: Span, reference: Keys): Record<'offsets' | 'entries' | 'ranks', Span> {
  const { byteWidth, length } = values;
  const { keyCount } = reference;
  const ids = assignKeys(values);
  const offsets = scratch.allocate(4, keyCount + 1);
  const [entryIds, ranks] = [scratch.allocate(2, length), scratch.allocate(2, length)];
  const entryCount = withScratch(() => rankValues(reference, ids, offsets, entryIds, ranks));
  const entries = scratch.allocate(byteWidth, entryCount);
  takeValues(ids.distinct, entryIds.slice(0, entryCount), entries.array, entries.byteOffset);
  return { offsets: offsets.slice(0, keyCount), entries, ranks };
}

export function computeKeyedDeltas(values: Span, { keys, keyCount }: Keys): Record<'bases' | 'deltas', Span> {
  const { byteWidth, length } = values;
  const [workspace, bases] = [scratch.allocate(byteWidth, keyCount), scratch.allocate(byteWidth, keyCount)];
  const deltas = scratch.allocate(byteWidth, length);
  // biome-ignore format: one line of sizes, one of buffers
  crossColumnKernels.encodeKeyedDelta(byteWidth, length, keyCount,
    ...toBufferArgs(keys), ...toBufferArgs(values), ...toBufferArgs(workspace), ...toBufferArgs(bases), ...toBufferArgs(deltas));
  return { bases, deltas };
}

export function computeDifferences(values: Span, operands: Span): Span {
  const differences = scratch.allocate(values.byteWidth, values.length);
  applyOperands(values, operands, 1, differences);
  return differences;
}
