import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { Flag } from './numeric-kernels.ts';
import type { ByteWidth, Span } from './span.ts';

export const toBufferArgs = ({ array, byteOffset }: Span): BufferArgs => [array, byteOffset];

/** The number of u32 that `rankValues` needs as workspace. */
export const RANK_WORKSPACE_LENGTH = 2 * 65_536 + 1;
export const MAX_OPERAND_DIGITS = 18;

type B = BufferArgs;

/** Keys, ids, ranks and row indices are u16; ends and offsets are u32; operands are 64-bit integers. */
interface CrossColumnKernels {
  /** Numbers the distinct values in order of first appearance, and returns their count. `slots` has 4 u32 per row. */
  assignKeys(
    byteWidth: ByteWidth,
    count: number,
    seed: number,
    ...buffers: [...values: B, ...slots: B, ...distinct: B, ...keys: B]
  ): number;
  /** Sorts the row indices by key, stably, and writes the end of each key's rows. */
  groupRows(count: number, keyCount: number, ...buffers: [...keys: B, ...ends: B, ...rows: B]): void;
  /** Gives the next of the 8-byte `values` to each row whose bit is set, and -1 to the others. */
  expandPresent(
    byteWidth: ByteWidth,
    count: number,
    valueCount: number,
    ...buffers: [...bitmap: B, ...values: B, ...out: B]
  ): void;
  /** Lists the ids of each key by descending frequency, and writes `keyCount + 1` offsets. Returns the entry count. */
  rankValues(
    count: number,
    keyCount: number,
    idCount: number,
    ...buffers: [...rows: B, ...ends: B, ...ids: B, ...workspace: B, ...offsets: B, ...entryIds: B, ...ranks: B]
  ): number;
  /** As `rankValues`, with a `workspace` of `(keyCount + 2) * idCount + 16` u32. */
  rankValuesDensely(
    count: number,
    keyCount: number,
    idCount: number,
    ...buffers: [...keys: B, ...ids: B, ...workspace: B, ...offsets: B, ...entryIds: B, ...ranks: B]
  ): number;
  /** Returns `count`, or else the first row whose entry is out of range. */
  decodeMapping(
    byteWidth: ByteWidth,
    count: number,
    keyCount: number,
    entryCount: number,
    ...buffers: [...keys: B, ...ranks: B, ...offsets: B, ...entries: B, ...out: B]
  ): number;
  /** `workspace` and `bases` have an element for each key. */
  encodeKeyedDelta(
    byteWidth: ByteWidth,
    count: number,
    keyCount: number,
    ...buffers: [...keys: B, ...values: B, ...workspace: B, ...bases: B, ...deltas: B]
  ): void;
  /** Replaces the deltas in `values` by running totals. `totals` starts with the bases, and is overwritten. */
  decodeKeyedDelta(
    byteWidth: ByteWidth,
    count: number,
    keyCount: number,
    ...buffers: [...keys: B, ...totals: B, ...values: B]
  ): void;
  /** Extends integers to 64 bits, and rounds floats times `10 ** digits`. */
  convertToOperands(
    byteWidth: ByteWidth,
    numericKind: number,
    digits: number,
    count: number,
    ...buffers: [...values: B, ...out: B]
  ): void;
  /** Adds or subtracts the operands. `out` may be `values`. */
  applyOperands(
    byteWidth: ByteWidth,
    subtracts: Flag,
    count: number,
    ...buffers: [...values: B, ...operands: B, ...out: B]
  ): void;
  /** Writes two u32: how many pairs of rows have equal values, and the sum of the bit widths of their differences. */
  measurePairs(
    subtracts: Flag,
    count: number,
    pairCount: number,
    ...buffers: [...values: B, ...operands: B, ...pairs: B, ...totals: B]
  ): void;
}

export const crossColumnKernels = operations as CrossColumnKernels;
