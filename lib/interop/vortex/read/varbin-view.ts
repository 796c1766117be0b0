import { scratch } from '../../../addon/scratch.ts';
import { Span } from '../../../addon/span.ts';
import { checkTextBytes } from '../../../arrays/binary.ts';
import { BinaryArray } from '../../../arrays/canonical.ts';
import { allocateIndices } from '../../../arrays/selection.ts';
import { copyBytes, decodeString } from '../../../arrays/text-decode.ts';
import { TextArray, type TextValue } from '../../../encodings/text/text-array.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { viewAsBytes } from '../../../types/numbers.ts';
import { INLINE_BYTES, VIEW_BYTES } from '../../text-views.ts';
import type { Validity } from './bitmap.ts';

/** Up to this many bytes, a loop is faster than a native copy. */
const MAX_LOOP_COPY_BYTES = 48;

/** Strings or binaries as a view for each row, which holds the bytes inline or points into one of `buffers`. */
export class VarBinViewArray extends TextArray {
  private readonly views: Span;
  private readonly buffers: readonly Span[];
  private readonly validity: Validity;

  constructor(views: Span, buffers: readonly Span[], validity: Validity, isString: boolean) {
    super(views.length / VIEW_BYTES, isString);
    this.views = views;
    this.buffers = buffers;
    this.validity = validity;
  }

  get(row: number): TextValue {
    return (this.isString ? decodeString : copyBytes)(this.getRowBytes(row));
  }

  decode(start: number, end: number): BinaryArray {
    const offsets = allocateIndices(end - start + 1);
    const rows: Span[] = [];
    offsets[0] = 0;
    for (let i = 0; i < end - start; i++) {
      rows.push(this.getRowBytes(start + i));
      offsets[i + 1] = checkTextBytes(offsets[i] + rows[i].length);
    }
    const data = scratch.allocate(1, offsets[end - start]);
    const out = viewAsBytes(data);
    rows.forEach((row, i) => {
      const { array, byteOffset, length } = row;
      if (length > MAX_LOOP_COPY_BYTES) row.writeTo(out, offsets[i]);
      else for (let byte = 0; byte < length; byte++) out[offsets[i] + byte] = array[byteOffset + byte] as number;
    });
    return new BinaryArray(Span.of(offsets), data);
  }

  /** The view of a null is unspecified, so it is not read. */
  private getRowBytes(row: number): Span {
    const { views, buffers } = this;
    const viewOffset = row * VIEW_BYTES;
    const readField = (fieldOffset: number): number =>
      views.view.getUint32(views.byteOffset + viewOffset + fieldOffset, true);
    const length = this.validity?.get(row) === 0 ? 0 : readField(0);
    if (length <= INLINE_BYTES) return views.reinterpret(1, length, viewOffset + 4);
    const bufferIndex = readField(8);
    const start = readField(12);
    const buffer = buffers[bufferIndex];
    if (!buffer)
      throw createCorruptionError(`view ${row} has buffer index ${bufferIndex}, expected less than ${buffers.length}`);
    if (start + length <= buffer.length) return buffer.reinterpret(1, length, start);
    throw createCorruptionError(`view ${row} ends at byte ${start + length}, expected at most ${buffer.length}`);
  }
}
