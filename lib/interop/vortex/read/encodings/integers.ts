import { BLOCK_ROWS, countBlocks, type PhysicalArray, PrimitiveArray } from '../../../../arrays/physical-array.ts';
import type { RowRange } from '../../../../arrays/selection.ts';
import { BitPackedArray } from '../../../../encodings/bit-packed.ts';
import { FrameOfReferenceArray } from '../../../../encodings/frame-of-reference.ts';
import { LANE_ROW_BYTES } from '../../../../encodings/packed-reader.ts';
import { SequenceArray } from '../../../../encodings/sequence.ts';
import { slicePhysical } from '../../../../encodings/sliced.ts';
import { createCorruptionError, createUnsupportedError } from '../../../../types/errors.ts';
import { type NumberType, NumericKind } from '../../../../types/numbers.ts';
import { DAY_SECONDS } from '../../../../types/time.ts';
import { getIntegerType, getPrimitiveType, TICKS_PER_SECOND } from '../../format/dtype.ts';
import { createIntegerSpan, decodeInteger, decodeNumber } from '../../format/scalar.ts';
import { type ArrayNode, type ArrayParser, readIntegerType } from '../array-node.ts';
import { type ImportedArray, takeEntries } from '../imported-array.ts';
import { addArrays, addScalar, createConstant, multiplyScalar, resizeIntegers, ZigZagArray } from '../integer-ops.ts';
import { importPhysical } from '../numeric-values.ts';
import { TransposedDeltaArray } from '../transposed-delta.ts';
import { countPatchChildren, importPatches } from './patches.ts';

const createIntegerParser =
  (parse: (node: ArrayNode, ptype: NumberType, length: number) => ImportedArray): ArrayParser =>
  (node, dtype, length) => {
    const ptype = getPrimitiveType(dtype);
    return ptype && ptype.numericKind !== NumericKind.float ? parse(node, ptype, length) : undefined;
  };

/** The rows of a sliced array, counted from the start of its first block. Field `tag` of the metadata holds `start`. */
function readRowRange(node: ArrayNode, tag: number, length: number): RowRange {
  const start = node.metadata.getNumber(tag, 0, BLOCK_ROWS - 1);
  return { start, end: start + length };
}

const rebaseOffsets = (offsets: PhysicalArray): PhysicalArray => addScalar(offsets, -offsets.get(0));

/** Adds a reference for each block. Row 0 of `differences` is row `start` of the first block. */
function addBlockReferences(differences: PhysicalArray, references: PhysicalArray, start: number): PhysicalArray {
  if (start === 0) return new FrameOfReferenceArray(references, 1, differences);
  const end = start + differences.length;
  const rowReferences = new FrameOfReferenceArray(references, 1, createConstant(differences.byteWidth, 0, end));
  return addArrays(differences, slicePhysical(rowReferences, start, end));
}

