import { allocateKernelMemory } from '../../addon/load.ts';
import { scratch } from '../../addon/scratch.ts';
import { KERNEL_FAILURE, SYMBOL_TABLE_BYTES, textKernels } from '../../addon/text-kernels.ts';
import { getBinaryArguments, getValueBytes } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { FsstArray, fsst } from '../../encodings/text/fsst.ts';
import type { Compressor, LogicalScheme } from '../compressor.ts';
import { createTextChunk } from './bounds.ts';
import { contiguousTextScheme, encodeContiguous } from './contiguous.ts';

/** Below this size, training takes longer than all other work on the text, and the table cancels much of the saving. */
const MIN_BYTES = 4096;
/** The codes must be smaller than this fraction of the text to be worth decoding. */
const MAX_SIZE_FRACTION = 0.9;

/** Training costs far more per byte than encoding, so it uses only a part of even a small text. */
const getSampleByteLength = (byteLength: number): number =>
  Math.min(Math.max(Math.floor(byteLength / 40), 2048), 32 << 10);

/** Allocated on first use, outside scratch memory so that it stays in the cache from one field to the next. */
let workspace: Uint8Array | undefined;

export function encodeFsst(canonical: BinaryArray, isString: boolean, compressor: Compressor): FsstArray | undefined {
  const byteLength = getValueBytes(canonical).length;
  if (byteLength < MIN_BYTES) return undefined;
  workspace ??= allocateKernelMemory(textKernels.getFsstWorkspaceSize());
  const buffers = getBinaryArguments(canonical);
  const table = scratch.allocate(1, SYMBOL_TABLE_BYTES);
  const ratio = textKernels.trainFsst(
    ...buffers,
    getSampleByteLength(byteLength),
    table.array,
    table.byteOffset,
    workspace,
    0,
  );
  if (ratio > MAX_SIZE_FRACTION) return undefined;
  const lengths = scratch.allocate(4, canonical.length);
  const codes = scratch.allocate(1, Math.floor(byteLength * MAX_SIZE_FRACTION));
  // biome-ignore format: an array and its offset belong together
  const codeCount = textKernels.encodeFsst(...buffers, table.array, table.byteOffset, workspace, 0,
    lengths.array, lengths.byteOffset, codes.length, codes.array, codes.byteOffset);
  if (codeCount === KERNEL_FAILURE) return undefined;
  return new FsstArray(table, encodeContiguous(lengths, codes.slice(0, codeCount), false, compressor), isString);
}

/** For text in which substrings of up to 8 bytes recur. */
export const fsstScheme: LogicalScheme<BinaryArray> = {
  name: 'fsst',
  encodings: [fsst],
  kinds: ['string', 'binary'],
  compress(canonical, type, compressor) {
    const array = encodeFsst(canonical, type.kind === 'string', compressor);
    if (!array) return undefined;
    const contiguous =
      array.byteLength > getValueBytes(canonical).length && contiguousTextScheme.compress(canonical, type, compressor);
    return contiguous && contiguous.array.byteLength <= array.byteLength
      ? contiguous
      : createTextChunk(array, canonical);
  },
};
