import type { PhysicalArray } from '../../../arrays/physical-array.ts';
import type { LogicalArray } from '../../../encodings/logical-array.ts';
import { MaskedArray } from '../../../encodings/masked.ts';
import { NullArray } from '../../../encodings/nested/options.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import type { DType } from '../format/dtype.ts';
import { fillNullsWithZero, intersectValidity, toValidity, type Validity } from './bitmap.ts';
import { concatPhysical, createConstant, resizeIntegers, takeLazily } from './integer-ops.ts';

/** The values of an array, with a slot for each null. Numeric, text, struct and list types each have an implementation. */
export interface ImportedValues {
  readonly length: number;
  /** The range is not empty. */
  slice(start: number, end: number): ImportedValues;
  /** `indices` have a byte width of at most 4, and are bounds-checked when they are used. */
  take(indices: PhysicalArray): ImportedValues;
  /** `chunks[0]` is `this`, and no chunk is empty. */
  concat(chunks: readonly this[]): ImportedValues;
  toLogical(dtype: DType, validity?: Validity): LogicalArray;
}

/** A Vortex array in lanepack's encodings. `values` borrows the file, and `validity` merges the nulls of every child. */
export class ImportedArray {
  readonly length: number;
  readonly values: ImportedValues;
  readonly validity: Validity;

  constructor(values: ImportedValues, validity?: Validity) {
    this.length = values.length;
    this.values = values;
    this.validity = validity;
  }

  static concat(arrays: readonly ImportedArray[]): ImportedArray {
    const chunks = arrays.filter(({ length }) => length > 0);
    if (chunks.length < 2) return chunks[0] ?? arrays[0];
    const validity = chunks.some((chunk) => chunk.validity)
      ? toValidity(concatPhysical(chunks.map((chunk) => chunk.validity ?? createConstant(1, 1, chunk.length))))
      : undefined;
    return new ImportedArray(chunks[0].values.concat(chunks.map(({ values }) => values)), validity);
  }

  applyValidity(validity: Validity): ImportedArray {
    return validity ? new ImportedArray(this.values, intersectValidity(this.validity, validity)) : this;
  }

  slice(start: number, end: number): ImportedArray {
    if (end - start === this.length) return this;
    return new ImportedArray(this.values.slice(start, end), this.validity?.slice(start, end));
  }

  /** A null index gives a null row. */
  take(indices: PhysicalArray, indexValidity?: Validity): ImportedArray {
    const byteWidth = indices.byteWidth === 8 ? 4 : indices.byteWidth;
    const filled = resizeIntegers(fillNullsWithZero(indices, indexValidity), byteWidth);
    const validity = this.validity && toValidity(takeLazily(this.validity, filled));
    return new ImportedArray(this.values.take(filled), intersectValidity(validity, indexValidity));
  }

  toLogical(dtype: DType): LogicalArray {
    const { type } = dtype;
    const { validity, length } = this;
    if (type.kind === 'nullable' && type.inner.kind === 'never') return new NullArray(type, length);
    const values = this.values.toLogical(dtype, validity);
    if (!validity || length === 0) return values;
    if (type.kind === 'nullable') return new MaskedArray(type, validity.toLogical(), values);
    throw createCorruptionError(`an array of ${type.name} has ${length - validity.countTrue()} nulls, expected 0`);
  }
}

/** Looks up `codes` in a dictionary. `entryCount` may be 0 if every code is null; `entries` is then a placeholder. */
export function takeEntries(entries: ImportedArray, entryCount: number, codes: PhysicalArray, validity: Validity) {
  const validCount = entryCount > 0 ? 0 : (validity?.countTrue() ?? codes.length);
  if (validCount === 0) return entries.take(codes, validity);
  throw createCorruptionError(`an empty dictionary has ${validCount} codes that are not null, expected 0`);
}
