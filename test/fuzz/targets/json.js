// The command's JSON and NDJSON parsers, on mutated text in random chunks, against JSON.parse of the whole text.
import { deepStrictEqual } from 'node:assert/strict';
import { JsonParser, NdjsonParser } from '../../../lib/cli/read/json-parsers.ts';

const SCALARS = [
  ...['0', '-0', '1.5', '1e21', '1E+2', '0.10000000000000001', '1e100', 'true', 'null'],
  ...['9007199254740991', '9007199254740993', '-9223372036854775808', '18446744073709551615'],
  ...['""', '"é😀"', '"\\""', '"\\\\"', '"]},["', '"\\n"', '" 9007199254740993,"', '" NaN "', '"\\ud800"'],
];
const KEYS = ['"a"', '"b"', '""', '"__proto__"', '"1"', '"12345678901234567890"', '"{"'];
const INSERTIONS = [...'[]{},:"\\\n\r -.e09\u00a0\ufeff', ''];
const INPUT_ERROR = /^line \d+: |^the input contains no JSON$/;
/** JSON.parse accepts these numbers, and rounds them. */
const ROUNDING_ERROR = /does not fit 64 bits|would be rounded/;

function generateValue(rng, depth) {
  if (depth === 0 || rng.oneIn(3)) return rng.pickRandom(SCALARS);
  const items = Array.from({ length: rng.randomInt(4) }, () => generateValue(rng, depth - 1));
  return rng.oneIn(2) ? `[${items.join(', ')}]` : `{${items.map((item) => `${rng.pickRandom(KEYS)}:${item}`)}}`;
}

function mutateText(text, { randomInt, pickRandom }) {
  const index = randomInt(text.length);
  return text.slice(0, index) + pickRandom(INSERTIONS) + text.slice(index + pickRandom([0, 1, 1, Infinity]));
}

function reviveBigInt(_, value, { source }) {
  if (!/^-?\d+$/.test(source) || Number.isSafeInteger(value)) return value;
  return BigInt(source) >= -(2n ** 63n) && BigInt(source) < 2n ** 64n ? BigInt(source) : value;
}

const parseValue = (text) => JSON.parse(text, reviveBigInt);
const isBlank = (text) => text.trim() === '';
const parseLines = (text) => text.split('\n').flatMap((line) => (isBlank(line) ? [] : [parseValue(line)]));

function parseInChunks(parser, text, { randomInt }) {
  let pending = '';
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + 1 + randomInt(60);
    pending += text.slice(start, end);
    pending = pending.slice(parser.parse(pending, false));
  }
  parser.parse(pending, true);
  return parser.rows;
}

function getOutcome(parse) {
  try {
    return { rows: parse() };
  } catch (error) {
    return { error };
  }
}

let validCount = 0;

export function runCase(rng) {
  const isArray = rng.oneIn(2);
  const values = Array.from({ length: rng.randomInt(6) }, () => generateValue(rng, 3));
  let text = isArray ? `[${values.join(rng.pickRandom([',', ',\r\n']))}]` : values.join(rng.pickRandom(['\n', '\r\n']));
  for (let count = rng.randomInt(3); count > 0; count--) text = mutateText(text, rng);
  const Parser = isArray ? JsonParser : NdjsonParser;
  const actual = getOutcome(() => parseInChunks(new Parser(), text, rng));
  if (actual.error && !INPUT_ERROR.test(actual.error.message)) throw actual.error;
  // Without its bracket, the text is a sequence of values.
  if (ROUNDING_ERROR.test(actual.error?.message) || (isArray && !text.trimStart().startsWith('['))) return;
  // Any Unicode white space may surround the array, or stand for its items.
  const parseWhole = (json) => (isArray ? parseValue(json.trim().replace(/^\[\s*]$/, '[]')) : parseLines(json));
  const expected = getOutcome(() => parseWhole(text));
  // A NaN that has lost its quotes is a number to the command, and an error to JSON.parse.
  if (expected.error && actual.rows && getOutcome(() => parseWhole(text.replaceAll('NaN', '0'))).rows) return;
  deepStrictEqual({ text, rows: actual.rows }, { text, rows: expected.rows });
  if (actual.rows) validCount++;
}

export const finish = () => `${validCount} texts were valid`;
