// What the methods of a Column take and return, for each type of row.
import type { TypedArray } from '../addon/memory-kernels.ts';
import type { NumberType } from '../types/numbers.ts';
import type { DecimalString, Infer, TemporalValue, Type } from '../types/type.ts';

export type BigintArray = BigInt64Array | BigUint64Array;
export type NumberArray = Exclude<TypedArray, BigintArray>;

/** The typed arrays that `decode` may return, where only the type of a row is known. */
// biome-ignore format: a case a line
export type DecodedArray<T> =
  [NonNullable<T>] extends [never] ? TypedArray
  : [NonNullable<T>] extends [bigint] ? BigintArray
  : [NonNullable<T>] extends [Date | Temporal.PlainDate] ? Float64Array
  : [NonNullable<T>] extends [TemporalValue] ? BigInt64Array
  : [NonNullable<T>] extends [number] ? NumberArray
  : TypedArray;

/** The same for an input array. A Buffer counts as a Uint8Array. */
export type ArrayFor<Values extends ArrayLike<unknown>> = Values extends { readonly [Symbol.toStringTag]: infer Tag }
  ? Extract<TypedArray, { readonly [Symbol.toStringTag]: Tag }>
  : DecodedArray<Values[number]>;

/** The same for a declared type. */
// biome-ignore format: a case a line
export type ArrayOf<T> =
  Type extends T ? TypedArray
  : T extends NumberType<infer A> ? A
  : T extends { kind: 'nullable' | 'optional' | 'repeats' | 'lookbacks'; inner: infer Inner } ? ArrayOf<Inner>
  : T extends { kind: 'timestamp' | 'time' | 'duration' } ? BigInt64Array
  : DecodedArray<Infer<T>>;

/** Intersected with the type of `this`, it rejects a column whose rows are known not to be `Allowed`. */
export type RequireRows<T, Allowed> = unknown extends T
  ? unknown
  : [NonNullable<T>] extends [Allowed]
    ? unknown
    : never;

/** `string` if the rows are decimals, to which every other string is assignable too. */
type DecimalOf<T> = T extends string ? (keyof DecimalString extends keyof T ? string : never) : never;

export type Summable<T> = number | bigint | boolean | DecimalOf<T>;
export type Ordered = number | bigint | boolean | string | Date | TemporalValue | Uint8Array;

/** What `field` returns: where the struct may be null or absent, so may the field. */
export type FieldOf<T, K> = unknown extends T
  ? unknown
  : NonNullable<T>[K & keyof NonNullable<T>] | Extract<T, null | undefined>;
export type NameOf<T> = unknown extends T ? string : keyof NonNullable<T> & string;
export type Selected<T, K> = unknown extends T
  ? unknown
  : Pick<NonNullable<T>, K & keyof NonNullable<T>> | Extract<T, null | undefined>;

/** What rows can be compared with. */
// biome-ignore format: a case a line
export type Operand<T> =
  unknown extends T ? unknown
  : T extends number ? number | bigint
  : T extends bigint | Date ? number | bigint | Date | TemporalValue
  : T extends TemporalValue ? Date | TemporalValue
  : T extends boolean ? boolean
  : [DecimalOf<T>] extends [never] ? Extract<T, string | Uint8Array>
  : string | number | bigint;

// biome-ignore format: a case a line
export type SumOf<T> =
  unknown extends T ? number | bigint
  : [DecimalOf<T>] extends [never] ? [Extract<T, bigint>] extends [never] ? number : bigint
  : string;

export type TextOf<T> = unknown extends T ? string | Uint8Array : T extends string ? string : Uint8Array;

export type MeanOf<T> = [Extract<T, Date | TemporalValue>] extends [never] ? number : Extract<T, Date | TemporalValue>;
