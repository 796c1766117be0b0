// A skeleton is a row with a slot in place of each digit run. Slots that have the same context are likely to hold the
// same kind of number.

import { scratch } from '../../addon/scratch.ts';
import { type SlottedRunsArgs, textStreamKernels } from '../../addon/text-stream-kernels.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';

export const ZERO_DIGIT = 48;

/** The slots of the distinct skeletons, in order. */
export interface Slots {
  /** The index of each skeleton's first slot, and then the number of slots. */
  readonly offsets: Int32Array;
  /** For each slot, the index of its context. */
  readonly contexts: readonly number[];
  readonly contextCount: number;
  /** For each slot, the byte between it and the previous slot if there is exactly one, and otherwise 0. */
  readonly separators: readonly number[];
}

/** The slots that follow the same bytes. */
interface Prefix {
  /** The last skeleton that had such a slot, and the number of earlier ones in it. */
  skeleton: number;
  occurrence: number;
  /** For each occurrence. */
  readonly contexts: number[];
}

const createPrefix = (): Prefix => ({ skeleton: -1, occurrence: 0, contexts: [] });

/** The context of a slot is the 16 bytes before it, and the number of earlier slots in its skeleton with the same 16. */
export function findSlots(skeletons: BinaryArray): Slots {
  const bytes = viewAsBytes(skeletons.data);
  const offsets = allocateIndices(skeletons.length + 1);
  const contexts: number[] = [];
  const separators: number[] = [];
  const prefixes = new Map<number, Prefix>();
  let contextCount = 0;
  offsets[0] = 0;
  for (let skeleton = 0; skeleton < skeletons.length; skeleton++) {
    const start = skeletons.offsets.get(skeleton);
    const end = skeletons.offsets.get(skeleton + 1);
    for (let position = start, hash = 0; position < end; position++) {
      if (bytes[position] === ZERO_DIGIT) {
        // 30 bits, which V8 does not box.
        const prefix = prefixes.getOrInsertComputed(hash >> 2, createPrefix);
        prefix.occurrence = prefix.skeleton === skeleton ? prefix.occurrence + 1 : 0;
        prefix.skeleton = skeleton;
        if (prefix.occurrence === prefix.contexts.length) prefix.contexts.push(contextCount++);
        contexts.push(prefix.contexts[prefix.occurrence]);
        const isSeparated =
          position >= start + 2 && bytes[position - 2] === ZERO_DIGIT && bytes[position - 1] !== ZERO_DIGIT;
        separators.push(isSeparated ? bytes[position - 1] : 0);
      }
      // A byte is shifted out after 16 more.
      hash = ((hash << 2) + Math.imul(bytes[position] + 1, 0x9e3779b1)) | 0;
    }
    offsets[skeleton + 1] = contexts.length;
  }
  return { offsets, contexts, contextCount, separators };
}

/** Each array has an element for each slot. */
export interface SlotSummary {
  readonly runCounts: Int32Array;
  readonly minRuns: Float64Array;
  readonly maxRuns: Float64Array;
}

export const allocateRuns = (length: number): Float64Array =>
  viewAsTypedArray(scratch.allocate(8, length), numberTypes.f64);

export function summarizeSlots(input: SlottedRunsArgs, { offsets, contexts }: Slots): SlotSummary {
  const [rowCounts, runCounts] = [allocateIndices(offsets.length - 1), allocateIndices(contexts.length)];
  const [minRuns, maxRuns] = [allocateRuns(contexts.length), allocateRuns(contexts.length)];
  textStreamKernels.summarizeSlots(...input, rowCounts, 0, minRuns, 0, maxRuns, 0);
  for (let skeleton = 0; skeleton < rowCounts.length; skeleton++)
    runCounts.fill(rowCounts[skeleton], offsets[skeleton], offsets[skeleton + 1]);
  return { runCounts, minRuns, maxRuns };
}
