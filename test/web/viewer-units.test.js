import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { t } from '../../dist/index.js';
import { formatValue } from '../../examples/viewer/src/format-value.ts';
import { formatByteLength } from '../../examples/viewer/src/numbers.ts';
import { ScrollAxis } from '../../examples/viewer/src/scroll-axis.ts';

test.for([
  [2n ** 63n - 1n, t.i64, '9223372036854775807'],
  [Math.fround(0.1), t.nullable(t.f32), '0.1'],
  [Number.NaN, t.f32, 'NaN'],
  [new Date(1500), t.date, '1970-01-01T00:00:01.500Z'],
  [new Date(Number.NaN), t.date, 'Invalid Date'],
  [new Date(0), t.date32, '1970-01-01'],
  [-1n, t.timestamp('us'), '1969-12-31T23:59:59.999999'],
  [60n, t.timestamp('s', 'Europe/Lisbon'), '1970-01-01T00:01:00Z'],
  [2n ** 62n, t.timestamp('s'), '4611686018427387904 s'],
  [3_600_001n, t.time('ms'), '01:00:00.001'],
  [86_400n, t.time('s'), '24:00:00'],
  [5n, t.duration('ms'), '5 ms'],
  [Temporal.PlainDate.from('2026-03-01'), t.plainDate, '2026-03-01'],
  [Uint8Array.of(0, 255), t.binary, '0x00ff'],
  [Uint8Array.of(0, 255), t.typedArray(t.u8), '[0, 255]'],
  [new Map([['a', 0n]]), t.entries(t.string, t.time('s')), '[["a", 00:00:00]]'],
  [{ 'a b': '1.50', c: ['x'] }, t.struct({ 'a b': t.decimal(3, 2), c: t.list(t.string) }), '{"a b": 1.50, c: ["x"]}'],
  [new Float32Array(1e6).fill(0.1), t.typedArray(t.f32), `[${'0.1, '.repeat(7)}0.1,…`],
])('the viewer formats value %#', ([value, type, expected]) => {
  expect(formatValue(value, type, 40)).toBe(expected);
});

test('the viewer rounds a size before it chooses the unit', () => {
  expect([1, 999, 1234, 999_999].map(formatByteLength)).toEqual(['1 byte', '999 bytes', '1.23 kB', '1 MB']);
});

test('small scroll steps move any content by the same distance, and the ends are exact', () => {
  const fractions = fc.integer({ min: 0, max: 1e6 }).map((millionths) => millionths / 1e6);
  const steps = fc.array(fc.integer({ min: -2000, max: 2000 }), { maxLength: 20 });
  const property = fc.property(fc.integer({ min: 0, max: 2e9 }), fractions, steps, (maxOffset, fraction, deltas) => {
    const [axis, element] = [new ScrollAxis(), { scrollTop: 0 }];
    let expected = fraction * maxOffset;
    axis.setMaxOffset(maxOffset);
    axis.scrollTo(expected, element);
    for (const delta of deltas) {
      element.scrollTop = Math.max(0, Math.min(axis.scrollRange, element.scrollTop + delta));
      expected = Math.max(0, Math.min(maxOffset, expected + delta));
      axis.handleScroll(element.scrollTop);
      expect(axis.offset).toBeCloseTo(expected);
    }
    axis.handleScroll(axis.scrollRange);
    expect(axis.offset).toBeCloseTo(maxOffset);
  });
  fc.assert(property, { seed: 1 });
});
