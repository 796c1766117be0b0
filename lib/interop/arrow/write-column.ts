// Top-level fields, which are decoded directly into the output where Arrow's layout is the canonical one.

import { countSliceNulls, decodeSlices, toFillArray } from '../../column/decode.ts';
import { checkDecodedSize } from '../../column/decoded-size.ts';
import type { RowGroupSlice } from '../../column/slices.ts';
import { splitValidity } from '../../encodings/masked.ts';
import type { NumberType } from '../../types/numbers.ts';
import { getChildTypes, getPhysicalType, getValueType, stripNullable, type Type } from '../../types/type.ts';
import { deferTextColumn, encodeTextDictionary } from './write-text.ts';
import {
  type ArrayBuffers,
  type BatchState,
  copyBitmap,
  createBuffers,
  type FieldWriter,
  getBuffersByteLength,
  type LazyBuffer,
  withNulls,
} from './writer.ts';

const createLazyBuffer = ({ view, start, end }: RowGroupSlice, storage: NumberType): LazyBuffer => ({
  byteLength: storage.byteWidth * (end - start),
  write(output, byteOffset) {
    const into = new storage.array(output.buffer, byteOffset, end - start);
    decodeSlices([{ view, start, end, offset: 0 }], into, toFillArray(0, storage));
  },
});

function deferNumberColumn(slice: RowGroupSlice, storage: NumberType): ArrayBuffers | undefined {
  const { view, start, end } = slice;
  const { numbers, validity } = splitValidity(view.array);
  if (!numbers) return undefined;
  const array = createBuffers(end - start, [createLazyBuffer(slice, storage)]);
  return validity ? withNulls(array, copyBitmap(validity.decode(start, end)), countSliceNulls(slice)) : array;
}

/** Undefined unless the rows can be written without decoding them to a canonical array first. */
function encodeDirectly(
  slice: RowGroupSlice,
  type: Type,
  writer: FieldWriter,
  state: BatchState,
): ArrayBuffers | undefined {
  const { isCanonical, writeCodes, field } = writer;
  const storage = getPhysicalType(type);
  if (storage) return isCanonical ? deferNumberColumn(slice, storage) : undefined;
  if (type.kind !== 'string' && type.kind !== 'binary') return undefined;
  const text = isCanonical
    ? deferTextColumn(slice, field.name as string)
    : writeCodes && encodeTextDictionary(slice, writeCodes, state);
  if (text) state.limit.add(getBuffersByteLength(text));
  return text;
}

export function encodeColumn(slice: RowGroupSlice, type: Type, writer: FieldWriter, state: BatchState): ArrayBuffers {
  const direct = encodeDirectly(slice, stripNullable(type), writer, state);
  if (direct) return direct;
  // The format bounds the decoded size of a leaf's column chunk, but not that of a nested field's.
  if (getChildTypes(getValueType(type)).length > 0) checkDecodedSize(type, [slice], state.limit.maxBytes);
  return writer.write(slice.view.array.decode(slice.start, slice.end), undefined, state);
}
