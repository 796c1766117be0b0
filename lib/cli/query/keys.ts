// Parses --group, --aggregate and --sort.
import type { Aggregates } from '../../column/query-types.ts';
import { parseSortKeys } from '../../column/sort.ts';
import { isDecimal } from '../../interop/text/exact-float.ts';
import { quoteExcerpt } from '../../interop/text/messages.ts';
import { AGGREGATE_NAMES } from '../../query/aggregates.ts';
import { DAY_NANOSECONDS, getTimeUnit, NANOSECONDS } from '../../types/time.ts';
import { getValueType, type Type } from '../../types/type.ts';
import { UsageError } from '../errors.ts';
import { readField, readFieldWithSuffix } from './fields.ts';
import { parseLists, type TokenReader } from './tokens.ts';

export interface GroupKey {
  readonly field: readonly string[];
  readonly interval?: number | bigint;
}

export interface SortKey {
  readonly field: readonly string[];
  readonly descending: boolean;
}

const UNIT_NANOSECONDS = new Map([
  ...Object.entries(NANOSECONDS),
  ['m', 60n * NANOSECONDS.s],
  ['h', 3600n * NANOSECONDS.s],
  ['d', DAY_NANOSECONDS],
]);

/** Reports what the library refuses before it has read a row as an error in the command line. */
export function checkUsage(validate: () => unknown): void {
  try {
    validate();
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

function parseInterval(tokens: TokenReader, text: string, type: Type): number | bigint {
  const timeUnit = getTimeUnit(getValueType(type));
  if (!timeUnit && isDecimal(text)) return /^\d{16,}$/.test(text) ? BigInt(text) : Number(text);
  const [, count, unit] = /^(\d+)([a-z]+)$/.exec(text) ?? [];
  const nanoseconds = BigInt(count ?? 0) * (UNIT_NANOSECONDS.get(unit) ?? 0n);
  if (timeUnit && nanoseconds > 0n && nanoseconds % NANOSECONDS[timeUnit] === 0n)
    return nanoseconds / NANOSECONDS[timeUnit];
  const expected = timeUnit ? `a multiple of 1${timeUnit} with a unit, such as 30s, 5m, 1h or 7d` : 'a number';
  throw tokens.createError(`the interval for ${type.name} is ${quoteExcerpt(text)}, expected ${expected}`);
}

export const parseGroupOption = (rowType: Type, texts: readonly string[]): GroupKey[] =>
  parseLists('--group', texts, (tokens) => {
    const { path, type, suffix } = readFieldWithSuffix(tokens, rowType);
    return { field: path, interval: suffix === undefined ? undefined : parseInterval(tokens, suffix, type) };
  });

function readFraction(tokens: TokenReader): number {
  tokens.expect(',');
  const { text } = tokens.readText('a fraction from 0 to 1');
  if (isDecimal(text)) return Number(text);
  throw tokens.createError(`found ${quoteExcerpt(text)}, expected a fraction from 0 to 1`);
}

function readAggregate(tokens: TokenReader, rowType: Type): [name: string, aggregate: unknown[]] {
  const alias = tokens.peek(1)?.text === '=' ? tokens.readText('a name').text : undefined;
  if (alias !== undefined) tokens.expect('=');
  const name = tokens.expect(...AGGREGATE_NAMES);
  if (name !== 'count') tokens.expect('(');
  else if (!tokens.accept('(') || tokens.accept(')')) return [alias ?? name, [name]];
  const { path } = readField(tokens, rowType);
  const parameters = name === 'quantile' ? [readFraction(tokens)] : [];
  tokens.expect(')');
  return [alias ?? [name, path.join('.'), ...parameters].join('_'), [name, path, ...parameters]];
}

export function parseAggregateOption(rowType: Type, texts: readonly string[]): Aggregates {
  const entries = parseLists('--aggregate', texts, (tokens) => readAggregate(tokens, rowType));
  const duplicate = entries.find(([name], index) => entries.findIndex(([other]) => other === name) < index);
  if (duplicate) throw new UsageError(`--aggregate has two results named ${quoteExcerpt(duplicate[0])}`);
  return Object.fromEntries(entries) as unknown as Aggregates;
}

export function parseSortOption(rowType: Type, texts: readonly string[]): SortKey[] {
  const keys = parseLists('--sort', texts, (tokens) => {
    const { path, suffix = 'asc' } = readFieldWithSuffix(tokens, rowType);
    if (/^(asc|desc)$/i.test(suffix)) return { field: path, descending: suffix.toLowerCase() === 'desc' };
    throw tokens.createError(`the direction is ${quoteExcerpt(suffix)}, expected asc or desc`);
  });
  checkUsage(() => parseSortKeys(rowType, keys));
  return keys;
}
