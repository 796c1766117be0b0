// Adds each encoding to a batch. Packed blocks are copied unchanged, and the small children are decoded on the CPU.

import { emitValues } from '../arrays/batched-array.ts';
import { BLOCK_ROWS, countBlocks, type PhysicalArray, raw } from '../arrays/physical-array.ts';
import type { RowRange } from '../arrays/selection.ts';
import type { RowGroupSlice } from '../column/slices.ts';
import { type AlpArray, alp } from '../encodings/alp.ts';
import { getPowerOfTen } from '../encodings/alp-range.ts';
import { type BitPackedArray, bitPacked, bitPackedV2 } from '../encodings/bit-packed.ts';
import { type ConstantArray, constant } from '../encodings/constant.ts';
import { crossColumnEncodings } from '../encodings/cross-column/registry.ts';
import { type DictionaryArray, dictionary } from '../encodings/dictionary.ts';
import { FrameOfReferenceArray, frameOfReference, frameOfReferenceV2 } from '../encodings/frame-of-reference.ts';
import { splitValidity } from '../encodings/masked.ts';
import { LANE_ROW_BYTES } from '../encodings/packed-reader.ts';
import { LanepackError } from '../types/errors.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { SliceField } from './batch-layout.ts';
import type { BatchWriter } from './batch-writer.ts';
import { RAW_BIT_WIDTH } from './common-shader.ts';

type ArrayWriter<T extends PhysicalArray> = (batch: BatchWriter, array: T, range: RowRange) => void;

const offsets = new Uint32Array(countBlocks(ROW_GROUP_ROWS) + 1);

function writeRaw(batch: BatchWriter, array: PhysicalArray, { start, end }: RowRange): void {
  batch.setNumber(SliceField.bitWidth, RAW_BIT_WIDTH);
  batch.setBuffer(SliceField.data, emitValues(batch.list, array, start, end));
}

/** Every block has a bit width of 0. */
function writeConstant(batch: BatchWriter, { value }: ConstantArray): void {
  batch.setBuffer(SliceField.references, value);
}

/** Returns the byte range of the blocks. The offsets are validated in a copy, which no other thread can change. */
function writeBlockOffsets(batch: BatchWriter, array: BitPackedArray, firstBlock: number, endBlock: number): RowRange {
  const { packed, byteWidth, bitWidth = 0, blockOffsets } = array;
  if (!blockOffsets) {
    batch.setNumber(SliceField.bitWidth, bitWidth);
    return { start: firstBlock * bitWidth * LANE_ROW_BYTES, end: endBlock * bitWidth * LANE_ROW_BYTES };
  }
  const blockCount = endBlock - firstBlock;
  blockOffsets.array.read(firstBlock, endBlock + 1, offsets, 0);
  if (offsets[blockCount] > packed.byteLength) throw array.createError();
  for (let block = 0; block < blockCount; block++) {
    const blockWidth = (offsets[block + 1] - offsets[block]) / LANE_ROW_BYTES;
    if (!Number.isInteger(blockWidth) || blockWidth < 0 || blockWidth > 8 * byteWidth) throw array.createError();
  }
  batch.setIntegers(SliceField.blockOffsets, offsets, blockCount + 1);
  return { start: offsets[0], end: offsets[blockCount] };
}

function writeBitPacked(batch: BatchWriter, array: BitPackedArray, { start, end }: RowRange): void {
  const bytes = writeBlockOffsets(batch, array, Math.floor(start / BLOCK_ROWS), countBlocks(end));
  batch.setBuffer(SliceField.data, array.packed.reinterpret(1, bytes.end - bytes.start, bytes.start));
  if (array.patches) batch.setPatches(SliceField.patches, array.patches, array.length);
}

function writeFrameOfReference(batch: BatchWriter, array: FrameOfReferenceArray, range: RowRange): void {
  const writeDifferences = getArrayWriter(array.differences);
  batch.setBuffer(SliceField.references, array.references.getForRead(true, batch.list));
  batch.setNumber(SliceField.referenceStride, array.perBlock);
  // The shader adds only one reference, so differences that would need another are decoded here.
  (array.bitPacked ? writeDifferences : writeRaw)(batch, array.differences, range);
}

