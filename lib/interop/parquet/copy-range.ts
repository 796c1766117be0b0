/** Up to this size, a loop is faster than a subarray. */
const SHORT_COPY_BYTES = 64;

export function copyRange(
  source: Uint8Array,
  start: number,
  length: number,
  target: Uint8Array,
  targetStart: number,
): void {
  if (length > SHORT_COPY_BYTES) target.set(source.subarray(start, start + length), targetStart);
  else for (let i = 0; i < length; i++) target[targetStart + i] = source[start + i];
}
