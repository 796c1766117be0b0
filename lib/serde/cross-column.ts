import { allocateSpan, copySpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import type { Compressor } from '../schemes/compressor.ts';
import { findDependentFields, searchesReferences } from '../schemes/cross-column/search.ts';
import { getChunkTypes } from '../types/type.ts';
import { createReader } from './byte-reader.ts';
import { ByteWriter } from './byte-writer.ts';
import { ChunkParser } from './chunk-parser.ts';
import type { ColumnDescriptor } from './descriptor.ts';
import { addPageIndex } from './page-index.ts';
import type { ChunkProducer, WritableChunk } from './writable-chunk.ts';

/** Serializes a chunk, so that it outlives its scratch memory. */
function storeChunk({ array, nullCount, min, max }: WritableChunk): WritableChunk & { readonly array: Span } {
  const bytes = allocateSpan(1, array.byteLength);
  new ByteWriter(bytes.array as Uint8Array, bytes.byteOffset).writeField(array);
  return { array: bytes, nullCount, min: min && copySpan(min), max: max && copySpan(max) };
}

/**
 * Compresses every field alone, and then encodes some again against others. The search sees only the serialized
 * fields, so its result is the same for every writer.
 */
export function applyCrossColumnEncodings(
  { type }: ColumnDescriptor,
  length: number,
  producers: readonly ChunkProducer[],
  compressor: Compressor,
): readonly ChunkProducer[] {
  if (producers.length < 2 || !searchesReferences(compressor, length)) return producers;
  const chunks = producers.map((produceChunk) => withScratch(() => storeChunk(addPageIndex(produceChunk()))));
  const arrays = getChunkTypes(type).map((fieldType, index) =>
    new ChunkParser(createReader(chunks[index].array)).readArray('', fieldType, length),
  );
  return findDependentFields(compressor, arrays).map((field, index) => () => ({ ...chunks[index], ...field }));
}
