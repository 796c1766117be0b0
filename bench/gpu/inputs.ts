import { createRandomUint32 } from '../data/synthetic.ts';

export type Numbers = Uint8Array | Uint16Array | Uint32Array | BigInt64Array | Float32Array;

const BLOCK_LENGTH = 1024;

/** Each block's bit width differs from the average by this many bits. */
const getWidthOffset = (block: number): number => [0, -3, 3, -1, 1][block % 5];

/**
 * Generates blocks with random bases and bit widths that average a quarter of the type's width.
 * One row in `outlierInterval` is an outlier.
 */
export function generateWideIntegers(
  byteWidth: 4 | 8,
  byteLength: number,
  outlierInterval = Number.POSITIVE_INFINITY,
): Uint32Array | BigInt64Array {
  const nextRandom = createRandomUint32();
  const step = byteWidth / 4;
  const blockLength = BLOCK_LENGTH * step;
  const halves = new Uint32Array(byteLength / 4);
  for (let block = 0; block * blockLength < halves.length; block++) {
    const [base, high, width] = [(nextRandom() >>> 2) + 2 ** 20, nextRandom(), 8 * step + getWidthOffset(block)];
    for (let index = block * blockLength; index < Math.min(halves.length, (block + 1) * blockLength); index += step) {
      halves[index] = base + (nextRandom() >>> (nextRandom() < 2 ** 32 / outlierInterval ? 2 : 32 - width));
      if (step === 2) halves[index + 1] = high;
    }
  }
  return byteWidth === 4 ? halves : new BigInt64Array(halves.buffer);
}

/** Each value is a random base of `baseBits` for its block plus noise of `noiseBits`, over `divisor`. */
function fillBlocks(
  values: Exclude<Numbers, BigInt64Array>,
  baseBits: number,
  noiseBits: number,
  divisor = 1,
): Numbers {
  const nextRandom = createRandomUint32();
  for (let row = 0, base = 0; row < values.length; row++) {
    if (row % BLOCK_LENGTH === 0) base = nextRandom() >>> (32 - baseBits);
    values[row] = (base + (nextRandom() >>> (32 - noiseBits))) / divisor;
  }
  return values;
}

function generateDictionaryFloats(byteLength: number): Numbers {
  const nextRandom = createRandomUint32();
  const entries = new Float32Array(256).map(() => Math.sin(nextRandom()));
  return new Float32Array(byteLength / 4).map(() => entries[nextRandom() >>> 24]);
}

/** Each gives about 4 bytes of values for each compressed byte. */
export const GENERATORS: Readonly<Record<string, (byteLength: number) => Numbers>> = {
  u32: (byteLength) => generateWideIntegers(4, byteLength),
  i64: (byteLength) => generateWideIntegers(8, byteLength),
  u8: (byteLength) => fillBlocks(new Uint8Array(byteLength), 7, 2),
  u16: (byteLength) => fillBlocks(new Uint16Array(byteLength / 2), 15, 4),
  'f32 decimals': (byteLength) => fillBlocks(new Float32Array(byteLength / 4), 12, 8, 100),
  'f32 dictionary': generateDictionaryFloats,
};
