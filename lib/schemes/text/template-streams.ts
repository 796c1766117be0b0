// Assigns the fields of templates to streams: one for the fields that have the same context and suffix.

import { encodeLatin1 } from '#platform';
import { scratch } from '../../addon/scratch.ts';
import { type ByteWidth, Span } from '../../addon/span.ts';
import { type SlottedRunsArgs, textStreamKernels } from '../../addon/text-stream-kernels.ts';
import { checkTextBytes } from '../../arrays/binary.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { MAX_STREAMS, RunStreams } from '../../encodings/text/run-streams.ts';
import { NumericKind } from '../../types/numbers.ts';
import type { Compressor } from '../compressor.ts';
import { FieldFinder, MAX_SUFFIXES, type StreamedField } from './template-fields.ts';
import type { SlotSummary, Slots } from './template-slots.ts';

/** The stream of a slot whose digits stay in the template. */
export const NO_STREAM = 0;
/** The stream of a slot that is not the last of its streamed field. */
export const CONTINUED = -1;
/** The groups that have fewer runs share a stream, because a stream has a fixed cost in bytes and in time. */
const MIN_STREAM_RUNS = 12;
/** The kernel writes each run as 8 bytes. */
const STREAM_PADDING_BYTES = 8;

interface FieldGroup {
  readonly suffix: string;
  readonly lastSlots: number[];
  runCount: number;
  maxRun: number;
}

export interface StreamPlan {
  /** For each slot: its stream, counted from 1, and the scale of the run that it continues, or 0. */
  readonly slotActions: Int32Array;
  readonly streams: readonly FieldGroup[];
}

const createGroup = (suffix: string): FieldGroup => ({ suffix, lastSlots: [], runCount: 0, maxRun: 0 });

function groupFields(fields: readonly StreamedField[], slots: Slots, { runCounts }: SlotSummary): FieldGroup[] {
  const groupsBySuffix = new Map<string, Map<number, FieldGroup>>();
  for (const { firstSlot, lastSlot, suffix, maxRun } of fields) {
    const group = groupsBySuffix
      .getOrInsertComputed(suffix, () => new Map())
      .getOrInsertComputed(slots.contexts[firstSlot], () => createGroup(suffix));
    group.lastSlots.push(lastSlot);
    group.runCount += runCounts[firstSlot];
    group.maxRun = Math.max(group.maxRun, maxRun);
  }
  return [...groupsBySuffix.values()].flatMap((groups) => [...groups.values()]);
}

function mergeSmallGroups(groups: readonly FieldGroup[]): FieldGroup[] {
  const kept: FieldGroup[] = [];
  const sharedBySuffix = new Map<string, FieldGroup>();
  for (const group of groups) {
    if (group.runCount >= MIN_STREAM_RUNS && kept.length < MAX_STREAMS - MAX_SUFFIXES - 1) {
      kept.push(group);
      continue;
    }
    const shared = sharedBySuffix.getOrInsertComputed(group.suffix, createGroup);
    for (const slot of group.lastSlots) shared.lastSlots.push(slot);
    shared.runCount += group.runCount;
    shared.maxRun = Math.max(shared.maxRun, group.maxRun);
  }
  return [...kept, ...sharedBySuffix.values()];
}

export function planStreams(slots: Slots, summary: SlotSummary): StreamPlan {
  const slotActions = allocateIndices(2 * slots.contexts.length).fill(NO_STREAM);
  const fields = new FieldFinder(slots, summary, slotActions).findStreamedFields();
  for (const { firstSlot, lastSlot } of fields) {
    for (let slot = firstSlot; slot < lastSlot; slot++) slotActions[2 * slot] = CONTINUED;
  }
  const streams = mergeSmallGroups(groupFields(fields, slots, summary));
  streams.forEach(({ lastSlots }, index) => {
    for (const slot of lastSlots) slotActions[2 * slot] = index + 1;
  });
  return { slotActions, streams };
}

const getByteWidth = (run: number): ByteWidth => (run < 256 ? 1 : run < 65_536 ? 2 : run < 2 ** 32 ? 4 : 8);

/** The runs of each stream, in scratch memory. */
function scatterRuns(input: SlottedRunsArgs, { slotActions, streams }: StreamPlan): Span[] {
  const byteWidths = streams.map(({ maxRun }) => getByteWidth(maxRun));
  const cursors = allocateIndices(2 * streams.length);
  let byteLength = 0;
  streams.forEach(({ runCount }, index) => {
    cursors[2 * index] = byteLength;
    cursors[2 * index + 1] = byteWidths[index];
    byteLength += Math.ceil((byteWidths[index] * runCount) / 8) * 8 + STREAM_PADDING_BYTES;
  });
  const data = scratch.allocate(1, checkTextBytes(byteLength));
  const runs = streams.map(({ runCount }, index) => data.reinterpret(byteWidths[index], runCount, cursors[2 * index]));
  // biome-ignore format: an array and its offset belong together
  textStreamKernels.scatterDigitRuns(...input, slotActions, 0, streams.length, cursors, 0,
    data.length, data.array, data.byteOffset);
  return runs;
}

export function encodeStreams(input: SlottedRunsArgs, plan: StreamPlan, compressor: Compressor): RunStreams {
  const streams = scatterRuns(input, plan).map((runs) => compressor.compressPhysical(runs, NumericKind.unsigned));
  return new RunStreams(
    plan.streams.map(({ suffix }) => Span.of(encodeLatin1(suffix))),
    () => streams,
  );
}
