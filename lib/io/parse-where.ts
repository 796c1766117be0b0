import { formatValue } from '#platform';
import { type FieldPath, type Projection, projectField, projectPath, toPath } from '../column/fields.ts';
import {
  createComparison,
  createMembership,
  createSearch,
  type Operator,
  type Predicate,
} from '../predicates/predicate.ts';
import { isKeyed } from '../types/js-type.ts';
import { MAX_NESTING } from '../types/limits.ts';
import type { Type } from '../types/type.ts';

/** It holds no reference to the caller's values, which may change before the rows are compared. */
export interface FieldFilter {
  readonly kind: 'field';
  readonly field: Projection;
  /** The top-level field that `field` is, or is nested in. */
  readonly rootName: string;
  readonly root: Projection;
  readonly predicate: Predicate | 'isNull' | 'isNotNull';
}

export type Filter = FieldFilter | { readonly kind: 'and' | 'or'; readonly operands: readonly Filter[] };

const COMPARISONS = ['<', '<=', '==', '!=', '>=', '>'];
const OPERATORS = [...COMPARISONS, 'in', 'contains', 'startsWith', 'endsWith', 'isNull', 'isNotNull'];

const CONDITION_FORMS = "[field, operator, value], [field, 'isNull' or 'isNotNull'], { or } or { and }";

function createPredicate(type: Type, operator: unknown, value: unknown): FieldFilter['predicate'] {
  if (COMPARISONS.includes(operator as string)) return createComparison(type, operator as Operator, value);
  switch (operator) {
    case 'isNull':
    case 'isNotNull':
      return operator;
    case 'contains':
    case 'startsWith':
    case 'endsWith':
      return createSearch(type, operator, value);
    case 'in':
      if (typeof value === 'object' && value && Symbol.iterator in value)
        return createMembership(type, value as Iterable<unknown>);
      throw new TypeError(`The operator in takes an Array, a typed array or a Set, not ${formatValue(value)}`);
  }
  throw new (typeof operator === 'string' ? RangeError : TypeError)(
    `The operator must be one of ${OPERATORS.join(' ')}, not ${formatValue(operator)}`,
  );
}

function parseFieldCondition(type: Type, [fieldPath, operator, value]: readonly unknown[]): FieldFilter {
  const path = toPath(fieldPath as FieldPath);
  const [root, field] = [projectField(type, path[0]), projectPath(type, path)];
  return { kind: 'field', field, rootName: path[0], root, predicate: createPredicate(field.type, operator, value) };
}

function parseOperands(type: Type, name: string, conditions: unknown, depth: number): Filter[] {
  const expected = `${name} takes an Array of ${CONDITION_FORMS}`;
  if (!Array.isArray(conditions)) throw new TypeError(`${expected}, not ${formatValue(conditions)}`);
  if (depth > MAX_NESTING) throw new RangeError(`where is nested more than ${MAX_NESTING} levels deep`);
  return Array.from(conditions, (condition: unknown): Filter => {
    if (Array.isArray(condition)) {
      const isUnary = condition[1] === 'isNull' || condition[1] === 'isNotNull';
      if (condition.length === (isUnary ? 2 : 3)) return parseFieldCondition(type, condition);
    } else if (isKeyed(condition)) {
      const [kind, ...otherKeys] = Object.keys(condition);
      if ((kind === 'or' || kind === 'and') && otherKeys.length === 0)
        return { kind, operands: parseOperands(type, kind, condition[kind], depth + 1) };
    }
    throw new TypeError(`${expected}, but holds ${formatValue(condition)}`);
  });
}

/** Validates the `where` option against the row type, whether or not there are rows. Undefined if it has no condition. */
export function parseWhere(type: Type, where: unknown = []): Filter | undefined {
  const operands = parseOperands(type, 'where', where, 0);
  return operands.length > 0 ? { kind: 'and', operands } : undefined;
}

export const listFieldFilters = (filter: Filter): FieldFilter[] =>
  filter.kind === 'field' ? [filter] : filter.operands.flatMap(listFieldFilters);
