import { INSPECT } from '#platform';
import { allocateResult } from '../addon/allocate.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import { sumLengths } from '../arrays/concat.ts';
import { computeMean, computeSum } from '../compute/aggregate.ts';
import { findMatches, findNulls } from '../compute/compare.ts';
import type { Mask } from '../compute/mask.ts';
import { findExtreme } from '../compute/min-max.ts';
import { verifyChunk } from '../compute/verify.ts';
import {
  createBetween,
  createComparison,
  createMembership,
  createSearch,
  type Operator,
} from '../predicates/predicate.ts';
import { verifyUnlistedInMemory } from '../serde/append/read.ts';
import { readFileMetadata } from '../serde/read.ts';
import { writeFile } from '../serde/write.ts';
import type { SizeLimitOptions } from '../types/max-bytes.ts';
import { readOptions } from '../types/options.ts';
import { checkType, type Infer, type TemporalValue, type Type } from '../types/type.ts';
import { type Batch, forEachBatch } from './batches.ts';
import { ColumnBuilder } from './builder.ts';
import { castData } from './cast.ts';
import { type ColumnData, deriveData, readColumnData, readRowsDirectly, readTrustedData } from './column-data.ts';
import { createJob, runJob } from './compression-job.ts';
import { concatData } from './concat.ts';
import { type Cursor, createCursor } from './cursor.ts';
import { countSliceNulls, DECODE_OPTION_NAMES, type DecodeOptions, decodeNumbers } from './decode.ts';
import { checkArraySize, resolveColumnLimit } from './decoded-size.ts';
import { filterSlices, isDerived } from './derive.ts';
import { explainEncodings, getEncodingIds } from './explain.ts';
import { projectData, projectField, projectFields } from './fields.ts';
import { aggregateData, parseAggregates, parseGroupKeys } from './grouped-query.ts';
import { canNarrow } from './narrow.ts';
import {
  COMPRESS_OPTION_NAMES,
  COMPRESSOR_OPTION_NAMES,
  type CompressOptions,
  type CompressorOptions,
  checkRowIndex,
  type Input,
} from './options.ts';
import type { Aggregates, GroupedRow, GroupKeys, Present } from './query-types.ts';
import type {
  ArrayFor,
  ArrayOf,
  DecodedArray,
  FieldOf,
  MeanOf,
  NameOf,
  Operand,
  Ordered,
  RequireRows,
  Selected,
  Summable,
  SumOf,
  TextOf,
} from './row-types.ts';
import { serializeColumn } from './serialize.ts';
import { countRows, findSliceIndex, type RowGroupSlice, sliceRange } from './slices.ts';
import { SORT_OPTION_NAMES, type SortKeyOf, type SortOptions, sortData } from './sort.ts';
import { takeSlices } from './take.ts';

/** A Column of a declared type. */
export type TypedColumn<D> = Column<Infer<D>, ArrayOf<D>>;

export type Builder<T, A extends TypedArray = DecodedArray<T>> = ColumnBuilder<T, Column<T, A>>;

const openOwnBytes = <T, A extends TypedArray>(bytes: Uint8Array): Column<T, A> => new Column(readTrustedData(bytes));

const NOT_CLONEABLE = Symbol('A Column: send its toBytes() instead');

/**
 * Compressed values that can be read in place. A Column is immutable. `T` is the type of a row, and `A` that of the
 * typed array from `decode`. Methods whose types depend on them take them from `this`, so that every Column is also a
 * `Column<unknown>`.
 */
export class Column<out T = unknown, out A extends TypedArray = DecodedArray<T>> {
  readonly length: number;
  /** It refers to whole row groups, so it must stay hidden from JSON, `inspect` and `structuredClone`. */
  readonly #data: ColumnData;
  /** @internal Makes `structuredClone` throw, where it would return an object with no rows. */
  readonly cloneGuard = NOT_CLONEABLE;

  /** @internal */
  constructor(data: ColumnData, length?: number) {
    this.#data = data;
    this.length = length ?? countRows(data.slices);
  }

  /** @internal */
  static getData(column: Column): ColumnData {
    return column.#data;
  }

