import type { TypedArray } from '../../addon/memory-kernels.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import type { Allocator } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { CanonicalListArray } from '../../arrays/canonical.ts';
import type { PhysicalArray, PrimitiveArray } from '../../arrays/physical-array.ts';
import type { SizeModel } from '../../arrays/size-model.ts';
import { CodegenCache } from '../../types/codegen-cache.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { MAX_ITEMS } from '../../types/limits.ts';
import { copyTypedArray, type NumberType, numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import { getTypedArrayConstructor, getValueFactory, type ValueFactory } from '../../types/stored-values.ts';
import { getItemType, type ListType, type MapType } from '../../types/type.ts';
import { type BatchDecoder, GrowableBuffer } from '../batch-decoder.ts';
import { LogicalArray, type LogicalEncoding } from '../logical-array.ts';
import { decodeChild, omitEmpty, parseChild } from './children.ts';
import { setKey } from './set-key.ts';

/** From this many items on, decoding a list's items together is faster than one by one. */
const MIN_BULK_ITEMS = 16;

/** V8 gives an array literal no spare capacity, and learns to allocate it in old space if such lists survive. */
const listGetters = new CodegenCache((offsets: GrowableBuffer<Uint32Array>, items: BatchDecoder) => (index: number) => {
  const start = offsets.array[index];
  const length = offsets.array[index + 1] - start;
  if (length === 0) return [];
  const first = items.get(start);
  if (length === 1) return [first];
  const second = items.get(start + 1);
  if (length === 2) return [first, second];
  const values = new Array(length);
  values[0] = first;
  values[1] = second;
  for (let item = 2; item < length; item++) values[item] = items.get(start + item);
  return values;
});

const mapGetters = new CodegenCache(
  (offsets: GrowableBuffer<Uint32Array>, entries: BatchDecoder, set: typeof setKey) => (index: number) => {
    const map = {};
    for (let item = offsets.array[index]; item < offsets.array[index + 1]; item++) {
      const entry = entries.get(item) as [string, unknown];
      set(map, entry[0], entry[1]);
    }
    return map;
  },
);

type TypedArrayConstructor = NumberType['array'];

/** The numbers are copied as bytes, which keeps the payload of a NaN. */
function createTypedArrayGetter(
  offsets: GrowableBuffer<Uint32Array>,
  { numbers }: BatchDecoder,
  arrayClass: TypedArrayConstructor,
): BatchDecoder['get'] {
  return (index) => copyTypedArray(numbers?.array, offsets.array[index], offsets.array[index + 1], arrayClass);
}

export const createListOffsetsError = (start: number, end: number, itemCount: number): Error =>
  createCorruptionError(
    `list offsets are ${start >>> 0} and ${end >>> 0}, expected ascending offsets up to ${itemCount}`,
  );

/** Row `i` is items `[offsets[i], offsets[i + 1])`. The items of a map are its (key, value) entries. */
export class ListArray extends LogicalArray {
  override readonly encoding = list;
  readonly offsets: PhysicalArray;
  readonly items: LogicalArray;
  private readonly typedArrayClass: TypedArrayConstructor | undefined;
  private readonly createValue: ValueFactory | undefined;

  constructor(type: ListType | MapType, offsets: PhysicalArray, items: LogicalArray) {
    super(type, offsets.length - 1);
    this.offsets = offsets;
    this.items = items;
    this.typedArrayClass = type.kind === 'list' ? getTypedArrayConstructor(type) : undefined;
    this.createValue = type.kind === 'map' ? Object.fromEntries : getValueFactory(type);
  }

  /** The items of rows `[start, end)`. */
  private getItemRange(start: number, end: number): [start: number, end: number] {
    const itemStart = this.offsets.get(start);
    const itemEnd = this.offsets.get(end);
    if (itemStart >= 0 && itemStart <= itemEnd && itemEnd <= this.items.length) return [itemStart, itemEnd];
    throw createListOffsetsError(itemStart, itemEnd, this.items.length);
  }

  /** Writes offsets that start at zero, and returns the index of the first item. */
  private readOffsets(start: number, end: number, out: Uint32Array): number {
    this.offsets.read(start, end + 1, out, 0);
    const first = out[0];
    let last = first;
    for (let i = 0; i <= end - start; i++) {
      if (out[i] < last) throw createListOffsetsError(last, out[i], this.items.length);
      last = out[i];
      out[i] = last - first;
    }
    if (last > this.items.length) throw createListOffsetsError(first, last, this.items.length);
    return first;
  }

  get(row: number): unknown {
    const { items, typedArrayClass, createValue } = this;
    const [start, end] = this.getItemRange(row, row + 1);
    if (typedArrayClass) return this.readTypedArray(start, end, new typedArrayClass(end - start));
    const values = new Array(end - start);
    if (values.length >= MIN_BULK_ITEMS) items.readValues(start, end, values, 0);
    else for (let item = start; item < end; item++) values[item - start] = items.get(item);
    return createValue ? createValue(values) : values;
  }

  private readTypedArray(start: number, end: number, out: TypedArray): TypedArray {
    if (start < end) withScratch(() => (this.items.decode(start, end) as PrimitiveArray).values.writeTo(out, 0));
    return out;
  }

  decode(start: number, end: number): CanonicalListArray {
    const { items } = this;
    const offsets = scratch.allocate(4, end - start + 1);
    const first = this.readOffsets(start, end, viewAsTypedArray(offsets, numberTypes.u32));
    return new CanonicalListArray(offsets, decodeChild(items, items.type, first, first + offsets.get(end - start)));
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const offsets = new GrowableBuffer(numberTypes.u32, allocate);
    const items = this.items.createDecoder(allocate);
    return {
      get: this.createGetter(offsets, items),
      load: (start, end) => {
        const first = this.readOffsets(start, end, offsets.reserve(end - start + 1));
        const itemCount = offsets.array[end - start];
        if (itemCount > 0) items.load(first, first + itemCount);
      },
    };
  }

  private createGetter(offsets: GrowableBuffer<Uint32Array>, items: BatchDecoder): BatchDecoder['get'] {
    const { type, length, typedArrayClass, createValue } = this;
    if (type.kind === 'map') return mapGetters.getFunction(type, length)(offsets, items, setKey);
    if (typedArrayClass) return createTypedArrayGetter(offsets, items, typedArrayClass);
    const getItems = listGetters.getFunction(type, length)(offsets, items);
    return createValue ? (index) => createValue(getItems(index)) : getItems;
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    // The elements of a typed array are outside the heap.
    if (this.typedArrayClass && !model.countsAllText) return model.binary * (end - start);
    const rowSize = this.typedArrayClass ? model.binary : model.list;
    return rowSize * (end - start) + this.items.estimateSize(...this.getItemRange(start, end), maxBytes, model);
  }

  protected override listFields(): SerializedField[] {
    return [this.items.length, this.offsets, ...omitEmpty([this.items])];
  }
}

export const list: LogicalEncoding = {
  id: 'lanepack.list',
  tag: 33,
  parse(reader, type, length) {
    if (type.kind !== 'list' && type.kind !== 'map') return undefined;
    const itemCount = reader.readNumber(0, MAX_ITEMS, 'item count');
    const offsets = reader.readPhysicalArray('offsets', 4, length + 1);
    // Items that no row holds would escape `maxBytes`, and still be read by whatever takes the whole child.
    const first = offsets.get(0);
    const last = offsets.get(length);
    if (first !== 0 || last !== itemCount) {
      throw createCorruptionError(`list offsets run from ${first} to ${last}, expected 0 to ${itemCount}`);
    }
    return new ListArray(type, offsets, parseChild(reader, 'items', getItemType(type), itemCount));
  },
};
