// The parts of a compressed field that can be encoded again, against another field.

import type { Span } from '../../addon/span.ts';
import type { CanonicalKernels, EncodedArray } from '../../arrays/array.ts';
import { decodeValues, type PhysicalArray } from '../../arrays/physical-array.ts';
import { BitmapArray } from '../../encodings/bitmap.ts';
import { FlagsArray } from '../../encodings/cross-column/flags.ts';
import { unpackFlags } from '../../encodings/cross-column/keys.ts';
import type { LogicalArray } from '../../encodings/logical-array.ts';
import { MaskedArray } from '../../encodings/masked.ts';
import { OptionsArray } from '../../encodings/nested/options.ts';
import { StructArray } from '../../encodings/nested/struct.ts';
import { createNumericArray, NumericArray } from '../../encodings/numeric.ts';
import { TextDictionaryArray } from '../../encodings/text/dictionary.ts';
import { getEncodedKind, NumericKind } from '../../types/numbers.ts';

/** Numbers, dictionary codes or the bits of a bitmap, with one value for each row that `selectors` select. */
export interface Target {
  readonly fieldIndex: number;
  readonly kind: 'numbers' | 'codes' | 'flags';
  readonly numericKind: NumericKind;
  readonly length: number;
  /** The size of the current encoding. */
  readonly byteLength: number;
  /** The options arrays around the target, outermost first. */
  readonly parents: readonly OptionsArray[];
  /** The result may lie in scratch memory. */
  decode(start: number, end: number): Span;
  /** Has the same values, and borrows no scratch memory. */
  replacement?: PhysicalArray;
}

/** Builds an array again, with the replacements that its targets have by then. */
type Rebuild<A> = () => A;

/** Lists the targets of one field. The last one has its values, unless it is a struct. */
export class FieldTargets {
  readonly targets: Target[] = [];
  readonly rebuild: Rebuild<LogicalArray>;
  private readonly fieldIndex: number;

  constructor(fieldIndex: number, array: LogicalArray) {
    this.fieldIndex = fieldIndex;
    this.rebuild = this.visitArray(array, []);
  }

  private visitArray(array: LogicalArray, parents: readonly OptionsArray[]): Rebuild<LogicalArray> {
    if (array instanceof BitmapArray) return this.visitBitmap(array, parents);
    if (array instanceof NumericArray) {
      const physical = this.visitPhysical(array.physical, 'numbers', getEncodedKind(array.physicalType), parents);
      return () => createNumericArray(array.type, physical());
    }
    if (array instanceof TextDictionaryArray) {
      const codes = this.visitPhysical(array.codes, 'codes', NumericKind.unsigned, parents);
      return () => new TextDictionaryArray(array.entries, codes());
    }
    if (array instanceof MaskedArray) {
      const [validity, values] = [this.visitBitmap(array.validity, parents), this.visitArray(array.values, parents)];
      return () => new MaskedArray(array.type, validity(), values());
    }
    if (array instanceof OptionsArray) {
      const present = this.visitBitmap(array.storedBitmap, parents);
      const values = this.visitArray(array.values, [...parents, array]);
      return () => new OptionsArray(array.type, present(), values());
    }
    if (!(array instanceof StructArray)) return () => array;
    const fields = array.fields.map((field) => this.visitArray(field, parents));
    return () =>
      new StructArray(
        array.type,
        array.length,
        fields.map((rebuild) => rebuild()),
      );
  }

  private visitPhysical(
    array: PhysicalArray,
    kind: Target['kind'],
    numericKind: NumericKind,
    parents: readonly OptionsArray[],
  ): Rebuild<PhysicalArray> {
    const target = this.addTarget(array, {
      kind,
      numericKind,
      parents,
      decode: (start, end) => decodeValues(array, start, end),
    });
    return () => target.replacement ?? array;
  }

  private visitBitmap(array: BitmapArray, parents: readonly OptionsArray[]): Rebuild<BitmapArray> {
    const decode = (start: number, end: number): Span => unpackFlags(array.decode(start, end));
    const target = this.addTarget(array, { kind: 'flags', numericKind: NumericKind.unsigned, parents, decode });
    return () => (target.replacement ? new BitmapArray(array.length, new FlagsArray(target.replacement)) : array);
  }

  private addTarget(
    { length, byteLength }: EncodedArray<CanonicalKernels>,
    properties: Pick<Target, 'kind' | 'numericKind' | 'parents' | 'decode'>,
  ): Target {
    const target = { fieldIndex: this.fieldIndex, length, byteLength, ...properties };
    this.targets.push(target);
    return target;
  }
}
