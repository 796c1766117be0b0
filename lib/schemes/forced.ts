// Encoders that use one encoding whether or not it is the smallest.

import type { TypedArray } from '../addon/memory-kernels.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import type { ByteWidth, HighBits, Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { decodeValues, PhysicalArray, raw } from '../arrays/physical-array.ts';
import type { References } from '../encodings/bit-packing-params.ts';
import { NumericKind } from '../types/numbers.ts';
import { chooseParams, encodeBitPacked, type PackingScope, ReferenceMode } from './bit-packing-params.ts';
import { type Compressor, SchemeInput } from './compressor.ts';
import { editions } from './editions.ts';
import { addReferences, encodeFrameOfReference } from './frame-of-reference.ts';
import { createNumericScheme, type PhysicalEncoder } from './numeric.ts';
import { createCompressor, defaultSchemes } from './registry.ts';

const forcingCompressors = new WeakMap<PhysicalEncoder, Compressor>();

/** `encode` encodes the user's numbers. Its children are compressed as usual. */
export function getForcingCompressor(encode: PhysicalEncoder): Compressor {
  const compressor =
    forcingCompressors.get(encode) ??
    createCompressor(editions.latest, defaultSchemes, 'fast', [createNumericScheme(encode)]);
  forcingCompressors.set(encode, compressor);
  return compressor;
}

/** A negative number is packed as the large unsigned integer that has its bits, and comes back unchanged. */
export const createBitPackedEncoder =
  (scope: PackingScope): PhysicalEncoder =>
  ({ compressor, values }) => {
    const unsigned = new SchemeInput(compressor, values, NumericKind.unsigned);
    return encodeBitPacked(unsigned, chooseParams(unsigned, scope, ReferenceMode.zero));
  };

export const createFrameOfReferenceEncoder =
  (scope: PackingScope): PhysicalEncoder =>
  (input) =>
    encodeFrameOfReference(input, chooseParams(input, scope, ReferenceMode.best));

/** Values less their references, which is stored raw. They are subtracted straight into the output. */
class RawDifferencesArray extends PhysicalArray {
  override readonly encoding = raw;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly values: Span;
  private readonly references: References;

  constructor(values: Span, references: References) {
    super();
    this.byteWidth = values.byteWidth;
    this.length = values.length;
    this.values = values;
    this.references = references;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { perBlock, span } = this.references;
    const values = this.values.slice(start, end);
    // biome-ignore format: an array and its offset belong together
    numericKernels.applyReferences(this.byteWidth, start, end, 1, perBlock, span.array, span.byteOffset,
      values.array, values.byteOffset, out, byteOffset);
  }

  get(row: number, high?: HighBits): number {
    return withScratch(() => decodeValues(this, row, row + 1).get(0, high));
  }

  protected override listFields(): SerializedField[] {
    return [
      { byteLength: this.values.byteLength, writeTo: (out, byteOffset) => this.read(0, this.length, out, byteOffset) },
    ];
  }
}

/** The references are minimums, and the differences stay as wide as the values. */
export const createUnpackedEncoder =
  (scope: PackingScope): PhysicalEncoder =>
  (input) => {
    const { values, stats } = input;
    const references: References = scope === 'block' ? stats.getBlockMinimums() : { perBlock: 0, span: stats.min };
    return addReferences(input, references, new RawDifferencesArray(values, references));
  };