/** The shader has one transform for each row, so integers that would need another are decoded here. */
function writeIntegers(batch: BatchWriter, integers: PhysicalArray, range: RowRange): void {
  const writeArray = getArrayWriter(integers);
  batch.setNumber(SliceField.integerBits, 8 * integers.byteWidth);
  (writeArray === writeAlp || writeArray === writeDictionary ? writeRaw : writeArray)(batch, integers, range);
}

const factors = new Float32Array(2);
const factorBits = new Int32Array(factors.buffer);

function writeAlp(batch: BatchWriter, array: AlpArray, range: RowRange): void {
  if (array.byteWidth !== 4) throw createUnsupportedEncodingError(`${alp.id} of 64-bit values`);
  writeIntegers(batch, array.integers, range);
  factors[0] = getPowerOfTen(array.f);
  factors[1] = getPowerOfTen(-array.e);
  batch.setNumber(SliceField.alpMultiplier, factorBits[0]);
  batch.setNumber(SliceField.alpInverse, factorBits[1]);
  if (array.patches) batch.setPatches(SliceField.alpPatches, array.patches, array.length);
}

function writeDictionary(batch: BatchWriter, array: DictionaryArray, range: RowRange): void {
  writeIntegers(batch, array.codes, range);
  batch.setEntries(array.entries.getForRead(range.end - range.start === array.length, batch.list), array);
}

/** Keyed by encoding id. */
const ARRAY_WRITERS: Readonly<Record<string, ArrayWriter<never>>> = {
  [raw.id]: writeRaw,
  [constant.id]: writeConstant,
  [bitPacked.id]: writeBitPacked,
  [bitPackedV2.id]: writeBitPacked,
  [frameOfReference.id]: writeFrameOfReference,
  [frameOfReferenceV2.id]: writeFrameOfReference,
  [alp.id]: writeAlp,
  [dictionary.id]: writeDictionary,
  // The option `schemes` cannot exclude these, so they are decoded on the CPU.
  ...Object.fromEntries(crossColumnEncodings.map(({ id }) => [id, writeRaw])),
};

const createUnsupportedEncodingError = (name: string): LanepackError =>
  new LanepackError('ERR_UNSUPPORTED', `The GPU does not decode ${name}: compress the values with { edition: 'gpu' }`);

const canWriteIntegers = (array: PhysicalArray): boolean =>
  Object.hasOwn(ARRAY_WRITERS, (array.encoding ?? raw).id) &&
  (!(array instanceof FrameOfReferenceArray) || canWriteIntegers(array.differences));

/** As `writeIntegers`, but an encoding that the shader does not read is decoded here. */
export function writeAnyIntegers(batch: BatchWriter, integers: PhysicalArray, range: RowRange): void {
  batch.setNumber(SliceField.integerBits, 8 * integers.byteWidth);
  (canWriteIntegers(integers) ? writeIntegers : writeRaw)(batch, integers, range);
}

/** A lazy filter or cast has no encoding, and is decoded on the CPU. */
function getArrayWriter({ encoding = raw }: PhysicalArray): ArrayWriter<PhysicalArray> {
  if (!Object.hasOwn(ARRAY_WRITERS, encoding.id)) throw createUnsupportedEncodingError(encoding.id);
  return ARRAY_WRITERS[encoding.id] as ArrayWriter<PhysicalArray>;
}

/** Adds the rows of `slice` to the batch's current descriptor. May allocate scratch memory. */
export function writeNumbers(batch: BatchWriter, slice: RowGroupSlice): void {
  const { array } = slice.view;
  const { numbers, validity } = splitValidity(array);
  if (!numbers) throw createUnsupportedEncodingError(array.encoding?.id ?? array.type.name);
  if (validity) batch.setBuffer(SliceField.validity, validity.decode(slice.start, slice.end).bits);
  batch.setNumber(SliceField.integerBits, 8 * numbers.physical.byteWidth);
  getArrayWriter(numbers.physical)(batch, numbers.physical, slice);
}
