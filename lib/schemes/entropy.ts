import {
  getTreeEncoderWorkspaceBytes,
  partitionTreeKernels,
  TREE_PAGE_ROWS,
  type TreeSearch,
} from '../addon/partition-tree-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { PartitionTreeArray, partitionTree } from '../encodings/partition-tree.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { HEADER_BYTES } from './estimate.ts';
import { Scheme } from './scheme.ts';

interface EntropyTuning {
  /** Shorter inputs are not worth the time of an estimate. */
  readonly minRows: number;
  readonly estimateSearch: TreeSearch;
  readonly encodeSearch: TreeSearch;
  /** For fewer than `MIN_LONG_ROWS` rows, where `encodeSearch` would take longer than the encoding. */
  readonly mediumSearch: TreeSearch;
  /** For a page of `lanepack.pages`, which is so short that the search would dominate. */
  readonly shortSearch: TreeSearch;
}

const MIN_LONG_ROWS = 16_384;

const BALANCED: EntropyTuning = {
  minRows: 1024,
  estimateSearch: [128, 8, 3, 16],
  encodeSearch: [1024, 24, 3, 16],
  mediumSearch: [256, 16, 3, 16],
  shortSearch: [128, 8, 3, 16],
};
const COMPACT: EntropyTuning = {
  minRows: 64,
  estimateSearch: [256, 24, 0, 0],
  encodeSearch: [4096, 96, 0, 0],
  mediumSearch: [2048, 64, 0, 0],
  shortSearch: [1024, 24, 0, 0],
};

const getTuning = ({ compressor }: SchemeInput): EntropyTuning =>
  compressor.level.name === 'compact' ? COMPACT : BALANCED;

/** Whether the entropy coder is tried for an input of this length, or for its children. */
export const canCodeEntropy = (input: SchemeInput): boolean =>
  input.compressor.level.name !== 'fast' && input.length >= getTuning(input).minRows;

function encodePage({ stats }: SchemeInput, values: Span, search: TreeSearch): Span | undefined {
  const { byteWidth, length } = values;
  const out = scratch.allocate(1, values.byteLength + 256);
  const mark = scratch.mark();
  const workspace = scratch.allocate(1, getTreeEncoderWorkspaceBytes(length));
  // biome-ignore format: an array and its offset belong together
  const byteLength = partitionTreeKernels.encodePartitionTree(byteWidth, length, values.array, values.byteOffset,
    stats.table.array, stats.table.byteOffset, search[0], search[1], search[2], search[3], workspace.array, workspace.byteOffset,
    out.length, out.array, out.byteOffset);
  scratch.release(mark);
  return byteLength > 0 ? out.slice(0, byteLength) : undefined;
}

export function encodeTree(input: SchemeInput, customSearch?: TreeSearch): PartitionTreeArray | undefined {
  const { values, length } = input;
  const search =
    customSearch ??
    getTuning(input)[input.isPage ? 'shortSearch' : length < MIN_LONG_ROWS ? 'mediumSearch' : 'encodeSearch'];
  const pages: Span[] = [];
  for (let start = 0; start < length; start += TREE_PAGE_ROWS) {
    const page = encodePage(input, values.slice(start, Math.min(length, start + TREE_PAGE_ROWS)), search);
    if (!page) return undefined;
    pages.push(page);
  }
  return new PartitionTreeArray(values.byteWidth, length, pages);
}

/** For values of which some ranges are much more frequent than others. */
export const EntropyScheme = new Scheme([
  {
    name: 'entropy',
    encodings: [partitionTree],
    minLevel: 'balanced',
    decodePenalty: 1.04,
    accepts: 'integers',
    excludedBy: SchemeExclusions.noMagnitude,
    estimationKind: 'leaf',
    estimate(input, maxCost) {
      const { values, length } = input;
      const search = getTuning(input).estimateSearch;
      // A tree takes at least a bit for each value.
      if (length < getTuning(input).minRows || maxCost <= length / 8) return undefined;
      const { table } = input.stats;
      // biome-ignore format: an array and its offset belong together
      const byteLength = partitionTreeKernels.estimatePartitionTree(values.byteWidth, length, values.array, values.byteOffset,
        table.array, table.byteOffset, search[0], search[1], search[2], search[3]);
      return {
        cost: HEADER_BYTES + values.byteWidth + byteLength,
        encode: () => encodeTree(input),
        encodePage: encodeTree,
      };
    },
  },
]);
