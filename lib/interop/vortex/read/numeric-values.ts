import type { TypedArray } from '../../../addon/memory-kernels.ts';
import { withScratch } from '../../../addon/scratch.ts';
import { Span } from '../../../addon/span.ts';
import type { PhysicalArray } from '../../../arrays/physical-array.ts';
import { AlpArray } from '../../../encodings/alp.ts';
import { CachedChild } from '../../../encodings/cached-child.ts';
import { DictionaryArray } from '../../../encodings/dictionary.ts';
import type { LogicalArray } from '../../../encodings/logical-array.ts';
import { createNumericArray } from '../../../encodings/numeric.ts';
import { slicePhysical } from '../../../encodings/sliced.ts';
import { stripNullable } from '../../../types/type-parts.ts';
import { addFieldPath } from '../../field-errors.ts';
import { checkIntegerRange } from '../../integers.ts';
import type { DType } from '../format/dtype.ts';
import { Bitmap, type Validity } from './bitmap.ts';
import { ImportedArray, type ImportedValues } from './imported-array.ts';
import { concatPhysical, DerivedArray, resizeIntegers } from './integer-ops.ts';

/** Checks the integers of a date32, a time or a decimal as they are read. */
class RangeCheckedArray extends DerivedArray {
  private readonly dtype: DType;
  private readonly validity: Validity;

  constructor(source: PhysicalArray, dtype: DType, validity: Validity) {
    super(source);
    this.dtype = dtype;
    this.validity = validity;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { type, path = '' } = this.dtype;
    const values = new Span(out, byteOffset, this.byteWidth, end - start);
    const isNull = (row: number): boolean => this.validity?.get(start + row) === 0;
    this.source.read(start, end, out, byteOffset);
    try {
      if (start < end) withScratch(() => checkIntegerRange(values, stripNullable(type), path, isNull));
    } catch (error) {
      throw addFieldPath(error, path);
    }
  }
}

/** Booleans, and every type that is stored as one number. */
export class NumericValues implements ImportedValues {
  readonly length: number;
  readonly physical: PhysicalArray;
  /** Shared by all the chunks that use these values as their dictionary. */
  private entries: CachedChild | undefined = undefined;

  constructor(physical: PhysicalArray) {
    this.length = physical.length;
    this.physical = physical;
  }

  slice(start: number, end: number): NumericValues {
    return new NumericValues(slicePhysical(this.physical, start, end));
  }

  take(indices: PhysicalArray): NumericValues {
    // From the second chunk on, the entries are cached, even if each chunk is read whole.
    this.entries?.getCached();
    this.entries ??= new CachedChild(this.physical);
    return new NumericValues(new DictionaryArray(this.entries, indices));
  }

  concat(chunks: readonly NumericValues[]): NumericValues {
    return new NumericValues(concatPhysical(chunks.map(({ physical }) => physical)));
  }

  toLogical(dtype: DType, validity?: Validity): LogicalArray {
    const { physical } = this;
    const type = stripNullable(dtype.type);
    switch (type.kind) {
      case 'bool':
        return Bitmap.from(physical).toLogical();
      case 'date':
        // A Date is stored as f64, and ALP with both exponents 0 is the conversion from i64.
        return createNumericArray(type, new AlpArray(8, 0, 0, physical, undefined));
      case 'time':
        return createNumericArray(type, new RangeCheckedArray(resizeIntegers(physical, 8, true), dtype, validity));
      case 'date32':
      case 'decimal':
        return createNumericArray(type, new RangeCheckedArray(physical, dtype, validity));
      default:
        return createNumericArray(type, physical);
    }
  }
}

export const importPhysical = (physical: PhysicalArray, validity?: Validity): ImportedArray =>
  new ImportedArray(new NumericValues(physical), validity);

/** `array` must have been parsed with a data type that has a `ptype`. */
export const getPhysical = (array: ImportedArray): PhysicalArray => (array.values as NumericValues).physical;
