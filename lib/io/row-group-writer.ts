import { formatValue } from '#platform';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { containsStructOrUnion } from '../arrays/type-usage.ts';
import { StepSizer, type Steps } from '../async/steps.ts';
import { Container, createSource, isStoredUnconverted, joinContainers } from '../builders/source.ts';
import { Column } from '../column/column.ts';
import { countSliceNulls } from '../column/decode.ts';
import type { RowGroupSlice, ViewRange } from '../column/slices.ts';
import { createValueConverter } from '../compute/convert-values.ts';
import { checkEditionSupport } from '../schemes/edition-support.ts';
import type { CompressionSettings } from '../schemes/levels.ts';
import { type ColumnDescriptor, withMetadata } from '../serde/descriptor.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../types/limits.ts';
import { adaptMetadata, type DescribedType, joinMetadata } from '../types/metadata.ts';
import { getNumberType, getSubarray, type NumberType } from '../types/numbers.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import { getValueType, never, type Type } from '../types/type.ts';
import { decodeInSteps, readColumnRows, toJsValues, toJsValuesInSteps } from './canonical-values.ts';
import { findExtremeInstants } from './extreme-instants.ts';
import { InferringRowBuffer } from './inferring-row-buffer.ts';
import { convertRow, DeclaredRowBuffer, NumberBuffer, type RowBuffer } from './row-buffer.ts';
import { measurePrefix, RowGroupParts } from './row-group-parts.ts';
import type { RowGroupSink } from './row-group-sink.ts';
import { TypeNarrower } from './type-narrower.ts';

/**
 * Splits values into the row groups that `compress` would, however they are split across calls. A full row group waits
 * for the next row, because a file's only row group has another layout. It buffers one of
 * three things: JS rows, numbers, or decoded ranges of Columns that have its type.
 */
export class RowGroupWriter {
  private readonly rows: RowBuffer;
  private numbers: NumberBuffer | undefined = undefined;
  /** The type under which the buffered numbers will be written. */
  private numbersType: Type | undefined = undefined;
  private parts: RowGroupParts | undefined = undefined;
  private container: Container | undefined = undefined;
  /** The written rows with instants that a finer unit might not hold. */
  private readonly extremeRows: { row: unknown; type: Type; rowIndex: number }[] = [];
  private readonly narrower = new TypeNarrower();
  private sizer = new StepSizer();
  private checkedType: Type | undefined = undefined;
  /** The metadata on which the written Columns agree. Rows and typed arrays have none to disagree with. */
  private described: DescribedType = { type: never };
  private readonly file: RowGroupSink;
  private readonly declaredType: Type | undefined;
  private readonly settings: CompressionSettings;
  private readonly rowGroupSize: number;

  constructor(
    file: RowGroupSink,
    declaredType: Type | undefined,
    settings: CompressionSettings,
    rowGroupSize = ROW_GROUP_ROWS,
  ) {
    this.rowGroupSize = rowGroupSize;
    this.file = file;
    this.declaredType = declaredType;
    this.settings = settings;
    this.rows = declaredType ? new DeclaredRowBuffer(declaredType, rowGroupSize) : new InferringRowBuffer(rowGroupSize);
  }

  /** Whether `prepare` has work that the next `add` would otherwise do before it reads a row. */
  get needsPreparation(): boolean {
    return this.rows.needsPreparation;
  }

  *prepare(): Steps {
    yield* this.rows.prepare(this.file.length);
    // The next rows may be converted at once where these were only copied, which takes another time.
    this.sizer = new StepSizer();
  }

  /** Nothing is read or validated until the first step. No step adds more than one row group to the sink. */
  add(values: unknown): Steps {
    if (Array.isArray(values)) return this.addArray(values);
    return values instanceof Column ? this.addColumn(values) : this.addTypedArray(values as TypedArray);
  }

  /** The fast path of `add([row])`. It returns false, and adds nothing, where `add` has more to do. */
  tryAddRow(row: unknown): boolean {
    const { rows } = this;
    if (this.container !== Container.array || this.numbers?.length || this.parts) return false;
    if (rows.isFull || rows.needsPreparation) return false;
    return rows.add([row], 0, 1, this.file.length) === 1;
  }

  /** Adds the remaining rows to the sink. */
  *end(): Steps {
    while (this.bufferedRowCount > 0) yield* this.writeBuffered(true);
  }

  /** For the footer, after `end`. */
  getFileDescriptor(): ColumnDescriptor {
    return this.createDescriptor(this.narrower.narrowType(this.rows.type));
  }

