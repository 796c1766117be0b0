import { allocateSpan, copySpan } from '../addon/allocate.ts';
import { toBufferArgs } from '../addon/cross-column-kernels.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { queryKernels } from '../addon/query-kernels.ts';
import { scratch, withScratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { MAX_SORTED_ROWS } from '../types/limits.ts';
import { type NumberType, viewAsTypedArray } from '../types/numbers.ts';
import { type Accumulator, GroupCells } from './accumulators.ts';
import type { FieldRows } from './field-rows.ts';
import { decodeWords, encodeWords } from './sort-words.ts';

/** Keeps every value as a sort word. They are ordered by group in scratch memory, since new buffers cause collections. */
export class QuantileAccumulator extends GroupCells implements Accumulator {
  private readonly type: NumberType;
  private readonly getNumbers: (values: CanonicalArray) => Span;
  private readonly batches: { readonly ids: Span; readonly words: Span }[] = [];
  private valueCount = 0;
  private groupCount = 1;

  constructor(type: NumberType, getNumbers: (values: CanonicalArray) => Span) {
    super();
    this.type = type;
    this.getNumbers = getNumbers;
  }

  get byteLength(): number {
    return 8 * this.valueCount;
  }

  add(rows: FieldRows): void {
    const { values, ids } = rows.valid;
    this.groupCount = rows.groupCount;
    if (ids.length === 0) return;
    this.valueCount += ids.length;
    if (this.valueCount > MAX_SORTED_ROWS) throw new RangeError(`A quantile takes at most ${MAX_SORTED_ROWS} values`);
    this.countIds(ids, rows.groupCount);
    const words = encodeWords(this.getNumbers(values), this.type, 'ascending', allocateSpan(8, ids.length));
    this.batches.push({ ids: copySpan(ids), words });
  }

  private groupWords(): { words: Span; ends: Uint32Array } {
    const { groupCount, valueCount } = this;
    const positions = new Uint32Array(groupCount);
    for (let group = 1; group < groupCount; group++) positions[group] = positions[group - 1] + this.getCount(group - 1);
    const out = scratch.allocate(8, valueCount);
    for (const { ids, words } of this.batches) {
      // biome-ignore format: one line for the input, one for the output
      queryKernels.scatterByGroup(ids.length, groupCount, ...toBufferArgs(ids), ...toBufferArgs(words),
        positions, 0, valueCount, ...toBufferArgs(out));
    }

    return { words: out, ends: positions };
  }

  /** For each group, the stored numbers of the ranks below and above its quantile. */
  selectNeighbors(fraction: number): TypedArray {
    return withScratch(() => {
      const { words, ends } = this.groupWords();
      const pairs = scratch.allocate(8, 2 * ends.length);
      // The pages that the selection does not touch cost nothing.
      const workspace = scratch.allocate(8, words.length);
      // biome-ignore format: one line for the input, one for the output
      queryKernels.selectQuantiles(words.length, ends.length, Float64Array.of(fraction), 0, ...toBufferArgs(words), ends, 0,
        ...toBufferArgs(workspace), ...toBufferArgs(pairs));
      return viewAsTypedArray(copySpan(decodeWords(pairs, this.type, 'ascending')), this.type);
    });
  }
}
