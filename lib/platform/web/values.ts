// Type checks that also recognize values from other realms, such as frames.

/** The tag rejects most values quickly, but any object can have it. `accessor` throws unless the class is real. */
function hasBrand(value: unknown, tag: string, getAccessor: () => unknown): boolean {
  if (Object.prototype.toString.call(value) !== tag) return false;
  try {
    (getAccessor() as () => unknown).call(value);
    return true;
  } catch {
    return false;
  }
}

const getTimeAccessor = (): unknown => Date.prototype.getTime;
const getByteLengthAccessor = (): unknown => Object.getOwnPropertyDescriptor(ArrayBuffer.prototype, 'byteLength')?.get;

export const isDateOfAnyRealm = (value: unknown): value is Date => hasBrand(value, '[object Date]', getTimeAccessor);

/** ECMAScript has no test for a Proxy. */
export const mayBeProxy = (_value: unknown): boolean => true;

/** Only by its tag, since a page can have shared memory without the global class. */
export const isSharedArrayBuffer = (value: unknown): value is SharedArrayBuffer =>
  Object.prototype.toString.call(value) === '[object SharedArrayBuffer]';

export const isAnyArrayBuffer = (value: unknown): value is ArrayBufferLike =>
  hasBrand(value, '[object ArrayBuffer]', getByteLengthAccessor) || isSharedArrayBuffer(value);

/** workerd's `console.log` uses it too. */
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');
