// Generates well-formed physical arrays with nestings and contents that no writer produces. See docs/format.md.
import { encodeVarint } from '../support/frames.js';

/** Returns a serialized array of `n` elements of `byteWidth` bytes. */
export function generatePhysicalArray(rng, byteWidth, n, depth = 0) {
  const { randomInt, pickRandom, mutateNumber, oneIn, randomHugeNumber } = rng;
  const encodeElement = (value = oneIn(8) ? randomHugeNumber() : mutateNumber(pickRandom([1, n]))) =>
    Array.from({ length: byteWidth }, (_, i) => (value / 256 ** i) & 255);
  const randomBytes = (bytes) => Array.from({ length: bytes }, () => randomInt(256));
  const encodeChild = (length = n, childByteWidth = byteWidth) =>
    generatePhysicalArray(rng, childByteWidth, length, depth + 1);
  const encodeSequence = (first, step) => [
    3,
    ...[first, step].flatMap((value) => [...new Uint8Array(Uint32Array.of(value).buffer)]),
  ];
  const [blockCount, entryCount, width] = [
    Math.ceil(n / 1024),
    1 + randomInt(Math.min(n, 70)),
    randomInt(oneIn(2) ? 4 : 8 * byteWidth + 1),
  ];
  const encodePatches = (count = pickRandom([0, entryCount])) =>
    count === 0
      ? [0]
      : [
          ...encodeVarint(count),
          ...(oneIn(6) ? encodeChild(count, 4) : encodeSequence(0, Math.floor(n / count))),
          ...encodeChild(count),
        ];
  const [step, codeSize] = [Math.ceil(n / entryCount), randomInt(3)];
  const leaves = [
    () => [2, ...encodeElement()],
    () => [3, ...encodeElement(), ...encodeElement(randomInt(4))],
    () => [13, ...encodeElement(), ...encodePatches(0)],
  ];
  const branches = [
    () => [1, ...Array.from({ length: n }, () => encodeElement()).flat()],
    () => [5, width, ...randomBytes(blockCount * width * 128), ...encodePatches()],
    () => [
      6,
      ...encodeVarint(blockCount * width),
      ...randomBytes(blockCount * width * 128),
      ...encodeSequence(0, width * 128),
      ...encodePatches(),
    ],
    () => [7, ...encodeElement(), ...encodeChild()],
    () => [pickRandom([8, 9]), ...encodeChild(blockCount), ...encodeChild()],
    () => [10, 0, ...encodeElement(), ...encodeElement(), ...encodeChild()],
    () => [
      11,
      ...encodeVarint(entryCount),
      ...(oneIn(4) ? encodeChild(entryCount, 4) : encodeSequence(step, step)),
      ...encodeChild(entryCount),
    ],
    () => [12, ...encodeVarint(entryCount), codeSize, ...encodeChild(entryCount), ...encodeChild(n, 2 ** codeSize)],
    () => [13, ...encodeElement(), ...encodePatches()],
    () => [14, randomInt(11), randomInt(11), ...encodeChild(), ...encodePatches()],
  ];
  return pickRandom(depth > 2 || n > 5000 || oneIn(3) ? leaves : branches)();
}
