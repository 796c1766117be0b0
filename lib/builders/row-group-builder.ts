import type { TypedArray } from '../addon/memory-kernels.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { addRowIndex, ConversionError, SchemaMismatch } from '../types/conversion-error.ts';
import { getJsTypeOfType, JsType } from '../types/js-type.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../types/limits.ts';
import { getNumberType, getSubarray, type NumberType, NumericKind } from '../types/numbers.ts';
import { getFieldIndices, omitRest, type StructType, type Type, t } from '../types/type.ts';
import { hasNullSlots, stripLayout, stripNullable } from '../types/type-parts.ts';
import type { ArrayBuilder, BuilderContext } from './array-builder.ts';
import { CollectionBuilder, ListBuilder, MapBuilder, TupleBuilder } from './containers.ts';
import { createDecimalBuilder } from './decimals.ts';
import { getRecordLoop, type RecordLoop } from './record-loop.ts';
import * as scalars from './scalars.ts';
import { isSparseStruct, SparseFieldBuilder, SparseStructBuilder } from './sparse-struct.ts';
import { StructBuilder } from './struct.ts';
import { EnumBuilder, MaskedBuilder, OptionsBuilder, UnionBuilder } from './tagged.ts';
import { Date32Builder, DateBuilder, TicksBuilder, ZonedDateTimeBuilder } from './times.ts';

/** The initial capacity for values that only some rows have, or that a row has many of. */
const SPARSE_INITIAL_CAPACITY = 16;

/**
 * A record's loop gets this many rows at a time. V8 would replace a longer one while it first runs, with code that lacks
 * feedback for its end, and so is abandoned there on every call.
 */
const BLOCK_ROWS = 256;

function createNumberBuilder(type: NumberType, context: BuilderContext, capacity: number): ArrayBuilder {
  if (type.numericKind === NumericKind.float)
    return new (type.byteWidth === 8 ? scalars.F64Builder : scalars.ShortFloatBuilder)(context, capacity, type);
  if (getJsTypeOfType(type) === JsType.number) return new scalars.IntBuilder(context, capacity, type);
  return new scalars.BigintBuilder(context, capacity, type.name, type.numericKind === NumericKind.signed);
}

function createArrayBuilder(type: Type, context: BuilderContext, capacity: number, expectedRows: number): ArrayBuilder {
  const createDenseChild = (child: Type): ArrayBuilder => createArrayBuilder(child, context, capacity, expectedRows);
  const createSparseChild = (child: Type): ArrayBuilder =>
    createArrayBuilder(child, context, Math.min(capacity, SPARSE_INITIAL_CAPACITY), expectedRows);
  switch (type.kind) {
    case 'number':
      return createNumberBuilder(type, context, capacity);
    case 'timestamp':
    case 'time':
    case 'duration':
      return new TicksBuilder(context, capacity, type);
    case 'date':
      return new DateBuilder(context, capacity);
    case 'date32':
      return new Date32Builder(context, capacity, type);
    case 'zonedDateTime':
      return new ZonedDateTimeBuilder(context, capacity, type);
    case 'decimal':
      return createDecimalBuilder(context, capacity, type);
    case 'bool':
      return new scalars.BoolBuilder(context, capacity);
    case 'string':
      return new scalars.StringBuilder(context, capacity);
    case 'binary':
      return new scalars.BinaryBuilder(context, capacity, type.size);
    case 'never':
      return new scalars.NeverBuilder(1);
    case 'nullable':
      if (hasNullSlots(type.inner))
        return new MaskedBuilder(context, capacity, createDenseChild(type.inner) as scalars.SlotBuilder);
      return new OptionsBuilder(context, capacity, null, createSparseChild(type.inner));
    case 'optional':
      return new OptionsBuilder(context, capacity, undefined, createSparseChild(type.inner));
    case 'list':
      if (type.jsClass) return new CollectionBuilder(context, capacity, createSparseChild(type.inner), type);
      return new ListBuilder(context, capacity, createSparseChild(type.inner), type.size);
    case 'map':
      return new MapBuilder(context, capacity, createSparseChild(t.string), createSparseChild(type.inner));
    case 'struct':
      return createStructBuilder(type, context, capacity, expectedRows);
    case 'tuple':
      return new TupleBuilder(type.types.map(createDenseChild));
    case 'enum':
      return new EnumBuilder(context, capacity, type.types.map(createSparseChild), type);
    case 'union':
      return new UnionBuilder(context, capacity, type.types.map(createSparseChild), type);
    case 'repeats':
    case 'lookbacks':
      return createDenseChild(type.inner);
  }
}

