/** Returns generators and mutators that draw from `random`, a source of numbers in [0, 1). */
export function createRng(random) {
  const randomInt = (limit) => Math.floor(random() * limit);
  const pickRandom = (items) => items[randomInt(items.length)];
  const randomBoundary = () => Math.max(0, 2 ** randomInt(18) + randomInt(3) - 1);
  return {
    random,
    randomInt,
    pickRandom,
    oneIn: (odds) => randomInt(odds) === 0,
    /** Returns a number related to `value`, or one near a power of two. */
    mutateNumber: (value) =>
      Math.max(
        0,
        pickRandom([
          0,
          1,
          value - 1,
          value + 1,
          2 * value,
          value >>> 1,
          randomInt(value),
          randomInt(66),
          randomBoundary(),
          randomBoundary(),
        ]),
      ),
    randomHugeNumber: () => pickRandom([2 ** 24, 2 ** 26, 2 ** 31, 2 ** 32, 2 ** 53]) - randomInt(2),
    /** Flips a bit, or overwrites a byte or a range of `bytes`. */
    mutateBytes(bytes) {
      const offset = randomInt(pickRandom([bytes.length, Math.min(bytes.length, 32)]));
      const mutationKind = randomInt(4);
      if (mutationKind === 0) bytes[offset] ^= 1 << randomInt(8);
      else if (mutationKind === 1)
        bytes[offset] = pickRandom([0, 255, 128, bytes[offset] + 1, bytes[offset] - 1, randomInt(256)]);
      else if (mutationKind === 2)
        bytes.fill(pickRandom([0, 255, randomInt(256)]), offset, offset + pickRandom([2, 4, 8, bytes.length]));
      else
        for (let i = offset, end = Math.min(bytes.length, offset + randomBoundary()); i < end; i++)
          bytes[i] = randomInt(256);
    },
  };
}
