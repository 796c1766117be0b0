import { allocateSpan, copySpan } from '../../../addon/allocate.ts';
import { foreignKernels, TOKEN_BYTES } from '../../../addon/foreign-kernels.ts';
import { scratch, withScratch } from '../../../addon/scratch.ts';
import { NO_BYTES } from '../../../addon/span.ts';
import { getBinaryArguments, getValueBytes } from '../../../arrays/binary.ts';
import { BinaryArray } from '../../../arrays/canonical.ts';
import { decodeValues, type PhysicalArray } from '../../../arrays/physical-array.ts';
import { takeValues } from '../../../arrays/take.ts';
import { copyBytes, decodeString } from '../../../arrays/text-decode.ts';
import type { OffsetIndex } from '../../../encodings/text/offset-index.ts';
import { TextArray, type TextValue } from '../../../encodings/text/text-array.ts';
import { createInvalidValueError } from '../../../types/errors.ts';
import { createOffsetIndex } from './text-values.ts';

/** A copy with the padding that `concatTokens` requires. */
function copyWithPadding(tokens: TextArray): BinaryArray {
  return withScratch(() => {
    const { offsets, data } = tokens.decode(0, tokens.length);
    const padded = allocateSpan(1, data.length + TOKEN_BYTES);
    data.writeTo(padded.array, padded.byteOffset);
    return new BinaryArray(copySpan(offsets), padded);
  });
}

/** Vortex's OnPair encoding: a row is the concatenation of the tokens that its codes select. */
export class OnPairArray extends TextArray {
  private readonly tokens: BinaryArray;
  private readonly codes: PhysicalArray;
  private readonly index: OffsetIndex;
  private readonly firstCode: number;

  constructor(tokens: TextArray, codes: PhysicalArray, codeCount: number, offsets: PhysicalArray, isString: boolean) {
    super(offsets.length - 1, isString);
    this.tokens = copyWithPadding(tokens);
    this.codes = codes;
    ({ firstOffset: this.firstCode, index: this.index } = createOffsetIndex(offsets, codeCount));
  }

  get(row: number): TextValue {
    const offsets = this.index.getOffsetsAround(row);
    return withScratch(() =>
      (this.isString ? decodeString : copyBytes)(this.decodeCodes(offsets[row], offsets[row + 1]).data),
    );
  }

  decode(start: number, end: number): BinaryArray {
    const { startByte: startCode, endByte: endCode, offsets: codeOffsets } = this.index.getRange(start, end);
    const tokens = this.decodeCodes(startCode, endCode);
    const offsets = scratch.allocate(4, codeOffsets.length);
    takeValues(tokens.offsets, codeOffsets, offsets.array, offsets.byteOffset);
    return new BinaryArray(offsets, tokens.data);
  }

  /** Returns a row for each of codes `[start, end)`. */
  private decodeCodes(start: number, end: number): BinaryArray {
    const { firstCode, tokens } = this;
    const count = end - start;
    const codes = count > 0 ? decodeValues(this.codes, firstCode + start, firstCode + end) : NO_BYTES;
    const offsets = scratch.allocate(4, count + 1);
    const data = scratch.allocate(1, count * TOKEN_BYTES);
    // biome-ignore format: an array and its offset belong together
    const isValid = foreignKernels.concatTokens(codes.byteWidth, ...getBinaryArguments(tokens), count,
      codes.array, codes.byteOffset, offsets.array, offsets.byteOffset, data.array, data.byteOffset);
    if (isValid) return new BinaryArray(offsets, data.slice(0, offsets.get(count)));
    const expected = `one of ${tokens.length} tokens of at most ${TOKEN_BYTES} bytes`;
    const isValidCode = (code: number) =>
      code < tokens.length && getValueBytes(tokens, code, code + 1).length <= TOKEN_BYTES;
    throw createInvalidValueError('OnPair codes', expected, codes, isValidCode);
  }
}
