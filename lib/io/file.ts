import { INSPECT } from '#platform';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { applyOpenOptions } from '../column/api.ts';
import { Column } from '../column/column.ts';

import { parseAggregates, parseGroupKeys } from '../column/grouped-query.ts';
import type { Aggregates, GroupedRow, GroupKeys } from '../column/query-types.ts';
import type { ArrayOf, DecodedArray, NameOf, Selected } from '../column/row-types.ts';
import { resolveMaxBytes } from '../types/max-bytes.ts';
import { readOptions } from '../types/options.ts';
import type { Infer, Type } from '../types/type.ts';
import { aggregateBatches, GROUP_BY_OPTION_NAMES, type GroupByOptions } from './aggregate.ts';
import { type Batches, createEmptyData } from './batch.ts';
import { type Footer, fetchFooter } from './footer.ts';
import type { HttpOptions } from './http-source.ts';
import { type FileInput, HTTP_OPTION_NAMES, openSource } from './open-source.ts';
import { checkReuseMemory, type ReadOptions, type ReuseOptions, Scan } from './scan.ts';
import type { CheckedSource } from './source.ts';
import { type TakeOptions, takeRows } from './take.ts';

export interface OpenFileOptions<T extends Type = Type> extends HttpOptions {
  /** Checked against the stored type. */
  type?: T;
  /** The most bytes that the decoded values of one result or batch may take. */
  maxBytes?: number;
}

const READ_OPTION_NAMES = ['start', 'end', 'fields', 'where', 'limit', 'maxBytes'] as const;

export const OPEN_FILE_OPTION_NAMES = ['type', 'maxBytes', ...HTTP_OPTION_NAMES] as const;

/** The Column of the fields `Name`, or of whole rows if none is named. */
type ResultOf<Row, A extends TypedArray, Name> = [Name] extends [never] ? Column<Row, A> : Column<Selected<Row, Name>>;

/** A file of a declared type. */
export type TypedFile<D> = LanepackFile<Infer<D>, ArrayOf<D>>;

/** A file of which only the footer is in memory. Its type parameters are those of a Column, and are used likewise. */
export class LanepackFile<out T = unknown, out A extends TypedArray = DecodedArray<T>> {
  /** Exists only in the types. */
  declare protected readonly column?: Column<T, A>;
  readonly type: Type;
  readonly length: number;
  readonly byteLength: number;
  readonly #source: CheckedSource;
  readonly #footer: Footer;
  readonly #maxBytes: number | undefined;

  /** @internal */
  constructor(source: CheckedSource, footer: Footer, maxBytes: number | undefined) {
    this.#source = source;
    this.#footer = footer;
    this.#maxBytes = maxBytes;
    this.type = footer.descriptor.type;
    this.length = footer.rowCount;
    this.byteLength = source.byteLength;
  }

  /** @internal */
  get footer(): Footer {
    return this.#footer;
  }

  /** The rows stay compressed, in memory of their own, so the Column outlives the file. */
  read<Row, Own extends TypedArray, Name extends NameOf<Row> = never>(
    this: LanepackFile<Row, Own>,
    options?: ReadOptions<Row, Name>,
  ): Promise<ResultOf<Row, Own, NoInfer<Name>>>;
  async read(options?: ReadOptions): Promise<Column> {
    return this.#createScan(readOptions('read', options, READ_OPTION_NAMES)).readAll();
  }

  /** The same rows, at most one row group at a time. No batch is empty. */
  batches<Row, Own extends TypedArray, Name extends NameOf<Row> = never>(
    this: LanepackFile<Row, Own>,
    options?: ReadOptions<Row, Name> & ReuseOptions,
  ): AsyncGenerator<ResultOf<Row, Own, NoInfer<Name>>, void, undefined>;
  batches(options?: ReadOptions & ReuseOptions): Batches {
    const { reuseMemory, ...query } = readOptions('batches', options, [...READ_OPTION_NAMES, 'reuseMemory']);
    return this.#createScan(query).readBatches(checkReuseMemory(reuseMemory));
  }