export const INTEGER_PARSERS: Record<string, ArrayParser> = {
  'vortex.sequence': createIntegerParser(({ metadata }, { byteWidth }, length) => {
    const terms = [1, 2].map((tag) => decodeInteger(metadata.getMessage(tag)));
    return importPhysical(new SequenceArray(createIntegerSpan(byteWidth, ...terms), length));
  }),

  'fastlanes.bitpacked': createIntegerParser((node, ptype, length) => {
    const { byteWidth } = ptype;
    const bitWidth = node.metadata.getNumber(1, 0, 8 * byteWidth);
    const { start, end } = readRowRange(node, 2, length);
    const packed = node.getBuffer(0, byteWidth, (countBlocks(end) * bitWidth * LANE_ROW_BYTES) / byteWidth);
    const array = new BitPackedArray(end, packed, bitWidth, importPatches(node, 3, 0, ptype, end, start));
    return importPhysical(slicePhysical(array, start, end), node.parseValidity(countPatchChildren(node, 3), length));
  }),

  'fastlanes.bitpacked.v2': createIntegerParser((node, ptype, length) => {
    const { start, end } = readRowRange(node, 1, length);
    const packed = node.getBuffer(0, ptype.byteWidth);
    const offsets = rebaseOffsets(node.parseIndices(0, 2, countBlocks(end) + 1));
    // The id is in no frozen edition, and this check rejects the different order of children in Vortex 0.90.
    const lastOffset = offsets.get(offsets.length - 1) >>> 0;
    if (lastOffset !== packed.byteLength)
      throw createCorruptionError(`the last of the block offsets is ${lastOffset}, expected ${packed.byteLength}`);
    const array = new BitPackedArray(end, packed, offsets, importPatches(node, 3, 1, ptype, end, start));
    const validity = node.parseValidity(1 + countPatchChildren(node, 3), length);
    return importPhysical(slicePhysical(array, start, end), validity);
  }),

  'fastlanes.for': createIntegerParser((node, ptype, length) => {
    const { physical, validity } = node.parseNumbers(0, ptype, length);
    const reference = new PrimitiveArray(decodeNumber(node.metadata, ptype));
    return importPhysical(new FrameOfReferenceArray(reference, 0, physical), validity);
  }),

  'fastlanes.for.v2': createIntegerParser((node, ptype, length) => {
    const { start, end } = readRowRange(node, 1, length);
    const { physical, validity } = node.parseNumbers(0, ptype, length);
    const references = node.parseNumbers(1, ptype, countBlocks(end)).physical;
    return importPhysical(addBlockReferences(physical, references, start), validity);
  }),

  'vortex.zigzag': createIntegerParser((node, { byteWidth }, length) => {
    const { physical, validity } = node.parseNumbers(0, getIntegerType(NumericKind.unsigned, byteWidth), length);
    return importPhysical(new ZigZagArray(physical), validity);
  }),

  /** A dictionary whose codes are relative to the first entry of their block. It also holds floats. */
  'fastlanes.rle'(node, dtype, length) {
    if (!getPrimitiveType(dtype)) return undefined;
    const { start, end } = readRowRange(node, 6, length);
    const entryCount = node.readTableSize(1, 0);
    const codeCount = node.metadata.getNumber(2, end);
    const blockCount = node.readTableSize(4, Math.ceil(codeCount / BLOCK_ROWS));
    const blockOffsets = rebaseOffsets(node.parseIndices(2, 5, blockCount));
    const { physical, validity } = node.parseNumbers(1, readIntegerType(node.metadata, 3), codeCount);
    const codes = slicePhysical(addBlockReferences(resizeIntegers(physical, 4), blockOffsets, 0), start, end);
    return takeEntries(node.parseChild(0, dtype, entryCount), entryCount, codes, validity?.slice(start, end));
  },

  'fastlanes.delta': createIntegerParser((node, ptype, length) => {
    const { start, end } = readRowRange(node, 2, length);
    const deltaCount = node.metadata.getNumber(1, end);
    if (deltaCount % BLOCK_ROWS !== 0)
      throw createCorruptionError(`fastlanes.delta has ${deltaCount} deltas, expected a multiple of ${BLOCK_ROWS}`);
    const bases = node.parseNumbers(0, ptype, deltaCount / (8 * ptype.byteWidth));
    const deltas = node.parseNumbers(1, ptype, deltaCount);
    if (deltas.validity)
      throw createUnsupportedError("the draft of Vortex's fastlanes.delta that has nulls among its deltas");
    const array = new TransposedDeltaArray(deltas.physical, bases.physical);
    return importPhysical(slicePhysical(array, start, end), node.parseValidity(2, length));
  }),

  'vortex.datetimeparts'(node, { unit, ptype }, length) {
    if (!unit || unit === 'days' || ptype?.byteWidth !== 8) return undefined;
    const [days, seconds, subseconds] = [0, 1, 2].map((i) => {
      const ptype = readIntegerType(node.metadata, i + 1);
      return { ...node.parseNumbers(i, ptype, length), isSigned: ptype.numericKind === NumericKind.signed };
    });
    const daySeconds = multiplyScalar(resizeIntegers(days.physical, 8, days.isSigned), DAY_SECONDS);
    const ticks = multiplyScalar(addArrays(daySeconds, seconds.physical, seconds.isSigned), TICKS_PER_SECOND[unit]);
    return importPhysical(addArrays(ticks, subseconds.physical, subseconds.isSigned), days.validity);
  },
};
