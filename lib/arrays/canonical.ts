// The canonical encodings: uncompressed buffers, much as in Arrow. Builders produce them, schemes compress them, and
// every array decodes to one. They carry no logical type.

import { copySpan } from '../addon/allocate.ts';
import { BitwiseOp } from '../addon/compute-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { CompiledPredicate } from '../predicates/compiled-predicate.ts';
import { allocateBitmap, combineBits, depositBits, fillBits } from '../types/bitmaps.ts';
import { MAX_ITEMS } from '../types/limits.ts';
import { viewAsBytes } from '../types/numbers.ts';
import { type CanonicalKernels, EncodedArray } from './array.ts';
import { type BinaryBuffers, getBinaryArguments, getValueBytes, MAX_TEXT_BYTES, takeBinaryValues } from './binary.ts';
import type { PrimitiveArray } from './physical-array.ts';
import { allocateIndices, getIndices, type IndexSelection } from './selection.ts';
import { CANONICAL_SIZE } from './size-model.ts';
import {
  filterValues,
  getValueIndices,
  getVariantIndices,
  mapToChildIndices,
  takeBits,
  takeByteRanges,
  takeItemIndices,
  takeOffsets,
} from './take.ts';

/**
 * A nullable or an optional is a masked or an options array, though a nullable with no nulls may be just its values.
 * `t.repeats` and `t.lookbacks` have the canonical form of their inner type.
 */
export type CanonicalArray =
  | PrimitiveArray
  | BooleanArray
  | BinaryArray
  | CanonicalMaskedArray
  | CanonicalOptionsArray
  | CanonicalStructArray
  | CanonicalListArray
  | CanonicalVariantsArray;

abstract class CanonicalBase extends EncodedArray<CanonicalArray> implements CanonicalKernels {
  /** In scratch memory. Index -1 selects a filler (zero, empty or null), except in a variants array. */
  abstract takeOrFill(indices: Int32Array): CanonicalArray;

  /** The size by the `CANONICAL_SIZE` model. */
  abstract getCanonicalSize(): number;

  decode(start: number, end: number): CanonicalArray {
    return this.takeOrFill(allocateIndices(end - start).map((_, i) => start + i));
  }

  take(selection: IndexSelection): CanonicalArray {
    return this.takeOrFill(getIndices(selection));
  }

  /** Nested values have no order, so the only predicate that reaches them is `IS_VALID`. */
  compareAll(_predicate: CompiledPredicate, out: Span): void {
    fillBits(out, this.length, true);
  }

  getValidNumbers(): Span | undefined {
    return undefined;
  }
}

/** A bit per row, lowest first. Bits past the last row are unspecified. */
export class BooleanArray extends CanonicalBase {
  readonly kind = 'bits';
  readonly length: number;
  readonly bits: Span;

  constructor(length: number, bits: Span) {
    super();
    this.length = length;
    this.bits = bits;
  }

  takeOrFill(indices: Int32Array): BooleanArray {
    return new BooleanArray(indices.length, takeBits(this.bits, indices));
  }

  override compareAll({ compareBooleans }: CompiledPredicate, out: Span): void {
    compareBooleans?.(this.bits, this.length, out);
  }

  getCanonicalSize(): number {
    return CANONICAL_SIZE.minimum * this.length;
  }
}

/** Strings or binaries. */
export class BinaryArray extends CanonicalBase implements BinaryBuffers {
  readonly kind = 'bytes';
  readonly length: number;
  readonly offsets: Span;
  readonly data: Span;

  constructor(offsets: Span, data: Span) {
    super();
    this.length = offsets.length - 1;
    this.offsets = offsets;
    this.data = data;
  }

  override take({ indices }: Pick<IndexSelection, 'indices'>): BinaryArray {
    const { offsets, data } = takeBinaryValues(this, indices);
    return new BinaryArray(offsets, data);
  }

  takeOrFill(indices: Int32Array): BinaryArray {
    const offsets = takeOffsets(this.offsets, indices, MAX_TEXT_BYTES);
    return new BinaryArray(Span.of(offsets), takeByteRanges(this.data, this.offsets, indices, offsets));
  }

  override compareAll({ compareText }: CompiledPredicate, out: Span): void {
    compareText?.(getBinaryArguments(this), out);
  }

  getCanonicalSize(): number {
    return CANONICAL_SIZE.binary * this.length + getValueBytes(this).length;
  }

  /** A copy that outlives scratch memory. */
  copy(): BinaryArray {
    return new BinaryArray(copySpan(this.offsets), copySpan(this.data));
  }
}

/** Every row has a slot in `values`. The slot of a null is unspecified. */
export class CanonicalMaskedArray extends CanonicalBase {
  readonly kind = 'masked';
  readonly length: number;
  readonly validity: BooleanArray;
  readonly values: CanonicalArray;

  constructor(validity: BooleanArray, values: CanonicalArray) {
    super();
    this.length = validity.length;
    this.validity = validity;
    this.values = values;
  }

  override take(selection: IndexSelection): CanonicalMaskedArray {
    return new CanonicalMaskedArray(this.validity.takeOrFill(getIndices(selection)), this.values.take(selection));
  }

  takeOrFill(indices: Int32Array): CanonicalMaskedArray {
    return new CanonicalMaskedArray(this.validity.takeOrFill(indices), this.values.takeOrFill(indices));
  }

