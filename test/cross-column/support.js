import { t } from 'lanepack';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';

export const ORDER_TYPE = t.struct({
  product: t.string,
  price: t.f64,
  sensor: t.i32,
  total: t.f64,
  placed: t.date,
  shipped: t.date,
  note: t.optional(t.nullable(t.string)),
  noise: t.u32,
});

/** `price` and `note` follow from `product`, `total` grows for each `sensor`, and `shipped` is near `placed`. */
export function generateOrders(rowCount) {
  const random = createRandom(rowCount);
  const prices = generateArray(11, () => randomInt(random, 100_000) / 100);
  const totals = generateArray(50, () => randomInt(random, 1e7));
  return generateArray(rowCount, () => {
    const [productId, sensor, time] = [200, 50, 1e9].map((limit) => randomInt(random, limit));
    totals[sensor] += randomInt(random, 4);
    return {
      product: `SECRET-${productId}`,
      price: prices[randomInt(random, 20) === 0 ? 0 : productId % prices.length],
      sensor,
      total: totals[sensor] / 10,
      placed: new Date(1e12 + time),
      shipped: new Date(1e12 + time + randomInt(random, 8)),
      ...(productId % 3 > 0 && { note: productId % 5 === 0 ? null : `note ${productId % 7}` }),
      noise: randomInt(random, 2 ** 32),
    };
  });
}

/** The names of the fields that `explain` gives as references of the column. */
export const listReferences = (column) => [
  ...new Set(
    Array.from(column.explain().matchAll(/(?:ranks by|deltas by|differences from) (\w+):/g), (match) => match[1]),
  ),
];
