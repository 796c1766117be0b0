import type { BooleanArray, CanonicalArray } from '../../arrays/canonical.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { createConstantBitmap } from '../../arrays/nulls.ts';
import { MAX_ROW_BYTES, ROW_GROUP_BYTES } from '../../types/limits.ts';
import { checkMaxBytes } from '../../types/max-bytes.ts';
import type { ColumnMetadata } from '../../types/metadata.ts';
import { getPhysicalType, type Type } from '../../types/type.ts';
import { addFieldPath, joinPath } from '../field-errors.ts';
import type { ArrowArray } from './arrays.ts';
import { type ArrowField, getTypeName } from './schema.ts';
import { checkBounds, type RowSelection, takeBits } from './selection.ts';

/** Reads the arrays of one field, including nulls. Results may borrow the arrays and scratch memory. */
export interface FieldReader {
  readonly type: Type;
  readonly metadata: ColumnMetadata | undefined;
  read(array: ArrowArray, rows: RowSelection): CanonicalArray;
}

/** Reads validity and non-null values separately, so that the slot of a null is never interpreted. */
export interface ValueReader {
  /** The type of the non-null values. */
  readonly type: Type;
  /** What `type` does not say about the Arrow type. */
  readonly metadata?: ColumnMetadata;
  /** Set if nulls can come from somewhere other than the array's validity bitmap. */
  readonly nulls?: { readonly mayOccur: boolean; readValidity(array: ArrowArray, rows: RowSelection): BooleanArray };
  /** Whether `readValues` also accepts null rows. */
  readonly acceptsNullRows?: boolean;
  readValues(array: ArrowArray, rows: RowSelection): CanonicalArray;
}

/** A field, with all of its arrays in the input. */
export interface FieldContext {
  readonly field: ArrowField;
  readonly arrays: readonly ArrowArray[];
  /** The dotted name that errors use. */
  readonly path: string;
  readonly budget: RowGroupBudget;
}

export type ValueReaderFactory = (context: FieldContext) => ValueReader;

export function getChildContext({ field, arrays, path, budget }: FieldContext, index: number): FieldContext {
  const child = (field.type.children as ArrowField[])[index];
  const childArrays = arrays.map(({ children }) => children[index]);
  return { field: child, arrays: childArrays, path: joinPath(path, child.name ?? ''), budget };
}

/** `reason` follows the name of the field and its type. */
export function createUnsupportedTypeError({ field: { type }, path }: FieldContext, reason = ''): TypeError {
  const subject = path ? `Field ${JSON.stringify(path)}` : 'The vector';
  const name = getTypeName(type.typeId) ?? `number ${type.typeId}`;
  return new TypeError(`${subject} has the Arrow type ${name}, which lanepack cannot hold${reason}`);
}

/** Calls a constructor of `t` with parameters from the schema, and names the field if it rejects them. */
export function createCheckedType<T extends Type>(context: FieldContext, createType: () => T): T {
  try {
    return createType();
  } catch (error) {
    throw createUnsupportedTypeError(context, `. ${(error as Error).message}`);
  }
}

export const readBitmap = ({ validity, bitOffset }: ArrowArray, rows: RowSelection): BooleanArray =>
  validity ? takeBits(validity, bitOffset, rows) : createConstantBitmap(rows.count, 1);

export const readValidity = (reader: ValueReader, array: ArrowArray, rows: RowSelection): BooleanArray =>
  reader.nulls ? reader.nulls.readValidity(array, rows) : readBitmap(array, rows);

export const hasNulls = ({ nulls }: ValueReader, { arrays }: FieldContext): boolean =>
  nulls ? nulls.mayOccur : arrays.some(({ validity }) => validity);

/** Wraps `reader` in the bounds check and the size accounting that every type needs. */
export function addChecks(context: FieldContext, reader: ValueReader): ValueReader {
  const bytesPerRow = getPhysicalType(reader.type)?.byteWidth ?? (reader.type.kind === 'bool' ? 1 : 4);
  return {
    ...reader,
    readValues(array, rows) {
      if (rows.count === 0) return createEmptyArray(reader.type);
      try {
        checkBounds(rows, array.length);
        context.budget.add(bytesPerRow * rows.count);
        return reader.readValues(array, rows);
      } catch (error) {
        throw addFieldPath(error, context.path);
      }
    },
  };
}

/** Thrown when the rows being read are too large for one row group. */
export const ROW_GROUP_OVERFLOW = Symbol('row group overflow');

/** Counts the decoded size of a row group before it is allocated, because a small input can expand without bound. */
export class RowGroupBudget {
  byteLength = 0;
  private isSingleRow = false;
  private readonly maxBytes: number;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  reset(rowCount: number): void {
    this.byteLength = 0;
    this.isSingleRow = rowCount === 1;
  }

  add(byteLength: number): void {
    this.byteLength += byteLength;
    if (this.byteLength <= ROW_GROUP_BYTES) return;
    if (!this.isSingleRow) throw ROW_GROUP_OVERFLOW;
    if (this.byteLength > MAX_ROW_BYTES) throw new RangeError(`A row may take at most ${MAX_ROW_BYTES} bytes`);
    checkMaxBytes(this.byteLength, this.maxBytes);
  }
}
