import { formatValue } from '#platform';
import { type AsyncSteps, runSteps, type Steps } from '../async/steps.ts';
import { scheduler } from '../async/yield-scheduler.ts';
import { Column } from '../column/column.ts';
import { readColumnData } from '../column/column-data.ts';
import { checkRowIndex } from '../column/options.ts';
import type { NameOf } from '../column/row-types.ts';
import type { RowGroupView } from '../column/view.ts';
import { type ColumnChunk, includeReferences, type RowGroup } from '../serde/row-group.ts';

import { resolveMaxBytes } from '../types/max-bytes.ts';
import { applyMaxBytesInSteps, type Batches, createBatch, createEmptyData } from './batch.ts';
import type { Condition } from './condition.ts';
import { type ChunkRequest, fetchRowGroups, getRequestedFrames, getTotalByteLength } from './fetch.ts';
import { checkFetchedBytes } from './fetch-limit.ts';
import type { Footer } from './footer.ts';
import { type Filter, parseWhere } from './parse-where.ts';
import { ReadBufferPool } from './read-buffer-pool.ts';
import { MIN_BORROWING_ROWS, recompress } from './recompress.ts';
import { ResultCollector } from './result-collector.ts';
import type { RowGroupRange } from './row-group-index.ts';
import type { CheckedSource } from './source.ts';
import { evaluateFilter, getFilterChunks, pruneRowGroup } from './where.ts';

export interface ReadOptions<Row = unknown, Name extends string = NameOf<Row>> {
  /** Rows `[start, end)` of the file, counted before `where` applies. */
  start?: number;
  end?: number;
  /** Rows with only these fields, in this order. */
  fields?: readonly Name[];
  /** Only the rows that meet every condition. */
  where?: readonly Condition<Row>[];
  /** Only the first so many of those rows. */
  limit?: number;
  /** The most bytes that the decoded values of the result, or of each batch, may take. */
  maxBytes?: number;
}

export interface ReuseOptions {
  /** With `true`, a batch is valid only until the next is requested, and later reads reuse its memory. */
  reuseMemory?: boolean;
}

export function checkReuseMemory(reuseMemory: unknown = false): boolean {
  if (typeof reuseMemory === 'boolean') return reuseMemory;
  throw new TypeError(`reuseMemory must be true or false, not ${formatValue(reuseMemory)}`);
}

export function checkLimit(limit = Infinity): number {
  if (limit !== Infinity) checkRowIndex('limit', limit, Number.MAX_SAFE_INTEGER);
  return limit;
}

interface ChunkSelection {
  readonly chunks: readonly ColumnChunk[];
  /** The conditions that the statistics do not decide. */
  readonly filter?: Filter;
}

interface RowGroupRequest extends ChunkRequest, ChunkSelection, RowGroupRange {
  /** The compressed size of the requested frames. */
  readonly byteLength: number;
}

/** One fetch takes row groups until it has this many bytes, row groups or column chunks. */
const FETCH_BYTES = 2 << 20;
const MAX_FETCH_ROW_GROUPS = 256;
const MAX_FETCH_CHUNKS = 1024;
const PREFETCH_DEPTH = 3;
/** Where any row group may reach the limit, prefetching starts after this many fetches. */
const UNPREFETCHED_FETCHES = 4;

/** One call of `read` or `batches`. The constructor validates the options. */
export class Scan {
  private readonly source: CheckedSource;
  private readonly footer: Footer;
  private readonly start: number;
  private readonly end: number;
  private readonly fields: readonly string[] | undefined;
  private readonly filter: Filter | undefined;
  private readonly limit: number;
  private resultLength = 0;
  private readonly maxBytes: number | undefined;
  private readonly emptyResult: Column;
  private readonly isPolled: boolean;

  /** A scan that `isPolled` does not yield to the event loop, since its caller does so between polls. */
  constructor(source: CheckedSource, footer: Footer, options: ReadOptions, isPolled = false) {
    const { rowCount } = footer;
    const { start = 0, end = rowCount, fields, where, limit, maxBytes } = options;
    source.checkOpen();
    checkRowIndex('end', end, rowCount);
    checkRowIndex('start', start, end);
    resolveMaxBytes(maxBytes, source.byteLength);
    this.source = source;
    this.footer = footer;
    this.start = start;
    this.end = end;
    this.fields = Array.isArray(fields) ? [...fields] : fields;
    this.emptyResult = this.project(new Column(createEmptyData(footer, source.byteLength)));
    this.filter = parseWhere(footer.descriptor.type, where);
    this.limit = checkLimit(limit);
    this.maxBytes = maxBytes;
    this.isPolled = isPolled;
  }

  async *readBatches(reusesMemory: boolean): Batches {
    const buffers = reusesMemory && this.source.acceptsAllocator ? new ReadBufferPool() : undefined;
    for await (const requests of this.prefetch(buffers)) {
      for (const request of requests) {
        if (this.shouldYield) await scheduler.yieldTurn();
        const batch = this.selectRows(request);
        if (batch.length > 0) yield this.maxBytes === undefined ? batch : await runSteps(this.limitBatch(batch));
        if (this.isAtLimit) return;
      }
      buffers?.releaseOldest();
    }
  }