  /** The rows at these indices, in their order and as often as they are listed. */
  take<Row, Own extends TypedArray, Name extends NameOf<Row> = never>(
    this: LanepackFile<Row, Own>,
    indices: ArrayLike<number>,
    options?: TakeOptions<Name>,
  ): Promise<ResultOf<Row, Own, NoInfer<Name>>>;
  async take(indices: ArrayLike<number>, options?: TakeOptions): Promise<Column> {
    const { fields, maxBytes = this.#maxBytes } = readOptions('take', options, ['fields', 'maxBytes']);
    return takeRows(this.#source, this.#footer, indices, { fields, maxBytes });
  }

  /** As `Column.groupBy`, a row group at a time, so that only the groups take memory. */
  groupBy<Row, const Keys extends GroupKeys<Row>>(
    this: LanepackFile<Row, TypedArray>,
    keys: Keys,
    options?: GroupByOptions<Row>,
  ): { aggregate<const Spec extends Aggregates<Row>>(aggregates: Spec): Promise<Column<GroupedRow<Row, Keys, Spec>>> };
  groupBy(keys: unknown, options?: GroupByOptions): { aggregate(aggregates: unknown): Promise<Column> } {
    const parsedKeys = parseGroupKeys(keys);
    const { maxBytes = this.#maxBytes, ...selection } = readOptions('groupBy', options, GROUP_BY_OPTION_NAMES);
    const emptyData = createEmptyData(this.#footer, this.byteLength);
    // The file's limit applies to each batch, unless the query raises it.
    const batchBytes = this.#maxBytes !== undefined && Number(maxBytes) > this.#maxBytes ? maxBytes : this.#maxBytes;
    const table = {
      batches: (query: ReadOptions) => this.#createScan({ ...query, maxBytes: batchBytes }).readBatches(false),
    };
    return {
      aggregate: async (aggregates) =>
        aggregateBatches(table, emptyData, parsedKeys, parseAggregates(aggregates), { ...selection, maxBytes }),
    };
  }

  /** @internal Whether `readBlockingBatches` reads without waiting. */
  get hasBlockingReads(): boolean {
    return this.#source.toBlocking() !== this.#source;
  }

  /** @internal As `batches`, for a caller that may be occupying every thread of the pool. */
  readBlockingBatches(fields?: readonly string[]): Batches {
    this.#source.checkOpen();
    const { descriptor, rowCount } = this.#footer;
    const footer: Footer = {
      descriptor,
      rowCount,
      findRowGroups: (start, end) => this.#footer.findRowGroups(start, end, true),
    };
    return new Scan(this.#source.toBlocking(), footer, { fields, maxBytes: this.#maxBytes }, true).readBatches(false);
  }

  close(): Promise<void> {
    return this.#source.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  [INSPECT](): string {
    return `LanepackFile<${this.type.name}>(${this.length})`;
  }

  #createScan({ maxBytes = this.#maxBytes, ...query }: ReadOptions): Scan {
    return new Scan(this.#source, this.#footer, { ...query, maxBytes });
  }
}

export const checkMaxBytesOption = ({ maxBytes }: OpenFileOptions): number | undefined =>
  maxBytes === undefined ? undefined : resolveMaxBytes(maxBytes, 0);

/** Checks `type` as `open` does. The row groups are widened to the resulting type when they are read. */
export function applyDeclaredType(footer: Footer, type: Type | undefined): Footer {
  if (type === undefined) return footer;
  const { descriptor } = Column.getData(applyOpenOptions(createEmptyData(footer, 0), { type }));
  const { rowCount, keyValueMetadata } = footer;
  return { descriptor, rowCount, keyValueMetadata, findRowGroups: footer.findRowGroups.bind(footer) };
}

/** Reads and verifies the footer, and nothing else. */
export function openFile<T extends Type = Type>(from: FileInput, options?: OpenFileOptions<T>): Promise<TypedFile<T>>;
export async function openFile(from: FileInput, options?: OpenFileOptions): Promise<LanepackFile> {
  const settings = readOptions('openFile', options, OPEN_FILE_OPTION_NAMES);
  const maxBytes = checkMaxBytesOption(settings);
  const source = await openSource(from, settings);
  try {
    return new LanepackFile(source, applyDeclaredType(await fetchFooter(source, maxBytes), settings.type), maxBytes);
  } catch (error) {
    await source.close();
    throw error;
  }
}
