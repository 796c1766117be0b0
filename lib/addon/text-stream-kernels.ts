import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { SizedBuffer, StringArrayArgs } from './text-kernels.ts';

/** The bytes that a kernel may access past the stated length of a padded buffer. */
export const TEXT_PADDING_BYTES = 128;

/** A longer run of digits is split into several. */
export const MAX_RUN_DIGITS = 15;

/** The size of a formatted run, and of the format of a stream. */
export const RUN_SLOT_BYTES = 16;

/** The most LZ sequences in a page of this size. */
export const getMaxLzSequences = (pageBytes: number): number => (pageBytes >>> 2) + 2;

/** The rows that a kernel writes. `data` is padded. */
export type StringOutputArgs = [...offsets: BufferArgs, ...data: SizedBuffer];

/** The u64 digit runs of all rows. Those of a row with code `c` fill slots `[slotOffsets[c], slotOffsets[c + 1])`. */
export type SlottedRunsArgs = [
  rowCount: number,
  ...codes: BufferArgs,
  templateCount: number,
  ...slotOffsets: BufferArgs,
  slotCount: number,
  runCount: number,
  ...runs: BufferArgs,
];

/** A cursor is two u32: a byte offset in `data`, which advances, and a byte width. Every access takes 8 bytes. */
export type RunStreamsArgs = [streamCount: number, ...cursors: BufferArgs, ...data: SizedBuffer];

/** A cursor is the u32 index of a stream's next slot. The slots are padded. */
export type FormattedRunsArgs = [streamCount: number, ...cursors: BufferArgs, slotCount: number, ...slots: BufferArgs];

/** The lengths are u8 and the distances u32. `literals` is padded. */
export type LzStreamsArgs = [
  ...literalLengths: BufferArgs,
  ...matchLengths: BufferArgs,
  ...distances: BufferArgs,
  ...literals: BufferArgs,
];

/** Codes, counts and offsets are u32. The data of `templates` and of `words` is padded. A number may be KERNEL_FAILURE. */
interface TextStreamKernels {
  /** Writes each row with a '0' in place of each digit run, and the runs as u64. Returns the number of runs. */
  splitDigitRuns(
    ...rest: [...StringArrayArgs, ...skeletons: StringOutputArgs, maxRunCount: number, ...runs: BufferArgs]
  ): number;
  /** Writes the row count of each template, and as f64 each slot's minimum and maximum run. */
  summarizeSlots(
    ...rest: [...SlottedRunsArgs, ...rowCounts: BufferArgs, ...minRuns: BufferArgs, ...maxRuns: BufferArgs]
  ): boolean;
  /**
   * An action is two i32, a stream and a scale. Each run is added to the previous result times its slot's scale, and is
   * appended to the stream, counted from 1, if that is positive.
   */
  scatterDigitRuns(...rest: [...SlottedRunsArgs, ...slotActions: BufferArgs, ...RunStreamsArgs]): boolean;
  /** Adds the runs that the rows read from each stream to the f64 `runCounts`, and returns their literal bytes. */
  countTemplateRuns(
    ...rest: [
      ...templates: StringArrayArgs,
      rowCount: number,
      ...codes: BufferArgs,
      ...workspacePerTemplate: BufferArgs,
      streamCount: number,
      ...runCounts: BufferArgs,
    ]
  ): number;
  /**
   * Replaces the runs that lie at the end of each stream's slots by their text. One more cursor ends the last stream. A
   * format is a u8 byte width, a u8 suffix length and the suffix. Returns false if a run is invalid.
   */
  formatDigitRuns(...rest: [...FormattedRunsArgs, ...formats: BufferArgs]): boolean;
  /** Advances the cursors, and returns the number of bytes written. */
  joinTemplates(
    ...rest: [
      ...templates: StringArrayArgs,
      rowCount: number,
      ...codes: BufferArgs,
      ...FormattedRunsArgs,
      ...StringOutputArgs,
    ]
  ): number;

  /** Returns the number of distinct words. `workspace` has 9 u32 for each possible one, and starts with their frequencies. */
  splitWords(
    ...rest: [
      ...StringArrayArgs,
      maxWordCount: number,
      ...words: StringOutputArgs,
      ...workspace: BufferArgs,
      ...codeOffsets: BufferArgs,
      maxCodeCount: number,
      ...codes: BufferArgs,
    ]
  ): number;
  /** Returns the number of bytes written. */
  joinWords(
    ...rest: [
      ...words: StringArrayArgs,
      rowCount: number,
      ...codeOffsets: BufferArgs,
      codeCount: number,
      ...codes: BufferArgs,
      ...StringOutputArgs,
    ]
  ): number;

  /** Writes each row and then a terminator to the padded `text`. Returns the number of bytes. */
  terminateRows(...rest: [...StringArrayArgs, ...text: SizedBuffer]): number;
  /** `text` is padded. Returns false unless it has exactly the rows of the output, none longer than `maxLength`. */
  splitTerminatedRows(
    ...rest: [...text: SizedBuffer, rowCount: number, maxLength: number, ...StringOutputArgs]
  ): boolean;

  /**
   * `text` is the history and then the page, and is padded. `tables` has two hash tables of `2 ** hashBits` u32, which are
   * zeroed or as the history left them, and then `2 ** chainBits` u32. The streams have capacity for
   * `getMaxLzSequences`. `counts` receives the numbers of sequences and of literals.
   */
  findLzSequences(
    ...rest: [
      ...text: SizedBuffer,
      historyBytes: number,
      chainDepth: number,
      hashBits: number,
      chainBits: number,
      ...tables: BufferArgs,
      ...LzStreamsArgs,
      ...counts: BufferArgs,
    ]
  ): void;
  /** `text` is as above. Returns false unless the sequences use every literal and fill the page. */
  expandLzSequences(
    sequenceCount: number,
    literalCount: number,
    ...rest: [...LzStreamsArgs, ...text: SizedBuffer, historyBytes: number]
  ): boolean;
}

export const textStreamKernels = operations as TextStreamKernels;
