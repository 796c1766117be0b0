import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import { Span } from '../../lib/addon/span.ts';
import { t } from '../../lib/index.ts';
import { decodeDecimals, encodeDecimals } from '../../lib/interop/decimals.ts';

/** The integers in `layout`, at an offset of `padding` bytes in their buffer. */
function toSpan(values, { byteWidth, isBigEndian }, padding = 0) {
  const bytes = values.flatMap((value) => {
    const littleEndian = Array.from({ length: byteWidth }, (_, i) => Number(BigInt.asUintN(8, value >> BigInt(8 * i))));
    return isBigEndian ? littleEndian.reverse() : littleEndian;
  });
  return Span.of(Uint8Array.of(...new Uint8Array(padding), ...bytes).subarray(padding));
}

function getLimbs(array, row) {
  return (array.fields ?? [array]).map(({ values }) => values.view.getBigInt64(values.byteOffset + 8 * row, true));
}

/** The signed limbs whose sum is `value`, which are unique. */
function splitLimbs(value, count) {
  const limb = BigInt.asIntN(64, value);
  return count === 1 ? [limb] : [limb, ...splitLimbs((value - limb) >> 64n, count - 1)];
}

const cases = fc.integer({ min: 1, max: 76 }).chain((precision) => {
  const max = 10n ** BigInt(precision) - 1n;
  const nearPowerOfTwo = fc
    .tuple(
      fc.constantFrom(1n, -1n),
      fc.constantFrom(0n, 31n, 32n, 63n, 64n, 127n, 128n, 191n, 192n),
      fc.bigInt(-1n, 1n),
    )
    .map(([sign, exponent, delta]) => ((sign << exponent) + delta) % (max + 1n));
  return fc.record({
    precision: fc.constant(precision),
    values: fc.array(fc.oneof(fc.bigInt(-max, max), fc.constantFrom(max, -max), nearPowerOfTwo)),
    layout: fc.record({
      byteWidth: fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constantFrom(4, 8, 16, 32)).map((byteWidth) => {
        return Math.max(byteWidth, Math.ceil((max.toString(2).length + 1) / 8));
      }),
      isBigEndian: fc.boolean(),
    }),
    padding: fc.constantFrom(0, 1),
  });
});

test('integers of every width and byte order convert to signed limbs and back', () => {
  const property = fc.property(cases, ({ precision, values, layout, padding }) =>
    withScratch(() => {
      const source = toSpan(values, layout, padding);
      const array = decodeDecimals(source, layout, t.decimal(precision, 0));
      const limbCount = precision <= 18 ? 1 : precision <= 38 ? 2 : 4;
      expect(values.map((_, row) => getLimbs(array, row))).toEqual(values.map((v) => splitLimbs(v, limbCount)));
      const out = toSpan(Array(values.length).fill(85n), layout, padding);
      encodeDecimals(array, layout, out);
      expect(out.array).toEqual(source.array);
    }),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([1, 9, 18, 19, 38, 39, 76])('a value of more than %i digits is rejected, except in a null', (precision) => {
  const layout = { byteWidth: 32 };
  for (const value of [10n ** BigInt(precision), -(10n ** BigInt(precision)), -(2n ** 255n)]) {
    const decode = (isNull) =>
      withScratch(() => decodeDecimals(toSpan([0n, value], layout), layout, t.decimal(precision, 0), isNull));
    expect(() => decode()).toThrow(`unscaled value ${value}, expected at most ${precision} digits`);
    expect(decode((row) => row === 1)).toHaveLength(2);
  }
});
