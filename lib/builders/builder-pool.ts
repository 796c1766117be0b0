// Creating the builders of a type costs more than converting a few rows, so those of short inputs are reused.

import { allocateSpan } from '../addon/allocate.ts';
import { allocateScratch } from '../addon/scratch.ts';
import { COMPILE_THRESHOLD_ROWS } from '../types/codegen-cache.ts';
import type { Type } from '../types/type.ts';
import { BuilderContext, type TypeOrigin } from './array-builder.ts';
import { RowGroupBuilder } from './row-group-builder.ts';

/** Together these bound the memory that the pool retains. */
const MAX_POOLED_ROWS = 128;
const MAX_POOLED_BYTES = 32 << 10;
const MAX_POOLED_TYPE_NAME_LENGTH = 4096;
const MAX_POOLED_TYPES = 128;

interface PoolEntry {
  /** Undefined while it is in use, since a getter of a row may call `compress`. */
  builder: RowGroupBuilder | undefined;
  rowCount: number;
}

const pools: Record<TypeOrigin, Map<string, PoolEntry>> = {
  declared: new Map(),
  sampled: new Map(),
  inferred: new Map(),
};

function getPoolEntry(type: Type, origin: TypeOrigin): PoolEntry {
  const pool = pools[origin];
  const cached = pool.get(type.name);
  if (cached) return cached;
  if (pool.size >= MAX_POOLED_TYPES) pool.clear();
  const entry = { builder: undefined, rowCount: 0 };
  pool.set(type.name, entry);
  return entry;
}

function convertWithPool(type: Type, origin: TypeOrigin, rows: ArrayLike<unknown>, end: number): RowGroupBuilder {
  const entry = getPoolEntry(type, origin);
  // A builder chooses between generic and compiled code when it is created.
  const needsCompiling = entry.rowCount < COMPILE_THRESHOLD_ROWS && entry.rowCount + end >= COMPILE_THRESHOLD_ROWS;
  entry.rowCount += end;
  const builder =
    (needsCompiling ? undefined : entry.builder?.clear()) ??
    new RowGroupBuilder(type, new BuilderContext(allocateSpan, origin), 0, entry.rowCount, end);
  entry.builder = undefined;
  builder.pushRows(rows, 0, end);
  if (builder.context.byteLength <= MAX_POOLED_BYTES) entry.builder = builder;
  return builder;
}

/**
 * Converts as many of `rows[start, end)` as a row group takes. The result may borrow scratch memory, and is valid until
 * the next call. `firstRow` is the row index that errors give for the first row.
 */
export function convertRows(
  type: Type,
  origin: TypeOrigin,
  firstRow: number,
  rows: ArrayLike<unknown>,
  start: number,
  end: number,
): RowGroupBuilder {
  if (firstRow === 0 && end <= MAX_POOLED_ROWS && type.name.length <= MAX_POOLED_TYPE_NAME_LENGTH)
    return convertWithPool(type, origin, rows, end);
  const context = new BuilderContext(allocateScratch, origin);
  return new RowGroupBuilder(type, context, firstRow, end - start).pushRows(rows, start, end);
}
