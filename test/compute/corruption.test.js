import { Column, LanepackError, Mask, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { recomputeChecksums } from '../support/frames.js';
import { createBitmap, createRandom, randomInt } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const ROW_COUNT = 2100;
const masks = [2, 150].map((step) => Mask.from(Array.from({ length: ROW_COUNT }, (_, i) => i % step === 0)));
const readRows = (column) => column.toArray();

const OPERATIONS = [
  (column, value) => column.compare('>', value).indices(),
  (column, value) => column.slice(5, 2000).isIn([value]).indices(),
  (column) => column.slice(1).max(),
  (column) =>
    /string/.test(column.type.name) ? column.isNull() : column.sum({ bigint: /i32/.test(column.type.name) }),
  ...masks.map((mask) => (column) => readRows(column.filter(mask))),
  (column) => readRows(column.take([2099, 0, 1024])),
  (column) => readRows(column.take(masks[0].indices())),
];

function createColumns(random) {
  const validity = createBitmap(ROW_COUNT, (i) => i % 7 !== 1);
  const numbers = Object.values(SHAPES).flatMap((generate) => [
    Column.from(generate(Int32Array, ROW_COUNT, random)),
    Column.from(generate(Float64Array, ROW_COUNT, random), { validity }),
  ]);
  const texts = Array.from({ length: ROW_COUNT }, (_, i) => (i % 7 === 1 ? null : `text ${randomInt(random, 20)}`));
  const types = [t.nullable(t.string), t.repeats(t.nullable(t.string)), t.lookbacks(t.nullable(t.string))];
  return [...numbers, ...types.map((type) => Column.from(texts, { type }))];
}

test('corrupt contents with a valid checksum return a result or throw a LanepackError', () => {
  const random = createRandom(11);
  let errorCount = 0;
  for (const original of createColumns(random)) {
    for (let round = 0; round < 25 * Number(process.env.EFFORT ?? 1); round++) {
      const bytes = original.toBytes();
      // Skips the descriptor and the row count. Most metadata is near either end of the array.
      const distance = randomInt(random, Math.min(200, bytes.length - 22));
      bytes[random() < 0.5 ? 18 + distance : bytes.length - 5 - distance] ^= 1 << randomInt(random, 8);
      recomputeChecksums(bytes);
      for (const operation of OPERATIONS) {
        try {
          const column = open(bytes);
          if (column.length === ROW_COUNT && column.type.name === original.type.name)
            operation(column, original.get(0));
        } catch (error) {
          if (!(error instanceof LanepackError))
            throw new Error(`${operation} on ${original.explain()}`, { cause: error });
          errorCount++;
        }
      }
    }
  }
  expect(errorCount).toBeGreaterThan(100);
});