  override compareAll(predicate: CompiledPredicate, out: Span): void {
    this.values.compareAll(predicate, out);
    combineBits(BitwiseOp.and, this.length, out, this.validity.bits, out);
  }

  override getValidNumbers(): Span | undefined {
    const slots = this.values.getValidNumbers();
    if (!slots) return undefined;
    const valid = scratch.allocate(slots.byteWidth, slots.length);
    const count = filterValues(slots, this.validity.bits, slots.length, valid.array, valid.byteOffset);
    return count > 0 ? valid.slice(0, count) : undefined;
  }

  getCanonicalSize(): number {
    return this.validity.getCanonicalSize() + this.values.getCanonicalSize();
  }
}

/** `values` has only the rows whose bit is set in `present`. */
export class CanonicalOptionsArray extends CanonicalBase {
  readonly kind = 'options';
  readonly length: number;
  readonly present: BooleanArray;
  readonly values: CanonicalArray;

  constructor(present: BooleanArray, values: CanonicalArray) {
    super();
    this.length = present.length;
    this.present = present;
    this.values = values;
  }

  takeOrFill(indices: Int32Array): CanonicalOptionsArray {
    const valueIndices = getValueIndices(this.present);
    const taken = mapToChildIndices(indices, valueIndices, indices.length, (row) => row >= 0 && valueIndices[row] >= 0);
    return new CanonicalOptionsArray(this.present.takeOrFill(indices), this.values.takeOrFill(taken));
  }

  override compareAll(predicate: CompiledPredicate, out: Span): void {
    const { values } = this;
    const matches = allocateBitmap(values.length);
    if (values.length > 0) values.compareAll(predicate, matches);
    depositBits(this.present.bits, this.length, matches, values.length, out);
  }

  override getValidNumbers(): Span | undefined {
    return this.values.getValidNumbers();
  }

  getCanonicalSize(): number {
    return this.present.getCanonicalSize() + this.values.getCanonicalSize();
  }
}

const sumCanonicalSizes = (arrays: readonly CanonicalArray[]): number =>
  arrays.reduce((sum, array) => sum + array.getCanonicalSize(), 0);

/** A struct or a tuple. With no fields it also stands for the values of `never`. */
export class CanonicalStructArray extends CanonicalBase {
  readonly kind = 'struct';
  readonly length: number;
  readonly fields: readonly CanonicalArray[];

  constructor(length: number, fields: readonly CanonicalArray[]) {
    super();
    this.length = length;
    this.fields = fields;
  }

  override take(selection: IndexSelection): CanonicalStructArray {
    const fields = this.fields.map((field) => field.take(selection));
    return new CanonicalStructArray(selection.count, fields);
  }

  takeOrFill(indices: Int32Array): CanonicalStructArray {
    const fields = this.fields.map((field) => field.takeOrFill(indices));
    return new CanonicalStructArray(indices.length, fields);
  }

  getCanonicalSize(): number {
    return Math.max(CANONICAL_SIZE.minimum * this.length, sumCanonicalSizes(this.fields));
  }
}

/** Row `i` is `items[offsets[i], offsets[i + 1])`. The u32 offsets cover the items exactly. A map lists (key, value). */
export class CanonicalListArray extends CanonicalBase {
  readonly kind = 'list';
  readonly length: number;
  readonly offsets: Span;
  readonly items: CanonicalArray;

  constructor(offsets: Span, items: CanonicalArray) {
    super();
    this.length = offsets.length - 1;
    this.offsets = offsets;
    this.items = items;
  }

  takeOrFill(indices: Int32Array): CanonicalListArray {
    const offsets = takeOffsets(this.offsets, indices, MAX_ITEMS);
    const items = this.items.takeOrFill(takeItemIndices(this.offsets, indices, offsets));
    return new CanonicalListArray(Span.of(offsets), items);
  }

  getCanonicalSize(): number {
    return CANONICAL_SIZE.list * this.length + this.items.getCanonicalSize();
  }
}

/** An enum or a union, as Arrow's dense union: a byte per row says which variant holds its value. */
export class CanonicalVariantsArray extends CanonicalBase {
  readonly kind = 'variants';
  readonly length: number;
  readonly tags: Span;
  readonly variants: readonly CanonicalArray[];

  constructor(tags: Span, variants: readonly CanonicalArray[]) {
    super();
    this.length = tags.length;
    this.tags = tags;
    this.variants = variants;
  }

  takeOrFill(indices: Int32Array): CanonicalVariantsArray {
    const sourceTags = viewAsBytes(this.tags);
    const valueIndices = getVariantIndices(this);
    const tags = scratch.allocate(1, indices.length);
    const takenTags = viewAsBytes(tags);
    const counts = this.variants.map(() => 0);
    for (let i = 0; i < indices.length; i++) {
      takenTags[i] = sourceTags[indices[i]];
      counts[takenTags[i]]++;
    }
    const variants = this.variants.map((variant, tag) =>
      variant.takeOrFill(mapToChildIndices(indices, valueIndices, counts[tag], (row) => sourceTags[row] === tag)),
    );
    return new CanonicalVariantsArray(tags, variants);
  }

  getCanonicalSize(): number {
    return this.tags.byteLength + sumCanonicalSizes(this.variants);
  }
}
