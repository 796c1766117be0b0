/** Seeded data, the same on every run. */

const BLOCK_LENGTH = 1024;

/** Returns a generator of uniform 32-bit integers (Marsaglia's xorshift, scrambled by a multiplication). */
export function createRandomUint32(seed = 1): () => number {
  const state = Int32Array.of(Math.imul(seed, 0x9e3779b1) | 1);
  return () => {
    state[0] ^= state[0] << 13;
    state[0] ^= state[0] >>> 17;
    state[0] ^= state[0] << 5;
    return Math.imul(state[0], 0x2c1b3c6d) >>> 0;
  };
}

const getHighBits = (integerType: number, bitCount: number): number =>
  bitCount > 0 ? integerType >>> (32 - bitCount) : 0;

/** Each block has a random base below 2^31, plus uniform noise of 1 to 20 bits. */
function generateU32(length: number): Uint32Array {
  const nextRandom = createRandomUint32();
  const values = new Uint32Array(length);
  for (let start = 0; start < length; start += BLOCK_LENGTH) {
    const [base, bitWidth] = [nextRandom() >>> 1, 1 + (nextRandom() % 20)];
    for (let row = start; row < Math.min(length, start + BLOCK_LENGTH); row++)
      values[row] = base + getHighBits(nextRandom(), bitWidth);
  }
  return values;
}

/** Each block has a random signed base of magnitude up to 2^62, plus uniform noise of 1 to 40 bits. */
function generateI64(length: number): BigInt64Array {
  const nextRandom = createRandomUint32();
  const halves = new Uint32Array(2 * length);
  for (let start = 0; start < length; start += BLOCK_LENGTH) {
    const [baseLow, baseHigh, bitWidth] = [nextRandom(), nextRandom() >> 1, 1 + (nextRandom() % 40)];
    for (let row = start; row < Math.min(length, start + BLOCK_LENGTH); row++) {
      const low = baseLow + getHighBits(nextRandom(), Math.min(bitWidth, 32));
      halves[2 * row] = low;
      halves[2 * row + 1] = baseHigh + getHighBits(nextRandom(), bitWidth - 32) + (low > 0xffffffff ? 1 : 0);
    }
  }
  return new BigInt64Array(halves.buffer);
}

export const INTEGER_TYPES = ['u32', 'i64'] as const;
export type IntegerType = (typeof INTEGER_TYPES)[number];

/** Generates `byteLength` bytes of integers whose blocks differ in base and bit width. */
export const generateIntegers = (integerType: IntegerType, byteLength: number): Uint32Array | BigInt64Array =>
  integerType === 'u32' ? generateU32(byteLength / 4) : generateI64(byteLength / 8);

export function generateRandomBytes(byteLength: number): ArrayBuffer {
  return new Uint32Array(byteLength / 4).map(createRandomUint32()).buffer;
}

export function generateIndices(count: number, length: number): Uint32Array {
  const nextRandom = createRandomUint32(2);
  return new Uint32Array(count).map(() => (nextRandom() / 2 ** 32) * length);
}

/** Generates an Arrow validity bitmap in which each row is null with `nullProbability`. */
export function generateValidity(length: number, nullProbability: number): Uint8Array {
  const nextRandom = createRandomUint32(3);
  const bitmap = new Uint8Array(Math.ceil(length / 8));
  for (let row = 0; row < length; row++)
    if (nextRandom() >= nullProbability * 2 ** 32) bitmap[row >> 3] |= 1 << (row & 7);
  return bitmap;
}
