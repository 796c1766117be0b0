import { createCorruptionError } from '../types/errors.ts';

/** Bytes that can be read in any order. `read` is only called with a range inside them. */
export interface RandomAccess {
  readonly byteLength: number;
  read(byteOffset: number, byteLength: number): Uint8Array;
}

export const wrapBytes = (bytes: Uint8Array): RandomAccess => ({
  byteLength: bytes.length,
  read: (byteOffset, byteLength) => bytes.subarray(byteOffset, byteOffset + byteLength),
});

/** For a range that the input itself declares. `name` identifies it in the error message. */
export function checkRange(input: { byteLength: number }, byteOffset: number, byteLength: number, name: string): void {
  const end = byteOffset + byteLength;
  if (byteOffset >= 0 && byteLength >= 0 && end <= input.byteLength) return;
  throw createCorruptionError(
    `${name} spans bytes ${byteOffset} to ${end}, expected a range within ${input.byteLength} bytes`,
  );
}

export function readRange(input: RandomAccess, byteOffset: number, byteLength: number, name: string): Uint8Array {
  checkRange(input, byteOffset, byteLength, name);
  return input.read(byteOffset, byteLength);
}
