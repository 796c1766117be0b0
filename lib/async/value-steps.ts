// Creates the JS values of encoded rows, a few at a time. Only the thread that will use them can do that.
import { getHeapLimit } from '#platform';
import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import { estimateUpperBound } from '../arrays/size-model.ts';
import type { ColumnData } from '../column/column-data.ts';
import { checkArraySize, checkDecodedSize } from '../column/decoded-size.ts';
import { countRows, type RowGroupSlice } from '../column/slices.ts';
import { BATCH_ROWS, type BatchDecoder, getBatchEnd, getValueCopier, isFloat } from '../encodings/batch-decoder.ts';
import { createSizeEstimator, type LogicalArray } from '../encodings/logical-array.ts';
import { StructArray } from '../encodings/nested/struct.ts';
import { MAX_ARRAY_LENGTH } from '../types/limits.ts';
import { stripLayout, type Type, t } from '../types/type.ts';
import { createStepSizer } from './row-steps.ts';
import type { Steps } from './steps.ts';

/** The decoded size of the rows of one field that are loaded in a step. */
const MAX_LOAD_BYTES = 1 << 20;
/** Every heap holds this much, and the first query of its limit takes milliseconds. */
const MIN_HEAP_BYTES = 4 << 20;

const isUnboxed = (type: Type): boolean => isFloat(stripLayout(type)) || stripLayout(type) === t.u32;

const getSizeBound = (array: LogicalArray, start: number, end: number): number =>
  estimateUpperBound(createSizeEstimator(array, start, end));

/** Parses and checks each field in a step of its own. Returns an upper bound of the size of the rows. */
function* checkSlice({ view, start, end }: RowGroupSlice, maxBytes: number): Steps<number> {
  for (const field of view.fields ?? [view]) {
    yield;
    if (view.rowGroup.type.name === view.type.name) field.array;
    else checkDecodedSize(field.type, [{ view: field, start, end, offset: 0 }], maxBytes);
  }
  yield;
  return getSizeBound(view.array, start, end);
}

/** As `checkArraySize`, which it calls only if the rows may be too large. */
export function* checkArraySizeInSteps({ descriptor, slices }: ColumnData, maxBytes: number): Steps {
  let sizeBound = countRows(slices) > MAX_ARRAY_LENGTH ? Infinity : 0;

  for (let index = 0; index < slices.length && sizeBound < Infinity; index++)
    sizeBound += yield* checkSlice(slices[index], maxBytes);
  yield;
  if (sizeBound > maxBytes || (sizeBound > MIN_HEAP_BYTES && sizeBound > getHeapLimit()))
    checkArraySize(descriptor.type, slices, maxBytes);
  yield;
}

/** Has the elements kind that its values need. V8 would copy the whole Array, in one step, to change that later. */
export function allocateArray(type: Type, length: number): unknown[] {
  const values: unknown[] = isUnboxed(type) ? [0.5] : [null];
  values.length = length;
  return values;
}

/** The arrays inside nested structs, each with its decoder. Loading these loads `decoder`. */
function listFields(array: LogicalArray, decoder: BatchDecoder): { array: LogicalArray; decoder: BatchDecoder }[] {
  const { children } = decoder;
  if (!(array instanceof StructArray && children)) return [{ array, decoder }];
  return array.fields.flatMap((field, index) => listFields(field, children[index]));
}

/** A power of two, as `getBatchEnd` expects. */
function* chooseBatchRows(arrays: readonly { array: LogicalArray }[], start: number, end: number): Steps<number> {
  let batchRows = BATCH_ROWS;
  for (const { array } of arrays) {
    const rowBytes = getSizeBound(array, start, end) / (end - start);
    while (batchRows > 1 && batchRows * rowBytes > MAX_LOAD_BYTES) batchRows /= 2;
    yield;
  }
  return batchRows;
}

/** As `array.readValues`, for at least one row. */
export function* readValuesInSteps(
  array: LogicalArray,
  { start, end, offset }: Omit<RowGroupSlice, 'view'>,
  out: unknown[],
): Steps {
  const decoder = withScratch(() => array.createDecoder(allocateSpan));
  yield;
  const fields = listFields(array, decoder);
  const copyValues = getValueCopier(array.type, end - start);
  const batchRows = yield* chooseBatchRows(fields, start, end);
  const sizer = createStepSizer(array.type);
  for (let row = start, batchEnd = start; row < end; row = batchEnd) {
    batchEnd = getBatchEnd(row, end, batchRows);
    for (const field of fields) yield withScratch(() => field.decoder.load(row, batchEnd));
    yield* sizer.forEachRange(0, batchEnd - row, (first, last) =>
      withScratch(() => copyValues(decoder, last - first, out, offset + row - start + first, first)),
    );
  }
}