  async readAll(): Promise<Column> {
    const result = new ResultCollector(Column.getData(this.emptyResult), this.maxBytes);
    for await (const requests of this.prefetch()) {
      await runSteps(this.collectRows(requests, result));
      if (this.isAtLimit) break;
    }
    return result.toColumn();
  }

  private get shouldYield(): boolean {
    return !this.isPolled && scheduler.shouldYield;
  }

  private get isAtLimit(): boolean {
    return this.resultLength === this.limit;
  }

  /** Whether only the rows can tell which row group is the last one needed. Fetches then start small. */
  private get mayStopEarly(): boolean {
    return this.filter !== undefined && this.limit < this.end - this.start;
  }

  private *collectRows(requests: readonly RowGroupRequest[], result: ResultCollector): AsyncSteps {
    for (const request of requests) {
      if (this.isAtLimit) return;
      yield;
      const batch = this.selectRows(request);
      if (batch.length === 0) continue;
      if (this.maxBytes !== undefined) yield* this.limitBatch(batch);
      const isShort = this.filter !== undefined && batch.length < MIN_BORROWING_ROWS;
      const copy = isShort ? yield* recompress(Column.getData(batch)) : undefined;
      result.add(copy ? readColumnData(copy) : Column.getData(batch), copy?.length ?? request.byteLength);
    }
  }

  private project(rows: Column): Column {
    return this.fields === undefined ? rows : rows.select(this.fields);
  }

  private *limitBatch(batch: Column): Steps<Column> {
    return new Column(yield* applyMaxBytesInSteps(Column.getData(batch), this.maxBytes));
  }

  private openRowGroup(rowGroup: RowGroup): Column {
    return new Column(createBatch(this.footer.descriptor, rowGroup, this.source.byteLength));
  }

  private selectRows({ rowGroup, start, end, filter }: RowGroupRequest): Column {
    rowGroup.verifyHeader();
    const rows = this.openRowGroup(rowGroup).slice(start, end);
    const matches = filter ? this.project(rows).filter(evaluateFilter(rows, filter)) : this.project(rows);
    const batch = matches.slice(0, Math.min(matches.length, this.limit - this.resultLength));
    this.resultLength += batch.length;
    return batch;
  }

  private async *prefetch(buffers?: ReadBufferPool): AsyncGenerator<RowGroupRequest[]> {
    const inFlight: Promise<RowGroupRequest[]>[] = [];
    let unprefetchedCount = this.mayStopEarly ? UNPREFETCHED_FETCHES : 0;
    for await (const requests of this.planFetches()) {
      if (this.shouldYield) await scheduler.yieldTurn();
      const fetched = fetchRowGroups(this.source, requests, buffers);
      // The caller may stop before it awaits this one.
      fetched.catch(() => {});
      const depth = unprefetchedCount-- > 0 ? 0 : PREFETCH_DEPTH;
      if (inFlight.push(fetched) > depth) yield inFlight.shift() as Promise<RowGroupRequest[]>;
    }
    yield* inFlight;
  }

  private async *planFetches(): AsyncGenerator<RowGroupRequest[]> {
    let requests: RowGroupRequest[] = [];
    let [byteLength, chunkCount, knownMatchCount] = [0, 0, 0];
    let maxRowGroups = this.mayStopEarly ? 1 : MAX_FETCH_ROW_GROUPS;
    for await (const range of this.footer.findRowGroups(this.start, this.end)) {
      if (knownMatchCount >= this.limit) break;
      if (this.shouldYield) await scheduler.yieldTurn();
      const request = this.planRowGroup(range);
      if (!request) continue;
      byteLength += request.byteLength;
      chunkCount += range.rowGroup.chunks.length;
      if (!request.filter) knownMatchCount += range.end - range.start;
      if (requests.push(request) < maxRowGroups && byteLength < FETCH_BYTES && chunkCount < MAX_FETCH_CHUNKS) continue;
      yield requests;
      maxRowGroups = Math.min(2 * maxRowGroups, MAX_FETCH_ROW_GROUPS);
      [requests, byteLength, chunkCount] = [[], 0, 0];
    }
    yield requests;
  }

  /** Projecting a row group that has no bytes yet tells which column chunks are needed. */
  private selectChunks(rowGroup: RowGroup): ChunkSelection | undefined {
    if (this.fields === undefined && !this.filter) return { chunks: rowGroup.chunks };
    const unfetched = this.openRowGroup(rowGroup);
    const getView = (column: Column): RowGroupView => Column.getData(column).slices[0].view;
    const residual = this.filter ? pruneRowGroup(getView(unfetched), this.filter) : 'all';
    if (residual === 'none') return undefined;
    const filter = residual === 'all' ? undefined : residual;
    const filterChunks = filter ? getFilterChunks(getView(unfetched), filter) : [];
    return { chunks: includeReferences([...getView(this.project(unfetched)).chunks, ...filterChunks]), filter };
  }

  private planRowGroup({ rowGroup, start, end, source }: RowGroupRange): RowGroupRequest | undefined {
    const selection = this.selectChunks(rowGroup);
    if (!selection) return undefined;
    const { chunks, filter } = selection;
    const byteLength = getTotalByteLength(getRequestedFrames({ rowGroup, chunks }));
    checkFetchedBytes('A row group', byteLength, this.maxBytes);
    return { rowGroup, start, end, source, chunks, filter, byteLength };
  }
}
