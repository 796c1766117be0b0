// Type checks that also recognize values from other realms, and the formatting of values.
const util = process.getBuiltinModule('node:util');

export const isDateOfAnyRealm: (value: unknown) => value is Date = util.types.isDate;

/** Exact here. A backend that cannot tell returns true. */
export const mayBeProxy: (value: unknown) => boolean = util.types.isProxy;

export const isAnyArrayBuffer: (value: unknown) => value is ArrayBufferLike = util.types.isAnyArrayBuffer;

export const isSharedArrayBuffer: (value: unknown) => value is SharedArrayBuffer = util.types.isSharedArrayBuffer;

/** The key of the method that gives the text which `console.log` prints for an object. */
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');

/** One short line that describes `value` in an error message. */
export const formatValue = (value: unknown): string =>
  util
    .inspect(value, { depth: 0, maxArrayLength: 3, maxStringLength: 40, breakLength: Infinity })
    .split('\n', 1)[0]
    .slice(0, 100);
