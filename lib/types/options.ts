import { formatValue } from '#platform';
import { isType } from './type.ts';

const NO_OPTIONS = Object.freeze({});

/** The Levenshtein distance, ignoring letter case. */
function getEditDistance(left: string, right: string): number {
  const [a, b] = [left.toLowerCase(), right.toLowerCase()];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const current = [i + 1];
    for (let j = 0; j < b.length; j++) {
      current.push(Math.min(current[j] + 1, previous[j + 1] + 1, previous[j] + (a[i] === b[j] ? 0 : 1)));
    }
    previous = current;
  }
  return previous[b.length];
}

/** Names that other libraries use, which no edit distance relates to the option that they mean. */
const SYNONYMS = new Map([
  ['filter', 'where'],
  ['columns', 'fields'],
  ['schema', 'type'],
]);

const MAX_COMPARED_LENGTH = 64;

function findNearestName(name: string, validNames: readonly string[]): string {
  const synonym = SYNONYMS.get(name);
  if (synonym && validNames.includes(synonym)) return synonym;
  const distances = validNames.map((validName) => getEditDistance(name.slice(0, MAX_COMPARED_LENGTH), validName));
  return validNames[distances.indexOf(Math.min(...distances))];
}

function createUnknownOptionError(functionName: string, name: string, validNames: readonly string[]): TypeError {
  const problem = `${functionName} has no option ${formatValue(name)}`;
  if (validNames.length === 0) return new TypeError(`${problem}; it takes no options`);
  const nearest = formatValue(findNearestName(name, validNames));
  return new TypeError(`${problem}; the nearest valid name is ${nearest}. The options are: ${validNames.join(', ')}`);
}

/**
 * Validates the options object of a public function, and returns a shallow copy, so that each getter runs once and
 * before any input is read. A key that is not in `validNames` is a TypeError, whatever its value.
 */
export function readOptions<O extends object>(
  functionName: string,
  options: O | undefined,
  validNames: readonly (keyof O & string)[],
): Partial<O> {
  if (options === undefined) return NO_OPTIONS;
  if (typeof options !== 'object' || options === null || Array.isArray(options) || ArrayBuffer.isView(options)) {
    throw new TypeError(`The options of ${functionName} must be an object, not ${formatValue(options)}`);
  }
  if (isType(options)) throw new TypeError('A type goes among the options, as in { type: t.f64 }');
  for (const name in options) {
    if (!validNames.includes(name)) throw createUnknownOptionError(functionName, name, validNames);
  }
  if (Object.getPrototypeOf(options) === Object.prototype) return { ...options };
  const copy: Partial<O> = {};
  for (const name of validNames) copy[name] = options[name];
  return copy;
}
