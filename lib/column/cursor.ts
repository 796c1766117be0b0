import { INSPECT } from '#platform';
import { allocateSpan } from '../addon/allocate.ts';
import type { BatchDecoder } from '../encodings/batch-decoder.ts';
import { EMPTY_DECODER } from '../encodings/nested/children.ts';
import { CodegenCache } from '../types/codegen-cache.ts';
import { unboxNumber } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import { checkRowIndex } from './options.ts';
import { RowExpression } from './row-expression.ts';
import { Scanner } from './scanner.ts';
import type { RowGroupSlice } from './slices.ts';

/** Iterates over a range of rows in order. The rows stay valid. */
export interface Cursor<T> extends IterableIterator<T> {
  /** Makes this row of the column the next one. It must lie in the cursor's range, or at its end. */
  seek(row: number): this;
}

/** After a seek, batches start at this size and grow, so that reading a few rows decodes little. */
const INITIAL_BATCH_ROWS = 64;
const BATCH_GROWTH_FACTOR = 8;

class RowCursor {
  /** The loaded batch has `count` rows from row `#batchStart` of the column, and `index` is the next of them. */
  index = 0;
  count = 0;
  get!: BatchDecoder['get'];
  readonly next: CursorMethods['next'];
  #batchStart: number;
  #batchRows = INITIAL_BATCH_ROWS;
  /** The rows of such a batch exist only once, so a seek cannot return to them. */
  #hasMaterializedBatch = false;
  readonly #methods: CursorMethods;
  readonly #scanner: Scanner;
  readonly #start: number;
  readonly #end: number;

  constructor(methods: CursorMethods, scanner: Scanner, start: number, end: number, rows?: readonly unknown[]) {
    this.#methods = methods;
    this.#scanner = scanner;
    this.#start = start;
    this.#end = end;
    this.#batchStart = start;
    this.next = methods.next;
    // This gives the cursor its final hidden class.
    methods.bindDecoder.call(this, EMPTY_DECODER);
    if (!rows) return;
    this.get = (index) => rows[index];
    this.count = rows.length;
    this.#hasMaterializedBatch = true;
  }

  [Symbol.iterator](): this {
    return this;
  }

  seek(row: number): this {
    checkRowIndex('The row', row, this.#end, this.#start);
    const isLoaded = row >= this.#batchStart && row <= this.#batchStart + this.count && !this.#hasMaterializedBatch;
    if (isLoaded) this.index = row - this.#batchStart;
    else this.#resetBatch(row, INITIAL_BATCH_ROWS);
    return this;
  }

  #resetBatch(row: number, batchRows: number): void {
    this.#batchStart = row;
    this.index = this.count = 0;
    this.#batchRows = batchRows;
    this.#hasMaterializedBatch = false;
  }

  /** Returns false at the end. Generated code calls it by name. */
  loadNextBatch(): boolean {
    const scanner = this.#scanner;
    const batchRows = this.#batchRows;
    const row = this.#batchStart + this.count;
    if (row === this.#end) return false;
    this.#resetBatch(row, Math.min(BATCH_GROWTH_FACTOR * batchRows, scanner.maxBatchRows));
    this.count = scanner.load(row, this.#end, batchRows);
    this.#methods.bindDecoder.call(this, scanner.decoder);
    return true;
  }

  /** The cursor's properties are buffers, whose spare capacity holds other data. */
  toJSON(): never {
    throw new TypeError('A cursor cannot be stringified; use toArray()');
  }

  [INSPECT](): string {
    return `Cursor(${this.#batchStart + this.index} to ${this.#end})`;
  }
}

// Gives cursors the iterator helpers, such as `map` and `take`.
Object.setPrototypeOf(RowCursor.prototype, Iterator.prototype);

/** The methods that are generated for each type. */
interface CursorMethods {
  next(this: RowCursor): IteratorResult<unknown>;
  /** Stores on the cursor what `next` reads from a newly loaded batch. */
  bindDecoder(this: RowCursor, decoder: BatchDecoder): void;
}

const GENERIC_METHODS: CursorMethods = {
  next() {
    const done = this.index === this.count && !this.loadNextBatch();
    return { value: done ? undefined : this.get(this.index++), done } as IteratorResult<unknown>;
  },
  bindDecoder(decoder) {
    this.get = decoder.get;
  },
};

const methodFactories = new CodegenCache<
  (getInputs: () => RowExpression['inputs'], unbox: typeof unboxNumber) => CursorMethods
>(
  () => GENERIC_METHODS,
  (type) => {
    const { code, inputs } = new RowExpression(type);
    // With one allocation site for the result, V8 eliminates it once `next` is inlined in a loop.
    return `(getInputs, unbox, inputs = getInputs(), booleans = [false, true]) => ({
      next() {
        const result = { value: undefined, done: true };
        let i = this.index;
        if (i < this.count || (i = 0, this.loadNextBatch())) {
          this.index = i + 1;
          result.value = ${code};
          result.done = false;
        }
        return result;
      },
      bindDecoder(decoder) { ${inputs.map((_, n) => `this.input${n} = inputs[${n}](decoder);`).join(' ')} },
    })`;
  },
);

const methodsByFactory = new WeakMap<object, CursorMethods>();

function getCursorMethods(type: Type, rowCount: number): CursorMethods {
  const factory = methodFactories.getFunction(type, rowCount);
  const methods = methodsByFactory.get(factory) ?? factory(() => new RowExpression(type).inputs, unboxNumber);
  methodsByFactory.set(factory, methods);
  return methods;
}

/** `rows` are all rows of the range, if the caller has them already. */
export const createCursor = <T>(
  type: Type,
  slices: readonly RowGroupSlice[],
  start: number,
  end: number,
  rows?: readonly unknown[],
): Cursor<T> =>
  new RowCursor(
    rows ? GENERIC_METHODS : getCursorMethods(type, end - start),
    new Scanner(type, slices, allocateSpan),
    start,
    end,
    rows,
  ) as Cursor<unknown> as Cursor<T>;
