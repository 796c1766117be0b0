import type { TypedArray } from '../addon/memory-kernels.ts';
import { type ByteWidth, Span } from '../addon/span.ts';
import { BooleanArray } from '../arrays/canonical.ts';
import { fillNulls } from '../arrays/nulls.ts';
import { allocateZeroed, type BatchDecoder, GrowableBuffer, getValueCopier } from '../encodings/batch-decoder.ts';
import { VariantsDecoder } from '../encodings/nested/variants.ts';
import { getBitmapByteLength } from '../types/bitmaps.ts';
import { CodegenCache } from '../types/codegen-cache.ts';
import { type NumberType, numberTypes, viewAsBytes } from '../types/numbers.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import {
  allowsMissing,
  type EnumType,
  getValueType,
  isRecord,
  type StructType,
  type TemporalValue,
  type TupleType,
  type Type,
} from '../types/type.ts';
import type { BigintArray, NumberArray } from './row-types.ts';
import { Scanner } from './scanner.ts';
import { countRows, type RowGroupSlice } from './slices.ts';

type Tagged = { tag: string; value: unknown };

// biome-ignore format: a case a line
type BatchValues<T> =
  unknown extends T ? TypedArray | unknown[] | { [field: string]: Batch }
  : [NonNullable<T>] extends [number] ? NumberArray
  : [NonNullable<T>] extends [bigint] ? BigintArray
  : [T] extends [Date | TemporalValue | TypedArray | Set<unknown> | Map<unknown, unknown> | readonly unknown[] | Tagged] ? T[]
  : [T] extends [object] ? string extends keyof T ? T[] : { [K in keyof T]-?: Batch<T[K]> }
  : T[];

/** Consecutive rows, borrowed until the callback returns. */
export type Batch<T = unknown> = {
  /** A typed array for numbers, with zero under a null; a batch per field for a record; otherwise an Array. */
  readonly values: BatchValues<T>;
  /** A bit per row, lowest first, clear where the row is null or absent. Undefined only if no row is. */
  readonly validity: Uint8Array | undefined;
  readonly start: number;
  readonly length: number;
} & ([T] extends [Tagged]
  ? {
      /** For each row, the index of its tag among the variants. */
      readonly tags: Uint8Array;
      /** The values of the rows that have each tag. Unlike `values`, they cost no object per row. */
      readonly variants: { [Tag in T['tag']]: Batch<Extract<T, { tag: Tag }>['value']> };
    }
  : [T] extends [readonly [unknown, ...unknown[]]]
    ? {
        /** A batch for each element of a tuple. */
        readonly items: { [I in keyof T]: Batch<T[I]> };
      }
    : unknown);

/** Creates a batch of the rows that a decoder has loaded. */
type BatchFactory = (start: number, length: number) => Batch;

const getPrefix = <A extends TypedArray>(array: A, length: number): A =>
  array.length === length ? array : (array.subarray(0, length) as A);

const reserveClearBitmap = (buffer: GrowableBuffer<Uint8Array>, rowCount: number): Uint8Array =>
  getPrefix(buffer.reserve(getBitmapByteLength(rowCount)), getBitmapByteLength(rowCount)).fill(0);

function createNumberBatches({ numbers, validity }: BatchDecoder): BatchFactory {
  return (start, length) => {
    const values = getPrefix((numbers as GrowableBuffer).array, length);
    const bits = validity && getPrefix(validity.array, getBitmapByteLength(length));
    if (bits && length > 0)
      fillNulls(new BooleanArray(length, Span.of(bits)), values.BYTES_PER_ELEMENT as ByteWidth, values, 0);
    return { values, validity: bits, start, length };
  };
}

const nullableCopiers = new CodegenCache(
  (decoder: BatchDecoder, length: number, out: { [i: number]: unknown }, validity: Uint8Array) => {
    for (let i = 0; i < length; i++) {
      const value = decoder.get(i);
      if (value === null || value === undefined) continue;
      out[i] = value;
      validity[i >>> 3] |= 1 << (i & 7);
    }
  },
);

/** For numbers whose layout does not have a slot for each row. */
function createSparseNumberBatches(decoder: BatchDecoder, type: Type, physicalType: NumberType): BatchFactory {
  const numbers = new GrowableBuffer(physicalType, allocateZeroed);
  const bitmap = new GrowableBuffer(numberTypes.u8, allocateZeroed);
  return (start, length) => {
    const values = getPrefix(numbers.reserve(length), length);
    const validity = reserveClearBitmap(bitmap, length);
    viewAsBytes(Span.of(values)).fill(0);
    nullableCopiers.getFunction(type, length)(decoder, length, values, validity);
    return { values, validity, start, length };
  };
}

