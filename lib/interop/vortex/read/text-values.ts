import { withScratch } from '../../../addon/scratch.ts';
import { NO_BYTES, type Span } from '../../../addon/span.ts';
import { checkTextBytes } from '../../../arrays/binary.ts';
import type { BinaryArray } from '../../../arrays/canonical.ts';
import { concatArrays } from '../../../arrays/concat.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray } from '../../../arrays/physical-array.ts';
import { getBinaryValue } from '../../../arrays/text-decode.ts';
import { TextDictionaryArray } from '../../../encodings/text/dictionary.ts';
import { OffsetIndex } from '../../../encodings/text/offset-index.ts';
import { TextArray, type TextValue } from '../../../encodings/text/text-array.ts';
import { VarBinArray } from '../../../encodings/text/varbin.ts';
import { splitFixedWidthRows } from '../../../schemes/text/byte-rows.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { t } from '../../../types/type.ts';
import type { ImportedValues } from './imported-array.ts';
import { offsetsToLengths, resizeIntegers, takeLazily } from './integer-ops.ts';

/** Indexes `itemCount` bytes or codes by Vortex's u32 `offsets`. The offsets of `index` are relative to `firstOffset`. */
export function createOffsetIndex(offsets: PhysicalArray, itemCount: number) {
  const firstOffset = offsets.get(0) >>> 0;
  if (firstOffset > itemCount)
    throw createCorruptionError(`the first text offset is ${firstOffset}, expected at most ${itemCount}`);
  return { firstOffset, index: new OffsetIndex(offsetsToLengths(offsets), checkTextBytes(itemCount - firstOffset)) };
}

export function createVarBin(offsets: PhysicalArray, data: Span, isString: boolean): VarBinArray {
  const { firstOffset, index } = createOffsetIndex(offsets, data.length);
  return new VarBinArray(index, data.slice(firstOffset, data.length), isString);
}

/** A range of `source`, for the text encodings that have no `slice`. */
class SlicedTextArray extends TextArray {
  private readonly source: TextArray;
  private readonly offset: number;

  constructor(source: TextArray, start: number, end: number) {
    super(end - start, source.isString);
    this.source = source;
    this.offset = start;
  }

  get(row: number): TextValue {
    return this.source.get(this.offset + row);
  }

  decode(start: number, end: number): BinaryArray {
    return this.source.decode(this.offset + start, this.offset + end);
  }
}

class FixedSizeBinaryArray extends TextArray {
  private readonly bytes: PhysicalArray;
  private readonly size: number;

  constructor(bytes: PhysicalArray, size: number, length: number) {
    super(length, false);
    this.bytes = bytes;
    this.size = size;
  }

  get(row: number): TextValue {
    return withScratch(() => getBinaryValue(this.decode(row, row + 1), 0));
  }

  decode(start: number, end: number): BinaryArray {
    const { bytes, size } = this;
    const data = size > 0 && start < end ? decodeValues(bytes, start * size, end * size) : NO_BYTES;
    return splitFixedWidthRows(data, size, end - start);
  }
}

export const importFixedSizeBinaries = (bytes: PhysicalArray, size: number, length: number): TextValues =>
  new TextValues(new FixedSizeBinaryArray(bytes, size, length));

/** Strings and binaries. */
export class TextValues implements ImportedValues {
  readonly length: number;
  private readonly array: TextArray;

  constructor(array: TextArray) {
    this.length = array.length;
    this.array = array;
  }

  slice(start: number, end: number): TextValues {
    return new TextValues(this.array.slice?.(start, end) ?? new SlicedTextArray(this.array, start, end));
  }

  /** The entries of a text dictionary cannot be a dictionary, so two levels of codes are composed. */
  take(indices: PhysicalArray): TextValues {
    const { array } = this;
    if (array instanceof TextDictionaryArray)
      return new TextValues(new TextDictionaryArray(array.entries, takeLazily(array.codes, indices)));
    return new TextValues(new TextDictionaryArray(array, resizeIntegers(indices, 4)));
  }

  concat(chunks: readonly TextValues[]): TextValues {
    return withScratch(() => {
      const canonicals = chunks.map(({ array }) => array.decode(0, array.length));
      const { offsets, data } = (concatArrays(canonicals, t.binary) as BinaryArray).copy();
      return new TextValues(createVarBin(new PrimitiveArray(offsets), data, this.array.isString));
    });
  }

  toLogical(): TextArray {
    return this.array;
  }
}
