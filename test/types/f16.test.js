import { Column, compress, decompress, t } from 'lanepack';
import { expect, test } from 'vitest';
import { expectMask, modelCompare, OPERATORS } from '../compute/model.js';
import { expectRows } from '../support/rows.js';

const ALL_BITS = Uint16Array.from({ length: 65_536 }, (_, bits) => bits);
const ALL_HALVES = new Float16Array(ALL_BITS.buffer);

test.each(['fast', 'balanced', 'compact'])('every bit pattern comes back at the level %s', (level) => {
  for (const halves of [ALL_HALVES, ALL_HALVES.subarray(0x7bf0, 0x7c20)]) {
    const result = decompress(compress(halves, { level }));
    expect(result).toBeInstanceOf(Float16Array);
    expect(Buffer.compare(Buffer.from(result.buffer), Buffer.from(halves.slice().buffer))).toBe(0);
  }
});

test('every value casts to a wider float and back', () => {
  const wide = Column.from(ALL_HALVES).cast(t.f64).decode();
  expectRows(wide, Array.from(ALL_HALVES));
  expectRows(Column.from(wide).cast(t.f16).decode(), Array.from(ALL_HALVES));
});

test.each([0.1, 2049, 65_520, 2 ** -25, 1e300, 1 + 2 ** -30])('%d does not fit', (value) => {
  expect(() => Column.from(Float64Array.of(1, value)).cast(t.f16)).toThrow(/^Row 1: .* without Math.f16round/);
});

test('comparisons agree with JS on every value', () => {
  const column = Column.from(ALL_HALVES);
  const rows = Array.from(ALL_HALVES);
  for (const [index, operator] of Object.keys(OPERATORS).entries()) {
    for (const operand of [0, [-1e-9, 0.1, 65_505, -Infinity, 1e6, Number.NaN][index]])
      expectMask(column.compare(operator, operand), modelCompare(rows, operator, operand));
  }
});
