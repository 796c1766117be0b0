import { inferRows, pushRows } from '../async/row-steps.ts';
import { StepSizer, type Steps } from '../async/steps.ts';
import { TypeInference } from '../builders/infer.ts';
import type { RowGroupBuilder } from '../builders/row-group-builder.ts';
import { isStableType } from '../builders/stable-type.ts';
import { convertsTimes, createValueConverter } from '../compute/convert-values.ts';
import { SchemaMismatch } from '../types/conversion-error.ts';
import { joinTypes } from '../types/join.ts';
import { ROW_GROUP_BYTES } from '../types/limits.ts';
import { getChildTypes, never, type Type, t } from '../types/type.ts';
import { toJsValuesInSteps } from './canonical-values.ts';
import { convertRow, createRowGroupBuilder, type RowBuffer, type TypedRowGroup } from './row-buffer.ts';
import { ValueCopier } from './value-copier.ts';

/** Inference must see every i64: whether any is negative decides if a later, larger one can widen it to u64. */
const hasI64 = (type: Type): boolean => type === t.i64 || getChildTypes(type).some(hasI64);

/** The copies that a type is first speculated from. More would survive in the young generation, and lengthen its pauses. */
const MIN_SAMPLE_BYTES = 64 << 10;
const MIN_SAMPLE_ROWS = 16;
/** Each attempt follows this many times the rows of the previous one, which bounds the work that mismatches waste. */
const SAMPLE_GROWTH_FACTOR = 8;

/**
 * A row group's type is known only after its last row. Rows mostly fit the type of those before them, so they are built
 * speculatively under that type, and are otherwise copied until the type is known. Nothing here depends on how rows are
 * split across calls.
 */
export class InferringRowBuffer implements RowBuffer {
  private readonly inference = new TypeInference();
  /** Fits the typed arrays and Columns so far, whose rows need no inference. */
  private inputType: Type = never;
  private copiedRows: unknown[] = [];
  /** For each copied row, the type of its Column or typed array, if it came from one. */
  private sourceTypes: (Type | undefined)[] = [];
  private readonly copier = new ValueCopier();
  /** When the copier has counted this many bytes, the copies are built to see whether they fill a row group. */
  private sizeCheckBytes = ROW_GROUP_BYTES;
  private fullBuilder: RowGroupBuilder | undefined = undefined;
  /** With this many copied rows, speculation is attempted. */
  private sampleRowCount = MIN_SAMPLE_ROWS;
  /** The leading rows of `speculativeBuilder` that `inference` has seen. */
  private inferredRowCount = 0;
  private speculatedType: Type | undefined = undefined;
  private speculativeBuilder: RowGroupBuilder | undefined = undefined;
  /** Whether the next row does not fit `speculatedType`. */
  private isMismatched = false;
  private readonly rowGroupSize: number;

  constructor(rowGroupSize: number) {
    this.rowGroupSize = rowGroupSize;
  }

  get length(): number {
    return this.speculativeBuilder?.length ?? this.copiedRows.length;
  }

  get isFull(): boolean {
    return this.speculativeBuilder?.isFull ?? this.fullBuilder !== undefined;
  }

  get type(): Type {
    return joinTypes(this.inputType, this.inference.getType());
  }

  get needsPreparation(): boolean {
    return this.isMismatched || ((this.needsSizeCheck || this.hasSample) && !this.fullBuilder);
  }

  private get hasSample(): boolean {
    return this.copiedRows.length >= this.sampleRowCount && this.copier.byteLength >= MIN_SAMPLE_BYTES;
  }

  private get needsSizeCheck(): boolean {
    return this.copiedRows.length >= this.rowGroupSize || this.copier.byteLength > this.sizeCheckBytes;
  }

  *prepare(firstRow: number): Steps {
    if (this.isMismatched) yield* this.stopSpeculating();
    while (this.needsPreparation) yield* this.needsSizeCheck ? this.checkSize(firstRow) : this.trySpeculating(firstRow);
  }

  private *checkSize(firstRow: number): Steps {
    const builder = yield* this.buildCopiedRows(firstRow);
    if (builder.isFull) this.fullBuilder = builder;
    else this.sizeCheckBytes *= 2;
  }

  private canSpeculate(type: Type): boolean {
    return this.inputType === never && isStableType(type) && !hasI64(type);
  }

  private *trySpeculating(firstRow: number): Steps {
    const { copiedRows } = this;
    this.sampleRowCount = SAMPLE_GROWTH_FACTOR * copiedRows.length;
    yield;
    const { type } = this;
    yield;
    if (!this.canSpeculate(type)) return;
    const builder = yield* pushRows(
      createRowGroupBuilder(type, 'sampled', firstRow, this.rowGroupSize, this.rowGroupSize),
      copiedRows,
      0,
    );
    if (builder.length < copiedRows.length) return;
    yield* this.resetCopiedRows([]);
    this.speculatedType = type;
    this.speculativeBuilder = builder;
    this.inferredRowCount = builder.length;
  }

