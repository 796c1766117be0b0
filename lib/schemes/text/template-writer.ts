import { scratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import { MAX_RUN_DIGITS } from '../../addon/text-stream-kernels.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { ZERO_DIGIT } from './template-slots.ts';
import { CONTINUED, NO_STREAM } from './template-streams.ts';

const isDigit = (byte: number): boolean => (byte - ZERO_DIGIT) >>> 0 < 10;

/** A step is a u8 length and a u16 stream. */
const STEP_BYTES = 3;
const MAX_STEP_LITERALS = 255;

/** Writes each template as its literals, and then its steps in reverse order. */
class TemplateWriter {
  byteLength = 0;
  private stepStart = 0;
  private readonly steps: number[] = [];
  private readonly out: Uint8Array;

  constructor(out: Uint8Array) {
    this.out = out;
  }

  addLiteral(byte: number): void {
    if (this.byteLength - this.stepStart === MAX_STEP_LITERALS) this.endStep(NO_STREAM);
    this.out[this.byteLength++] = byte;
  }

  endStep(stream: number): void {
    const step = (this.byteLength - this.stepStart) | (stream << 8);
    if (step !== 0) this.steps.push(step);
    this.stepStart = this.byteLength;
  }

  endTemplate(): void {
    this.endStep(NO_STREAM);
    for (let step = this.steps.pop(); step !== undefined; step = this.steps.pop()) {
      for (let byte = 0; byte < STEP_BYTES; byte++) this.out[this.byteLength++] = step >>> (8 * byte);
    }
    this.stepStart = this.byteLength;
  }
}

/** The templates of `rows`, which have the distinct skeletons and whose offsets start at 0. */
export function writeTemplates(rows: BinaryArray, slotActions: Int32Array): BinaryArray {
  const bytes = viewAsBytes(rows.data);
  const offsets = allocateIndices(rows.length + 1);
  const maxStepCount = slotActions.length / 2 + rows.length + Math.floor(bytes.length / MAX_STEP_LITERALS);
  const data = scratch.allocate(1, bytes.length + STEP_BYTES * maxStepCount);
  const writer = new TemplateWriter(viewAsBytes(data));
  offsets[0] = 0;
  for (let row = 0, position = 0, slot = 0; row < rows.length; row++) {
    for (const rowEnd = rows.offsets.get(row + 1); position < rowEnd;) {
      if (!isDigit(bytes[position])) {
        writer.addLiteral(bytes[position++]);
        continue;
      }
      const stream = slotActions[2 * slot++];
      const end = Math.min(rowEnd, position + MAX_RUN_DIGITS);
      for (; position < end && isDigit(bytes[position]); position++) {
        if (stream === NO_STREAM) writer.addLiteral(bytes[position]);
      }
      // The separator that follows is in the suffix of the stream.
      if (stream === CONTINUED) position++;
      else if (stream !== NO_STREAM) writer.endStep(stream);
    }
    writer.endTemplate();
    offsets[row + 1] = writer.byteLength;
  }
  return new BinaryArray(Span.of(offsets), data);
}
