import { allocateSpan, createChunkAllocator } from '../addon/allocate.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import type { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import type { Steps } from '../async/steps.ts';
import { BuilderContext, type TypeOrigin } from '../builders/array-builder.ts';
import { RowGroupBuilder } from '../builders/row-group-builder.ts';
import { addRowIndex } from '../types/conversion-error.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { type NumberType, viewAsTypedArray } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';

/** Copies of the rows that do not yet fill a row group. */
export interface RowBuffer {
  readonly length: number;
  readonly isFull: boolean;
  /** Fits every row so far, including those already taken. */
  readonly type: Type;
  /** Whether `prepare` has work to do. Until that is done, `isFull` may be wrongly false, and no row may be added. */
  readonly needsPreparation: boolean;
  prepare(firstRow: number): Steps;
  /** Widens `type` to fit the values of a typed array or a Column. */
  widen(type: Type, firstRow: number): Steps;
  /** Adds some of rows `[start, end)`, and returns the next index. Rows with a `sourceType` need no inference. */
  add(rows: ArrayLike<unknown>, start: number, end: number, firstRow: number, sourceType?: Type): number;
  /** Removes the first row group, which starts at row `firstRow` of the file. */
  take(firstRow: number): Steps<TypedRowGroup>;
}

export interface TypedRowGroup {
  readonly type: Type;
  readonly canonical: CanonicalArray;
}

const MIN_INITIAL_CAPACITY = 64;

/** The first row group may stay short, so its builder starts with room for only the `knownRowCount` rows at hand. */
export const createRowGroupBuilder = (
  type: Type,
  origin: TypeOrigin,
  firstRow: number,
  maxLength = ROW_GROUP_ROWS,
  knownRowCount = 0,
): RowGroupBuilder =>
  new RowGroupBuilder(
    type,
    new BuilderContext(createChunkAllocator(), origin),
    firstRow,
    ROW_GROUP_ROWS,
    firstRow > 0 ? maxLength : Math.min(Math.max(knownRowCount, MIN_INITIAL_CAPACITY), maxLength),
  ).limitLength(maxLength);

/** A conversion error names `rowIndex`. */
export function convertRow(convert: (row: unknown) => unknown, row: unknown, rowIndex: number): unknown {
  try {
    return convert(row);
  } catch (error) {
    throw addRowIndex(rowIndex, error);
  }
}

export class DeclaredRowBuffer implements RowBuffer {
  private builder: RowGroupBuilder | undefined = undefined;
  readonly type: Type;
  readonly needsPreparation = false;

  private readonly rowGroupSize: number;

  constructor(type: Type, rowGroupSize: number) {
    this.rowGroupSize = rowGroupSize;
    this.type = type;
  }

  get length(): number {
    return this.builder?.length ?? 0;
  }

  get isFull(): boolean {
    return this.builder?.isFull ?? false;
  }

  *prepare(): Steps {}

  *widen(): Steps {}

  add(rows: ArrayLike<unknown>, start: number, end: number, firstRow: number): number {
    this.builder ??= createRowGroupBuilder(this.type, 'declared', firstRow, this.rowGroupSize, rows.length - start);
    const { length } = this.builder;
    return start + this.builder.pushRows(rows, start, end).length - length;
  }

  *take(): Steps<TypedRowGroup> {
    yield;
    const canonical = (this.builder as RowGroupBuilder).toCanonical();
    this.builder = undefined;
    return { type: this.type, canonical };
  }
}

/** The start of a row group of numbers, from typed arrays that are stored without conversion. */
export class NumberBuffer {
  length = 0;
  private readonly storage: Span;
  readonly element: NumberType;

  constructor(element: NumberType, rowGroupSize: number) {
    this.element = element;
    this.storage = allocateSpan(element.byteWidth, rowGroupSize);
  }

  /** Returns the number of values that it copied. */
  add(values: Span): number {
    const count = Math.min(values.length, this.storage.length - this.length);
    values.slice(0, count).writeTo(this.storage.array, this.storage.byteOffset + this.length * values.byteWidth);
    this.length += count;
    return count;
  }

  /** The values are valid until the next `add`. */
  take(): TypedArray {
    const values = viewAsTypedArray(this.storage.slice(0, this.length), this.element);
    this.length = 0;
    return values;
  }
}
