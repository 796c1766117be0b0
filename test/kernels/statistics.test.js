import { expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import { Span } from '../../lib/addon/span.ts';
import { Statistics } from '../../lib/schemes/statistics.ts';
import { getNumberType } from '../../lib/types/numbers.ts';
import { createRandom, createTypedArray, INTEGER_ARRAYS, viewBytes } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const getStatistics = (values) =>
  withScratch(() => {
    const stats = new Statistics(Span.of(values), getNumberType(values).numericKind);
    const readNumber = ({ array, byteOffset, byteWidth }) =>
      new values.constructor(Uint8Array.from(viewBytes(array).subarray(byteOffset, byteOffset + byteWidth)).buffer)[0];
    return { ...stats, min: readNumber(stats.min), max: readNumber(stats.max) };
  });

function getBounds(values) {
  const sorted = values.toSorted();
  const range = BigInt(sorted.at(-1)) - BigInt(sorted[0]);
  return { min: sorted[0], max: sorted.at(-1), rangeWidth: range === 0n ? 0 : range.toString(2).length };
}

test.each(INTEGER_ARRAYS)('%o: bounds, widths and runs equal those of a plain loop', (ArrayType) => {
  const random = createRandom(1);
  for (const generate of Object.values(SHAPES)) {
    const values = generate(ArrayType, 1 + Math.floor(random() * 3000), random);
    let blockWidthSum = 0;
    for (let i = 0; i < values.length; i += 1024) blockWidthSum += getBounds(values.subarray(i, i + 1024)).rangeWidth;
    const runCount = values.filter((value, i) => value !== values[i - 1]).length;
    expect(getStatistics(values)).toMatchObject({ ...getBounds(values), blockWidthSum, runCount });
  }
});

test('floats are bounded in total order', () => {
  expect(getStatistics(createTypedArray(Float64Array, 300, (i) => [0, -2.5, 7, -0.5][i % 4]))).toMatchObject({
    min: -2.5,
    max: 7,
  });
  expect(getStatistics(createTypedArray(Float32Array, 300, (i) => [0, -0][i % 2]))).toMatchObject({
    min: -0,
    max: 0,
    runCount: 300,
  });
  expect(getStatistics(createTypedArray(Float32Array, 300, (i) => (i === 99 ? NaN : i))).max).toBeNaN();
});

test('values that wrap around or have one irregular step are not a sequence', () => {
  expect(getStatistics(createTypedArray(Int8Array, 256, (i) => 127 - i)).isSequence).toBe(true);
  expect(getStatistics(createTypedArray(Uint8Array, 256, (i) => 127 - i)).isSequence).toBe(false);
  expect(getStatistics(createTypedArray(Int32Array, 999, (i) => 3 * i + (i === 500))).isSequence).toBe(false);
});
