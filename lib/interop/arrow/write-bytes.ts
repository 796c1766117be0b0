import { isUtf8 } from '#platform';
import { allocateSpan } from '../../addon/allocate.ts';
import type { Span } from '../../addon/span.ts';
import { getValueBytes } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { checkMaxBytes } from '../../types/max-bytes.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';
import { checkFixedSize, expandFixedSizeBytes } from '../fixed-sizes.ts';
import { INLINE_BYTES, VIEW_BYTES } from '../text-views.ts';
import { hasLargeOffsets, TypeId } from './schema.ts';
import {
  type ArrayBuffers,
  copyBytes,
  copyIntegers,
  createBuffers,
  getSlotCount,
  getSlotOffsets,
  selectTypeId,
  type ValueWriter,
  type WriterContext,
} from './writer.ts';

/** `path` is the name of the field. */
export function checkWellFormed(bytes: Uint8Array, path: string): void {
  if (!isUtf8(bytes))
    throw new TypeError(`Field ${JSON.stringify(path)} has a lone surrogate, which UTF-8 cannot hold`);
}

/** The low `byteCount` bytes of `word`, where the count may be outside 0 to 4. */
const maskWord = (word: number, byteCount: number): number =>
  byteCount >= 4 ? word : byteCount > 0 ? word & ((1 << (8 * byteCount)) - 1) : 0;

/** A value that is too long to be inline references `data`, which is omitted if none is. */
function encodeViews(offsets: Span, data: Span): ArrayBuffers {
  const length = offsets.length - 1;
  const output = allocateSpan(4, (VIEW_BYTES / 4) * length);
  const views = viewAsTypedArray(output, numberTypes.i32);
  // The padding lets the last value be read as whole words.
  const padded = allocateSpan(1, data.length + INLINE_BYTES);
  data.writeTo(padded.array, padded.byteOffset);
  const { view, byteOffset } = padded;
  const ends = offsets.view;
  let maxByteLength = 0;
  for (let row = 0, start = 0, target = 0; row < length; row++, target += 4) {
    const byteLength = ends.getInt32(offsets.byteOffset + 4 * row + 4, true) - start;
    const source = byteOffset + start;
    const isInline = byteLength <= INLINE_BYTES;
    views[target] = byteLength;
    views[target + 1] = maskWord(view.getInt32(source, true), byteLength);
    views[target + 2] = isInline ? maskWord(view.getInt32(source + 4, true), byteLength - 4) : 0;
    views[target + 3] = isInline ? maskWord(view.getInt32(source + 8, true), byteLength - 8) : start;
    maxByteLength = Math.max(maxByteLength, byteLength);
    start += byteLength;
  }
  const dataBuffers = maxByteLength > INLINE_BYTES ? [viewAsBytes(padded.slice(0, data.length))] : [];
  return { ...createBuffers(length, [viewAsBytes(output), ...dataBuffers]), variadicBufferCount: dataBuffers.length };
}

export function createBytesWriter(isString: boolean, context: WriterContext): ValueWriter {
  const typeId = isString
    ? selectTypeId(context, TypeId.Utf8, TypeId.LargeUtf8, TypeId.Utf8View)
    : selectTypeId(context, TypeId.Binary, TypeId.LargeBinary, TypeId.BinaryView);
  return {
    type: { typeId },
    isCanonical: typeId === TypeId.Utf8 || typeId === TypeId.Binary,
    write(canonical, slots) {
      const data = getValueBytes(canonical as BinaryArray);
      if (isString) checkWellFormed(viewAsBytes(data), context.path);
      const offsets = getSlotOffsets(canonical as BinaryArray, slots);
      if (typeId === TypeId.Utf8View || typeId === TypeId.BinaryView) return encodeViews(offsets, data);
      return createBuffers(offsets.length - 1, [
        copyIntegers(offsets, hasLargeOffsets(typeId) ? 8 : 4),
        copyBytes(data),
      ]);
    },
  };
}

export const createFixedSizeBinaryWriter = (size: number): ValueWriter => ({
  type: { typeId: TypeId.FixedSizeBinary, stride: size },
  write(canonical, slots, { limit }) {
    checkFixedSize(canonical as BinaryArray, size);
    const length = getSlotCount(canonical, slots);
    checkMaxBytes(size * length, limit.maxBytes);
    const data = getValueBytes(canonical as BinaryArray);
    return createBuffers(length, [copyBytes(slots ? expandFixedSizeBytes(data, slots, size) : data)]);
  },
});
