import { allocateSpan, copySpan } from '../../addon/allocate.ts';
import { numericKernels } from '../../addon/numeric-kernels.ts';
import { type ByteWidth, Span } from '../../addon/span.ts';
import type { BinaryArray, BooleanArray, CanonicalArray, CanonicalListArray } from '../../arrays/canonical.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import type { SizeLimit } from '../../types/max-bytes.ts';
import type { ColumnMetadata } from '../../types/metadata.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import type { Type } from '../../types/type.ts';
import { joinPath } from '../field-errors.ts';
import { castIntegers } from '../integers.ts';
import { EntryKey } from './column-metadata.ts';
import { type ArrowField, type ArrowType, getTypeName } from './schema.ts';

/** Bytes that are produced directly in the output, once that is allocated. `output` is the whole of its buffer. */
export interface LazyBuffer {
  readonly byteLength: number;
  write(output: Uint8Array<ArrayBuffer>, byteOffset: number): void;
}

export type BodyBuffer = Uint8Array | LazyBuffer;

/** One field of one record batch. */
export interface ArrayBuffers {
  readonly length: number;
  readonly nullCount: number;
  /** Undefined for a type that has no validity bitmap. */
  readonly validity: Uint8Array | undefined;
  /** Those after the validity bitmap. */
  readonly buffers: readonly BodyBuffer[];
  readonly children: readonly ArrayBuffers[];
  /** For a view type: how many of `buffers` follow the views. */
  readonly variadicBufferCount?: number;
}

/**
 * Arrow has a slot for each null, which a canonical array may omit. This maps each slot to its row, or to -1 for a null
 * slot. Every row occurs, in order. Undefined if there are no null slots.
 */
export type Slots = Int32Array | undefined;

/** Shared by the writers of one record batch. */
export interface BatchState {
  readonly metadata: Map<string, string>;
  readonly limit: SizeLimit;
}

/** The result does not borrow scratch memory. */
export type WriteArray = (canonical: CanonicalArray, slots: Slots, state: BatchState) => ArrayBuffers;

/** As `WriteArray`, for the rows `entries[codes[i]]`. Every entry must be used, and the first uses must be in order. */
export type WriteCodes = (entries: CanonicalArray, codes: Int32Array, slots: Slots, state: BatchState) => ArrayBuffers;

/** Writes values that are not null. */
export interface ValueWriter {
  /** Set for a dictionary. */
  readonly writeCodes?: WriteCodes;
  readonly type: ArrowType;
  readonly write: WriteArray;
  /** Whether Arrow's buffers are those of the canonical array, so that a column chunk can be decoded into them. */
  readonly isCanonical?: boolean;
  /** Whether a null slot is written as a value. It can only stand for a row whose parent is null. */
  readonly lacksNulls?: boolean;
}

export interface FieldWriter {
  readonly field: ArrowField;
  readonly write: WriteArray;
  readonly isCanonical: boolean;
  readonly writeCodes: WriteCodes | undefined;
}

/** Shared by the writers of one schema. */
export interface SchemaState {
  /** The fields so far that store a presence bitmap in each record batch's metadata. */
  presenceKeyCount: number;
  /** The fields so far whose Arrow type is not final until all their rows have been written. */
  adaptiveFieldCount: number;
  /** A function that completes each dictionary. One comes before those of the dictionaries inside its values. */
  readonly dictionaries: ((state: BatchState) => ArrayBuffers)[];
}

/** The position of a field in the schema. */
export interface WriterContext {
  /** The Arrow name, unless `metadata` has another. */
  readonly name: string;
  /** The dotted name that errors use. */
  readonly path: string;
  readonly metadata: ColumnMetadata | undefined;
  /** Whether the field may be given null slots. */
  readonly hasNullSlots: boolean;
  readonly schema: SchemaState;
}

export type FieldWriterFactory = (type: Type, context: WriterContext) => FieldWriter;

/** `metadataName` is the name of the child in the column's metadata. */
export const getChildContext = (
  { path, metadata, schema }: WriterContext,
  name: string,
  metadataName: string,
  hasNullSlots: boolean,
): WriterContext => ({
  name,
  path: joinPath(path, name),
  metadata: metadata?.children.get(metadataName),
  hasNullSlots,
  schema,
});

export const getEntry = ({ metadata }: WriterContext, key: string): string | undefined => metadata?.entries.get(key);

export const getFieldName = (context: WriterContext): string => getEntry(context, EntryKey.name) ?? context.name;

/** The first of `typeIds`, unless the metadata names one of the others. */
export function selectTypeId(context: WriterContext, ...typeIds: number[]): number {
  const name = getEntry(context, EntryKey.type);
  return (name !== undefined && typeIds.find((typeId) => getTypeName(typeId) === name)) || typeIds[0];
}

const NO_NULLS = new Uint8Array(0);

export const createBuffers = (
  length: number,
  buffers: readonly BodyBuffer[],
  children: readonly ArrayBuffers[] = [],
): ArrayBuffers => ({ length, nullCount: 0, validity: NO_NULLS, buffers, children });

export const withNulls = (array: ArrayBuffers, validity: Uint8Array, nullCount: number): ArrayBuffers => ({
  ...array,
  nullCount,
  validity,
});

/** Marks each null slot as a null, if the array has a validity bitmap. The other slots number `valueCount`. */
export function markNullSlots(array: ArrayBuffers, slots: Slots, valueCount: number): ArrayBuffers {
  if (!slots || !array.validity) return array;
  const validity = new Uint8Array((slots.length + 7) >>> 3);
  for (let i = 0; i < slots.length; i++) validity[i >>> 3] |= (~slots[i] >>> 31) << (i & 7);
  return withNulls(array, validity, slots.length - valueCount);
}

/** Without those of the children. */
export const getBuffersByteLength = ({ validity, buffers }: ArrayBuffers): number =>
  buffers.reduce((total, { byteLength }) => total + byteLength, validity?.length ?? 0);

export const getSlotCount = (canonical: CanonicalArray, slots: Slots): number => slots?.length ?? canonical.length;

export const expandSlots = (canonical: CanonicalArray, slots: Slots): CanonicalArray =>
  slots ? canonical.takeOrFill(slots) : canonical;

export const copyBytes = (span: Span): Uint8Array => viewAsBytes(copySpan(span));

/** A copy of signed integers that has another byte width. */
export const copyIntegers = (values: Span, byteWidth: ByteWidth): Uint8Array =>
  values.byteWidth === byteWidth
    ? copyBytes(values)
    : viewAsBytes(castIntegers(values, allocateSpan(byteWidth, values.length)));

export function copyBitmap({ length, bits }: BooleanArray): Uint8Array {
  const copy = copyBytes(bits.slice(0, (length + 7) >>> 3));
  numericKernels.copyBits(0, length, copy, 0, copy, 0);
  return copy;
}

/** As i32 that start at zero. A null slot is empty. */
export function getSlotOffsets({ length, offsets }: BinaryArray | CanonicalListArray, slots: Slots): Span {
  const first = offsets.get(0);
  if (!slots && first === 0) return offsets;
  const output = allocateIndices((slots?.length ?? length) + 1);
  output[0] = 0;
  for (let i = 1; i < output.length; i++) {
    const row = slots ? slots[i - 1] : i - 1;
    output[i] = row < 0 ? output[i - 1] : offsets.get(row + 1) - first;
  }
  return Span.of(output);
}