function createArrayBatches(decoder: BatchDecoder, type: Type): BatchFactory {
  const bitmap = allowsMissing(type) ? new GrowableBuffer(numberTypes.u8, allocateZeroed) : undefined;
  return (start, length) => {
    // A new Array is in the young generation, so storing young values in it needs no write barrier.
    const values = new Array(length);
    getValueCopier(type, length)(decoder, length, values, 0);
    const validity = bitmap && reserveClearBitmap(bitmap, length);
    for (let i = 0; validity && i < length; i++) validity[i >>> 3] |= +(values[i] != null) << (i & 7);
    return { values, validity, start, length };
  };
}

/** The decoder of a variant that has no rows has no children, and is never read. */
const createChildFactories = (decoder: BatchDecoder, types: readonly Type[]): BatchFactory[] =>
  types.map((type, i) => createBatchFactory(decoder.children?.[i] ?? decoder, type));

function createObjectFactory(names: readonly string[]): (getBatch: (index: number) => Batch) => Record<string, Batch> {
  // Spreading defines keys, so that one named __proto__ is a key like any other.
  const template: object = Object.fromEntries(names.map((name) => [name, undefined]));
  return (getBatch) => {
    const batches: Record<string, Batch> = { ...template };
    for (let i = 0; i < names.length; i++) batches[names[i]] = getBatch(i);
    return batches;
  };
}

function createRecordBatches(decoder: BatchDecoder, { names, types }: StructType): BatchFactory {
  const fields = createChildFactories(decoder, types);
  const createObject = createObjectFactory(names);
  return (start, length) => ({
    values: createObject((i) => fields[i](start, length)),
    validity: undefined,
    start,
    length,
  });
}

/** A batch of tuples or enums can be read through its children, so its rows are created only on demand. */
class LazyBatch {
  readonly validity = undefined;
  readonly start: number;
  readonly length: number;
  #values: Batch['values'] | undefined = undefined;
  readonly #createBatch: BatchFactory;

  constructor(start: number, length: number, createBatch: BatchFactory) {
    this.start = start;
    this.length = length;
    this.#createBatch = createBatch;
  }

  get values(): Batch['values'] {
    this.#values ??= this.#createBatch(this.start, this.length).values;
    return this.#values;
  }
}

class TupleBatch extends LazyBatch {
  items!: Batch[];
}

class EnumBatch extends LazyBatch {
  tags!: Uint8Array;
  variants!: Record<string, Batch>;
}

function createTupleBatches(decoder: BatchDecoder, type: TupleType): BatchFactory {
  const items = createChildFactories(decoder, type.types);
  const createRows = createArrayBatches(decoder, type);
  return (start, length) => {
    const batch = new TupleBatch(start, length, createRows);
    batch.items = items.map((createBatch) => createBatch(start, length));
    return batch;
  };
}

function createEnumBatches(decoder: VariantsDecoder, type: EnumType): BatchFactory {
  const variants = createChildFactories(decoder, type.types);
  const createRows = createArrayBatches(decoder, type);
  const createObject = createObjectFactory(type.names);
  return (start, length) => {
    const batch = new EnumBatch(start, length, createRows);
    batch.tags = getPrefix(decoder.tags.array, length);
    batch.variants = createObject((tag) =>
      variants[tag](0, length > 0 ? decoder.cursors[tag].to - decoder.cursors[tag].from : 0),
    );
    return batch;
  };
}

function createBatchFactory(decoder: BatchDecoder, type: Type): BatchFactory {
  const physicalType = getArrayElementType(getValueType(type));
  if (physicalType)
    return decoder.numbers ? createNumberBatches(decoder) : createSparseNumberBatches(decoder, type, physicalType);
  if (isRecord(type)) return createRecordBatches(decoder, type);
  if (type.kind === 'tuple') return createTupleBatches(decoder, type);
  return type.kind === 'enum' && decoder instanceof VariantsDecoder
    ? createEnumBatches(decoder, type)
    : createArrayBatches(decoder, type);
}

export function forEachBatch(type: Type, slices: readonly RowGroupSlice[], visit: (batch: Batch) => void): void {
  if (typeof visit !== 'function') throw new TypeError('forEachBatch takes a function');
  const scanner = new Scanner(type, slices, allocateZeroed);
  const rowCount = countRows(slices);
  let decoder: BatchDecoder | undefined;
  let createBatch: BatchFactory | undefined;
  for (let row = 0; row < rowCount;) {
    const length = scanner.load(row, rowCount);
    if (!createBatch || scanner.decoder !== decoder) createBatch = createBatchFactory(scanner.decoder, type);
    decoder = scanner.decoder;
    visit(createBatch(row, length));
    row += length;
  }
}
