import { onTestFinished } from 'vitest';

/** Yields the same array for each bit of `bytes` from `start`, with only that bit flipped. */
export function* generateBitFlips(bytes, start = 0) {
  const copy = Uint8Array.from(bytes);
  for (let bit = 8 * start; bit < 8 * copy.length; bit++) {
    copy[bit >> 3] ^= 1 << (bit & 7);
    yield copy;
    copy[bit >> 3] ^= 1 << (bit & 7);
  }
}

export const listPrefixes = (bytes) => Array.from(bytes, (_, length) => bytes.subarray(0, length));

/** Until the running test ends. Those of the expected errors would dominate its run time. */
export function disableStackTraces() {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  onTestFinished(() => void Object.assign(Error, { stackTraceLimit }));
}
