// Parses --where. `and` binds more tightly than `or`.
import { quoteExcerpt } from '../../interop/text/messages.ts';
import type { Condition } from '../../io/condition.ts';
import { MAX_NESTING } from '../../types/limits.ts';
import { getTimeFamily } from '../../types/time.ts';
import { getValueType, type Type } from '../../types/type.ts';
import { readField } from './fields.ts';
import { TokenReader } from './tokens.ts';
import { parseOperand } from './values.ts';

const COMPARISONS = ['==', '=', '!=', '<', '<=', '>', '>='] as const;
const SEARCHES = ['contains', 'startsWith', 'endsWith'] as const;

const TIME_EXAMPLES = { instant: '2026-01-31 or 2026-01-31T08:30:00Z', time: '08:30:00', duration: 'PT90S or 0:01:30' };

function readOperand(tokens: TokenReader, type: Type, isSearch = false): unknown {
  const token = tokens.readText('a value');
  const operand = parseOperand(isSearch ? { ...token, kind: 'quoted' } : token, type);
  if (operand !== undefined) return operand;
  const family = getTimeFamily(getValueType(type));
  const hint = /^null$/i.test(token.text) ? '; use isNull' : family ? `, such as ${TIME_EXAMPLES[family]}` : '';
  throw tokens.createError(`found ${quoteExcerpt(token.text)}, expected a value of type ${type.name}${hint}`);
}

function readOperandList(tokens: TokenReader, type: Type): unknown[] {
  const hasParentheses = tokens.accept('(');
  const operands = tokens.readList(() => readOperand(tokens, type));
  if (hasParentheses) tokens.expect(')');
  return operands;
}

function readFieldCondition(tokens: TokenReader, rowType: Type): Condition {
  const { path, type } = readField(tokens, rowType);
  const operator = tokens.expect(...COMPARISONS, 'in', ...SEARCHES, 'isNull', 'isNotNull');
  if (operator === 'isNull' || operator === 'isNotNull') return [path, operator];
  if (operator === 'in') return [path, operator, readOperandList(tokens, type)] as Condition;
  const isSearch = SEARCHES.some((name) => name === operator);
  return [path, operator === '=' ? '==' : operator, readOperand(tokens, type, isSearch)] as Condition;
}

function readTerm(tokens: TokenReader, rowType: Type, depth: number): Condition {
  if (!tokens.accept('(')) return readFieldCondition(tokens, rowType);
  if (depth === MAX_NESTING) throw tokens.createError(`parentheses are nested more than ${MAX_NESTING} levels deep`);
  const condition = readAlternatives(tokens, rowType, depth + 1);
  tokens.expect(')');
  return condition;
}

function readJoined(tokens: TokenReader, keyword: 'and' | 'or', readOne: () => Condition): Condition {
  const operands = [readOne()];
  while (tokens.accept(keyword)) operands.push(readOne());
  return operands.length === 1 ? operands[0] : keyword === 'or' ? { or: operands } : { and: operands };
}

function readAlternatives(tokens: TokenReader, rowType: Type, depth: number): Condition {
  return readJoined(tokens, 'or', () => readJoined(tokens, 'and', () => readTerm(tokens, rowType, depth)));
}

export function parseCondition(rowType: Type, text: string): Condition {
  const tokens = new TokenReader('--where', text);
  const condition = readAlternatives(tokens, rowType, 0);
  if (tokens.peek()) throw tokens.createUnexpectedError('"and" or "or"; put a value with spaces in quotes');
  return condition;
}
