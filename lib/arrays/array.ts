// The interface of every array, compressed or not.
import type { TypedArray } from '../addon/memory-kernels.ts';
import type { Span } from '../addon/span.ts';
import type { CompiledPredicate } from '../predicates/compiled-predicate.ts';
import type { IndexSelection } from './selection.ts';
import type { SumAccumulator } from './sum-accumulator.ts';

/** A serialized layout. Files hold the tag; editions and `explain` use the id. */
export interface Encoding {
  readonly id: string;
  readonly tag: number;
}

/** Bytes whose size is known before they are produced: a Span, or values that are bit-packed only when written. */
export interface LazyBuffer {
  readonly byteLength: number;
  writeTo(out: TypedArray, byteOffset: number): void;
}

/** One item of a serialized array: a varint, a buffer or a child array. */
export type SerializedField = number | LazyBuffer | EncodedArray;

export interface FieldWriter {
  writeByte(value: number): void;
  writeField(field: SerializedField): void;
}

function getVarintByteLength(value: number): number {
  let byteLength = 1;
  for (let limit = 128; value >= limit; limit *= 128) byteLength++;
  return byteLength;
}

export function getFieldsByteLength(fields: readonly SerializedField[]): number {
  let byteLength = 0;
  for (const field of fields) byteLength += typeof field === 'number' ? getVarintByteLength(field) : field.byteLength;
  return byteLength;
}

/** The kernels that every canonical (uncompressed) array has. The fallbacks of `EncodedArray` decode, and call them. */
export interface CanonicalKernels {
  /** Writes a bit for each row. May allocate scratch memory. */
  compareAll(predicate: CompiledPredicate, out: Span): void;
  /** The numbers that are not null, in order; undefined if there are none. May allocate scratch memory. */
  getValidNumbers(): Span | undefined;
}

interface SerializedLayout {
  readonly fields: readonly SerializedField[];
  readonly byteLength: number;
}

/**
 * Rows in some encoding. An encoding overrides a compute method only where it can beat the decoding fallback. Callers
 * pass non-empty ranges inside the array; an index that comes from the data is checked where it is used. Every method
 * may allocate scratch memory, which the caller releases.
 */
export abstract class EncodedArray<Canonical extends CanonicalKernels = CanonicalKernels> {
  abstract readonly length: number;
  /** Undefined for an array that has no serialized form, such as a lazy filter or cast. */
  declare readonly encoding?: Encoding;
  declare private layout?: SerializedLayout;

  /** The result may borrow scratch memory or this array's buffers. */
  abstract decode(start: number, end: number): Canonical;

  /** Decodes the selected rows. The result may borrow scratch memory. */
  abstract take(selection: IndexSelection): Canonical;

  /** Writes a bit for each of rows `[start, end)`, set where the row matches. A null matches nothing. */
  compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    this.decode(start, end).compareAll(predicate, out);
  }

  /** Adds the numbers in rows `[start, end)` that are not null. */
  sum(accumulator: SumAccumulator, start: number, end: number): void {
    const values = this.decode(start, end).getValidNumbers();
    if (values) accumulator.add(values);
  }

  /** The fields that follow the tag, in the order in which the encoding's `parse` reads them. */
  protected listFields?(): readonly SerializedField[];

  private computeLayout(): SerializedLayout {
    if (!this.listFields) throw new TypeError(`A ${this.constructor.name} must be compressed before it is serialized`);
    const fields = this.listFields();
    const layout = { fields, byteLength: 1 + getFieldsByteLength(fields) };
    this.layout = layout;
    return layout;
  }

  get serializedFields(): readonly SerializedField[] {
    return (this.layout ?? this.computeLayout()).fields;
  }

  /** The exact serialized size, which is known before anything is packed. */
  get byteLength(): number {
    return (this.layout ?? this.computeLayout()).byteLength;
  }

  serialize(writer: FieldWriter): void {
    writer.writeByte((this.encoding as Encoding).tag);
    for (const field of this.serializedFields) writer.writeField(field);
  }
}
