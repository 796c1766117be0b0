// JSON.parse rounds numbers that a double cannot hold, and rejects the NaN and Infinity that Python writes.
import { preservesDigits } from '../../interop/text/exact-float.ts';

/** Matches every number that may have over 15 digits or be out of range, and also matches inside strings. */
const CANDIDATE_NUMBER =
  /(?:^|[\s:,[])(-?(?:\d[\d.]{15,}(?:[eE][-+]?\d+)?|\d[\d.]*[eE][-+]?\d{3,}|NaN|Infinity))(?=$|[\s,\]}])/g;

/** Every candidate has one of these, which are found in a third of the time. V8 skips ahead only without a quantifier. */
const CANDIDATE_PARTS = [new RegExp(String.raw`[\d.]`.repeat(16)), /[\d.][eE][-+]?\d\d\d/, /NaN/, /Infinity/];

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/g;

const NON_FINITE = /^(NaN|-?Infinity)$/;

/** Starts the strings that stand for bigints and non-finite numbers. No input can predict it. */
const PLACEHOLDER_PREFIX = crypto.randomUUID();

const isInteger = (token: string): boolean => /^-?\d+$/.test(token);

function isParsedExactly(token: string): boolean {
  const value = Number(token);
  return isInteger(token) ? Number.isSafeInteger(value) : preservesDigits(token, value);
}

export function needsExactParsing(text: string): boolean {
  if (!CANDIDATE_PARTS.some((part) => part.test(text))) return false;
  for (const [, token] of text.matchAll(CANDIDATE_NUMBER)) if (!isParsedExactly(token)) return true;
  return false;
}

function replaceToken(token: string): string {
  if (token[0] === '"' || isParsedExactly(token)) return token;
  const value = Number(token);
  const isInt64 =
    isInteger(token) && Number.isFinite(value) && BigInt(token) >= -(2n ** 63n) && BigInt(token) < 2n ** 64n;
  if (isInt64 || NON_FINITE.test(token)) return `"${PLACEHOLDER_PREFIX}${token}"`;
  // JS writes doubles below 1e21 as integers.
  if (String(value) === token) return token;
  const cause = isInteger(token) || !Number.isFinite(value) ? 'does not fit 64 bits' : `would be rounded to ${value}`;
  throw new RangeError(`the number ${token.slice(0, 60)} ${cause}; put it in quotes to keep it as text`);
}

function restorePlaceholders(value: unknown): unknown {
  if (typeof value === 'string' && value.startsWith(PLACEHOLDER_PREFIX)) {
    const token = value.slice(PLACEHOLDER_PREFIX.length);
    return isInteger(token) ? BigInt(token) : Number(token);
  }
  if (typeof value !== 'object' || value === null) return value;
  const container = value as Record<string, unknown>;
  for (const key of Object.keys(container)) {
    if (key.startsWith(PLACEHOLDER_PREFIX)) throw new SyntaxError('a key must be in quotes');
    container[key] = restorePlaceholders(container[key]);
  }
  return container;
}

/** Keeps every position, which a placeholder does not. */
const maskNonFinite = (token: string): string => (NON_FINITE.test(token) ? '0'.padEnd(token.length) : token);

/** As JSON.parse, but integers past 2^53 become bigints, NaN and Infinity are numbers, and rounding is an error. */
export function parseJsonExactly(text: string): unknown {
  if (!needsExactParsing(text)) return JSON.parse(text);
  try {
    return restorePlaceholders(JSON.parse(text.replace(STRING_OR_NUMBER, replaceToken)));
  } catch (error) {
    // This throws the same syntax error, in terms of the input.
    if (error instanceof SyntaxError) JSON.parse(text.replace(STRING_OR_NUMBER, maskNonFinite));
    throw error;
  }
}
