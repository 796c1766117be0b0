import type { TypedArray } from '../addon/memory-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import { type Allocator, createHighBits, type Span } from '../addon/span.ts';
import type { Encoding, SerializedField } from '../arrays/array.ts';
import type { PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import type { BitmapSelection, IndexSelection } from '../arrays/selection.ts';
import type { SumAccumulator } from '../arrays/sum-accumulator.ts';
import type { CompiledPredicate } from '../predicates/compiled-predicate.ts';
import { CodegenCache } from '../types/codegen-cache.ts';
import { type NumberType, NumericKind, numberTypes, unboxNumber } from '../types/numbers.ts';
import { getValueFactory, type ValueFactory } from '../types/stored-values.ts';
import type { Type } from '../types/type.ts';
import { getPhysicalType } from '../types/type-parts.ts';
import { BATCH_ROWS, type BatchDecoder, createElementGetter, GrowableBuffer, getBatchEnd } from './batch-decoder.ts';
import { filterPhysical } from './filtered.ts';
import { LogicalArray } from './logical-array.ts';

/** Views of one buffer, for reinterpreting the bits that `PhysicalArray.get` returns. */
const valueBits = createHighBits();
const asHalf = new Float16Array(valueBits.buffer);
const asFloat = new Float32Array(valueBits.buffer);
const asDouble = new Float64Array(valueBits.buffer);
const asSigned = new BigInt64Array(valueBits.buffer);
const asUnsigned = new BigUint64Array(valueBits.buffer);

const batchMemory = new ArrayBuffer(8 * BATCH_ROWS);
const batchBuffers = new Map<NumberType, TypedArray>(
  Object.values(numberTypes).map((type) => [type, new type.array(batchMemory, 0, BATCH_ROWS)]),
);

type NumberCopier = (numbers: TypedArray, count: number, out: unknown[], outIndex: number) => void;

const numberCopiers = new CodegenCache<NumberCopier>((numbers, count, out, outIndex) => {
  for (let i = 0; i < count; i++) out[outIndex + i] = numbers[i];
});

/** Gives a physical array a logical type. It adds no serialized bytes. */
export class NumericArray extends LogicalArray {
  override readonly encoding: Encoding | undefined;
  readonly physical: PhysicalArray;
  readonly physicalType: NumberType;
  private readonly readsDoubles: boolean;

  constructor(type: Type, physical: PhysicalArray) {
    super(type, physical.length);
    this.encoding = physical.encoding;
    this.physical = physical;
    this.physicalType = getPhysicalType(type) as NumberType;
    this.readsDoubles = this.physicalType === numberTypes.f64 && physical.getDouble !== undefined;
  }

  get(row: number): unknown {
    if (this.readsDoubles) return unboxNumber((this.physical as Required<PhysicalArray>).getDouble(row));
    const low = this.physical.get(row, valueBits);
    const { byteWidth, numericKind } = this.physicalType;
    if (byteWidth < 8 && numericKind === NumericKind.signed)
      return (low << (32 - 8 * byteWidth)) >> (32 - 8 * byteWidth);
    if (byteWidth < 8 && numericKind === NumericKind.unsigned) return low >>> 0;
    valueBits[0] = low;
    if (numericKind === NumericKind.float)
      return unboxNumber(byteWidth === 8 ? asDouble[0] : byteWidth === 4 ? asFloat[0] : asHalf[0]);
    return numericKind === NumericKind.signed ? asSigned[0] : asUnsigned[0];
  }

  /** A list calls this for each of its rows, so it creates no decoder. */
  override readValues(start: number, end: number, out: unknown[], outIndex: number): void {
    const { physical } = this;
    const numbers = batchBuffers.get(this.physicalType) as TypedArray;
    const copy = this.getCopier(end - start);
    for (let row = start; row < end; row = getBatchEnd(row, end, BATCH_ROWS)) {
      const batchEnd = getBatchEnd(row, end, BATCH_ROWS);
      withScratch(() => physical.read(row, batchEnd, numbers, 0));
      copy(numbers, batchEnd - row, out, outIndex + row - start);
    }
  }

  protected getCopier(rowCount: number): NumberCopier {
    return numberCopiers.getFunction(this.type, rowCount);
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const numbers = new GrowableBuffer(this.physicalType, allocate);
    return {
      numbers,
      get: createElementGetter(this.type, this.length, numbers),
      load: (start, end) => this.physical.read(start, end, numbers.reserve(end - start), 0),
    };
  }

  decode(start: number, end: number): PrimitiveArray {
    return this.physical.decode(start, end);
  }

  override take(selection: IndexSelection): PrimitiveArray {
    return this.physical.take(selection);
  }

  override filter(selection: BitmapSelection): NumericArray {
    return createNumericArray(this.type, filterPhysical(this.physical, selection));
  }

  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    if (predicate.numbers) this.physical.compare(predicate, start, end, out);
    else super.compare(predicate, start, end, out);
  }

  override sum(accumulator: SumAccumulator, start: number, end: number): void {
    this.physical.sum(accumulator, start, end);
  }

  override get serializedFields(): readonly SerializedField[] {
    return this.physical.serializedFields;
  }

  override get byteLength(): number {
    return this.physical.byteLength;
  }
}

const convertingCopiers = new CodegenCache(
  (createValue: ValueFactory): NumberCopier =>
    (numbers, count, out, outIndex) => {
      for (let i = 0; i < count; i++) out[outIndex + i] = createValue(numbers[i]);
    },
);

/** Numbers whose JS values are something else: Dates, decimal strings or Temporal values. */
class ConvertedNumericArray extends NumericArray {
  private readonly createValue: ValueFactory;

  constructor(type: Type, physical: PhysicalArray, createValue: ValueFactory) {
    super(type, physical);
    this.createValue = createValue;
  }

  override get(row: number): unknown {
    return this.createValue(super.get(row));
  }

  protected override getCopier(rowCount: number): NumberCopier {
    return convertingCopiers.getFunction(this.type, rowCount)(this.createValue);
  }
}

export function createNumericArray(type: Type, physical: PhysicalArray): NumericArray {
  const createValue = getValueFactory(type);
  return createValue ? new ConvertedNumericArray(type, physical, createValue) : new NumericArray(type, physical);
}