  *widen(type: Type, firstRow: number): Steps {
    if (joinTypes(this.inputType, type) === this.inputType) return;
    yield* this.prepare(firstRow);
    yield* this.stopSpeculating();
    this.inputType = joinTypes(this.inputType, type);
    this.fullBuilder = undefined;
  }

  add(rows: ArrayLike<unknown>, start: number, end: number, firstRow: number, sourceType?: Type): number {
    if (this.speculatedType) return this.addSpeculatively(this.speculatedType, rows, start, end, firstRow);
    const { copiedRows, copier, inference } = this;
    let row = start;
    for (; row < end && !this.needsSizeCheck && !this.hasSample; row++) {
      if (!sourceType) inference.addRow(rows[row], firstRow + copiedRows.length);
      copiedRows.push(copier.copy(rows[row]));
      this.sourceTypes.push(sourceType);
    }
    return row;
  }

  private addSpeculatively(type: Type, rows: ArrayLike<unknown>, start: number, end: number, firstRow: number): number {
    this.speculativeBuilder ??= createRowGroupBuilder(type, 'sampled', firstRow, this.rowGroupSize);
    const builder = this.speculativeBuilder;
    const { length } = builder;
    try {
      builder.pushRows(rows, start, end);
    } catch (error) {
      if (!(error instanceof SchemaMismatch)) throw error;
      this.isMismatched = true;
    }
    return start + builder.length - length;
  }

  private *stopSpeculating(): Steps {
    const { speculatedType, speculativeBuilder } = this;
    if (speculatedType && speculativeBuilder?.length) {
      yield* this.resetCopiedRows(yield* toJsValuesInSteps(speculativeBuilder.toCanonical(), speculatedType));
      yield* inferRows(this.inference, this.copiedRows.slice(this.inferredRowCount));
      this.sampleRowCount = Math.max(MIN_SAMPLE_ROWS, SAMPLE_GROWTH_FACTOR * this.copiedRows.length);
    }
    this.inferredRowCount = 0;
    this.speculatedType = this.speculativeBuilder = undefined;
    this.isMismatched = false;
  }

  /** Takes over `rows`, and copies each again, which counts its bytes. */
  private *resetCopiedRows(rows: unknown[], sourceTypes = new Array<Type | undefined>(rows.length)): Steps {
    this.sourceTypes = sourceTypes;
    this.copier.byteLength = 0;
    this.copiedRows = rows;
    this.sizeCheckBytes = ROW_GROUP_BYTES;
    this.fullBuilder = undefined;
    yield* new StepSizer().forEachRow(rows.length, (index) => (rows[index] = this.copier.copy(rows[index])));
  }

  private *buildCopiedRows(firstRow: number): Steps<RowGroupBuilder> {
    yield;
    const { type } = this;
    const rows = this.inputType === never ? this.copiedRows : yield* this.convertInstants(type, firstRow);
    yield;
    return yield* pushRows(createRowGroupBuilder(type, 'declared', firstRow, this.rowGroupSize, rows.length), rows, 0);
  }

  /** The copied rows, with their Dates and timestamps in the units of `getType`. */
  private *convertInstants(type: Type, firstRow: number): Steps<unknown[]> {
    const converters = new Map<Type | undefined, (row: unknown) => unknown>();
    for (const sourceType of new Set(this.sourceTypes)) {
      const rowType = sourceType ?? this.inference.getType();
      if (convertsTimes(rowType, type)) converters.set(sourceType, createValueConverter(rowType, type));
    }
    if (converters.size === 0) return this.copiedRows;
    const rows = this.copiedRows.slice();
    yield* new StepSizer().forEachRow(rows.length, (index) => {
      const convert = converters.get(this.sourceTypes[index]);
      if (convert) rows[index] = convertRow(convert, rows[index], firstRow + index);
    });
    return rows;
  }

  *take(firstRow: number): Steps<TypedRowGroup> {
    const builder = this.speculativeBuilder ?? this.fullBuilder ?? (yield* this.buildCopiedRows(firstRow));
    const { type } = builder;
    yield* this.resetCopiedRows(this.copiedRows.slice(builder.length), this.sourceTypes.slice(builder.length));
    this.speculatedType = this.copiedRows.length === 0 && this.canSpeculate(type) ? type : undefined;
    this.speculativeBuilder = undefined;
    this.inferredRowCount = 0;
    this.sampleRowCount = MIN_SAMPLE_ROWS;
    yield;
    return { type, canonical: builder.toCanonical() };
  }
}