  private get bufferedRowCount(): number {
    return this.parts?.rowCount || this.numbers?.length || this.rows.length;
  }

  private *addArray(rows: readonly unknown[]): Steps {
    if (rows.length > 0) this.mergeContainer(Container.array);
    yield* this.addRows(rows);
  }

  private *addTypedArray(array: TypedArray): Steps {
    const element = getNumberType(array);
    if (!element)
      throw new TypeError(`write takes an Array of rows, a typed array or a Column, not ${formatValue(array)}`);
    this.mergeContainer(createSource(array, this.declaredType, undefined).container);
    yield* this.rows.widen(element, this.file.length);
    yield* this.addNumbers(array, element);
  }

  private *addColumn(column: Column): Steps {
    const isNumeric = !this.declaredType || getArrayElementType(getValueType(this.declaredType));
    this.mergeContainer(isNumeric ? Column.getData(column).descriptor.container : Container.array);
    yield* this.rows.widen(column.type, this.file.length);
    const metadata = joinMetadata([this.described, Column.getData(column).descriptor], this.rows.type);
    if (column.type.kind !== 'never') this.described = { type: this.rows.type, metadata };
    this.narrower.isEnabled ||= !this.declaredType && containsStructOrUnion(column.type);
    for (const slice of Column.getData(column).slices) yield* this.addSlice(column, slice);
  }

  private *addSlice(column: Column, slice: RowGroupSlice): Steps {
    const { view, start, end, offset } = slice;
    const { type } = this.rows;
    yield* this.writeIfFull();
    const isWholeRowGroup = end - start === this.rowGroupSize && view.rowGroup.type.name === type.name;
    const mayBeOnlyRowGroup = this.file.length === 0 && offset + this.rowGroupSize === column.length;
    if (isWholeRowGroup && view.type.name === type.name && this.bufferedRowCount === 0 && !mayBeOnlyRowGroup) {
      return yield* this.writeRowGroup(type, yield* decodeInSteps(view, start, end), false, false);
    }
    const element = getValueType(column.type);
    if (element.kind === 'number' && !this.parts && withScratch(() => countSliceNulls(slice)) === 0)
      return yield* this.addNumbers(column.slice(offset, offset + end - start).decode(), element);
    for (let row = start; row < end;) {
      yield* this.writeIfFull();
      const range = { view, start: row, end: Math.min(end, row + this.rowGroupSize - this.bufferedRowCount) };
      const rows = column.slice(offset + row - start, offset + range.end - start);
      row += yield* this.canAddParts(view.type) ? this.addParts(range) : this.addColumnRows(rows);
    }
  }

  private canAddParts({ name }: Type): boolean {
    return name === this.rows.type.name && (this.parts ? this.parts.type.name === name : this.bufferedRowCount === 0);
  }

  /** Adds as many rows as the row group takes, and returns their number. */
  private *addParts({ view, start, end }: ViewRange): Steps<number> {
    this.parts ??= new RowGroupParts(view.type);
    const prefix = measurePrefix({ view, start, end }, ROW_GROUP_BYTES - this.parts.byteLength);
    // As in a builder, the row that exceeds the limit is the last.
    const isFull = start + prefix.rowCount < end;
    const range = { view, start, end: isFull ? start + prefix.rowCount + 1 : end };
    yield* this.parts.addRange(range, isFull ? Infinity : prefix.byteLength);
    return range.end - start;
  }

  private *addColumnRows(column: Column): Steps<number> {
    const firstRow = this.file.length + this.bufferedRowCount;
    yield* this.addRows(yield* readColumnRows(column, this.declaredType ?? column.type, firstRow), column.type);
    return column.length;
  }

  private *addNumbers(array: TypedArray, element: NumberType): Steps {
    const values = Span.of(array);
    if (values.length > 0) yield* this.writeIfFull();
    const { type } = this.rows;
    const canAppend = this.numbers?.length ? this.numbersType?.name === type.name : this.bufferedRowCount === 0;
    if (!canAppend || !isStoredUnconverted(type, element)) {
      // Only up to the end of the row group, after which the numbers may take the fast path again.
      const count = Math.min(values.length, this.rowGroupSize - this.bufferedRowCount || 1);
      yield* this.addRows(getSubarray(array, 0, count), element);
      for (let index = count; index < values.length; index += this.rowGroupSize)
        yield* this.addNumbers(getSubarray(array, index, index + this.rowGroupSize), element);
      return;
    }
    if (this.numbers?.element !== element) this.numbers = new NumberBuffer(element, this.rowGroupSize);
    this.numbersType = type;
    for (let index = 0; index < values.length;) {
      yield* this.writeIfFull();
      const rest = values.slice(index, values.length);
      if (this.numbers.length === 0 && rest.length >= this.rowGroupSize + (this.file.length === 0 ? 1 : 0)) {
        yield* this.writeRowGroup(type, new PrimitiveArray(rest.slice(0, this.rowGroupSize)), false, true);
        index += this.rowGroupSize;
      } else {
        index += this.numbers.add(rest);
      }
    }
  }

