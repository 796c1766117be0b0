// A field is a slot and the slots that continue it, each after one separator and with a fixed number of digits, as in
// `9:41:07` or `12.50`. It is stored as one number, which compresses better and decodes faster than its parts.

import { MAX_RUN_DIGITS } from '../../addon/text-stream-kernels.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { allocateRuns, type SlotSummary, type Slots } from './template-slots.ts';

/** A slot that is constant in this many rows is cheaper in the template, whatever its context. */
const MIN_CONSTANT_ROWS = 16;
/** If fewer of a context's runs than this are in slots that vary, all its constant slots stay in their templates. */
const MAX_VARYING_FRACTION = 0.1;
/** With fewer runs, a context may have a fixed number of digits by chance. */
const MIN_JOINED_RUNS = 32;
/** The scale of a slot fits 31 bits. */
const MAX_CONTINUATION_DIGITS = 9;
/** Each suffix can need a stream of its own. */
export const MAX_SUFFIXES = 64;

/** A field whose runs go to a stream. */
export interface StreamedField {
  readonly firstSlot: number;
  readonly lastSlot: number;
  /** Latin-1, as the format stores it. */
  readonly suffix: string;
  readonly maxRun: number;
}

function countDigits(run: number): number {
  let count = 1;
  for (let limit = 11; run >= limit; limit = 10 * limit + 1) count++;
  return count;
}

/** Each array has an element for each context. */
class ContextSummary {
  private readonly minRuns: Float64Array;
  private readonly maxRuns: Float64Array;
  private readonly repeatedRuns: Int32Array;
  private readonly varyingRuns: Int32Array;

  constructor({ contexts, contextCount }: Slots, { runCounts, minRuns, maxRuns }: SlotSummary) {
    this.minRuns = allocateRuns(contextCount).fill(Infinity);
    this.maxRuns = allocateRuns(contextCount).fill(0);
    this.repeatedRuns = allocateIndices(contextCount).fill(0);
    this.varyingRuns = allocateIndices(contextCount).fill(0);
    for (let slot = 0; slot < contexts.length; slot++) {
      const context = contexts[slot];
      this.minRuns[context] = Math.min(this.minRuns[context], minRuns[slot]);
      this.maxRuns[context] = Math.max(this.maxRuns[context], maxRuns[slot]);
      // The first run of a slot shows nothing about whether it varies.
      this.repeatedRuns[context] += runCounts[slot] - 1;
      if (minRuns[slot] !== maxRuns[slot]) this.varyingRuns[context] += runCounts[slot] - 1;
    }
  }

  isMostlyConstant(context: number): boolean {
    return this.varyingRuns[context] <= MAX_VARYING_FRACTION * this.repeatedRuns[context];
  }

  isJoinable(context: number): boolean {
    return this.repeatedRuns[context] >= MIN_JOINED_RUNS && !this.isMostlyConstant(context);
  }

  getMaxDigits(context: number): number {
    return countDigits(this.maxRuns[context]);
  }

  /** The digits with which a slot of this context continues a field, or 0 if it cannot. */
  getContinuationDigits(context: number): number {
    if (!this.isJoinable(context)) return 0;
    const digitCount = this.getMaxDigits(context);
    return digitCount <= MAX_CONTINUATION_DIGITS && digitCount === countDigits(this.minRuns[context]) ? digitCount : 0;
  }
}

/** Finds the fields, and writes the scale of each slot that continues one to the odd elements of `slotActions`. */
export class FieldFinder {
  private readonly slots: Slots;
  private readonly summary: SlotSummary;
  private readonly slotActions: Int32Array;
  private readonly contexts: ContextSummary;
  private readonly suffixes = new Set<string>();

  constructor(slots: Slots, summary: SlotSummary, slotActions: Int32Array) {
    this.slots = slots;
    this.summary = summary;
    this.slotActions = slotActions;
    this.contexts = new ContextSummary(slots, summary);
  }

  /** The digits of the other fields stay in their templates. */
  findStreamedFields(): StreamedField[] {
    const fields: StreamedField[] = [];
    for (let slot = 0; slot < this.slots.contexts.length; slot++) {
      const isJoinable = this.contexts.isJoinable(this.slots.contexts[slot]);
      if (!isJoinable && !this.needsStream(slot, slot)) continue;
      const field = this.readField(slot, isJoinable);
      if (this.needsStream(slot, field.lastSlot)) fields.push(field);
      slot = field.lastSlot;
    }
    return fields;
  }

  private needsStream(firstSlot: number, lastSlot: number): boolean {
    const { runCounts, minRuns, maxRuns } = this.summary;
    for (let slot = firstSlot; slot <= lastSlot; slot++) if (minRuns[slot] !== maxRuns[slot]) return true;
    return runCounts[firstSlot] < MIN_CONSTANT_ROWS && !this.contexts.isMostlyConstant(this.slots.contexts[firstSlot]);
  }

  private readField(firstSlot: number, isJoinable: boolean): StreamedField {
    const { contexts, separators } = this.slots;
    const maxSuffixLength = isJoinable ? MAX_RUN_DIGITS - this.contexts.getMaxDigits(contexts[firstSlot]) : 0;
    const field = { firstSlot, lastSlot: firstSlot, suffix: '', maxRun: this.summary.maxRuns[firstSlot] };
    for (let slot = firstSlot + 1; slot < separators.length && separators[slot] !== 0; slot++) {
      const digitCount = this.contexts.getContinuationDigits(contexts[slot]);
      if (digitCount === 0 || field.suffix.length + digitCount >= maxSuffixLength) break;
      const suffix = field.suffix + String.fromCharCode(separators[slot]) + '\0'.repeat(digitCount);
      if (this.suffixes.size === MAX_SUFFIXES && !this.suffixes.has(suffix)) break;
      this.suffixes.add(suffix);
      this.slotActions[2 * slot + 1] = SCALES[digitCount];
      field.lastSlot = slot;
      field.suffix = suffix;
      field.maxRun = field.maxRun * SCALES[digitCount] + this.summary.maxRuns[slot];
    }
    return field;
  }
}

const SCALES = [1, 10, 100, 1000, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
