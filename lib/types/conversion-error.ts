import { formatValue } from '#platform';
import { MAX_ROW_ITEMS } from './limits.ts';
import { isDetached } from './numbers.ts';
import { quoteName } from './type.ts';

const MAX_SHOWN_PATH_LENGTH = 12;

/** A value that cannot be stored. Its path is built while the stack unwinds, so valid values cost nothing. */
export class ConversionError {
  readonly path: (string | number)[] = [];
  readonly reason: string;
  readonly error: new (
    message: string,
  ) => Error;

  constructor(reason: string, error: new (message: string) => Error = TypeError) {
    this.reason = reason;
    this.error = error;
  }
}

/** This row does not fit a type that was inferred from others. */
export class SchemaMismatch {
  readonly row: number;

  constructor(row: number) {
    this.row = row;
  }
}

/** `inspect` shows nothing of a Temporal value but its class. */
function formatRowValue(value: unknown): string {
  const tag = (value as Temporal.Instant | undefined)?.[Symbol.toStringTag];
  return typeof tag === 'string' && tag.startsWith('Temporal.') ? `${tag} ${value}` : formatValue(value);
}

export const createTypeMismatch = (what: string, value: unknown): ConversionError =>
  new ConversionError(`expected ${what}, got ${formatRowValue(value)}`);

export const createRangeError = (value: unknown, type: string): ConversionError =>
  new ConversionError(`${formatRowValue(value)} does not fit ${type}`, RangeError);

export const createDetachedError = (): ConversionError =>
  new ConversionError('a typed array is detached: its buffer has been transferred');

export const createSizeError = (value: ArrayLike<unknown>, size: number): ConversionError =>
  isDetached(value)
    ? createDetachedError()
    : new ConversionError(`the length is ${value.length}, expected ${size}`, RangeError);

export const createItemLimitError = (): ConversionError =>
  new ConversionError(`a list holds at most ${MAX_ROW_ITEMS} items`, RangeError);

/** Prepends a key or an index to the path of a conversion error. */
export function addPathSegment(segment: string | number, thrown: unknown): unknown {
  if (thrown instanceof ConversionError) thrown.path.unshift(segment);
  return thrown;
}

const formatPathSegment = (segment: string | number): string =>
  typeof segment === 'string' && quoteName(segment) === segment ? `.${segment}` : `[${JSON.stringify(segment)}]`;

/** Turns a ConversionError into the error that users see. */
export function addRowIndex(row: number, thrown: unknown): unknown {
  if (!(thrown instanceof ConversionError)) return thrown;
  const shownPath = thrown.path.slice(0, MAX_SHOWN_PATH_LENGTH).map(formatPathSegment).join('').replace(/^\./, '');
  const field = shownPath && `, field ${shownPath}${thrown.path.length > MAX_SHOWN_PATH_LENGTH ? '...' : ''}`;
  return new thrown.error(`Row ${row}${field}: ${thrown.reason}`);
}
