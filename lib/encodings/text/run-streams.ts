// The streams of digit runs that templates take their numbers from.

import { allocateSpan } from '../../addon/allocate.ts';
import { acquireCommandList, releaseCommandList } from '../../addon/command-list.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { type ByteWidth, createHighBits, type Span } from '../../addon/span.ts';
import {
  type FormattedRunsArgs,
  MAX_RUN_DIGITS,
  RUN_SLOT_BYTES,
  textStreamKernels,
} from '../../addon/text-stream-kernels.ts';
import { getFieldsByteLength, type SerializedField } from '../../arrays/array.ts';
import { checkTextBytes } from '../../arrays/binary.ts';
import type { PhysicalArray, PhysicalFieldReader } from '../../arrays/physical-array.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import type { FieldReader } from '../logical-array.ts';
import { allocatePadded } from './padded.ts';

export const MAX_STREAMS = 2048;

const runHighBits = createHighBits();

const DIGIT_ZERO = 0x30;

/** The index of each stream's first slot and then the number of slots, and those slots, in scratch memory. */
function allocateSlots(streamCount: number, getRunCount: (stream: number) => number): [Int32Array, Span] {
  const cursors = allocateIndices(streamCount + 1);
  cursors[0] = 0;
  for (let index = 0; index < streamCount; index++) cursors[index + 1] = cursors[index] + getRunCount(index);
  return [cursors, allocatePadded(checkTextBytes(RUN_SLOT_BYTES * cursors[streamCount]))];
}

export class RunStreams {
  /** For each stream, the end of each run's text, with a zero byte for each digit. */
  readonly suffixes: readonly Span[];
  /** The runs of each stream, which are parsed on first use. */
  readonly getRuns: () => readonly PhysicalArray[];
  private formats: Span | undefined = undefined;

  constructor(suffixes: readonly Span[], getRuns: () => readonly PhysicalArray[]) {
    this.suffixes = suffixes;
    this.getRuns = getRuns;
  }

  get length(): number {
    return this.suffixes.length;
  }

  select(indices: readonly number[]): RunStreams {
    const runs = indices.map((index) => this.getRuns()[index]);
    return new RunStreams(
      indices.map((index) => this.suffixes[index]),
      () => runs,
    );
  }

  /** Adds `runCounts` to the index in each stream. */
  advance(positions: readonly number[], runCounts: Float64Array): number[] {
    return this.getRuns().map(({ length }, index) => {
      const end = positions[index] + runCounts[index];
      // A small integer, so that V8 does not box the rows that the streams are given.
      if (end <= length) return end | 0;
      throw createCorruptionError(`templates read ${end} runs from stream ${index}, expected at most ${length}`);
    });
  }

  /** The text of the runs from `starts` to `ends` in each stream, in scratch memory. */
  format(starts: readonly number[], ends: readonly number[]): FormattedRunsArgs {
    const { length } = this;
    const [cursors, slots] = allocateSlots(length, (index) => ends[index] - starts[index]);
    withScratch(() => this.readRuns(starts, ends, slots, cursors));
    const args: FormattedRunsArgs = [length, cursors, 0, cursors[length], slots.array, slots.byteOffset];
    this.formats ??= this.createFormats();
    if (textStreamKernels.formatDigitRuns(...args, this.formats.array, this.formats.byteOffset)) return args;
    throw createCorruptionError(
      `a template has an invalid digit run, expected more digits than its suffix takes and at most ${MAX_RUN_DIGITS} bytes`,
    );
  }

  /** As `format`, but reads no stream: each run is one zero and the suffix, whose digits are zeros too. */
  formatExamples(runCounts: Float64Array): FormattedRunsArgs {
    const { length, suffixes } = this;
    const [cursors, slots] = allocateSlots(length, (index) => runCounts[index]);
    const bytes = viewAsBytes(slots).fill(DIGIT_ZERO);
    for (let index = 0; index < length; index++) {
      const suffix = suffixes[index];
      for (let slot = cursors[index]; slot < cursors[index + 1]; slot++) {
        const suffixStart = RUN_SLOT_BYTES * (slot + 1) - suffix.length;
        bytes[RUN_SLOT_BYTES * slot] = 1 + suffix.length;
        for (let i = 0; i < suffix.length; i++) bytes[suffixStart + i] = suffix.get(i) || DIGIT_ZERO;
      }
    }
    return [length, cursors, 0, cursors[length], slots.array, slots.byteOffset];
  }

  /** Writes the runs of each stream to the end of its slots, with few native calls. */
  private readRuns(starts: readonly number[], ends: readonly number[], slots: Span, cursors: Int32Array): void {
    const streams = this.getRuns();
    const list = acquireCommandList();
    const mark = scratch.mark();
    try {
      for (let index = 0; index < starts.length; index++) {
        const [runs, start, end] = [streams[index], starts[index], ends[index]];
        const startByte = RUN_SLOT_BYTES * cursors[index + 1] - runs.byteWidth * (end - start);
        if (end - start > 1) runs.emitRead(list, start, end, slots.array, slots.byteOffset + startByte);
        else if (end > start)
          slots.reinterpret(runs.byteWidth, 1, startByte).set(0, runs.get(start, runHighBits), runHighBits);
        if (!list.isFull) continue;
        list.run(1);
        scratch.release(mark);
      }
      list.run(1);
    } finally {
      releaseCommandList(list);
    }
  }

  private createFormats(): Span {
    const formats = allocateSpan(1, RUN_SLOT_BYTES * this.length);
    const runs = this.getRuns();
    this.suffixes.forEach((suffix, index) => {
      const byteOffset = formats.byteOffset + RUN_SLOT_BYTES * index;
      formats.array[byteOffset] = runs[index].byteWidth;
      formats.array[byteOffset + 1] = suffix.length;
      if (suffix.length > 0) suffix.writeTo(formats.array, byteOffset + 2);
    });
    return formats;
  }

  listFields(): SerializedField[] {
    const runFields = this.getRuns().flatMap((runs) => [4 * runs.length + Math.log2(runs.byteWidth), runs]);
    const suffixFields = this.suffixes.flatMap((suffix) => [suffix.length, suffix]);
    return [this.length, ...suffixFields, getFieldsByteLength(runFields), ...runFields];
  }
}

function parseRuns(reader: PhysicalFieldReader, maxLength: number): PhysicalArray {
  const shape = reader.readNumber(4, 4 * maxLength + 3, 'length and width of a stream');
  return reader.readPhysicalArray('digit runs', (1 << (shape % 4)) as ByteWidth, Math.floor(shape / 4) | 0);
}

export function parseRunStreams(reader: FieldReader, maxLength: number): RunStreams {
  const suffixes: Span[] = [];
  for (let count = reader.readNumber(0, MAX_STREAMS, 'number of streams'); count > 0; count--) {
    const suffixLength = reader.readNumber(0, MAX_RUN_DIGITS - 1, 'suffix length of a stream');
    suffixes.push(reader.readBuffer(1, suffixLength, 'suffix of a stream'));
  }
  const getRuns = reader.readDeferred('the streams of a template', (runs) =>
    suffixes.map(() => parseRuns(runs, maxLength)),
  );
  return new RunStreams(suffixes, getRuns);
}
