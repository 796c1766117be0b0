// Prepares a predicate for the buffers of one type.

import { encodeLatin1, encodeUtf8 } from '#platform';
import { BitwiseOp, computeKernels } from '../addon/compute-kernels.ts';
import { copyBitRange, fillBits, invertBits } from '../types/bitmaps.ts';
import { getDecimalLimit } from '../types/decimal.ts';
import { getJsTypeOfType, JsType } from '../types/js-type.ts';
import { getKeyLimbCount } from '../types/limbs.ts';
import { numberTypes } from '../types/numbers.ts';
import { getPhysicalType, getValueType, type Type } from '../types/type.ts';
import { compileForLimbs } from './compare-limbs.ts';
import { compareEach } from './compare-values.ts';
import { compileSearch } from './compile-search.ts';
import type { CompiledPredicate } from './compiled-predicate.ts';
import { getComparableType, type Key } from './keys.ts';
import { getIntegerLimits, toPhysicalPredicate } from './physical-predicate.ts';
import { evaluatePredicate, type Interval, type Membership, type Predicate } from './predicate.ts';

function compileForBooleans(predicate: Predicate): CompiledPredicate['compareBooleans'] {
  const matchesTrue = evaluatePredicate(predicate, true);
  const matchesFalse = evaluatePredicate(predicate, false);
  return (bits, length, out) => {
    if (matchesTrue === matchesFalse) fillBits(out, length, matchesTrue);
    else if (matchesTrue) copyBitRange(bits, 0, length, out, 0);
    else invertBits(bits, length, out);
  };
}

/** The outcomes of comparing a row with a constant, as the kernel's flags. */
const [BELOW, EQUAL, ABOVE] = [1, 2, 4];

type TextComparison = [key: Key, acceptedOutcomes: number];

/** Up to this many, a pass for each comparison is faster than creating a string for each row. */
const MAX_TEXT_COMPARISONS = 12;

function getTextComparisons(predicate: Interval | Membership, jsType: JsType): TextComparison[] {
  if (predicate.kind === 'members') return Array.from(predicate.keys.get(jsType) ?? [], (key) => [key, EQUAL]);
  const { low, high, negated } = predicate;
  if (low && low === high) return [[low.key, negated ? BELOW | ABOVE : EQUAL]];
  const comparisons: TextComparison[] = [];
  if (low) comparisons.push([low.key, low.inclusive ? ABOVE | EQUAL : ABOVE]);
  if (high) comparisons.push([high.key, high.inclusive ? BELOW | EQUAL : BELOW]);
  return comparisons;
}

/** Strings sort against a constant as their bytes do, unless it has a surrogate or a code unit above the surrogates. */
function isDecidedByBytes([key, acceptedOutcomes]: TextComparison): boolean {
  const isEquality = acceptedOutcomes === EQUAL || acceptedOutcomes === (BELOW | ABOVE);
  return !(isEquality ? /\p{Surrogate}/u : /[\ud800-\uffff]/).test(key as string);
}

function compileForText(predicate: Interval | Membership, jsType: JsType): CompiledPredicate['compareText'] {
  const comparisons = getTextComparisons(predicate, jsType);
  if (comparisons.length === 0) return ([length], out) => fillBits(out, length, false);
  if (comparisons.length > MAX_TEXT_COMPARISONS || !comparisons.every(isDecidedByBytes)) return undefined;
  const encode = jsType === JsType.string ? encodeUtf8 : encodeLatin1;
  const terms = comparisons.map(([key, acceptedOutcomes]) => ({ bytes: encode(key as string), acceptedOutcomes }));
  const logic = predicate.kind === 'members' ? BitwiseOp.or : BitwiseOp.and;
  return (buffers, out) =>
    compareEach(logic, terms, buffers[0], out, ({ bytes, acceptedOutcomes }, { array, byteOffset }) =>
      computeKernels.matchStrings(...buffers, bytes.length, bytes, 0, acceptedOutcomes, array, byteOffset),
    );
}

/** The values of other members are converted before they are compared, or have no kernel. */
const isPlainScalar = ({ kind }: Type): boolean => kind === 'number' || kind === 'bool' || kind === 'string';

function compileForMember(predicate: Predicate, member: Type): CompiledPredicate | boolean {
  const jsType = getComparableType(getJsTypeOfType(member)) as JsType;
  const hasOperand = predicate.kind === 'members' ? predicate.keys.has(jsType) : predicate.jsType === jsType;
  return hasOperand ? compilePredicate(predicate, member) : predicate.kind === 'interval' && predicate.negated;
}

export function compilePredicate(predicate: Predicate, columnType: Type): CompiledPredicate {
  const type = getValueType(columnType);
  const testValue = (value: unknown): boolean => evaluatePredicate(predicate, value);
  if (type.kind === 'union' && type.types.every(isPlainScalar))
    return {
      testValue,
      members: new Map(type.types.map((member) => [member.name, compileForMember(predicate, member)])),
    };
  if (predicate.kind === 'search') return (type.kind !== 'union' && compileSearch(predicate)) || { testValue };
  const jsType = getComparableType(getJsTypeOfType(type)) as JsType;
  const physicalType = getPhysicalType(type);
  if (physicalType) return { numbers: toPhysicalPredicate(predicate, physicalType, jsType) };
  if (type.kind === 'bool') return { compareBooleans: compileForBooleans(predicate) };
  if (predicate.kind === 'interval' && (type.kind === 'decimal' || type.kind === 'zonedDateTime')) {
    const [min, max] =
      type.kind === 'decimal' ? [-getDecimalLimit(type), getDecimalLimit(type)] : getIntegerLimits(numberTypes.i64);
    const compareLimbs = compileForLimbs(predicate, getKeyLimbCount(type), min, max);
    return { compareLimbs, testValue };
  }
  const compareText = (type.kind === 'string' || type.kind === 'binary') && compileForText(predicate, jsType);
  return compareText ? { compareText } : { testValue };
}
