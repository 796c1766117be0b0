import { Span } from '../../../addon/span.ts';
import { sumLengths } from '../../../arrays/concat.ts';
import { type PhysicalArray, PrimitiveArray } from '../../../arrays/physical-array.ts';
import type { LogicalArray } from '../../../encodings/logical-array.ts';
import { CompositeArray } from '../../../encodings/nested/composite.ts';
import { createListOffsetsError, ListArray } from '../../../encodings/nested/list.ts';
import { StructArray } from '../../../encodings/nested/struct.ts';
import { slicePhysical } from '../../../encodings/sliced.ts';
import { createUnsupportedError } from '../../../types/errors.ts';
import { MAX_ITEMS } from '../../../types/limits.ts';
import { numberTypes, viewAsTypedArray } from '../../../types/numbers.ts';
import { getStorageType, type ListType, type StructType } from '../../../types/type.ts';
import { stripNullable } from '../../../types/type-parts.ts';
import type { DType } from '../format/dtype.ts';
import { ImportedArray, type ImportedValues } from './imported-array.ts';
import { addScalar, concatPhysical, offsetsToLengths, takeLazily } from './integer-ops.ts';

/** Structs, tuples, and the scalars that are stored as one. With no fields, also the values of the null type. */
export class StructValues implements ImportedValues {
  readonly length: number;
  private readonly fields: readonly ImportedArray[];

  constructor(fields: readonly ImportedArray[], length: number) {
    this.length = length;
    this.fields = fields;
  }

  slice(start: number, end: number): StructValues {
    const fields = this.fields.map((field) => field.slice(start, end));
    return new StructValues(fields, end - start);
  }

  take(indices: PhysicalArray): StructValues {
    const fields = this.fields.map((field) => field.take(indices));
    return new StructValues(fields, indices.length);
  }

  concat(chunks: readonly StructValues[]): StructValues {
    const fields = this.fields.map((_, i) => ImportedArray.concat(chunks.map((chunk) => chunk.fields[i])));
    return new StructValues(fields, sumLengths(chunks));
  }

  toLogical({ type, children }: DType): LogicalArray {
    const fields = this.fields.map((field, i) => field.toLogical(children[i]));
    const valueType = stripNullable(type);
    const storage = new StructArray(getStorageType(valueType) as StructType, this.length, fields);
    return storage.type === valueType ? storage : new CompositeArray(valueType, storage);
  }
}

export function checkChunkLength(length: number): number {
  if (length <= MAX_ITEMS) return length;
  throw createUnsupportedError(`a Vortex array of ${length} rows; the limit for one chunk is ${MAX_ITEMS}`);
}

const toUint32Array = (array: PhysicalArray): Uint32Array =>
  viewAsTypedArray(concatPhysical([array]).values, numberTypes.u32);

/** The source index of each item, when the list views at `starts` are made contiguous at `offsets`. */
function getItemIndices(starts: Uint32Array, offsets: Uint32Array): PhysicalArray {
  const indices = new Uint32Array(offsets[starts.length]);
  for (let row = 0; row < starts.length; row++) {
    for (let item = offsets[row]; item < offsets[row + 1]; item++) indices[item] = starts[row] + item - offsets[row];
  }
  return new PrimitiveArray(Span.of(indices));
}

/** Lists and maps. The offsets are u32. */
export class ListValues implements ImportedValues {
  readonly length: number;
  private readonly offsets: PhysicalArray;
  private readonly items: ImportedArray;

  constructor(offsets: PhysicalArray, items: ImportedArray) {
    this.length = offsets.length - 1;
    this.offsets = offsets;
    this.items = items;
  }

  /** List views may be in any order, and may overlap. */
  static fromViews(startArray: PhysicalArray, sizeArray: PhysicalArray, items: ImportedArray): ListValues {
    const [starts, sizes] = [startArray, sizeArray].map(toUint32Array);
    const offsets = new Uint32Array(starts.length + 1);
    let isContiguous = true;
    for (let row = 0; row < starts.length; row++) {
      const end = starts[row] + sizes[row];
      if (sizes[row] > 0 && end > items.length) throw createListOffsetsError(starts[row], end, items.length);
      isContiguous &&= sizes[row] === 0 || starts[row] === offsets[row];
      offsets[row + 1] = checkChunkLength(offsets[row] + sizes[row]);
    }
    const orderedItems = isContiguous ? items : items.take(getItemIndices(starts, offsets));
    return new ListValues(new PrimitiveArray(Span.of(offsets)), orderedItems);
  }

  slice(start: number, end: number): ListValues {
    return new ListValues(slicePhysical(this.offsets, start, end + 1), this.items);
  }

  take(indices: PhysicalArray): ListValues {
    const starts = takeLazily(slicePhysical(this.offsets, 0, this.length), indices);
    return ListValues.fromViews(starts, takeLazily(offsetsToLengths(this.offsets), indices), this.items);
  }

  concat(chunks: readonly ListValues[]): ListValues {
    const offsets: PhysicalArray[] = [];
    const items: ImportedArray[] = [];
    let itemCount = 0;
    for (const [i, chunk] of chunks.entries()) {
      const [start, end] = [0, chunk.length].map((row) => chunk.offsets.get(row) >>> 0);
      if (start > end || end > chunk.items.length) throw createListOffsetsError(start, end, chunk.items.length);
      offsets.push(addScalar(slicePhysical(chunk.offsets, Math.min(i, 1), chunk.length + 1), itemCount - start));
      if (start < end) items.push(chunk.items.slice(start, end));
      itemCount = checkChunkLength(itemCount + end - start);
    }
    return new ListValues(concatPhysical(offsets), itemCount > 0 ? ImportedArray.concat(items) : this.items);
  }

  toLogical({ type, children }: DType): LogicalArray {
    return new ListArray(stripNullable(type) as ListType, this.offsets, this.items.toLogical(children[0]));
  }
}
