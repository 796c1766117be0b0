/** A source for `openFile` over bytes in memory. */
export const toSource = (bytes) => ({
  byteLength: bytes.length,
  read: (offset, length) => bytes.subarray(offset, offset + length),
});