function createStructBuilder(
  type: StructType,
  context: BuilderContext,
  capacity: number,
  expectedRows: number,
): ArrayBuilder {
  const isSparse = isSparseStruct(type);
  const sparseCapacity = Math.min(capacity, SPARSE_INITIAL_CAPACITY);
  const createSparseChild = (child: Type): ArrayBuilder =>
    createArrayBuilder(child, context, sparseCapacity, expectedRows);
  const createOptional = (values: ArrayBuilder): ArrayBuilder =>
    isSparse
      ? new SparseFieldBuilder(context, sparseCapacity, values)
      : new OptionsBuilder(context, capacity, undefined, values);
  const fields = [...omitRest(type).types].map((field) =>
    field.kind === 'optional'
      ? createOptional(createSparseChild(field.inner))
      : createArrayBuilder(field, context, capacity, expectedRows),
  );
  if (type.rest) {
    const [keys, values] = [t.string, type.rest].map(createSparseChild);
    fields.push(createOptional(new MapBuilder(context, sparseCapacity, keys, values, getFieldIndices(type))));
  }
  return isSparse
    ? new SparseStructBuilder(context, fields, type)
    : new StructBuilder(context, expectedRows, fields, type);
}

/** Lowers `capacity` to the number of rows that a row group of this type can hold. */
function limitCapacity(type: Type, context: BuilderContext, capacity: number): number {
  // A type's name has several characters for each leaf, so a short name rules out a wide row.
  if (capacity * type.name.length <= ROW_GROUP_BYTES) return capacity;
  return Math.min(capacity, Math.floor(ROW_GROUP_BYTES / createArrayBuilder(type, context, 0, 0).fixedBytes) + 1);
}

/** Converts JS values to the canonical arrays of one row group. */
export class RowGroupBuilder {
  private readonly builder: ArrayBuilder;
  readonly type: Type;
  readonly context: BuilderContext;
  private readonly firstRow: number;
  private readonly recordLoop: RecordLoop | undefined;
  private maxLength = ROW_GROUP_ROWS;

  /** `firstRow` is the row index that errors give for the first row. */
  constructor(type: Type, context: BuilderContext, firstRow: number, expectedRows: number, capacity = expectedRows) {
    this.type = type;
    this.context = context;
    this.firstRow = firstRow;
    this.builder = createArrayBuilder(type, context, limitCapacity(type, context, capacity), expectedRows);
    this.recordLoop =
      this.builder instanceof StructBuilder ? getRecordLoop(this.builder.type, expectedRows) : undefined;
  }

  get length(): number {
    return this.builder.length;
  }

  get isFull(): boolean {
    return this.builder.length >= this.maxLength || this.context.byteLength > ROW_GROUP_BYTES;
  }

  limitLength(maxLength: number): this {
    this.maxLength = maxLength;
    return this;
  }

  /** Removes all rows, and keeps the memory. */
  clear(): this {
    return this.truncate(0, 0);
  }

  /** Returns to an earlier `length`, and the `byteLength` that the context had then. */
  truncate(length: number, byteLength: number): this {
    this.builder.truncate(length);
    this.context.byteLength = byteLength;
    return this;
  }

  /** A row that throws leaves the builder unchanged. */
  push(row: unknown): void {
    const { builder, context } = this;
    const { byteLength } = context;
    try {
      context.byteLength += builder.fixedBytes;
      builder.push(row);
    } catch (thrown) {
      builder.truncate(builder.length);
      context.byteLength = byteLength;
      throw addRowIndex(this.firstRow + builder.length, thrown);
    }
  }

  /** Adds as many of `rows[start, end)` as the row group takes. After a SchemaMismatch it holds the rows that did fit. */
  pushRows(rows: ArrayLike<unknown>, start: number, end: number): this {
    const { builder, context } = this;
    const shift = start - builder.length;
    const rowGroupEnd = Math.min(end, shift + this.maxLength);
    try {
      // A copy keeps the bits of every NaN.
      if (builder instanceof scalars.NumberBuilder && getNumberType(rows) === this.type)
        builder.pushTypedArray(getSubarray(rows as TypedArray, start, rowGroupEnd));
      else if (hasNullSlots(stripNullable(stripLayout(this.type)))) builder.pushAll(rows, start, rowGroupEnd);
      for (let row = shift + builder.length; row < rowGroupEnd && !this.isFull; row = shift + builder.length) {
        const blockEnd = Math.min(rowGroupEnd, row + BLOCK_ROWS);
        const loopEnd = this.recordLoop?.(builder as StructBuilder, rows, row, blockEnd, ConversionError) ?? row;
        // After a row that the loop rejected, it is tried again, unless it has taken none.
        this.pushEach(rows, loopEnd, loopEnd > row ? Math.min(blockEnd, loopEnd + 1) : blockEnd);
      }
    } catch (thrown) {
      builder.truncate(builder.length);
      if (thrown instanceof ConversionError && context.origin === 'sampled')
        throw new SchemaMismatch(this.firstRow + builder.length);
      throw addRowIndex(this.firstRow + builder.length, thrown);
    }
    return this;
  }

  private pushEach(rows: ArrayLike<unknown>, start: number, end: number): void {
    const { builder, context } = this;
    for (let row = start; row < end && context.byteLength <= ROW_GROUP_BYTES; row++) {
      context.byteLength += builder.fixedBytes;
      builder.push(rows[row]);
    }
  }

  toCanonical(): CanonicalArray {
    return this.builder.toCanonical();
  }
}
