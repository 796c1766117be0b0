import { asBuffer } from '../cache.ts';

/** Returns an assertion that its argument has the same bytes as `expected`. */
export function expectBytes(expected: ArrayBufferView): (actual: ArrayBufferView) => void {
  return (actual) => {
    if (!asBuffer(actual).equals(asBuffer(expected)))
      throw new Error(`The result (${actual.byteLength} bytes) differs from the expected ${expected.byteLength} bytes`);
  };
}
