const PRIME_1 = 0x9e3779b1;
const PRIME_2 = 0x85ebca77;
const PRIME_3 = 0xc2b2ae3d;
const PRIME_4 = 0x27d4eb2f;
const PRIME_5 = 0x165667b1;

const rotateLeft = (value: number, bitCount: number): number => (value << bitCount) | (value >>> (32 - bitCount));

const mixLane = (accumulator: number, lane: number): number =>
  Math.imul(rotateLeft((accumulator + Math.imul(lane, PRIME_2)) | 0, 13), PRIME_1);

/** XXH32 with seed 0, as an unsigned integer. */
export function computeXxHash32(bytes: Uint8Array): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let offset = 0;
  let hash = PRIME_5;
  if (length >= 16) {
    let a = (PRIME_1 + PRIME_2) | 0;
    let b = PRIME_2 | 0;
    let c = 0;
    let d = -PRIME_1 | 0;
    for (; offset + 16 <= length; offset += 16) {
      a = mixLane(a, view.getInt32(offset, true));
      b = mixLane(b, view.getInt32(offset + 4, true));
      c = mixLane(c, view.getInt32(offset + 8, true));
      d = mixLane(d, view.getInt32(offset + 12, true));
    }
    hash = rotateLeft(a, 1) + rotateLeft(b, 7) + rotateLeft(c, 12) + rotateLeft(d, 18);
  }
  hash += length;
  for (; offset + 4 <= length; offset += 4) {
    hash = Math.imul(rotateLeft(hash + Math.imul(view.getInt32(offset, true), PRIME_3), 17), PRIME_4);
  }
  for (; offset < length; offset++) hash = Math.imul(rotateLeft(hash + Math.imul(bytes[offset], PRIME_5), 11), PRIME_1);
  hash = Math.imul(hash ^ (hash >>> 15), PRIME_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME_3);
  return (hash ^ (hash >>> 16)) >>> 0;
}
