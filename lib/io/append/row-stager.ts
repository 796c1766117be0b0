import { createChunkAllocator } from '../../addon/allocate.ts';
import { pushRows } from '../../async/row-steps.ts';
import { StepSizer, type Steps } from '../../async/steps.ts';
import { BuilderContext, type TypeOrigin } from '../../builders/array-builder.ts';
import { TypeInference } from '../../builders/infer.ts';
import { RowGroupBuilder } from '../../builders/row-group-builder.ts';
import { addRowIndex, SchemaMismatch } from '../../types/conversion-error.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../../types/limits.ts';
import type { Type } from '../../types/type.ts';
import { toJsValuesInSteps } from '../canonical-values.ts';
import { ValueCopier } from '../value-copier.ts';
import { joinStoredType, widenToRows, widenType } from './widen-type.ts';

const MIN_CAPACITY = 16;

/** The row group that is being filled is a builder until a row does not fit its type, and from then on copies of rows. */
interface State {
  /** The rows in earlier row groups, and their type. */
  firstRow: number;
  storedType: Type;
  /** Fits the current rows too. */
  type: Type;
  builder: RowGroupBuilder | undefined;
  copies: unknown[] | undefined;
  /** The number of copies that are known to fit `type`. */
  checkedCount: number;
}

export interface StagerOptions {
  readonly rowGroupSize: number;
  /** If so, the type never widens. */
  readonly isTypeDeclared: boolean;
  /** Throws for a type that cannot be written. */
  checkType(type: Type): void;
}

/** Splits rows into row groups, in transactions. The row groups do not depend on how the rows are split across calls. */
export class RowStager {
  private state: State;
  /** What `runTransaction` restores. */
  private saved: State;
  private readonly completed: RowGroupBuilder[] = [];
  private readonly copier = new ValueCopier();
  private readonly options: StagerOptions;

  constructor(type: Type, rowCount: number, options: StagerOptions) {
    this.state = { firstRow: rowCount, storedType: type, type, builder: undefined, copies: undefined, checkedCount: 0 };
    this.saved = this.state;
    this.options = options;
  }

  get type(): Type {
    return this.state.type;
  }

  get rowCount(): number {
    const { firstRow, builder, copies } = this.state;
    return firstRow + ((builder ?? copies)?.length ?? 0);
  }

  /** Runs `steps`, which call the other methods, and returns the row groups that they complete. A throw undoes them. */
  *runTransaction(steps: Steps): Steps<RowGroupBuilder[]> {
    const { state, copier } = this;
    const [length, builderBytes, copiedBytes] = [
      this.rowCount - state.firstRow,
      state.builder?.context.byteLength,
      copier.byteLength,
    ];
    const saved = { ...state };
    this.saved = saved;
    try {
      yield* steps;
      yield* this.checkCopies();
      if (this.type !== saved.type) this.options.checkType(this.type);
      return this.completed.splice(0);
    } catch (error) {
      saved.builder?.truncate(length, builderBytes as number);
      if (saved.copies) saved.copies.length = saved.checkedCount = length;
      copier.byteLength = builderBytes ?? copiedBytes;
      this.state = saved;
      this.completed.length = 0;
      throw error;
    }
  }

  /** Widens the type to hold the values of a typed array or a Column. */
  *addType(added: Type): Steps {
    const { state, rowCount } = this;
    try {
      const [storedType, type] = [state.storedType, state.type].map((current) => joinStoredType(current, added));
      if (storedType !== state.storedType) yield* this.switchToCopies();
      Object.assign(state, { storedType, type });
      if (state.copies?.length === 0) state.copies = undefined;
    } catch (thrown) {
      throw addRowIndex(rowCount, thrown);
    }
  }

  *addRows(rows: ArrayLike<unknown>): Steps {
    for (let index = 0; index < rows.length;) {
      const { rowCount } = this;
      yield* this.state.copies ? this.copyRows(this.state.copies, rows, index) : this.buildRows(rows, index);
      index += this.rowCount - rowCount;
    }
  }

