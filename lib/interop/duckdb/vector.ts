// Copies canonical arrays to DuckDB's vectors.
import type { LogicalType, Vector } from '@duckdb/node-bindings';
import { isSharedArrayBuffer } from '#platform';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { BooleanArray, type CanonicalArray } from '../../arrays/canonical.ts';
import { countTrue, getValidity, getValidValues, hasValidity } from '../../arrays/nulls.ts';
import { getValueIndices } from '../../arrays/take.ts';
import { allocateBitmap, depositBits, getBit, getBitmapByteLength } from '../../types/bitmaps.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { duckdb } from './bindings.ts';

/** The rows of a vector. DuckDB gives each null a slot, and expects the children of a null to be null too. */
export interface VectorSlots {
  readonly length: number;
  /** Undefined if no slot is null. */
  readonly validity?: BooleanArray;
}

/** Writes the values of one lanepack type. */
export interface VectorWriter {
  readonly logicalType: LogicalType;
  /**
   * `values` has no nulls, and a row for each slot that is not null. Numbers and booleans may instead have a row for
   * every slot. It may allocate scratch memory.
   */
  write(vector: Vector, values: CanonicalArray, slots: VectorSlots): void;
}

export const isValidSlot = ({ validity }: VectorSlots, slot: number): boolean =>
  !validity || getBit(validity.bits, slot) === 1;

export function copyToScratch(span: Span): Span {
  const copy = scratch.allocate(span.byteWidth, span.length);
  span.writeTo(copy.array, copy.byteOffset);
  return copy;
}

function copyBytes(copy: typeof duckdb.copy_data_to_vector, vector: Vector, span: Span): void {
  const { array, byteOffset, byteLength } = isSharedArrayBuffer(span.array.buffer) ? copyToScratch(span) : span;
  if (byteLength > 0) copy(vector, 0, array.buffer as ArrayBuffer, array.byteOffset + byteOffset, byteLength);
}

export const copyToVector = (vector: Vector, data: Span): void => copyBytes(duckdb.copy_data_to_vector, vector, data);

/** Numbers, booleans or limbs with a row for every slot. */
export const expandToSlots = (values: CanonicalArray, { length, validity }: VectorSlots): CanonicalArray =>
  validity && values.length < length ? values.takeOrFill(getValueIndices(validity)) : values;

/** `slots`, where the nth that is not null also takes the nth bit of `present`. */
function narrowSlots({ length, validity }: VectorSlots, present: BooleanArray): VectorSlots {
  if (!validity) return { length, validity: present };
  const bits = allocateBitmap(length);
  depositBits(validity.bits, length, present.bits, present.length, bits);
  return { length, validity: new BooleanArray(length, bits) };
}

/** DuckDB follows offsets and pointers without checks, so the lengths that they derive from are checked here. */
function checkLength({ length }: CanonicalArray, slots: VectorSlots): void {
  const expected = slots.validity ? countTrue(slots.validity) : slots.length;
  if (length !== expected) throw createCorruptionError(`an array has ${length} values, expected ${expected}`);
}

/** `array` has a row, which may be null, for each of `parentSlots` that is not null. */
export function writeVector(
  writer: VectorWriter,
  vector: Vector,
  array: CanonicalArray,
  parentSlots: VectorSlots,
): void {
  let [values, slots] = [array, parentSlots];
  checkLength(values, slots);
  while (hasValidity(values)) {
    const hasSlots = values.kind === 'masked' && !slots.validity && ['numbers', 'bits'].includes(values.values.kind);
    slots = narrowSlots(slots, getValidity(values));
    values = hasSlots ? values.values : getValidValues(values);
    if (!hasSlots) checkLength(values, slots);
  }
  writer.write(vector, values, slots);
  if (!slots.validity || slots.length === 0) return;
  duckdb.vector_ensure_validity_writable(vector);
  copyBytes(
    duckdb.copy_data_to_vector_validity,
    vector,
    slots.validity.bits.slice(0, getBitmapByteLength(slots.length)),
  );
}
