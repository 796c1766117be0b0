// Canonical arrays as they are posted to a worker: their constructor arguments, with a SharedRegion for each Span.

import { copySpan } from '../addon/allocate.ts';
import { Span } from '../addon/span.ts';
import {
  BinaryArray,
  BooleanArray,
  type CanonicalArray,
  CanonicalListArray,
  CanonicalMaskedArray,
  CanonicalOptionsArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from '../arrays/canonical.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { getSharedRegion, isShared, type SharedArena, type SharedRegion, viewRegion } from './shared-memory.ts';
import { copyInParts, type Steps } from './steps.ts';

const ARRAY_CLASSES = {
  numbers: PrimitiveArray,
  bits: BooleanArray,
  bytes: BinaryArray,
  masked: CanonicalMaskedArray,
  options: CanonicalOptionsArray,
  struct: CanonicalStructArray,
  list: CanonicalListArray,
  variants: CanonicalVariantsArray,
};

/** The properties that hold the arguments of each constructor. */
const ARGUMENT_NAMES: { [Kind in CanonicalArray['kind']]: (keyof Extract<CanonicalArray, { kind: Kind }>)[] } = {
  numbers: ['values'],
  bits: ['length', 'bits'],
  bytes: ['offsets', 'data'],
  masked: ['validity', 'values'],
  options: ['present', 'values'],
  struct: ['length', 'fields'],
  list: ['offsets', 'items'],
  variants: ['tags', 'variants'],
};

type Argument = number | Span | CanonicalArray | CanonicalArray[];
type SharedArgument = number | SharedRegion | SharedArray | SharedArray[];

export interface SharedArray {
  readonly kind: CanonicalArray['kind'];
  readonly args: SharedArgument[];
}

const getArguments = (array: CanonicalArray): Argument[] =>
  ARGUMENT_NAMES[array.kind].map((name) => Reflect.get(array, name));

/** Copies `span` unless it is shared already. Posting any other view would clone its whole buffer. */
function* shareSpan(span: Span, arena: SharedArena): Steps<SharedRegion> {
  if (isShared(span)) return getSharedRegion(span);
  const copy = arena.allocate(span.byteWidth, span.length);
  for (const _ of copyInParts(span, copy.array, copy.byteOffset)) yield;
  return getSharedRegion(copy);
}

function* shareArgument(value: Argument, arena: SharedArena): Steps<SharedArgument> {
  if (typeof value === 'number') return value;
  if (value instanceof Span) return yield* shareSpan(value, arena);
  if (!Array.isArray(value)) return yield* shareArray(value, arena);
  const children: SharedArray[] = [];
  for (const child of value) children.push(yield* shareArray(child, arena));
  return children;
}

/** `array` must not be in scratch memory. */
export function* shareArray(array: CanonicalArray, arena: SharedArena): Steps<SharedArray> {
  const args: SharedArgument[] = [];
  for (const value of getArguments(array)) args.push(yield* shareArgument(value, arena));
  yield;
  return { kind: array.kind, args };
}

/** A copy of an array that is in scratch memory or in the caller's. */
export function copyCanonicalArray(array: CanonicalArray): CanonicalArray {
  const args = getArguments(array).map((value) => {
    if (typeof value === 'number') return value;
    if (value instanceof Span) return copySpan(value);
    return Array.isArray(value) ? value.map(copyCanonicalArray) : copyCanonicalArray(value);
  });
  return Reflect.construct(ARRAY_CLASSES[array.kind], args);
}

function viewArgument(value: SharedArgument): Argument {
  if (typeof value === 'number') return value;
  if (Array.isArray(value)) return value.map(viewSharedArray);
  return 'args' in value ? viewSharedArray(value) : viewRegion(value);
}

export const viewSharedArray = ({ kind, args }: SharedArray): CanonicalArray =>
  Reflect.construct(ARRAY_CLASSES[kind], args.map(viewArgument));
