import type { TypedArray } from '../../addon/memory-kernels.ts';
import { type NumberType, numberTypes } from '../../types/numbers.ts';
import type { ArrowType, Metadata } from './schema.ts';

/** The buffers of one field in one record batch. Their contents are not validated. */
export interface ArrowArray {
  readonly length: number;
  /** The index of the first row in the bitmaps. The other buffers start at the first row. */
  readonly bitOffset: number;
  /** Undefined if there are no nulls. */
  readonly validity: Uint8Array | undefined;
  readonly values: TypedArray;
  readonly offsets: TypedArray;
  readonly sizes: TypedArray;
  readonly typeIds: TypedArray;
  /** The data buffers of a view type. */
  readonly buffers: readonly Uint8Array[];
  readonly children: readonly ArrowArray[];
  /** The chunks of a dictionary's entries. */
  readonly dictionary: readonly ArrowArray[];
  readonly batchMetadata: Metadata | undefined;
}

/** An input as non-empty chunks of one type, which for a table is a struct. */
export interface ChunkedArray {
  readonly type: ArrowType;
  readonly chunks: readonly ArrowArray[];
  readonly metadata?: Metadata | null;
}

export const EMPTY_BUFFER = new Uint8Array(0);

export const createArray = (length: number, parts: Partial<ArrowArray>): ArrowArray => ({
  length,
  bitOffset: parts.bitOffset ?? 0,
  validity: parts.validity,
  values: parts.values ?? EMPTY_BUFFER,
  offsets: parts.offsets ?? EMPTY_BUFFER,
  sizes: parts.sizes ?? EMPTY_BUFFER,
  typeIds: parts.typeIds ?? EMPTY_BUFFER,
  buffers: parts.buffers ?? [],
  children: parts.children ?? [],
  dictionary: parts.dictionary ?? [],
  batchMetadata: parts.batchMetadata,
});

export const getFixedSize = ({ stride, listSize, byteWidth }: ArrowType): number =>
  (stride ?? listSize ?? byteWidth) as number;

export const getIntegerType = ({ signed, isSigned, bitWidth }: ArrowType): NumberType =>
  (numberTypes as Record<string, NumberType>)[`${(signed ?? isSigned) ? 'i' : 'u'}${bitWidth}`];
