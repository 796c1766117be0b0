import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { concatArrays } from '../arrays/concat.ts';
import {
  allocateIndices,
  getIndices,
  type IndexSelection,
  selectIndices,
  selectIndicesIn,
} from '../arrays/selection.ts';
import { CANONICAL_SIZE } from '../arrays/size-model.ts';
import { createSizeEstimator, type LogicalArray } from '../encodings/logical-array.ts';
import type { Type } from '../types/type.ts';
import { toOwnedArray } from './filter.ts';
import { repeatRows } from './repeat-rows.ts';

/** A row that is taken more often than this may be stored once. */
const MAX_COPIES = 4;
/** Such rows are stored once if their copies would add more than this to the average row. */
const MAX_COPIED_BYTES_PER_ROW = 256;

/** The rows of a plan without repeats, and for each output row the index of its own among them. */
interface DistinctRows {
  readonly selections: IndexSelection[];
  readonly codes: Int32Array;
  readonly useCounts: Int32Array;
}

/** Whether any row is selected more than `MAX_COPIES` times. */
function hasFrequentRow(selection: IndexSelection): boolean {
  if (selection.count <= MAX_COPIES) return false;
  const { start, end } = selection;
  const rows = getIndices(selection);
  return withScratch(() => {
    const counts = allocateIndices(end - start);
    for (let i = 0; i < rows.length; i++) counts[rows[i] - start] = 0;
    for (let i = 0; i < rows.length; i++) if (++counts[rows[i] - start] > MAX_COPIES) return true;
    return false;
  });
}

function findDistinctRows(
  selections: readonly IndexSelection[],
  permutation: IndexSelection | undefined,
): DistinctRows {
  const length = selections.reduce((sum, { count }) => sum + count, 0);
  const [sortedCodes, useCounts, distinctRows] = [0, 1, 2].map(() => allocateIndices(length, allocateSpan));
  let [position, distinctCount] = [0, 0];
  const removeRepeats = (selection: IndexSelection): IndexSelection => {
    const [{ start, end }, rows, firstCode] = [selection, getIndices(selection), distinctCount];
    const codesByRow = allocateIndices(end - start);
    for (let i = 0; i < rows.length; i++) codesByRow[rows[i] - start] = -1;
    for (let i = 0; i < rows.length; i++) {
      if (codesByRow[rows[i] - start] < 0) {
        distinctRows[distinctCount] = rows[i];
        useCounts[distinctCount] = 0;
        codesByRow[rows[i] - start] = distinctCount++;
      }
      sortedCodes[position] = codesByRow[rows[i] - start];
      useCounts[sortedCodes[position++]]++;
    }
    return selectIndices(distinctRows.subarray(firstCode, distinctCount));
  };
  return {
    selections: selections.map((selection) => withScratch(() => removeRepeats(selection))),
    codes: permutation ? getIndices(permutation).map((sortedRow) => sortedCodes[sortedRow]) : sortedCodes,
    useCounts: useCounts.subarray(0, distinctCount),
  };
}

function areCopiesLarge(values: LogicalArray, { codes, useCounts }: DistinctRows): boolean {
  const maxBytes = MAX_COPIED_BYTES_PER_ROW * codes.length;
  let size = 0;
  for (let code = 0; code < useCounts.length && size <= maxBytes; code++) {
    if (useCounts[code] <= MAX_COPIES) continue;
    size += useCounts[code] * createSizeEstimator(values, code, code + 1)(maxBytes, CANONICAL_SIZE);
  }
  return size > maxBytes;
}

const takeSelections = (
  arrays: readonly LogicalArray[],
  selections: readonly IndexSelection[],
  type: Type,
): CanonicalArray =>
  concatArrays(
    arrays.map((array, i) => array.take(selections[i])),
    type,
  );

/** Takes up to a row group of rows from several arrays. The rows are sorted by array, so that each is visited once. */
export class TakePlan {
  /** The arrays that hold any of the rows. */
  readonly sourceIndices: number[] = [];
  /** The rows of each of those. */
  private readonly selections: IndexSelection[];
  /** Restores the requested order. Undefined if sorting did not change it. */
  private readonly permutation: IndexSelection | undefined;
  private distinctRows: DistinctRows | undefined = undefined;

  /** Output row `i` is row `rows[i]` of array `sources[i]`. `counts` has a zero for each array, before and afterwards. */
  constructor(sources: Int32Array, rows: Int32Array, counts: Int32Array) {
    const { length } = rows;
    for (let i = 0; i < length; i++) if (counts[sources[i]]++ === 0) this.sourceIndices.push(sources[i]);
    const starts = [0];
    this.sourceIndices.forEach((source, i) => {
      starts.push(starts[i] + counts[source]);
      counts[source] = starts[i];
    });
    const sortedRows = allocateIndices(length, allocateSpan);
    const positions = allocateIndices(length, allocateSpan);
    let isReordered = 0;
    for (let i = 0; i < length; i++) {
      const position = counts[sources[i]]++;
      sortedRows[position] = rows[i];
      positions[i] = position;
      isReordered |= position ^ i;
    }
    for (const source of this.sourceIndices) counts[source] = 0;
    this.selections = this.sourceIndices.map((_, i) => selectIndices(sortedRows.subarray(starts[i], starts[i + 1])));
    this.permutation = isReordered ? selectIndicesIn(0, length, Span.of(positions)) : undefined;
  }

  /** Copies the rows, given the array for each of `sourceIndices`. May allocate scratch memory. */
  takeFrom(arrays: readonly LogicalArray[], type: Type): LogicalArray {
    if (arrays.some((array) => array.estimateVariableSize) && this.selections.some(hasFrequentRow))
      return this.takeWithRepeats(arrays, type);
    const sorted = takeSelections(arrays, this.selections, type);
    return toOwnedArray(this.permutation ? sorted.take(this.permutation) : sorted, type);
  }

  private takeWithRepeats(arrays: readonly LogicalArray[], type: Type): LogicalArray {
    this.distinctRows ??= findDistinctRows(this.selections, this.permutation);
    const { selections, codes } = this.distinctRows;
    const values = toOwnedArray(takeSelections(arrays, selections, type), type);
    if (areCopiesLarge(values, this.distinctRows)) return repeatRows(values, codes);
    return toOwnedArray(values.take(selectIndices(codes)), type);
  }
}
