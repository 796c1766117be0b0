/** Assertions for pages, which have no `node:assert`. */

const asBytes = (view: ArrayBufferView) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

export function expectBytes(expected: Uint8Array): (actual: ArrayBufferView) => void {
  return (actual) => {
    const bytes = asBytes(actual);
    let isEqual = bytes.length === expected.length;
    for (let index = 0; isEqual && index < bytes.length; index++) isEqual = bytes[index] === expected[index];
    if (!isEqual)
      throw new Error(`The result (${bytes.length} bytes) differs from the expected ${expected.length} bytes`);
  };
}

export const expectJson = (expected: Uint8Array) => (actual: unknown) =>
  expectBytes(expected)(new TextEncoder().encode(JSON.stringify(actual)));

export function expectCount(name: string, actual: number, expected: number): void {
  if (actual !== expected) throw new Error(`The result has ${actual} ${name}, expected ${expected}`);
}