  static from<D extends Type>(
    values: Input<D>,
    options: CompressOptions<D> & { type: D; validity?: undefined },
  ): TypedColumn<D>;
  static from<V extends TypedArray>(
    values: V,
    options: CompressOptions & { validity: Uint8Array },
  ): Column<V[number] | null, ArrayFor<V>>;
  static from<V extends TypedArray | readonly unknown[]>(
    values: V,
    options?: CompressOptions & { type?: undefined },
  ): Column<V[number], ArrayFor<V>>;
  /** For options whose type is not known until they are used. */
  static from<D extends Type>(
    values: TypedArray | readonly unknown[],
    options: CompressOptions<D> & (Type extends D ? unknown : never),
  ): Column;
  static from(values: TypedArray | readonly unknown[], options?: CompressOptions): Column {
    return openOwnBytes(runJob(values, readOptions('Column.from', options, COMPRESS_OPTION_NAMES), writeFile));
  }

  static builder<D extends Type>(type: D, options?: CompressorOptions): Builder<Infer<D>, ArrayOf<D>> {
    checkType(type, 'The type of a builder');
    const job = createJob([], { ...readOptions('Column.builder', options, COMPRESSOR_OPTION_NAMES), type });
    return new ColumnBuilder(job, openOwnBytes<Infer<D>, ArrayOf<D>>);
  }

  /** The rows of all, in order, with nothing copied. Where the types differ, the result has one that holds them all. */
  static concat<C extends Column>(
    columns: readonly C[],
  ): Column<C extends Column<infer Row, TypedArray> ? Row : never> {
    if (!Array.isArray(columns) || ![...columns].every((column) => column instanceof Column)) {
      throw new TypeError('Column.concat takes an Array of Columns');
    }
    return new Column(concatData(columns.map(Column.getData)), sumLengths(columns));
  }

  get type(): Type {
    return this.#data.descriptor.type;
  }

  /** The rows that are null or absent. */
  get nullCount(): number {
    return this.#data.slices.reduce((total, slice) => total + withScratch(() => countSliceNulls(slice)), 0);
  }

  get(row: number): T {
    if (!(Number.isInteger(row) && row >= 0 && row < this.length)) checkRowIndex('The index', row, this.length - 1);
    const { slices } = this.#data;
    const { view, start, offset } = slices[findSliceIndex(slices, row)];
    return view.array.get(start + row - offset) as T;
  }

