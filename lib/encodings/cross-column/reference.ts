import { copySpan } from '../../addon/allocate.ts';
import type { TypedArray } from '../../addon/memory-kernels.ts';
import { withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { getFieldsByteLength, type LazyBuffer } from '../../arrays/array.ts';
import { BooleanArray } from '../../arrays/canonical.ts';
import { selectPresent } from '../../arrays/nulls.ts';
import { decodeValues, type PhysicalFieldReader } from '../../arrays/physical-array.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { getEncodedKind } from '../../types/numbers.ts';
import type { BitmapArray } from '../bitmap.ts';
import { createChildEncodingError, type LogicalArray } from '../logical-array.ts';
import { splitValidity } from '../masked.ts';
import type { NumericArray } from '../numeric.ts';
import { assignKeys, computeKeys, convertToOperands, findCodeKeys, hasKeys, type Keys } from './keys.ts';

/** A field of a row group, which the arrays of other fields may depend on. */
export interface ReferencedField {
  readonly index: number;
  readonly name: string;
  readonly array: LogicalArray;
}

/** The fields that depend on one reference are decoded together, so the keys of a few references are enough. */
const MAX_CACHED_KEY_SETS = 16;

const keyCache = new WeakMap<LogicalArray, { cached: Keys | undefined }>();
const keyCacheQueue: { cached: Keys | undefined }[] = [];

function getCachedKeys(array: LogicalArray): Keys {
  const cached = keyCache.get(array)?.cached;
  if (cached) return cached;
  const computed = withScratch(() => {
    const { keys, keyCount } = computeKeys(array);
    return { keys: copySpan(keys), keyCount };
  });
  const entry = { cached: computed };
  keyCache.set(array, entry);
  if (keyCacheQueue.push(entry) > MAX_CACHED_KEY_SETS)
    (keyCacheQueue.shift() as { cached: unknown }).cached = undefined;
  return computed;
}

const selectorCache = new WeakMap<BitmapArray, BooleanArray>();

/** A selector can depend on all outer ones. Without the cache, the time would double with each level of nesting. */
function decodeSelector(selector: BitmapArray): BooleanArray {
  return selectorCache.getOrInsertComputed(selector, () =>
    withScratch(() => new BooleanArray(selector.length, copySpan(selector.decode(0, selector.length).bits))),
  );
}

/** The rows of another field that correspond to those of a cross-column array. It is serialized as the field's index. */
export class Reference implements LazyBuffer {
  readonly field: ReferencedField;
  readonly length: number;
  /** The bitmaps of the options arrays around the dependent array, outermost first. Each selects among the rows. */
  private readonly selectors: readonly BitmapArray[];

  constructor(field: ReferencedField, selectors: readonly BitmapArray[], length: number) {
    this.field = field;
    this.selectors = selectors;
    this.length = length;
  }

  get byteLength(): number {
    return getFieldsByteLength([this.field.index]);
  }

  writeTo(out: TypedArray, byteOffset: number): void {
    const { index } = this.field;
    // A varint of at most two bytes, since a record has at most 16,384 fields.
    out[byteOffset] = index < 128 ? index : index | 128;
    if (index >= 128) out[byteOffset + 1] = index >>> 7;
  }

  /** The result may lie in scratch memory. */
  getKeys(): Keys {
    const allKeys = getCachedKeys(this.field.array);
    return this.selectors.length === 0 ? allKeys : assignKeys(this.selectRows(allKeys.keys));
  }

  /** As the function of that name. */
  findCodeKeys(keyCount: number): ReturnType<typeof findCodeKeys> {
    return this.selectors.length === 0 ? findCodeKeys(this.field.array, keyCount) : undefined;
  }

  /** The stored numbers, those under nulls included, as 64-bit integers in scratch memory. */
  getOperands(digits: number): Span {
    const { physical, physicalType } = splitValidity(this.field.array).numbers as NumericArray;
    const values = this.selectRows(decodeValues(physical, 0, physical.length));
    return convertToOperands(values, getEncodedKind(physicalType), digits);
  }

  private selectRows(allValues: Span): Span {
    let values = allValues;
    for (const [depth, selector] of this.selectors.entries()) {
      values = selectPresent(decodeSelector(selector), values);
      const expected = this.selectors[depth + 1]?.length ?? this.length;
      if (values.length !== expected)
        throw createCorruptionError(`the bitmap 'present' has ${values.length} set bits, expected ${expected}`);
    }
    return values;
  }
}

/** What the encodings of this directory need from the reader that is passed to their `parse`. */
export interface ReferenceReader extends PhysicalFieldReader {
  /** Reads a field index, for an array of `length` rows. */
  readReference(length: number): Reference;
}

/** Reads a reference whose rows have keys, and the number of those keys. */
export function parseKeyReference(
  reader: PhysicalFieldReader,
  length: number,
): [reference: Reference, keyCount: number] {
  const reference = (reader as ReferenceReader).readReference(length);
  const { array } = reference.field;
  if (!hasKeys(array))
    throw createChildEncodingError('a reference field', array, 'numbers, booleans or a text dictionary');
  return [reference, reader.readNumber(1, length, 'key count')];
}

/** The keys of `reference`, of which the dependent array expects `expectedCount`. */
export function readKeys(reference: Reference, expectedCount: number): Span {
  const { keys, keyCount } = reference.getKeys();
  if (keyCount === expectedCount) return keys;
  throw createCorruptionError(`a reference field has ${keyCount} distinct values, expected ${expectedCount}`);
}
