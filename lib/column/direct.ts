// `lanepack/encodings`: applies one encoding, whether or not it is the smallest.

import type { TypedArray } from '../addon/memory-kernels.ts';
import {
  createBitPackedEncoder,
  createFrameOfReferenceEncoder,
  createUnpackedEncoder,
  getForcingCompressor,
} from '../schemes/forced.ts';
import type { PhysicalEncoder } from '../schemes/numeric.ts';
import { writeFile } from '../serde/write.ts';
import { NumericKind } from '../types/numbers.ts';
import { readOptions } from '../types/options.ts';
import { stripNullable } from '../types/type.ts';
import { Column } from './column.ts';
import { readTrustedData } from './column-data.ts';
import { createJob } from './compression-job.ts';
import type { CompressOptions } from './options.ts';
import type { ArrayFor } from './row-types.ts';

export type EncodeOptions = Pick<CompressOptions, 'type' | 'validity'>;

export interface FoROptions extends EncodeOptions {
  /** With false, the differences are left unpacked. */
  packed?: boolean;
}

type Integers = Exclude<TypedArray, Float32Array | Float64Array> | readonly (number | bigint | null)[];
type EncodeFunction<Options> = <A extends Integers>(values: A, options?: Options) => Column<A[number], ArrayFor<A>>;

/** The function accepts `packed` only if there is an `unpackedEncoder`. */
function createEncodeFunction(
  name: string,
  encoder: PhysicalEncoder,
  unpackedEncoder?: PhysicalEncoder,
): EncodeFunction<FoROptions> {
  const optionNames: (keyof FoROptions)[] = unpackedEncoder ? ['type', 'validity', 'packed'] : ['type', 'validity'];
  return (values, options) => {
    const { type, validity, packed } = readOptions(name, options, optionNames);
    const job = createJob(values, { type, validity, level: 'fast' });
    const element = stripNullable(job.descriptor.type);
    if (element.kind !== 'number' || element.numericKind === NumericKind.float) {
      throw new TypeError(
        `This encoding holds integers, not ${element.name}: pass an integer typed array or declare a type`,
      );
    }
    const compressor = getForcingCompressor((packed === false && unpackedEncoder) || encoder);
    return new Column(readTrustedData(writeFile({ ...job, compressor })));
  };
}

/** Frame-of-reference. */
export const FoR: Record<'encode' | 'encodeChunked', EncodeFunction<FoROptions>> = {
  /** One reference and one bit width for each row group. */
  encode: createEncodeFunction(
    'FoR.encode',
    createFrameOfReferenceEncoder('allBlocks'),
    createUnpackedEncoder('allBlocks'),
  ),
  /** A reference and a bit width for each 1,024 values. */
  encodeChunked: createEncodeFunction(
    'FoR.encodeChunked',
    createFrameOfReferenceEncoder('block'),
    createUnpackedEncoder('block'),
  ),
};

export const BitPacked: Record<'encode' | 'encodeBlocked', EncodeFunction<EncodeOptions>> = {
  /** One bit width for each row group. */
  encode: createEncodeFunction('BitPacked.encode', createBitPackedEncoder('allBlocks')),
  /** A bit width for each 1,024 values. */
  encodeBlocked: createEncodeFunction('BitPacked.encodeBlocked', createBitPackedEncoder('block')),
};
