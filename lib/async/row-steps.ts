// Inference and conversion of JS values, a few rows at a time.
import type { TypeInference } from '../builders/infer.ts';
import type { RowGroupBuilder } from '../builders/row-group-builder.ts';
import { getValueType, hasNullSlots, type Type } from '../types/type.ts';
import { MAX_SCALAR_STEP_ROWS, StepSizer, type Steps } from './steps.ts';

export const createStepSizer = (type: Type): StepSizer =>
  new StepSizer(hasNullSlots(getValueType(type)) ? MAX_SCALAR_STEP_ROWS : undefined);

/** Each step passes a whole Array, for which inference has a fast path that leaves numbers unboxed. */
export const inferRows = (inference: TypeInference, rows: readonly unknown[], rowCount = rows.length): Steps =>
  new StepSizer().forEachRange(0, rowCount, (start, end) =>
    inference.addRows(rows.slice(start, end), 0, end - start, start),
  );

/** Adds rows from `start` on, until `builder` is full. */
export function* pushRows(builder: RowGroupBuilder, rows: ArrayLike<unknown>, start: number): Steps<RowGroupBuilder> {
  const sizer = createStepSizer(builder.type);
  const shift = start - builder.length;
  while (shift + builder.length < rows.length && !builder.isFull) {
    yield;
    const row = shift + builder.length;
    sizer.runStep(row, rows.length, (end) => builder.pushRows(rows, row, end));
  }
  yield;
  return builder;
}
