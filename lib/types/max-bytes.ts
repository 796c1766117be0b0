// The limit on the size of a materialized result.
import { formatValue } from '#platform';

const MIN_DEFAULT_MAX_BYTES = 2 ** 30;
const DEFAULT_MAX_EXPANSION = 1000;

export interface SizeLimitOptions {
  /** The most bytes that the result may take. By default, the larger of 1 GiB and 1,000 times the input. */
  maxBytes?: number;
}

/** What an input of this size may expand to by default, apart from the 1 GiB that any input may. */
export const getSizeAllowance = (inputByteLength: number): number => DEFAULT_MAX_EXPANSION * inputByteLength;

export const getDefaultMaxBytes = (sizeAllowance: number): number => Math.max(MIN_DEFAULT_MAX_BYTES, sizeAllowance);

/** The caller's `maxBytes`, validated, or else the default for an input of this size. */
export function resolveMaxBytes(maxBytes: number | undefined, inputByteLength: number): number {
  if (maxBytes === undefined) return getDefaultMaxBytes(getSizeAllowance(inputByteLength));
  if (typeof maxBytes !== 'number') throw new TypeError(`maxBytes must be a number, not ${formatValue(maxBytes)}`);
  if (!(maxBytes >= 0)) throw new RangeError(`maxBytes is ${maxBytes}, but must be 0 or more`);
  return maxBytes;
}

/** `byteLength` may be a lower bound on the size of the result. */
export function checkMaxBytes(byteLength: number, maxBytes: number): void {
  if (byteLength <= maxBytes) return;
  throw new RangeError(
    `The values take at least ${byteLength} bytes, but maxBytes is ${maxBytes}. Read them in batches, or pass a ` +
      'larger maxBytes (Infinity lifts the limit)',
  );
}

/** A running total of bytes that must not exceed `maxBytes`. Callers add a size before they allocate it. */
export class SizeLimit {
  readonly maxBytes: number;
  byteLength = 0;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  add(byteLength: number): void {
    this.byteLength += byteLength;
    checkMaxBytes(this.byteLength, this.maxBytes);
  }
}
