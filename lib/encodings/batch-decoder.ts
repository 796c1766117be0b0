import type { TypedArray } from '../addon/memory-kernels.ts';
import { type Allocator, Span } from '../addon/span.ts';
import { CodegenCache } from '../types/codegen-cache.ts';
import { type NumberType, NumericKind, numberTypes, unboxNumber, viewAsTypedArray } from '../types/numbers.ts';
import { getValueFactory, type ValueFactory } from '../types/stored-values.ts';
import type { Type } from '../types/type.ts';

/** The rows that are decoded at a time: enough to amortize the native calls, and few enough to stay in the cache. */
export const BATCH_ROWS = 4096;

/** Batches end on multiples of their size, so that no block is decoded twice. */
export const getBatchEnd = (row: number, end: number, size: number): number => Math.min(end, row - (row % size) + size);

/**
 * Reads an array sequentially into reused buffers. The decoder of a nested type is made of those of its children. Each
 * remembers where it ended, so that loading the next batch needs no search at any depth.
 */
export interface BatchDecoder<T = unknown> {
  /** Decodes at least one row. It may use scratch memory, but keeps only what its allocator returned. */
  load(start: number, end: number): void;
  /** Row `start + index`, as a JS value that shares nothing with any other. */
  readonly get: (index: number) => T;
  /** The loaded rows, if their physical type is a number. */
  readonly numbers?: GrowableBuffer;
  /** The loaded rows, if they are strings; or with `codes`, the strings that those refer to. */
  readonly array?: readonly unknown[];
  readonly codes?: GrowableBuffer<Uint32Array>;
  /** A set bit for each loaded row that is not null, if nulls have a slot. */
  readonly validity?: GrowableBuffer<Uint8Array>;
  /** The decoders of a struct's fields or of an enum's variants. */
  readonly children?: readonly BatchDecoder[];
}

const emptyArrays = new Map<NumberType, TypedArray>(
  Object.values(numberTypes).map((type) => [type, new type.array(new ArrayBuffer(0), 0, 0)]),
);

/** A typed array that is replaced when it is too short. */
export class GrowableBuffer<A extends TypedArray = TypedArray> {
  array: A;
  private readonly elementType: NumberType<A>;
  private readonly allocate: Allocator;

  constructor(elementType: NumberType<A>, allocate: Allocator) {
    this.elementType = elementType;
    this.allocate = allocate;
    this.array = emptyArrays.get(elementType) as A;
  }

  /** The old contents may be lost. Call it before taking a scratch mark. */
  reserve(length: number): A {
    const { array, elementType } = this;
    if (length <= array.length) return array;
    // Rounded up, since the children of consecutive batches often differ by a row or two.
    const capacity = Math.max((length + 63) & ~63, 2 * array.length);
    this.array = viewAsTypedArray(this.allocate(elementType.byteWidth, capacity), elementType);
    return this.array;
  }
}

/** Memory that can be shown to users. */
export const allocateZeroed: Allocator = (byteWidth, length) =>
  new Span(new Uint8Array(byteWidth * length), 0, byteWidth, length);

export const isFloat = (type: Type): boolean => type.kind === 'number' && type.numericKind === NumericKind.float;

type ElementSource = { readonly array: ArrayLike<unknown> };

const elementGetters = new CodegenCache((source: ElementSource) => (index: number) => source.array[index]);
const floatGetters = new CodegenCache(
  (source: ElementSource, unbox: typeof unboxNumber) => (index: number) => unbox(source.array[index] as number),
);

const convertingGetters = new CodegenCache(
  (source: ElementSource, createValue: ValueFactory) => (index: number) => createValue(source.array[index]),
);

/** The `get` of a decoder whose rows are the elements of `source.array`. */
export function createElementGetter(type: Type, rowCount: number, source: ElementSource): BatchDecoder['get'] {
  const createValue = getValueFactory(type);
  if (createValue) return convertingGetters.getFunction(type, rowCount)(source, createValue);
  if (isFloat(type)) return floatGetters.getFunction(type, rowCount)(source, unboxNumber);
  return elementGetters.getFunction(type, rowCount)(source);
}

type ValueCopier = (
  decoder: BatchDecoder,
  count: number,
  out: { [index: number]: unknown },
  outIndex: number,
  firstIndex?: number,
) => void;

const valueCopiers = new CodegenCache<ValueCopier>((decoder, count, out, outIndex, firstIndex = 0) => {
  for (let i = 0; i < count; i++) out[outIndex + i] = decoder.get(firstIndex + i);
});

/** A function that writes consecutive rows of a loaded batch to `out`. */
export const getValueCopier = (type: Type, rowCount: number): ValueCopier => valueCopiers.getFunction(type, rowCount);
