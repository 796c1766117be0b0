import { isAscii, isUtf8 } from '#platform';
import { scratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { allocateIndices, getIndices } from '../../arrays/selection.ts';
import { splitFixedWidthRows } from '../../schemes/text/byte-rows.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { type Type, t } from '../../types/type.ts';
import { INLINE_BYTES, VIEW_BYTES } from '../text-views.ts';
import { type ArrowArray, getFixedSize } from './arrays.ts';
import { describeArrowType } from './column-metadata.ts';
import { Extents, readExtents } from './extents.ts';
import { createCheckedType, type FieldContext, type ValueReader } from './reader.ts';
import { getTypeName, TypeId } from './schema.ts';
import { allocateDoubles, checkBounds, getRow, type RowSelection, takeFixedWidthRows } from './selection.ts';

function copyRows({ starts, offsets, total }: Extents, getBuffer: (row: number) => Uint8Array): BinaryArray {
  const data = scratch.allocate(1, total);
  const output = viewAsBytes(data);
  for (let i = 0; i < starts.length; i++) {
    const source = getBuffer(i);
    const start = starts[i];
    const target = offsets[i];
    const length = offsets[i + 1] - target;
    if (start + length > source.length)
      throw createCorruptionError(`a row ends at byte ${start + length}, expected at most ${source.length}`);
    if (length > 64) output.set(source.subarray(start, start + length), target);
    else for (let byte = 0; byte < length; byte++) output[target + byte] = source[start + byte];
  }
  return new BinaryArray(Span.of(offsets), data);
}

/** The common case of 32-bit offsets. Returns undefined unless each row is valid and starts where the previous one ends. */
function readAdjacentRows({ offsets: source, values }: ArrowArray, rows: RowSelection): BinaryArray | undefined {
  if (!(source instanceof Int32Array) || rows.count === 0 || rows.end >= source.length) return undefined;
  const indices = rows.kind === 'indices' ? getIndices(rows) : undefined;
  const offsets = allocateIndices(rows.count + 1);
  const first = source[getRow(rows, 0)];
  let start = first;
  offsets[0] = 0;
  for (let i = 0, firstRow = rows.start; i < offsets.length - 1; i++) {
    const row = indices ? indices[i] : firstRow + i;
    const end = source[row + 1];
    if (source[row] !== start || !(end >= start)) return undefined;
    offsets[i + 1] = end - first;
    start = end;
  }
  if (first < 0 || start > values.length) return undefined;
  return new BinaryArray(Span.of(offsets), Span.of(values).slice(first, start));
}

function readByOffsets(context: FieldContext, array: ArrowArray, rows: RowSelection): BinaryArray {
  const adjacent = readAdjacentRows(array, rows);
  if (adjacent) {
    context.budget.add(adjacent.data.length);
    return adjacent;
  }
  const data = Span.of(array.values);
  const extents = readExtents(context, array, rows, data.length);
  const { starts, offsets, total } = extents;
  if (extents.isContiguous) return new BinaryArray(Span.of(offsets), data.slice(starts[0], starts[0] + total));
  if (rows.kind === 'indices' && array.offsets.BYTES_PER_ELEMENT === 4)
    return new BinaryArray(Span.of(array.offsets), data).take(rows);
  return copyRows(extents, () => array.values as Uint8Array);
}

function readViews({ budget }: FieldContext, { values, buffers }: ArrowArray, rows: RowSelection): BinaryArray {
  checkBounds(rows, Math.floor(values.byteLength / VIEW_BYTES));
  const { view } = Span.of(values);
  const [starts, ends] = [allocateDoubles(rows.count), allocateDoubles(rows.count)];
  for (let i = 0; i < rows.count; i++) {
    const viewOffset = VIEW_BYTES * getRow(rows, i);
    const length = view.getInt32(viewOffset, true);
    starts[i] = length > INLINE_BYTES ? view.getInt32(viewOffset + 12, true) : viewOffset + 4;
    ends[i] = starts[i] + length;
  }
  return copyRows(new Extents(starts, ends, Infinity, budget), (i) => {
    if (ends[i] - starts[i] <= INLINE_BYTES) return values as Uint8Array;
    return buffers[view.getInt32(VIEW_BYTES * getRow(rows, i) + 8, true)] ?? new Uint8Array(0);
  });
}

/** The data must be UTF-8, and no row may start inside a character. */
export function checkUtf8({ length, offsets, data }: BinaryArray): void {
  const bytes = viewAsBytes(data);
  if (isAscii(bytes)) return;
  const { view, byteOffset } = offsets;
  let isValid = isUtf8(bytes);
  for (let row = 1; isValid && row < length; row++) {
    const start = view.getInt32(byteOffset + 4 * row, true);
    isValid = start === bytes.length || (bytes[start] & 0xc0) !== 0x80;
  }
  if (!isValid) throw createCorruptionError('a string has an invalid byte sequence, expected UTF-8');
}

function createBytesReader(type: Type, context: FieldContext): ValueReader {
  const { typeId } = context.field.type;
  const read = typeId === TypeId.Utf8View || typeId === TypeId.BinaryView ? readViews : readByOffsets;
  return {
    type,
    metadata: describeArrowType(typeId === TypeId.Utf8 || typeId === TypeId.Binary ? undefined : getTypeName(typeId)),
    readValues(array, rows) {
      const canonical = read(context, array, rows);
      if (type === t.string) checkUtf8(canonical);
      return canonical;
    },
  };
}

export function createFixedSizeBinaryReader(context: FieldContext): ValueReader {
  const size = getFixedSize(context.field.type);
  return {
    type: createCheckedType(context, () => t.fixedSizeBinary(size)),
    readValues(array, rows) {
      context.budget.add(size * rows.count);
      return splitFixedWidthRows(takeFixedWidthRows(array.values, size, rows), size, rows.count);
    },
  };
}

export const createStringReader = (context: FieldContext): ValueReader => createBytesReader(t.string, context);
export const createBinaryReader = (context: FieldContext): ValueReader => createBytesReader(t.binary, context);
