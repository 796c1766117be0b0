import { createTypedArray, randomBits, randomInt, viewAsUint8Array } from './numbers.js';

const isFloat = (ArrayType) => ArrayType.name.startsWith('Float');

/** Copies rows as bits, because reading and writing a NaN as a number may change its payload. */
function takeElements(pool, length, getIndex) {
  const byteWidth = pool.BYTES_PER_ELEMENT;
  const array = new pool.constructor(length);
  const [from, to] = [viewAsUint8Array(pool), viewAsUint8Array(array)];
  for (let i = 0; i < length; i++) {
    const byteOffset = getIndex(i) * byteWidth;
    for (let byte = 0; byte < byteWidth; byte++) to[i * byteWidth + byte] = from[byteOffset + byte];
  }
  return array;
}

/** Adds each `getOffset(i)` to a random base in the type's range, with wraparound. Floats are in hundredths. */
function addRandomBase(ArrayType, length, random, getOffset) {
  if (isFloat(ArrayType)) {
    const base = randomInt(random, 20_000) - 10_000;
    return createTypedArray(ArrayType, length, (i) => (base + getOffset(i)) / 100);
  }
  const [base] = randomBits(ArrayType, 1, random);
  return createTypedArray(
    ArrayType,
    length,
    typeof base === 'bigint' ? (i) => base + BigInt(getOffset(i)) : (i) => base + getOffset(i),
  );
}

function insertOutliers(array, probability, random) {
  const bytes = viewAsUint8Array(array);
  const byteWidth = array.BYTES_PER_ELEMENT;
  for (let i = 0; i < array.length; i++) {
    if (random() < probability)
      for (let byte = 0; byte < byteWidth; byte++) bytes[i * byteWidth + byte] = random() * 256;
  }
  return array;
}

/** Value distributions that each suit some encoding, as generators of any array type and length. */
export const SHAPES = {
  constant: (ArrayType, length, random) => takeElements(randomBits(ArrayType, 1, random), length, () => 0),
  sequence(ArrayType, length, random) {
    const step = 1 + randomInt(random, 9);
    return createTypedArray(ArrayType, length, random() < 0.5 ? (i) => i * step : (i) => (length - i) * step);
  },
  small: (ArrayType, length, random) => createTypedArray(ArrayType, length, () => randomInt(random, 20)),
  narrow: (ArrayType, length, random) => addRandomBase(ArrayType, length, random, () => randomInt(random, 50)),
  blocks(ArrayType, length, random) {
    const blocks = Array.from({ length: 1 + (length >> 10) }, () => [
      randomInt(random, 1e6),
      2 ** randomInt(random, 13),
    ]);
    return addRandomBase(ArrayType, length, random, (i) => blocks[i >> 10][0] + randomInt(random, blocks[i >> 10][1]));
  },
  outliers: (ArrayType, length, random) => insertOutliers(SHAPES.blocks(ArrayType, length, random), 0.02, random),
  walk(ArrayType, length, random) {
    let level = 0;
    return addRandomBase(
      ArrayType,
      length,
      random,
      () => (level += randomInt(random, 8) + (random() < 0.01 ? -900 : 0)),
    );
  },
  multiples(ArrayType, length, random) {
    const divisor = ArrayType.BYTES_PER_ELEMENT < 4 ? 6 : 60_000;
    return createTypedArray(ArrayType, length, () => 5 + divisor * randomInt(random, 16));
  },
  wideMultiples: (ArrayType, length, random) =>
    createTypedArray(ArrayType, length, () => 1_000_003n * BigInt(randomInt(random, 2 ** 40))),
  runs(ArrayType, length, random) {
    let run = 0;
    return takeElements(randomBits(ArrayType, length, random), length, (i) => (i > 0 && random() < 0.05 ? ++run : run));
  },
  fewValues: (ArrayType, length, random) =>
    takeElements(randomBits(ArrayType, 11, random), length, () => randomInt(random, 11)),
  sparse: (ArrayType, length, random) => insertOutliers(SHAPES.constant(ArrayType, length, random), 0.03, random),
  reals: (ArrayType, length, random) =>
    isFloat(ArrayType)
      ? createTypedArray(ArrayType, length, () => (random() - 0.5) * Math.PI)
      : randomBits(ArrayType, length, random),
  noise: randomBits,
};

/** A random sequence of three motifs, each of eight small integers. */
export function generateMotifs(ArrayType, length, random) {
  const min = ArrayType.name.includes('Uint') ? 100 : -5;
  const motifs = Array.from({ length: 24 }, () => min + Math.floor(random() * 12));
  let start = 0;
  return createTypedArray(ArrayType, length, (row) => {
    if (row % 8 === 0) start = 8 * Math.floor(random() * 3);
    return motifs[start + (row % 8)];
  });
}
