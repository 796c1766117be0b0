import { allocateSpan } from '../../addon/allocate.ts';
import type { Span } from '../../addon/span.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import type { LogicalArray } from '../../encodings/logical-array.ts';
import { splitValidity } from '../../encodings/masked.ts';
import type { ArrayRange } from './scans.ts';

/** Decodes the chunks of one field. Numbers without nulls are decoded many chunks at a time, which is a fifth faster. */
export class FieldDecoder {
  private readonly maxWindowRows: number;
  private buffer: Span | undefined = undefined;
  /** The rows that `buffer` has. */
  private window: { readonly array: LogicalArray; readonly start: number; readonly end: number } | undefined =
    undefined;

  constructor(maxWindowRows: number) {
    this.maxWindowRows = maxWindowRows;
  }

  /** The result may be in scratch memory, and is valid until the next call. */
  decode(array: LogicalArray, { start, end, sliceEnd }: ArrayRange): CanonicalArray {
    const { numbers, validity } = splitValidity(array);
    if (!numbers || validity || end - start > this.maxWindowRows) return array.decode(start, end);
    const { physical } = numbers;
    let { window, buffer } = this;
    if (!buffer || window?.array !== array || start < window.start || end > window.end) {
      window = { array, start, end: Math.min(sliceEnd, start + this.maxWindowRows) };
      if (buffer?.byteWidth !== physical.byteWidth || buffer.length < window.end - start)
        buffer = allocateSpan(physical.byteWidth, window.end - start);
      physical.read(start, window.end, buffer.array, buffer.byteOffset);
      [this.window, this.buffer] = [window, buffer];
    }
    return new PrimitiveArray(buffer.slice(start - window.start, end - window.start));
  }
}
