// Removes from templates what cannot be part of a match of a search. A separator replaces it, so no new match arises.

import { decodeLatin1 } from '#platform';
import { Span } from '../../addon/span.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import type { DigitPattern } from '../../predicates/compiled-predicate.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { OffsetIndex } from './offset-index.ts';
import { VarBinArray } from './varbin.ts';

const STEP_BYTES = 3;

export interface TrimmedTemplates {
  readonly templates: VarBinArray;
  /** For each stream that they name, its index among the original ones. */
  readonly streamIndices: number[];
}

/** `stream` counts from 1, and is 0 for none. */
type StepVisitor = (literalOffset: number, literalCount: number, stream: number) => void;

/** The template is bytes `[start, end)`, and has been validated. */
function forEachStep(bytes: Uint8Array, start: number, end: number, visit: StepVisitor): void {
  for (let literal = start, step = end - STEP_BYTES; step >= literal; literal += bytes[step], step -= STEP_BYTES)
    visit(literal, bytes[step], bytes[step + 1] | (bytes[step + 2] << 8));
}

/** The start and the end of each match, overlapping ones included. */
function findMatchRanges(text: string, expression: RegExp): number[] {
  const ranges: number[] = [];
  expression.lastIndex = 0;
  for (let match = expression.exec(text); match; match = expression.exec(text)) {
    ranges.push(match.index, expression.lastIndex);
    expression.lastIndex = match.index + 1;
  }
  return ranges;
}

class TemplateTrimmer {
  /** For each step of each template, whether it overlaps a match. */
  private readonly isStepKept: Uint8Array;
  /** The new number of each stream that a kept step reads, and otherwise 0. Both count from 1. */
  private readonly streamNumbers: Uint16Array;
  private readonly streamIndices: number[] = [];
  private readonly bytes: Uint8Array;
  private readonly offsets: Span;
  private readonly suffixes: readonly Span[];

  constructor(templates: BinaryArray, suffixes: readonly Span[]) {
    this.bytes = viewAsBytes(templates.data);
    this.offsets = templates.offsets;
    this.suffixes = suffixes;
    this.isStepKept = new Uint8Array(Math.floor(this.bytes.length / STEP_BYTES));
    this.streamNumbers = new Uint16Array(1 + suffixes.length);
  }

  /** `matches` are ranges of the concatenated examples. */
  keepSteps(matches: readonly number[]): void {
    const { bytes, offsets, suffixes, streamNumbers } = this;
    let [stepIndex, position, matchIndex] = [0, 0, 0];
    const visit: StepVisitor = (_, literalCount, stream) => {
      while (matchIndex < matches.length && matches[matchIndex + 1] <= position) matchIndex += 2;
      position += literalCount + (stream > 0 ? 1 + suffixes[stream - 1].length : 0);
      const isKept = matchIndex < matches.length && matches[matchIndex] < position;
      this.isStepKept[stepIndex++] = +isKept;
      if (isKept && stream > 0) streamNumbers[stream] ||= this.streamIndices.push(stream - 1);
    };
    for (let code = 0; code + 1 < offsets.length; code++)
      forEachStep(bytes, offsets.get(code), offsets.get(code + 1), visit);
  }

  /** A step that is not kept still reads a stream that a kept one does, so that the stream stays in order. */
  writeTemplates(separator: number): TrimmedTemplates {
    const { bytes, offsets, streamNumbers, isStepKept } = this;
    const out = new Uint8Array(bytes.length + isStepKept.length);
    const lengths = new Uint32Array(offsets.length - 1);
    const steps: number[] = [];
    let [stepIndex, end, endsWithSeparator] = [0, 0, false];
    const visit: StepVisitor = (literalOffset, literalCount, stream) => {
      const isKept = isStepKept[stepIndex++] === 1;
      if (isKept) for (let i = 0; i < literalCount; i++) out[end++] = bytes[literalOffset + i];
      else if (!endsWithSeparator || streamNumbers[stream] > 0) out[end++] = separator;
      else return;
      steps.push((isKept ? literalCount : 1) | (streamNumbers[stream] << 8));
      endsWithSeparator = !isKept && streamNumbers[stream] === 0;
    };
    for (let code = 0, start = 0; code < lengths.length; code++, start = end) {
      endsWithSeparator = false;
      forEachStep(bytes, offsets.get(code), offsets.get(code + 1), visit);
      while (steps.length > 0)
        for (let step = steps.pop() as number, i = 0; i < STEP_BYTES; i++) out[end++] = step >>> (8 * i);
      lengths[code] = end - start;
    }
    const index = new OffsetIndex(new PrimitiveArray(Span.of(lengths)), end);
    return { templates: new VarBinArray(index, Span.of(out).slice(0, end), false), streamIndices: this.streamIndices };
  }
}

/** `examples` has a row for each template, in which each run is one digit and its suffix. Undefined if none matches. */
export function trimTemplates(
  templates: BinaryArray,
  examples: BinaryArray,
  suffixes: readonly Span[],
  { expression, separator }: DigitPattern,
): TrimmedTemplates | undefined {
  const matches = findMatchRanges(decodeLatin1(viewAsBytes(examples.data)), expression);
  if (matches.length === 0) return undefined;
  const trimmer = new TemplateTrimmer(templates, suffixes);
  trimmer.keepSteps(matches);
  return trimmer.writeTemplates(separator);
}