  /** Numbers, Dates or timestamps, in a typed array. */
  decode<Own extends TypedArray, Into extends Own>(
    this: Column<unknown, Own>,
    options: DecodeOptions<Into> & { into: Into },
  ): Into;
  decode<Result extends TypedArray = A>(options?: NoInfer<DecodeOptions<Result>>): NoInfer<Result>;
  decode(options?: DecodeOptions): TypedArray {
    return decodeNumbers(this.#data, readOptions('decode', options, DECODE_OPTION_NAMES));
  }

  toArray(options?: SizeLimitOptions): T[] {
    const { descriptor, slices } = this.#data;
    const { maxBytes } = readOptions('toArray', options, ['maxBytes']);
    const rows = maxBytes === undefined && readRowsDirectly(this.#data);
    if (rows) return rows as T[];
    checkArraySize(descriptor.type, slices, resolveColumnLimit(this.#data, maxBytes));
    const values = new Array<T>(this.length);
    for (const { view, start, end, offset } of slices)
      withScratch(() => view.array.readValues(start, end, values, offset));
    return values;
  }

  /** `JSON.stringify` prints the rows. */
  toJSON(): T[] {
    return this.toArray();
  }

  [Symbol.iterator](): Cursor<T> {
    return createCursor(this.type, this.#data.slices, 0, this.length, readRowsDirectly(this.#data));
  }

  /** An iterator over rows `[start, end)` that can also seek. */
  cursor(start = 0, end = this.length): Cursor<T> {
    checkRowIndex('end', end, this.length);
    checkRowIndex('start', start, end);
    return createCursor(this.type, this.#data.slices, start, end);
  }

  /** The fastest way to read all rows: in order, a few thousand at a time. */
  forEachBatch<Row>(this: Column<Row, TypedArray>, visit: (batch: Batch<Row>) => void): void {
    forEachBatch(this.type, this.#data.slices, visit as (batch: Batch) => void);
  }

  /** One field of every row. The other fields of a record are not read. */
  field<Row, K extends NameOf<Row>>(this: Column<Row, TypedArray>, name: K): Column<FieldOf<Row, K>> {
    return new Column(projectData(this.#data, projectField(this.type, name)));
  }

  /** Rows with only these fields, in this order. */
  select<Row, K extends NameOf<Row>>(this: Column<Row, TypedArray>, names: readonly K[]): Column<Selected<Row, K>> {
    return new Column(projectData(this.#data, projectFields(this.type, names)));
  }

  /** Rows `[start, end)`, with nothing copied. */
  slice(start = 0, end = this.length): Column<T, A> {
    checkRowIndex('end', end, this.length);
    checkRowIndex('start', start, end);
    return end - start === this.length
      ? this
      : new Column(deriveData(this.#data, sliceRange(this.#data.slices, start, end)));
  }

  /** The rows at these indices, in their order and as often as they are listed. */
  take(indices: ArrayLike<number>): Column<T, A> {
    return new Column({ ...deriveData(this.#data, takeSlices(this.#data.slices, indices)), isTrusted: false });
  }

  /** The rows that the mask sets. */
  filter(mask: Mask): Column<T, A> {
    return new Column(deriveData(this.#data, filterSlices(this.#data.slices, mask)));
  }

  /** The same values under another type. It throws now, and names the row, if one would change. */
  cast<D extends Type>(type: D, options?: SizeLimitOptions): TypedColumn<D> {
    checkType(type, 'The type of a cast');
    return new Column(castData(this.#data, type, readOptions('cast', options, ['maxBytes']).maxBytes));
  }

  /** The rows for which JS would say `row operator value`. A null matches nothing. */
  compare<Row>(this: Column<Row, TypedArray>, operator: Operator, value: Operand<Row>): Mask {
    return findMatches(this.type, this.#data.slices, createComparison(this.type, operator, value));
  }

  /** The rows from `lowest` to `highest`, both included. */
  between<Row>(this: Column<Row, TypedArray>, lowest: Operand<Row>, highest: Operand<Row>): Mask {
    return findMatches(this.type, this.#data.slices, createBetween(this.type, lowest, highest));
  }

  isIn<Row>(this: Column<Row, TypedArray>, values: Iterable<Operand<Row> | null | undefined>): Mask {
    return findMatches(this.type, this.#data.slices, createMembership(this.type, values));
  }

  /** The rows that are null or absent. */
  isNull(): Mask {
    return findNulls(this.type, this.#data.slices);
  }

  /** The strings or binaries that have `text` anywhere in them. */
  contains<Row>(this: ColumnOf<Row, string | Uint8Array>, text: TextOf<Row>): Mask {
    return findMatches(this.type, this.#data.slices, createSearch(this.type, 'contains', text));
  }

  startsWith<Row>(this: ColumnOf<Row, string | Uint8Array>, text: TextOf<Row>): Mask {
    return findMatches(this.type, this.#data.slices, createSearch(this.type, 'startsWith', text));
  }

  endsWith<Row>(this: ColumnOf<Row, string | Uint8Array>, text: TextOf<Row>): Mask {
    return findMatches(this.type, this.#data.slices, createSearch(this.type, 'endsWith', text));
  }

  /** Groups records by some of their fields. `aggregate` gives a record for each group, in ascending order of the keys. */
  groupBy<Row, const Keys extends GroupKeys<Row>>(
    this: Column<Row, TypedArray>,
    keys: Keys,
    options?: SizeLimitOptions,
  ): { aggregate<const Spec extends Aggregates<Row>>(aggregates: Spec): Column<GroupedRow<Row, Keys, Spec>> } {
    const parsedKeys = parseGroupKeys(keys);
    const { maxBytes } = readOptions('groupBy', options, ['maxBytes']);
    return {
      aggregate: (aggregates) =>
        new Column(aggregateData(this.#data, parsedKeys, parseAggregates(aggregates), maxBytes)),
    };
  }

  /** The records in a stable order of some of their fields, with nulls last. */
  sortBy<Row>(
    this: Column<Row, TypedArray>,
    keys: SortKeyOf<NameOf<Row>> | readonly SortKeyOf<NameOf<Row>>[],
    options?: SortOptions,
  ): Column<Row> {
    return new Column(sortData(this.#data, keys ?? null, readOptions('sortBy', options, SORT_OPTION_NAMES)));
  }

  /** The values in order, with nulls last. */
  sort(options?: SortOptions): Column<T, A> {
    return new Column(sortData(this.#data, undefined, readOptions('sort', options, SORT_OPTION_NAMES)));
  }

  /** The distinct values in ascending order, and then null if any row is null or absent. */
  unique<Row>(this: ColumnOf<Row, Ordered>, options?: SizeLimitOptions): Column<Present<Row>> {
    const { maxBytes } = readOptions('unique', options, ['maxBytes']);
    const groups = aggregateData(this.#data, [{ path: [] }], [], maxBytes);
    return new Column(projectData(groups, projectField(groups.descriptor.type, '')));
  }

  /** Exact, and interpolated linearly between the two nearest values. */
  quantile<Row>(
    this: ColumnOf<Row, Exclude<Summable<Row>, boolean> | Date | TemporalValue>,
    fraction: number,
    options?: SizeLimitOptions,
  ): MeanOf<Row> | null {
    const { maxBytes } = readOptions('quantile', options, ['maxBytes']);
    const aggregate = { outputName: 'quantile', name: 'quantile', path: [], fraction } as const;
    return new Column<{ quantile: MeanOf<Row> | null }>(aggregateData(this.#data, [], [aggregate], maxBytes)).get(0)
      .quantile;
  }

  /** Exact for integers and decimals. Like the other aggregates, it skips nulls. */
  sum<Row>(this: ColumnOf<Row, Summable<never>>, options: { bigint: true }): bigint;
  sum<Row>(this: ColumnOf<Row, Summable<Row>>, options?: { bigint?: false }): SumOf<Row>;
  sum<Row>(this: ColumnOf<Row, Summable<never>>, options?: { bigint?: boolean }): number | bigint;
  sum(options?: { bigint?: boolean }): number | bigint | string {
    return computeSum(this.type, this.#data.slices, !!readOptions('sum', options, ['bigint']).bigint);
  }

  min<Row>(this: ColumnOf<Row, Ordered>): NonNullable<Row> | null {
    return findExtreme(this.type, this.#data.slices, 'min') as NonNullable<Row> | null;
  }

  max<Row>(this: ColumnOf<Row, Ordered>): NonNullable<Row> | null {
    return findExtreme(this.type, this.#data.slices, 'max') as NonNullable<Row> | null;
  }

  mean<Row>(this: ColumnOf<Row, Summable<Row> | Date | TemporalValue>): MeanOf<Row> | null {
    return computeMean(this.type, this.#data.slices) as MeanOf<Row> | null;
  }

  toBytes(): Uint8Array<ArrayBuffer> {
    const { bytes } = this.#data;
    if (!bytes) return serializeColumn(this.#data);
    const copy = allocateResult(bytes.length);
    copy.set(bytes);
    return copy;
  }

  /** Checks every checksum now, and the footer's statistics against the values. */
  verify(): void {
    const { bytes, slices } = this.#data;
    if (bytes) {
      readFileMetadata(bytes);
      for (const _ of verifyUnlistedInMemory(bytes, true));
    }
    for (const { view } of slices) {
      view.rowGroup.verifyHeader();
      for (const chunk of view.chunks) verifyChunk(chunk);
    }
  }

  /** The serialized ids in use. */
  encodings(): string[] {
    return getEncodingIds(this.#getStoredSlices());
  }

  /** The tree of encodings with its sizes, as human-readable text. */
  explain(): string {
    return explainEncodings(this.type, this.length, this.#getStoredSlices());
  }

  /** @internal What `console.log` prints. It reads no rows, so it omits names that only other rows might have. */
  [INSPECT](): string {
    const { type } = this;
    return `Column<${this.#data.bytes || !canNarrow(type) ? type.name : type.kind}>(${this.length})`;
  }

  /** Rows that were filtered, taken or cast have no encodings of their own until they are serialized. */
  #getStoredSlices(): readonly RowGroupSlice[] {
    const { slices } = this.#data;
    return slices.some(isDerived) ? readColumnData(this.toBytes()).slices : slices;
  }
}

type ColumnOf<Row, Allowed> = Column<Row, TypedArray> & RequireRows<Row, Allowed>;
