/** A row group is fetched whole even for one row, and only oversized rows make one larger than this. */
const ROW_GROUP_ALLOWANCE_BYTES = 64 << 20;

/**
 * Bounds the compressed bytes that a call holds in memory, before they are fetched. Only an explicit `maxBytes` applies:
 * the default is a multiple of the input's size, which the input cannot exceed.
 */
export function checkFetchedBytes(description: string, byteLength: number, maxBytes = Infinity): void {
  if (byteLength <= maxBytes + ROW_GROUP_ALLOWANCE_BYTES) return;
  throw new RangeError(
    `${description} takes at least ${byteLength} compressed bytes, but maxBytes is ${maxBytes}. Pass a larger ` +
      'maxBytes (Infinity lifts the limit)',
  );
}
