import type { Span } from '../addon/span.ts';

export type ErrorCode = 'ERR_CORRUPT' | 'ERR_UNSUPPORTED';

/** Bytes that cannot be read: corrupt, truncated or of another format (`ERR_CORRUPT`), or too new (`ERR_UNSUPPORTED`). */
export class LanepackError extends Error {
  override readonly name = 'LanepackError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export const createCorruptionError = (cause: string): LanepackError =>
  new LanepackError('ERR_CORRUPT', `Corrupt data: ${cause}`);

export const createUnsupportedError = (what: string): LanepackError =>
  new LanepackError('ERR_UNSUPPORTED', `This version of lanepack does not support ${what}`);

export const createDictionaryCodeError = (code: number, entryCount: number): LanepackError =>
  createCorruptionError(`a dictionary code is ${code >>> 0}, expected less than ${entryCount}`);

/** For a kernel that rejected `values` without saying which one. It finds the first that is not valid. */
export function createInvalidValueError(
  fieldName: string,
  expected: string,
  values: Span,
  isValid: (value: number, index: number) => boolean,
): LanepackError {
  let index = 0;
  while (index < values.length - 1 && isValid(values.get(index) >>> 0, index)) index++;
  const actual = values.length > 0 ? values.get(index) >>> 0 : 'missing';
  return createCorruptionError(`${fieldName}[${index}] is ${actual}, expected ${expected}`);
}

export const createInvalidCodesError = (codes: Span, entryCount: number): LanepackError =>
  createInvalidValueError('dictionary codes', `less than ${entryCount}`, codes, (code) => code < entryCount);
