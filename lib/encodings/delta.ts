import { allocateSpan } from '../addon/allocate.ts';
import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { computeKernels } from '../addon/compute-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { type ByteWidth, type HighBits, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray, emitChild, emitCopy, emitValues, toBatchBuffer } from '../arrays/batched-array.ts';
import { BLOCK_ROWS, countBlocks, type PhysicalArray, type PhysicalEncoding } from '../arrays/physical-array.ts';
import { isIntegerRange, type PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { BitPackedArray } from './bit-packed.ts';
import { CachedChild } from './cached-child.ts';
import { DictionaryArray } from './dictionary.ts';
import { FrameOfReferenceArray } from './frame-of-reference.ts';
import { PartitionTreeArray } from './partition-tree.ts';
import { ShortPackedArray } from './short-packed.ts';
import { SparseArray } from './sparse.ts';
import { TuplesArray } from './tuples.ts';

/** After this many consecutive reads from one block, `get` decodes and caches the block. */
const READS_BEFORE_CACHING = 8;

/** Whether `get` takes constant time, whatever the children are. */
const hasCheapGet = (array: PhysicalArray): boolean =>
  array instanceof FrameOfReferenceArray || array instanceof DeltaArray
    ? hasCheapGet(array.differences)
    : array instanceof DictionaryArray || array instanceof TuplesArray
      ? hasCheapGet(array.codes)
      : array instanceof BitPackedArray ||
        array instanceof ShortPackedArray ||
        array instanceof SparseArray ||
        array instanceof PartitionTreeArray;

/** A read adds up a quarter of this many differences on average, so slower ones need closer checkpoints. */
const getCheckpointRows = (differences: PhysicalArray): number =>
  differences instanceof PartitionTreeArray ||
  differences instanceof DictionaryArray ||
  differences instanceof TuplesArray ||
  differences instanceof DeltaArray
    ? 4
    : 8;

/** Row `i` is the base of its block plus the block's differences up to and including `i`, wrapping. */
export class DeltaArray extends BatchedArray {
  override readonly encoding = delta;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly bases: CachedChild;
  readonly differences: PhysicalArray;
  private cachedBlock = -1;
  private cachedValues: Span | undefined = undefined;
  private lastReadBlock = -1;
  private consecutiveReads = 0;
  /** Every `checkpointRows`th row of the blocks that were decoded, from which a few differences lead to any other. */
  private checkpoints: Span | undefined = undefined;
  private checkpointRows = 0;
  private readonly hasCheckpoints: boolean[] = [];

  constructor(bases: PhysicalArray, differences: PhysicalArray) {
    super();
    this.byteWidth = differences.byteWidth;
    this.length = differences.length;
    this.bases = new CachedChild(bases);
    this.differences = differences;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const skipped = list.start % BLOCK_ROWS;
    if (skipped > 0) {
      // Reading the first block separately would read the child twice, and double the work at each level of nesting.
      const values = emitValues(list, this, list.start - skipped, list.end);
      emitCopy(list, this.byteWidth, toBatchBuffer(values.slice(skipped, values.length)), out);
      return;
    }
    const bases = this.bases.emitValues(list, this.length);
    const differences = emitChild(list, this.differences);
    list.addCommand(Command.decodeDelta, this.byteWidth).addRange().addSpan(bases).addBatch(differences).addBatch(out);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const block = row >>> 10;
    if (block !== this.cachedBlock) {
      this.consecutiveReads = block === this.lastReadBlock ? this.consecutiveReads + 1 : 0;
      this.lastReadBlock = block;
      if (this.consecutiveReads < READS_BEFORE_CACHING && this.hasCheckpoints[block]) {
        return this.sumFromCheckpoint(row, high);
      }
      this.cacheBlock(block, high);
    }
    return (this.cachedValues as Span).get(row % BLOCK_ROWS, high);
  }

  private cacheBlock(block: number, high: HighBits): void {
    this.cachedValues ??= allocateSpan(this.byteWidth, Math.min(this.length, BLOCK_ROWS));
    const values = this.cachedValues;
    const start = block * BLOCK_ROWS;
    const end = Math.min(this.length, start + BLOCK_ROWS);
    this.cachedBlock = -1;
    this.read(start, end, values.array, values.byteOffset);
    this.cachedBlock = block;
    if (this.length <= BLOCK_ROWS || this.hasCheckpoints[block] || !hasCheapGet(this.differences)) return;
    const checkpointRows = getCheckpointRows(this.differences);
    this.checkpointRows = checkpointRows;
    this.checkpoints ??= allocateSpan(this.byteWidth, Math.ceil(this.length / checkpointRows));
    for (let row = start; row < end; row += checkpointRows) {
      this.checkpoints.set(row / checkpointRows, values.get(row - start, high), high);
    }
    this.hasCheckpoints[block] = true;
  }

  /** Starts from the nearest checkpoint in the row's block, and subtracts if that is a later row. */
  private sumFromCheckpoint(row: number, high: HighBits): number {
    const { differences, byteWidth, checkpointRows } = this;
    const lastRow = Math.min(this.length - 1, row | (BLOCK_ROWS - 1));
    const checkpointRow = Math.min(lastRow, row + (checkpointRows >> 1) - 1) & -checkpointRows;
    const sign = checkpointRow > row ? -1 : 1;
    let lowSum = (this.checkpoints as Span).get(checkpointRow / checkpointRows, high) >>> 0;
    let highSum = high[1];
    for (let next = Math.min(row, checkpointRow) + 1, last = Math.max(row, checkpointRow); next <= last; next++) {
      lowSum += sign * (differences.get(next, high) >>> 0);
      highSum += sign * high[1];
    }
    if (byteWidth === 8) high[1] = highSum + Math.floor(lowSum / 2 ** 32);
    return byteWidth >= 4 ? lowSum | 0 : lowSum & ((1 << (8 * byteWidth)) - 1);
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    if (!isIntegerRange(predicate)) {
      super.compareBlocks(predicate, start, end, out);
      return;
    }
    const { negated, limits } = predicate;
    const bases = this.bases.getForRead(end - start === this.length).slice(start / BLOCK_ROWS, countBlocks(end));
    const { array, byteOffset } = scratch.allocate(this.byteWidth, bases.length * BLOCK_ROWS);
    this.differences.read(start, end, array, byteOffset);
    // biome-ignore format: an array and its offset belong together
    computeKernels.matchDeltas(this.byteWidth, bases.length, 0, negated, limits.array, limits.byteOffset,
      bases.array, bases.byteOffset, array, byteOffset, out.array, out.byteOffset);
  }

  protected override listFields(): SerializedField[] {
    return [this.bases.array, this.differences];
  }
}

export const delta: PhysicalEncoding = {
  id: 'lanepack.delta',
  tag: 9,
  parse(reader, byteWidth, length) {
    const bases = reader.readPhysicalArray('bases', byteWidth, countBlocks(length));
    return new DeltaArray(bases, reader.readPhysicalArray('differences', byteWidth, length));
  },
};
