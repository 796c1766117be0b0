import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { Flag } from './numeric-kernels.ts';
import type { ByteWidth } from './span.ts';

export const TREE_PAGE_ROWS = 65_536;
export const MAX_TREE_DEPTH = 24;
export const MAX_TREE_NODES = 511;
export const TREE_DECODER_WORKSPACE_BYTES = (MAX_TREE_DEPTH + 4) * (8192 + 2 * 128) * 8;

export const getTreeEncoderWorkspaceBytes = (count: number): number => 23 * (count + 8);

/** How the tree is chosen. `mergeCost` is in sixteenths of a bit, for each bit of a bitmap. */
export type TreeSearch = readonly [sampleSize: number, binCount: number, mergeCost: number, nodePenaltyBytes: number];

type TreeInput = [byteWidth: ByteWidth, count: number, ...values: BufferArgs, ...statistics: BufferArgs, ...TreeSearch];

/** Rows `[start, end)` of a page of `count` rows. */
export type TreeRows = [
  byteWidth: ByteWidth,
  count: number,
  start: number,
  end: number,
  byteLength: number,
  ...page: BufferArgs,
  ...workspace: BufferArgs,
];

/** A boolean result is false if the page is corrupt. */
interface PartitionTreeKernels {
  matchPartitionTree(
    ...rest: [...TreeRows, isFloat: 0, negated: Flag, ...limits: BufferArgs, ...out: BufferArgs]
  ): boolean;
  sumPartitionTree(...rest: [...TreeRows, isSigned: Flag, ...total: BufferArgs]): boolean;
  /** In bytes, with the penalties. */
  estimatePartitionTree(...input: TreeInput): number;
  /** Returns the size of the page, or 0 if it does not fit. */
  encodePartitionTree(...rest: [...TreeInput, ...workspace: BufferArgs, capacity: number, ...out: BufferArgs]): number;
}

export const partitionTreeKernels = operations as PartitionTreeKernels;
