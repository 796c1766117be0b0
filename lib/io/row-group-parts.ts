// Assembles a row group from ranges of Columns, without creating their JS values.
import { withScratch } from '../addon/scratch.ts';
import { type CanonicalArray, CanonicalStructArray } from '../arrays/canonical.ts';
import { concatArrays } from '../arrays/concat.ts';
import { CANONICAL_SIZE } from '../arrays/size-model.ts';
import { copyCanonicalArray } from '../async/shared-array.ts';
import type { Steps } from '../async/steps.ts';
import type { ViewRange } from '../column/slices.ts';
import { getFieldView } from '../column/view.ts';
import { createSizeEstimator } from '../encodings/logical-array.ts';
import { NullArray } from '../encodings/nested/options.ts';
import type { OptionalType, Type } from '../types/type.ts';
import { getChunkTypes, isRecord } from '../types/type-parts.ts';
import { decodeInSteps } from './canonical-values.ts';

/** The objects of a decoded range take kilobytes however short it is, so this many are concatenated early. */
const MAX_LOOSE_ARRAYS = 256;

/** The most rows from the start of `range` whose canonical size, plus `extraRowBytes` for each, is within `maxBytes`. */
export function measurePrefix(
  { view, start, end }: ViewRange,
  maxBytes: number,
  extraRowBytes = 0,
): { rowCount: number; byteLength: number } {
  let prefix = { rowCount: 0, byteLength: 0 };
  let maxRowCount = end - start;
  for (
    let rowCount = maxRowCount;
    prefix.rowCount < maxRowCount;
    rowCount = (prefix.rowCount + maxRowCount + 1) >>> 1
  ) {
    const estimate = createSizeEstimator(view.array, start, start + rowCount);
    const byteLength = estimate(maxBytes, CANONICAL_SIZE) + extraRowBytes * rowCount;
    if (byteLength <= maxBytes) prefix = { rowCount, byteLength };
    else maxRowCount = rowCount - 1;
  }
  return prefix;
}

/** The decoded parts of one field of a row group, or of its rows if they are no records. */
class ArrayList {
  private rowCount = 0;
  private readonly arrays: CanonicalArray[] = [];
  private looseCount = 0;
  private readonly type: Type;

  constructor(type: Type) {
    this.type = type;
  }

  add(array: CanonicalArray): void {
    this.arrays.push(array);
    this.rowCount += array.length;
    if (++this.looseCount < MAX_LOOSE_ARRAYS) return;
    this.arrays.push(this.concat(this.arrays.splice(-this.looseCount)));
    this.looseCount = 0;
  }

  /** Adds absent values until it has `rowCount`. */
  padTo(rowCount: number): this {
    const length = rowCount - this.rowCount;
    if (length > 0)
      this.add(
        withScratch(() => copyCanonicalArray(new NullArray(this.type as OptionalType, length).decode(0, length))),
      );
    return this;
  }

  concat(arrays = this.arrays): CanonicalArray {
    return arrays.length === 1 ? arrays[0] : withScratch(() => copyCanonicalArray(concatArrays(arrays, this.type)));
  }
}

/** One row group. A range costs nothing for the fields that it is padded with. */
export class RowGroupParts {
  rowCount = 0;
  byteLength = 0;
  private readonly lists: readonly ArrayList[];
  readonly type: Type;

  constructor(type: Type) {
    this.type = type;
    this.lists = getChunkTypes(type).map((chunkType) => new ArrayList(chunkType));
  }

  *addRange({ view, start, end }: ViewRange, byteLength: number): Steps {
    for (const index of view.padding?.compactIndices.keys() ?? this.lists.keys()) {
      const array = yield* decodeInSteps(isRecord(this.type) ? getFieldView(view, index) : view, start, end);
      this.lists[index].padTo(this.rowCount).add(array);
    }
    this.rowCount += end - start;
    this.byteLength += byteLength;
  }

  *concat(): Steps<CanonicalArray> {
    const arrays: CanonicalArray[] = [];
    for (const list of this.lists) yield void arrays.push(list.padTo(this.rowCount).concat());
    return isRecord(this.type) ? new CanonicalStructArray(this.rowCount, arrays) : arrays[0];
  }
}
