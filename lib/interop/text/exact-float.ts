// Tells a decimal that denotes a float from one that parsing would round.

/** No double has more significant digits than this. */
const MAX_SIGNIFICANT_DIGITS = 767;

const DECIMAL = /^[-+]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i;

export const isDecimal = (text: string): boolean => DECIMAL.test(text);

/** The float of `type` that is nearest to `value`. Any other type leaves it unchanged. */
export const roundToType = (value: number, { name }: { readonly name: string }): number =>
  name === 'f16' ? Math.f16round(value) : name === 'f32' ? Math.fround(value) : value;

const float = new Float64Array(1);
const floatBits = new BigUint64Array(float.buffer);

/** Returns `|digits * 10 ** exponent - magnitude| < 10 ** exponent`, computed exactly. */
function isWithinLastDigit(digits: string, exponent: number, magnitude: number): boolean {
  float[0] = magnitude;
  const biasedExponent = Number(floatBits[0] >> 52n);
  const mantissa = BigInt.asUintN(52, floatBits[0]) + (biasedExponent > 0 ? 1n << 52n : 0n);
  const binaryExponent = Math.max(1, biasedExponent) - 1075;
  const scale = (tens: number, twos: number): bigint => (10n ** BigInt(Math.max(0, tens))) << BigInt(Math.max(0, twos));
  const lastDigitUnit = scale(exponent, -binaryExponent);
  const error = BigInt(digits) * lastDigitUnit - mantissa * scale(-exponent, binaryExponent);
  return -lastDigitUnit < error && error < lastDigitUnit;
}

/**
 * Whether `value`, the float nearest to the decimal `text`, has every digit of `text`. That holds for the shortest
 * form of a float and for longer ones, such as those of `%.17g`. It does not hold for 16777217 as an f32, or 1e-400.
 * Trailing zeros are significant only in an integer.
 */
export function preservesDigits(text: string, value: number): boolean {
  if (!Number.isFinite(value)) return false;
  if (String(value) === text) return true;
  const [, integer, fraction, exponent] = DECIMAL.exec(text) as RegExpExecArray;
  const allDigits = integer + (fraction ?? '');
  const start = allDigits.search(/[1-9]/);
  if (start < 0 || value === 0) return start < 0;
  let end = allDigits.length;
  if (fraction !== undefined || exponent !== undefined) while (allDigits[end - 1] === '0') end--;
  if (end - start > MAX_SIGNIFICANT_DIGITS) return false;
  return isWithinLastDigit(allDigits.slice(start, end), Number(exponent ?? 0) + integer.length - end, Math.abs(value));
}
