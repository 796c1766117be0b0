// Adapts the objects of apache-arrow and flechette. They are recognized structurally, so neither library is imported.

import { formatValue } from '#platform';
import type { TypedArray } from '../../addon/memory-kernels.ts';
import { type ArrowArray, type ChunkedArray, createArray, EMPTY_BUFFER } from './arrays.ts';
import { type ArrowType, type Metadata, type Schema, TypeId } from './schema.ts';

/** A Table, RecordBatch or Vector of apache-arrow, or a Table or Column of flechette. */
export type ArrowData = { readonly schema: object } | { readonly type: object; readonly data: readonly object[] };

/** A Data of apache-arrow, or a Batch of flechette. */
interface Chunk {
  readonly length: number;
  readonly nullCount?: number;
  readonly values?: TypedArray;
  readonly typeIds?: TypedArray;
  readonly children?: readonly Chunk[];
  readonly dictionary?: { readonly data: readonly Chunk[] };
  readonly offset?: number;
  readonly nullBitmap?: Uint8Array;
  readonly valueOffsets?: TypedArray;
  readonly variadicBuffers?: readonly Uint8Array[];
  readonly validity?: Uint8Array;
  readonly offsets?: TypedArray;
  readonly sizes?: TypedArray;
  readonly data?: readonly Uint8Array[];
}

interface Input {
  readonly schema?: Schema;
  readonly type?: ArrowType;
  readonly data?: Chunk | readonly Chunk[];
  readonly children?: readonly { readonly data: readonly Chunk[] }[];
  readonly batchMetadata?: readonly (Metadata | null)[] | null;
}

/** flechette stores a table by column, and apache-arrow by record batch. */
function getBatches({ data, children = [] }: Input): readonly Chunk[] {
  if (data) return Array.isArray(data) ? data : [data as Chunk];
  const [first] = children;
  const hasSameChunks = ({ data }: typeof first): boolean =>
    data.length === first.data.length && data.every(({ length }, i) => length === first.data[i].length);
  if (!children.every(hasSameChunks)) throw new TypeError('The columns of the table have different batch lengths');
  return first?.data.map(({ length }, i) => ({ length, children: children.map((column) => column.data[i]) })) ?? [];
}

/** Also returns the total size of the buffers. */
export function readObject(data: ArrowData): ChunkedArray & { readonly byteLength: number } {
  const input = (data ?? {}) as Input;
  const { schema } = input;
  const type = Array.isArray(schema?.fields) ? { typeId: TypeId.Struct, children: schema.fields } : input.type;
  if (typeof type?.typeId !== 'number' || !(input.data ?? input.children)) {
    throw new TypeError(
      `fromArrow takes IPC bytes, or an Arrow table, record batch or vector, not ${formatValue(data)}`,
    );
  }
  const dictionaries = new Map<object, ArrowArray[]>();
  let byteLength = 0;

  // Empty chunks are skipped, because those that apache-arrow synthesizes lack some of their children.
  const convertChunks = (chunks: readonly Chunk[], batchMetadata?: Input['batchMetadata']): ArrowArray[] =>
    chunks.flatMap((chunk, i) => (chunk.length === 0 ? [] : convertChunk(chunk, batchMetadata?.[i] ?? undefined)));

  function convertChunk(chunk: Chunk, batchMetadata: Metadata | undefined): ArrowArray {
    const { dictionary, values, sizes, typeIds } = chunk;
    if (dictionary && !dictionaries.has(dictionary)) dictionaries.set(dictionary, convertChunks(dictionary.data));
    const array = createArray(chunk.length, {
      bitOffset: chunk.offset,
      validity: chunk.nullCount && !typeIds ? (chunk.nullBitmap ?? chunk.validity ?? EMPTY_BUFFER) : undefined,
      values,
      offsets: chunk.valueOffsets ?? chunk.offsets,
      sizes,
      typeIds,
      buffers: chunk.variadicBuffers ?? chunk.data,
      children: chunk.children?.map((child) => convertChunk(child, batchMetadata)),
      dictionary: dictionary && dictionaries.get(dictionary),
      batchMetadata,
    });
    for (const buffer of [array.values, array.offsets, ...array.buffers]) byteLength += buffer.byteLength;
    return array;
  }

  const chunks = convertChunks(getBatches(input), input.batchMetadata);
  return { type, chunks, metadata: schema?.metadata, byteLength };
}
