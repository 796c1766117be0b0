// A column's type is known only after the last row, so its row groups wait, compressed, in a ChunkStore.

import { allocateSpan } from '../../../addon/allocate.ts';
import { withScratch } from '../../../addon/scratch.ts';
import { Span } from '../../../addon/span.ts';
import type { CanonicalArray } from '../../../arrays/canonical.ts';
import { BuilderContext } from '../../../builders/array-builder.ts';
import { RowGroupBuilder } from '../../../builders/row-group-builder.ts';
import type { CompressedChunk, Compressor } from '../../../schemes/compressor.ts';
import { createReader } from '../../../serde/byte-reader.ts';
import { toBytes } from '../../../serde/byte-writer.ts';
import { ChunkParser } from '../../../serde/chunk-parser.ts';
import type { WritableChunk } from '../../../serde/writable-chunk.ts';
import { type Type, t } from '../../../types/type.ts';

/** Append-only storage: a temporary file, or memory. */
export interface ChunkStore {
  /** Takes ownership of `bytes`, and returns the position to pass to `read`. */
  append(bytes: Uint8Array): number;
  read(position: number, byteLength: number): Uint8Array;
}

export interface ColumnContext {
  readonly chunkStore: ChunkStore;
  readonly compressor: Compressor;
}

/** One column of one row group, under the type that the column had at the time. */
export interface StoredChunk extends Omit<CompressedChunk, 'array'> {
  /** Without its nullability. Undefined if the column had only nulls so far; nothing is stored then. */
  readonly valueType: Type | undefined;
  readonly rowCount: number;
  readonly position: number;
  readonly byteLength: number;
}

const copySpan = (span: Span | undefined): Span | undefined => span && Span.of(toBytes([span]));

export function createNullChunk(rowCount: number): StoredChunk {
  return { valueType: undefined, rowCount, nullCount: rowCount, position: 0, byteLength: 0 };
}

/** A nullable array without nulls has the same encoding as a non-nullable one, so the result serves both types. */
export function storeChunk(
  array: CanonicalArray,
  valueType: Type,
  { chunkStore, compressor }: ColumnContext,
): StoredChunk {
  return withScratch(() => {
    const { array: encoded, nullCount, min, max } = compressor.compress(array, t.nullable(valueType));
    const location = { position: chunkStore.append(toBytes([encoded])), byteLength: encoded.byteLength };
    return { valueType, rowCount: array.length, nullCount, min: copySpan(min), max: copySpan(max), ...location };
  });
}

/** The stored bytes are written unchanged. */
export function loadChunk(chunk: StoredChunk, { chunkStore }: ColumnContext): WritableChunk {
  return { ...chunk, array: Span.of(chunkStore.read(chunk.position, chunk.byteLength)) };
}

/** Decodes the chunk, maps each JS value or null with `convert`, and compresses the result as `valueType`. */
export function convertChunk(
  chunk: StoredChunk,
  valueType: Type,
  convert: (value: unknown) => unknown,
  { chunkStore, compressor }: ColumnContext,
): CompressedChunk {
  const { rowCount } = chunk;
  const values = new Array<unknown>(rowCount).fill(null);
  if (chunk.valueType) {
    const reader = createReader(Span.of(chunkStore.read(chunk.position, chunk.byteLength)));
    const array = new ChunkParser(reader).readArray('', t.nullable(chunk.valueType), rowCount);
    withScratch(() => array.readValues(0, rowCount, values, 0));
  }
  const builder = new RowGroupBuilder(t.nullable(valueType), new BuilderContext(allocateSpan, 'declared'), 0, rowCount);
  for (const value of values) builder.push(convert(value));
  return compressor.compress(builder.toCanonical(), t.nullable(valueType));
}