  private *addRows(rows: ArrayLike<unknown>, sourceType?: Type): Steps {
    for (let index = 0; index < rows.length; yield) {
      yield* this.writeIfFull();
      if (this.numbers?.length) yield* this.moveNumbersToRows(this.numbers);
      if (this.parts) yield* this.movePartsToRows(this.parts);
      const start = index;
      index = this.sizer.runStep(start, rows.length, (end) =>
        this.rows.add(rows, start, end, this.file.length, sourceType),
      );
    }
  }

  private moveNumbersToRows(numbers: NumberBuffer): Steps {
    return this.addRows(numbers.take(), numbers.element);
  }

  private *movePartsToRows(parts: RowGroupParts): Steps {
    this.parts = undefined;
    yield* this.addRows(yield* toJsValuesInSteps(yield* parts.concat(), parts.type), parts.type);
  }

  private *writeIfFull(): Steps {
    if (this.rows.needsPreparation) yield* this.prepare();
    const isFull = (this.parts?.rowCount ?? this.numbers?.length) === this.rowGroupSize || this.rows.isFull;
    if (isFull || this.parts?.byteLength === Infinity) yield* this.writeBuffered(false);
  }

  private *writeBuffered(isEnd: boolean): Steps {
    const { numbers, numbersType, parts } = this;
    if (parts?.type.name === this.rows.type.name) {
      this.parts = undefined;
      return yield* this.writeRowGroup(parts.type, yield* parts.concat(), isEnd, false);
    }
    if (parts) yield* this.movePartsToRows(parts);
    // The type may have widened since the numbers were buffered, and the last row group must have the file's type.
    if (isEnd && numbers?.length && numbersType?.name !== this.rows.type.name) yield* this.moveNumbersToRows(numbers);
    if (numbers?.length)
      return yield* this.writeRowGroup(numbersType as Type, new PrimitiveArray(Span.of(numbers.take())), isEnd, true);
    const { type, canonical } = yield* this.rows.take(this.file.length);
    this.sizer = new StepSizer();
    yield* this.writeRowGroup(type, canonical, isEnd && this.rows.length === 0, false);
  }

  private *writeRowGroup(fullType: Type, rows: CanonicalArray, isLast: boolean, isBorrowed: boolean): Steps {
    withScratch(() => {
      const { canonical, type } = this.narrower.narrowRowGroup(rows, fullType, this.file.length);
      const descriptor = this.createDescriptor(type);
      if (!this.declaredType) this.keepExtremeRows(canonical, type);
      this.file.addRowGroup(descriptor, canonical, isLast, isBorrowed || canonical !== rows, this.described.metadata);
    });
    yield;
  }

  private keepExtremeRows(canonical: CanonicalArray, type: Type): void {
    const indices = findExtremeInstants(canonical, type);
    if (indices.length === 0) return;
    for (const [i, row] of toJsValues(canonical.takeOrFill(Int32Array.from(indices)), type).entries()) {
      this.extremeRows.push({ row, type, rowIndex: this.file.length + indices[i] });
    }
  }

  /** Throws unless readers can convert every row that was written to `fileType`. */
  private checkWrittenRowsFit(fileType: Type): void {
    if (fileType.name === this.checkedType?.name) return;
    for (const { row, type, rowIndex } of this.extremeRows)
      convertRow(createValueConverter(type, fileType), row, rowIndex);
    this.checkedType = fileType;
  }

  /** It has no metadata about the fields that `type` omits, since their names are data. */
  private createDescriptor(type: Type): ColumnDescriptor {
    checkEditionSupport(type, this.file.compressor);
    this.checkWrittenRowsFit(type);
    const container = getArrayElementType(getValueType(type)) ? (this.container ?? Container.array) : Container.array;
    return withMetadata({ ...this.settings, type, container }, adaptMetadata(this.described, type));
  }

  private mergeContainer(container: Container): void {
    this.container = joinContainers(this.container ?? container, container);
  }
}
