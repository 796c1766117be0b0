import { Column, t } from 'lanepack';
import { expect, test } from 'vitest';
import { AlpArray } from '../../lib/encodings/alp.ts';
import { createBitmap, createRandom, createTypedArray, generateArray, randomBits } from '../support/numbers.js';
import { createColumn, createPrimitive, expectGpuMatchesCpu } from './support.js';

const EXPONENTS = generateArray(11, (exponent) => exponent);

/** Integers whose conversion to f32 is exact, a tie, or carries into the exponent, and random ones of every width. */
function generateAlpIntegers(random) {
  const boundaries = generateArray(32, (bit) =>
    [-3, -2, -1, 0, 1, 2, 3].flatMap((step) => [2 ** bit + step, 2 ** bit + step * 2 ** (bit - 25)]),
  ).flat();
  const randomIntegers = randomBits(Int32Array, 3200, random).map((bits, i) => bits >> (i % 32));
  return Int32Array.from([...boundaries, ...boundaries.map((integer) => -integer), ...randomIntegers]);
}

test('ALP gives the same bits as on the CPU, for every pair of exponents', async () => {
  const random = createRandom(1);
  const createAlp = (e, f) => new AlpArray(4, e, f, createPrimitive(generateAlpIntegers(random)), undefined);
  const columns = EXPONENTS.flatMap((e) => EXPONENTS.map((f) => createColumn(t.f32, [createAlp(e, f)])));
  await expectGpuMatchesCpu(Column.concat(columns));
});

test('NaN payloads, infinities, -0 and subnormals among decimals keep their bits', async () => {
  const specialBits = [0x7fc00001, 0x7f800001, 0xffffffff, 0x7f800000, 0xff800000, 0x80000000, 1, 0x807fffff];
  const values = createTypedArray(Float32Array, 70_000, (i) => ((i >> 10) * 300 + (i % 251) - 9000) / 10);
  const bits = new Uint32Array(values.buffer);
  for (let row = 0; row < bits.length; row += 31) bits[row] = specialBits[row % specialBits.length];
  for (const validity of [undefined, createBitmap(values.length, (i) => i % 5 > 0)]) {
    const column = Column.from(values, { edition: 'gpu', validity });
    expect(column.encodings()).toContain('lanepack.alp');
    await expectGpuMatchesCpu(column);
    await expectGpuMatchesCpu(column.slice(1030, 66_000));
  }
});

test('a block in which every row is an ALP patch', async () => {
  const values = createTypedArray(Float32Array, 9000, (i) => (i >> 10 === 3 ? i * 1e-30 : i / 4));
  const column = Column.from(values, { edition: 'gpu' });
  expect(column.encodings()).toContain('lanepack.alp');
  await expectGpuMatchesCpu(column);
});

test('every f16 bit pattern', async () => {
  const bits = createTypedArray(Uint16Array, 3 * 65_536, (i) => (i < 65_536 ? i : 0x7c00 + (i % 5) * 0x155));
  await expectGpuMatchesCpu(Column.from(new Float16Array(bits.buffer), { edition: 'gpu' }).slice(1));
});
