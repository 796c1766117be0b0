import { scratch, withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { KERNEL_FAILURE } from '../../addon/text-kernels.ts';
import { textStreamKernels } from '../../addon/text-stream-kernels.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { getBinaryArguments, getTakenByteLength, MAX_TEXT_BYTES } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import { createCorruptionError } from '../../types/errors.ts';
import type { LogicalEncoding } from '../logical-array.ts';
import { JoinedTextArray, readEntries } from './joined.ts';
import { OffsetIndex } from './offset-index.ts';
import { allocateRows, getOutputArguments } from './padded.ts';
import { createTextEncoding, type TextArray } from './text-array.ts';

/** Measuring rows reads no more codes than this at a time. */
const MAX_MEASURED_CODES = 1 << 16;

/** Rows are measured before they are joined only if their words average more than this, with a space. */
const PRESUMED_WORD_BYTES = 16;

/** Each row is a list of codes of a dictionary of words, which are joined with spaces. */
export class WordsArray extends JoinedTextArray {
  override readonly encoding = words;
  /** Finds the codes of a row, from the number of words in each. */
  private readonly index: OffsetIndex;
  private readonly codes: PhysicalArray;

  constructor(textByteLength: number, entries: TextArray, index: OffsetIndex, codes: PhysicalArray, isString: boolean) {
    super(index.lengths.length, textByteLength, entries, isString);
    this.index = index;
    this.codes = codes;
  }

  decode(start: number, end: number): BinaryArray {
    const { firstCode, endCode, offsets, spaceCount } = this.findCodes(start, end);
    const codes = this.readCodes(firstCode, endCode);
    const rows =
      this.joinWords(offsets, codes, Math.min(this.textByteLength, PRESUMED_WORD_BYTES * codes.length)) ??
      this.joinWords(offsets, codes, this.addWordBytes(spaceCount, codes));
    if (rows) return rows;
    throw createCorruptionError(`a word count of rows ${start} to ${end} is 0, expected at least 1`);
  }

  /** Returns undefined if the rows exceed `capacity` or are corrupt. */
  private joinWords(offsets: Span, codes: Span, capacity: number): BinaryArray | undefined {
    const rows = allocateRows(offsets.length - 1, capacity);
    // biome-ignore format: an array and its offset belong together
    const byteLength = textStreamKernels.joinWords(...getBinaryArguments(this.entries.decode()),
      rows.length, offsets.array, offsets.byteOffset, codes.length, codes.array, codes.byteOffset, ...getOutputArguments(rows));
    return byteLength === KERNEL_FAILURE ? undefined : new BinaryArray(rows.offsets, rows.data.slice(0, byteLength));
  }

  protected override getTextByteLength(start: number, end: number): number {
    const { firstCode, endCode, spaceCount } = this.findCodes(start, end);
    let byteLength = spaceCount;
    for (let code = firstCode; code < endCode; code += MAX_MEASURED_CODES) {
      const batchEnd = Math.min(endCode, code + MAX_MEASURED_CODES);
      byteLength = withScratch(() => this.addWordBytes(byteLength, this.readCodes(code, batchEnd)));
    }
    return byteLength;
  }

  /** The range of the codes of rows `[start, end)`, and in scratch memory the offset of each row in that range. */
  private findCodes(
    start: number,
    end: number,
  ): { firstCode: number; endCode: number; offsets: Span; spaceCount: number } {
    const { startByte, endByte, offsets } =
      end - start === 1 ? this.index.getRow(start) : this.index.getRange(start, end);
    const spaceCount = endByte - startByte - (end - start);
    if (spaceCount >= 0) return { firstCode: startByte, endCode: endByte, offsets, spaceCount };
    throw createCorruptionError(`${end - start} rows have ${endByte - startByte} words, expected at least 1 each`);
  }

  private readCodes(firstCode: number, endCode: number): Span {
    const codes = scratch.allocate(4, endCode - firstCode);
    this.codes.read(firstCode, endCode, codes.array, codes.byteOffset);
    return codes;
  }

  private addWordBytes(byteLength: number, codes: Span): number {
    return this.checkByteLength(byteLength + getTakenByteLength(this.entries.decode(), codes));
  }

  protected override listFields(): SerializedField[] {
    const { array } = this.entries;
    return [this.textByteLength, this.codes.length, array.length, array, this.index.lengths, this.codes];
  }
}

export const words: LogicalEncoding = createTextEncoding(
  { id: 'lanepack.words', tag: 69 },
  [],
  (reader, type, length) => {
    const textByteLength = reader.readNumber(1, MAX_TEXT_BYTES, 'text size');
    const codeCount = reader.readNumber(length, Math.min(textByteLength + length, MAX_TEXT_BYTES), 'number of words');
    const entries = readEntries(reader, 'entries', codeCount, textByteLength);
    const index = new OffsetIndex(reader.readPhysicalArray('word counts', 4, length), codeCount);
    const codes = reader.readPhysicalArray('codes', 4, codeCount);
    return new WordsArray(textByteLength, entries, index, codes, type.kind === 'string');
  },
);
