import { scratch } from '../../addon/scratch.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { concatArrays, sumLengths } from '../../arrays/concat.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../../types/limits.ts';
import { checkMaxBytes, SizeLimit } from '../../types/max-bytes.ts';
import type { Type } from '../../types/type.ts';
import { ROW_GROUP_OVERFLOW, type RowGroupBudget } from './reader.ts';

/** Consecutive rows of another format, such as a record batch. */
export interface ChunkReader {
  readonly length: number;
  /** At least one row. The result may borrow scratch memory, and its size is added to `budget` first. */
  read(start: number, end: number, budget: RowGroupBudget): CanonicalArray;
}

/** Splits and merges chunks into row groups, which must be requested in order. */
export class ChunkMerger {
  readonly length: number;
  private readonly chunks: readonly ChunkReader[];
  private readonly type: Type;
  private readonly budget: RowGroupBudget;
  private readonly limit: SizeLimit;
  /** The chunk in which the previous row group started, and that chunk's first row. */
  private chunkIndex = 0;
  private chunkStart = 0;
  /** Halved when a row group exceeds its byte budget, and doubled when one uses less than half. */
  private targetRowCount = ROW_GROUP_ROWS;

  /** `maxBytes` limits the total decoded size of the rows. */
  constructor(chunks: readonly ChunkReader[], type: Type, budget: RowGroupBudget, maxBytes: number) {
    this.chunks = chunks;
    this.type = type;
    this.budget = budget;
    this.limit = new SizeLimit(maxBytes);
    this.length = sumLengths(chunks);
    checkMaxBytes(this.length, maxBytes);
  }

  readRowGroup(start: number): CanonicalArray {
    const { chunks, budget } = this;
    while (start >= this.chunkStart + chunks[this.chunkIndex].length)
      this.chunkStart += chunks[this.chunkIndex++].length;
    for (const mark = scratch.mark(); ; scratch.release(mark)) {
      const rowCount = Math.min(this.targetRowCount, this.length - start);
      budget.reset(rowCount);
      try {
        const rows = this.readRows(start - this.chunkStart, rowCount);
        if (budget.byteLength < ROW_GROUP_BYTES / 2)
          this.targetRowCount = Math.min(ROW_GROUP_ROWS, 2 * this.targetRowCount);
        this.limit.add(rows.getCanonicalSize());
        return rows;
      } catch (thrown) {
        if (thrown !== ROW_GROUP_OVERFLOW) throw thrown;
        this.targetRowCount = Math.ceil(rowCount / 2);
      }
    }
  }

  private readRows(firstRow: number, rowCount: number): CanonicalArray {
    const parts: CanonicalArray[] = [];
    for (let index = this.chunkIndex, start = firstRow, remaining = rowCount; remaining > 0; index++, start = 0) {
      const count = Math.min(remaining, this.chunks[index].length - start);
      if (count > 0) parts.push(this.chunks[index].read(start, start + count, this.budget));
      remaining -= count;
    }
    return concatArrays(parts, this.type);
  }
}
