import { scratch, withScratch } from '../../addon/scratch.ts';
import { Span, ZERO } from '../../addon/span.ts';
import { KERNEL_FAILURE } from '../../addon/text-kernels.ts';
import { type FormattedRunsArgs, MAX_RUN_DIGITS, textStreamKernels } from '../../addon/text-stream-kernels.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { getBinaryArguments, MAX_TEXT_BYTES } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { findMinMax } from '../../arrays/min-max.ts';
import { BLOCK_ROWS, type PhysicalArray, PrimitiveArray } from '../../arrays/physical-array.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import type { CompiledPredicate, DigitPattern } from '../../predicates/compiled-predicate.ts';
import { allocateBitmap, fillBits } from '../../types/bitmaps.ts';
import { createCorruptionError, createInvalidCodesError } from '../../types/errors.ts';
import { NumericKind, numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';
import { ConstantArray } from '../constant.ts';
import { compareCodes } from '../dictionary-codes.ts';
import type { LogicalEncoding } from '../logical-array.ts';
import { JoinedTextArray, readEntries } from './joined.ts';
import { allocateRows, getOutputArguments } from './padded.ts';
import { parseRunStreams, RunStreams } from './run-streams.ts';
import { type BatchVisitor, createTextEncoding, type TextArray } from './text-array.ts';
import { trimTemplates } from './trim-templates.ts';

/** Measuring rows decodes them, so it takes no more than this at a time. */
const MAX_MEASURED_BYTES = 4 << 20;
/** Each read of a stream has a fixed cost, so the runs for about this much text are read at once. */
const READ_BYTES = 4 << 20;
/** About this much text is joined at once, so that it is still in the cache when it becomes strings. */
const JOIN_BYTES = 96 << 10;

/** The most bytes of a template for each byte of its row: a literal and a step. */
const MAX_TEMPLATE_OVERHEAD = 4;

/** What a range of rows consists of, in scratch memory. */
interface RangeSummary {
  readonly codes: Span;
  readonly literalBytes: number;
  /** For each stream. */
  readonly runCounts: Float64Array;
}

/** The parts of a range of rows, in scratch memory. */
interface RangeParts {
  readonly codes: Span;
  readonly runs: FormattedRunsArgs;
  /** With the capacity for all the rows. */
  readonly output: BinaryArray;
}

function countRuns(runCounts: Float64Array): number {
  let runCount = 0;
  for (let index = 0; index < runCounts.length; index++) runCount += runCounts[index];
  return runCount;
}

/** Row `i` is `templates[codes[i]]`, with each placeholder replaced by the next digit run of the stream that it names. */
export class TemplateArray extends JoinedTextArray {
  override readonly encoding = template;
  private readonly codes: PhysicalArray;
  private readonly streams: RunStreams;
  /** For each block that was reached, the index in each stream of its first run. */
  private readonly blockPositions: number[][];
  /** The same for the row after the last one that was decoded, where sequential reads continue. */
  private resumeRow = 0;
  private resumePositions: number[];

  constructor(
    textByteLength: number,
    templates: TextArray,
    codes: PhysicalArray,
    streams: RunStreams,
    isString: boolean,
  ) {
    super(codes.length, textByteLength, templates, isString);
    this.codes = codes;
    this.streams = streams;
    this.resumePositions = streams.suffixes.map(() => 0);
    this.blockPositions = [this.resumePositions];
  }

  decode(start: number, end: number): BinaryArray {
    return this.joinRows(this.readParts(start, end), 0, end - start);
  }

  protected override visitBatches(start: number, end: number, visit: BatchVisitor): void {
    const visitRows = this.limitTotalBytes(visit);
    const [readRows, joinRows] = [this.countRowsIn(READ_BYTES), this.countRowsIn(JOIN_BYTES)];
    for (let row = start; row < end; row += readRows) {
      withScratch(() => {
        const rowCount = Math.min(readRows, end - row);
        const parts = this.readParts(row, row + rowCount);
        for (let index = 0; index < rowCount; index += joinRows)
          visitRows(this.joinRows(parts, index, Math.min(index + joinRows, rowCount)));
      });
    }
  }

  /** A search tests each template once. If it has digits, it then joins only the parts of the rows that may match. */
  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    const { ignoresDigits, digitPattern, compareText } = predicate;
    const templateCount = this.entries.array.length;
    if (2 * templateCount > end - start || !(ignoresDigits || digitPattern)) {
      super.compare(predicate, start, end, out);
    } else if (digitPattern) {
      const trimmed = withScratch(() => this.trim(digitPattern));
      if (trimmed) trimmed.compare({ compareText }, start, end, out);
      else fillBits(out, end - start, false);
    } else {
      const matches = allocateBitmap(templateCount);
      this.joinExamples().compareAll(predicate, matches);
      compareCodes(this.codes, matches, templateCount, start, end, out);
    }
  }

  /** A row for each template, in scratch memory, which differs from the actual ones only in its runs of digits. */
  private joinExamples(): BinaryArray {
    const { length } = this.entries.array;
    const { codes, literalBytes, runCounts } = this.summarizeCodes(
      Span.of(allocateIndices(length).map((_, code) => code)),
    );
    const output = allocateRows(length, literalBytes + MAX_RUN_DIGITS * countRuns(runCounts));
    return this.joinRows({ codes, runs: this.streams.formatExamples(runCounts), output }, 0, length);
  }

  /** Rows that a search for `pattern` cannot tell from these. Undefined if no row can match. */
  private trim(pattern: DigitPattern): TemplateArray | undefined {
    const { streams } = this;
    const trimmed = trimTemplates(this.entries.decode(), this.joinExamples(), streams.suffixes, pattern);
    // A separator may be added before each run.
    const maxBytes = Math.min(2 * this.textByteLength, MAX_TEXT_BYTES);
    return (
      trimmed &&
      new TemplateArray(maxBytes, trimmed.templates, this.codes, streams.select(trimmed.streamIndices), false)
    );
  }

  /** Defined if each row is the same template around one run. Equal runs of an equal `format` have the same text. */
  getOnlyStream(): { readonly runs: PhysicalArray; readonly format: string } | undefined {
    const { entries, streams } = this;
    if (entries.array.length !== 1 || streams.length !== 1) return undefined;
    const [runs] = streams.getRuns();
    const format = [streams.suffixes[0], entries.decode().data].map((bytes) => viewAsBytes(bytes).toHex()).join();
    return runs.length === this.length ? { runs, format } : undefined;
  }

  /** The row of each of `runs`, which are some of those of `getOnlyStream`. The result is in scratch memory. */
  joinRuns(runs: Span): BinaryArray {
    const codes = new ConstantArray(ZERO.reinterpret(4, 1), runs.length);
    const streams = new RunStreams(this.streams.suffixes, () => [new PrimitiveArray(runs)]);
    return new TemplateArray(this.textByteLength, this.entries.array, codes, streams, false).decode(0, runs.length);
  }

  /** On average, and at least 1. */
  private countRowsIn(byteLength: number): number {
    return Math.min(Math.ceil((byteLength * this.length) / this.textByteLength), this.length) | 0;
  }

  private readParts(start: number, end: number): RangeParts {
    const summary = this.summarize(start, end);
    const capacity = this.getCapacity(summary);
    const positions = this.getPositions(start);
    this.resumePositions = this.streams.advance(positions, summary.runCounts);
    this.resumeRow = end;
    const runs = this.streams.format(positions, this.resumePositions);
    return { codes: summary.codes, runs, output: allocateRows(end - start, capacity) };
  }

  /** `start` and `end` count from the first row of the parts. Each call continues where the previous one ended. */
  private joinRows({ codes, runs, output }: RangeParts, start: number, end: number): BinaryArray {
    // biome-ignore format: an array and its offset belong together
    const byteLength = textStreamKernels.joinTemplates(...getBinaryArguments(this.entries.decode()),
      end - start, codes.array, codes.byteOffset + 4 * start, ...runs, ...getOutputArguments(output));
    if (byteLength !== KERNEL_FAILURE)
      return new BinaryArray(output.offsets.slice(0, end - start + 1), output.data.slice(0, byteLength));
    throw createCorruptionError(`${end - start} template rows overflow, expected at most ${output.data.length} bytes`);
  }

  protected override getTextByteLength(start: number, end: number): number {
    const capacity = withScratch(() => this.getCapacity(this.summarize(start, end)));
    if (end - start === 1 || capacity <= MAX_MEASURED_BYTES)
      return withScratch(() => super.getTextByteLength(start, end));
    const middle = (start + end) >>> 1;
    return this.checkByteLength(this.getTextByteLength(start, middle) + this.getTextByteLength(middle, end));
  }

  private summarize(start: number, end: number): RangeSummary {
    const codes = scratch.allocate(4, end - start);
    this.codes.read(start, end, codes.array, codes.byteOffset);
    return this.summarizeCodes(codes);
  }

  private summarizeCodes(codes: Span): RangeSummary {
    const templates = this.entries.decode();
    const runCounts = viewAsTypedArray(scratch.allocate(8, this.streams.length), numberTypes.f64).fill(0);
    const workspace = scratch.allocate(4, templates.length);
    // biome-ignore format: an array and its offset belong together
    const literalBytes = textStreamKernels.countTemplateRuns(...getBinaryArguments(templates),
      codes.length, codes.array, codes.byteOffset, workspace.array, workspace.byteOffset, runCounts.length, runCounts, 0);
    if (literalBytes !== KERNEL_FAILURE) return { codes, literalBytes, runCounts };
    if (findMinMax(codes, NumericKind.unsigned).get(1) >>> 0 >= templates.length)
      throw createInvalidCodesError(codes, templates.length);
    throw createCorruptionError(
      `a template has an empty or truncated step or an unknown stream, expected whole steps and one of ${runCounts.length} streams`,
    );
  }

  private getCapacity({ literalBytes, runCounts }: RangeSummary): number {
    const runCount = countRuns(runCounts);
    this.checkByteLength(literalBytes + runCount);
    return Math.min(this.textByteLength, literalBytes + MAX_RUN_DIGITS * runCount);
  }

  /** The index in each stream of the first run of `row`. */
  private getPositions(row: number): number[] {
    if (row === this.resumeRow) return this.resumePositions;
    const { blockPositions } = this;
    const block = row >>> 10;
    for (let last = blockPositions.length - 1; last < block; last++)
      blockPositions.push(this.skipRows(blockPositions[last], last * BLOCK_ROWS, (last + 1) * BLOCK_ROWS));
    return this.skipRows(blockPositions[block], block * BLOCK_ROWS, row);
  }

  private skipRows(positions: number[], start: number, end: number): number[] {
    if (start === end) return positions;
    return withScratch(() => this.streams.advance(positions, this.summarize(start, end).runCounts));
  }

  protected override listFields(): SerializedField[] {
    const { array } = this.entries;
    return [this.textByteLength, array.length, array, this.codes, ...this.streams.listFields()];
  }
}

export const template: LogicalEncoding = createTextEncoding(
  { id: 'lanepack.template', tag: 68 },
  [],
  (reader, type, length) => {
    const textByteLength = reader.readNumber(1, MAX_TEXT_BYTES, 'text size');
    const templates = readEntries(reader, 'templates', length, MAX_TEMPLATE_OVERHEAD * textByteLength);
    const codes = reader.readPhysicalArray('codes', 4, length);
    const streams = parseRunStreams(reader, textByteLength);
    return new TemplateArray(textByteLength, templates, codes, streams, type.kind === 'string');
  },
);
