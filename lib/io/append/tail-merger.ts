// Each flush ends a row group, and reading one has a fixed cost. So the short ones of a tail are written again as one.

import { withScratch } from '../../addon/scratch.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { concatArrays } from '../../arrays/concat.ts';
import { copyCanonicalArray } from '../../async/shared-array.ts';
import type { Type } from '../../types/type.ts';
import { getChunkTypes } from '../../types/type-parts.ts';

const MIN_ROW_GROUPS = 8;
/** The copy of larger ones would take more space than their entries in a footer, and save little time. */
const MAX_BYTES_PER_FRAME = 192;
/** The rows are held in memory, and a flush waits for their compression. */
const MAX_CANONICAL_BYTES = 1 << 20;

export class TailMerger {
  /** The row groups of the tail. Undefined if they cannot be merged. */
  private rowGroups: CanonicalArray[] | undefined = [];
  private type: Type | undefined = undefined;
  private rowCount = 0;
  private canonicalBytes = 0;
  private readonly maxRowCount: number;

  constructor(maxRowCount: number) {
    this.maxRowCount = maxRowCount;
  }

  add(canonical: CanonicalArray, type: Type): void {
    this.type ??= type;
    this.rowCount += canonical.length;
    this.canonicalBytes += canonical.getCanonicalSize();
    const fits = this.rowCount <= this.maxRowCount && this.canonicalBytes <= MAX_CANONICAL_BYTES;
    if (fits && type.name === this.type.name) this.rowGroups?.push(canonical);
    else this.rowGroups = undefined;
  }

  /** All rows, or undefined if a copy would not pay. `storedBytes` is the size of the tail in the file. */
  merge(storedBytes: number): { readonly canonical: CanonicalArray; readonly type: Type } | undefined {
    const { rowGroups, type } = this;
    if (!rowGroups || !type || rowGroups.length < MIN_ROW_GROUPS) return undefined;
    const frameCount = rowGroups.length * (1 + getChunkTypes(type).length);
    if (storedBytes > MAX_BYTES_PER_FRAME * frameCount) return undefined;
    return { canonical: withScratch(() => copyCanonicalArray(concatArrays(rowGroups, type))), type };
  }
}