  *endRowGroup(): Steps {
    const { state, rowCount } = this;
    if (state.builder?.length) this.completed.push(state.builder);
    if (state.copies) yield* this.buildCopies(state.copies);
    Object.assign(state, { firstRow: rowCount, storedType: state.type, builder: undefined, copies: undefined });
  }

  private createBuilder(type: Type, origin: TypeOrigin, firstRow: number, knownRowCount: number): RowGroupBuilder {
    const { rowGroupSize } = this.options;
    const capacity = Math.min(Math.max(knownRowCount, MIN_CAPACITY), rowGroupSize);
    const context = new BuilderContext(createChunkAllocator(), origin);
    return new RowGroupBuilder(type, context, firstRow, ROW_GROUP_ROWS, capacity).limitLength(rowGroupSize);
  }

  private *buildRows(rows: ArrayLike<unknown>, start: number): Steps {
    const { state } = this;
    const origin = this.options.isTypeDeclared ? 'declared' : 'sampled';
    state.builder ??= this.createBuilder(state.type, origin, state.firstRow, rows.length - start);
    try {
      yield* pushRows(state.builder, rows, start);
    } catch (error) {
      if (!(error instanceof SchemaMismatch)) throw error;
      return yield* this.switchToCopies();
    }
    if (state.builder.isFull) yield* this.endRowGroup();
  }

  private *switchToCopies(): Steps {
    const { state, saved } = this;
    const { builder } = state;
    if (state.copies) return;
    const copies = builder?.length ? yield* toJsValuesInSteps(builder.toCanonical(), builder.type) : [];
    this.copier.byteLength = builder?.context.byteLength ?? 0;
    Object.assign(state, { builder: undefined, copies, checkedCount: copies.length });
    // A builder takes no more rows after `toCanonical`.
    if (builder && builder === saved.builder) Object.assign(saved, { builder: undefined, copies });
  }

  private *copyRows(copies: unknown[], rows: ArrayLike<unknown>, start: number): Steps {
    const { copier } = this;
    const isFull = (): boolean => copies.length >= this.options.rowGroupSize || copier.byteLength > ROW_GROUP_BYTES;
    // It rejects a value that no type holds, such as a cycle, before that is copied.
    const inference = new TypeInference();
    const sizer = new StepSizer();
    for (let index = start; index < rows.length && !isFull(); yield) {
      sizer.runStep(index, rows.length, (end) => {
        for (; index < end && !isFull(); index++) {
          inference.addRow(rows[index], this.rowCount);
          copies.push(copier.copy(rows[index]));
        }
      });
    }
    if (isFull()) yield* this.endRowGroup();
  }

  /** Widens `type` to the new copies, and converts them once, so that no later call can fail because of them. */
  private *checkCopies(): Steps {
    const { state } = this;
    const rows = state.copies?.slice(state.checkedCount) ?? [];
    if (rows.length === 0) return;
    const firstRow = state.firstRow + state.checkedCount;
    state.type = yield* widenToRows(state.type, rows, firstRow);
    yield* this.build(state.type, rows, firstRow);
    state.checkedCount += rows.length;
  }

  /** `type` depends on how the rows were split, so it is only the fallback for the type that they have together. */
  private *buildCopies(copies: readonly unknown[]): Steps {
    const { state } = this;
    yield* this.checkCopies();
    try {
      const type = yield* widenType(state.storedType, copies);
      this.options.checkType(type);
      this.completed.push(...(yield* this.build(type, copies, state.firstRow)));
      state.type = type;
    } catch {
      this.completed.push(...(yield* this.build(state.type, copies, state.firstRow)));
    }
  }

  private *build(type: Type, rows: readonly unknown[], firstRow: number): Steps<RowGroupBuilder[]> {
    const builders: RowGroupBuilder[] = [];
    for (let index = 0; index < rows.length; index += builders[builders.length - 1].length)
      builders.push(
        yield* pushRows(this.createBuilder(type, 'declared', firstRow + index, rows.length - index), rows, index),
      );
    return builders;
  }
}
