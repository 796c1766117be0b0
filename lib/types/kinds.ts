/// <reference lib="esnext.temporal" preserve="true" />
/// <reference lib="es2025.float16" preserve="true" />
import type { TypedArray } from '../addon/memory-kernels.ts';
import type { NumberType } from './numbers.ts';

/** Two types are the same exactly when their names are. */
interface Named<Kind extends string> {
  readonly kind: Kind;
  readonly name: string;
}

interface Nested<Kind extends string> extends Named<Kind> {
  /** The longest chain of types inside this one. */
  readonly depth: number;
}

interface Wrapper<Kind extends string, Inner> extends Nested<Kind> {
  readonly inner: Inner;
}

export type Fields = { readonly [name: string]: Type };

interface NamedChildren<Kind extends string, F> extends Nested<Kind> {
  readonly fields: F;
  /** The keys and the values of `fields`, in stored order. */
  readonly names: readonly string[];
  readonly types: readonly Type[];
}

export type TimeUnit = 's' | 'ms' | 'us' | 'ns';

export type BoolType = Named<'bool'>;
export type StringType = Named<'string'>;
export type DateType = Named<'date'>;
/** Has no values: it is what an empty Array holds, and the inner type of a column of only nulls. */
export type NeverType = Named<'never'>;

export type TypedArrayClass = TypedArray[typeof Symbol.toStringTag];
export type ListClass = 'Set' | 'Map' | TypedArrayClass;
export type TemporalClass = 'Instant' | 'PlainDate' | 'PlainTime' | 'PlainDateTime' | 'ZonedDateTime';
/** The class of a type's JS values, where it is not the default for its kind. It never changes what is stored. */
export type JsClass = ListClass | TemporalClass;

/** A type whose JS values are of `Class`. */
export type Marked<T, Class extends JsClass> = T & { readonly jsClass: Class };

export interface BinaryType extends Named<'binary'> {
  /** The length of every value, if it is fixed. */
  readonly size?: number;
}

export interface DecimalType extends Named<'decimal'> {
  readonly precision: number;
  readonly scale: number;
}

export interface Date32Type extends Named<'date32'> {
  readonly jsClass?: 'PlainDate';
}

export interface TimestampType extends Named<'timestamp'> {
  readonly unit: TimeUnit;
  readonly zone: string | undefined;
  readonly jsClass?: 'Instant' | 'PlainDateTime';
}

export interface TimeType extends Named<'time'> {
  readonly unit: TimeUnit;
  readonly jsClass?: 'PlainTime';
}

export interface DurationType extends Named<'duration'> {
  readonly unit: TimeUnit;
}

export interface ZonedDateTimeType extends Named<'zonedDateTime'> {
  readonly unit: TimeUnit;
  readonly jsClass: 'ZonedDateTime';
}

export interface NullableType<Inner = Type> extends Wrapper<'nullable', Inner> {}
export interface OptionalType<Inner = Type> extends Wrapper<'optional', Inner> {}
export interface ListType<Inner = Type> extends Wrapper<'list', Inner> {
  /** The length of every value, if it is fixed. */
  readonly size?: number;
  /** The items of a Map are its (key, value) tuples. */
  readonly jsClass?: ListClass;
}
export interface MapType<Inner = Type> extends Wrapper<'map', Inner> {}
export interface RepeatsType<Inner = Type> extends Wrapper<'repeats', Inner> {}
export interface LookbacksType<Inner = Type> extends Wrapper<'lookbacks', Inner> {}
export interface StructType<F = Fields> extends NamedChildren<'struct', F> {
  /**
   * The type of the values under all other keys, if the struct takes any. Those entries are stored in one more child,
   * an optional map. It is the last of `names` and `types`, and is not in `fields`.
   */
  readonly rest?: Type;
}
export interface EnumType<F = Fields> extends NamedChildren<'enum', F> {}

export interface TupleType<Types = readonly Type[]> extends Nested<'tuple'> {
  readonly types: Types;
}

export interface UnionType<Types = readonly Type[]> extends Nested<'union'> {
  readonly types: Types;
}

export type Type =
  | NumberType
  | BoolType
  | StringType
  | BinaryType
  | DateType
  | Date32Type
  | TimestampType
  | TimeType
  | DurationType
  | ZonedDateTimeType
  | DecimalType
  | NeverType
  | NullableType
  | OptionalType
  | ListType
  | MapType
  | RepeatsType
  | LookbacksType
  | StructType
  | EnumType
  | TupleType
  | UnionType;

declare const DECIMAL: unique symbol;

/** Any string is assignable to it. The optional key only tells the compiler that a column of them has a sum. */
export type DecimalString = string & { readonly [DECIMAL]?: true };

interface Leaves {
  bool: boolean;
  string: string;
  binary: Uint8Array;
  date: Date;
  date32: Date;
  timestamp: bigint;
  time: bigint;
  duration: bigint;
  decimal: DecimalString;
  never: never;
}

interface TemporalValues {
  Instant: Temporal.Instant;
  PlainDate: Temporal.PlainDate;
  PlainTime: Temporal.PlainTime;
  PlainDateTime: Temporal.PlainDateTime;
  ZonedDateTime: Temporal.ZonedDateTime;
}

export type TemporalValue = TemporalValues[TemporalClass];

export type Merged<T> = { [K in keyof T]: T[K] } & {};
type OptionalKeys<F> = { [K in keyof F]: undefined extends Infer<F[K]> ? K : never }[keyof F];
type Row<F> = Merged<
  { -readonly [K in Exclude<keyof F, OptionalKeys<F>>]: Infer<F[K]> } & {
    -readonly [K in OptionalKeys<F>]?: Infer<F[K]>;
  }
>;

/** The JS values of a type. */
export type Infer<T> = Type extends T ? unknown : ValuesOf<T>;

// biome-ignore format: a case a line
type ValuesOf<T> =
  T extends NumberType<infer A> ? A[number]
  : T extends { jsClass: infer Class extends TemporalClass } ? TemporalValues[Class]
  : T extends { jsClass: 'Set'; inner: infer Inner } ? Set<Infer<Inner>>
  : T extends { jsClass: 'Map'; inner: TupleType<readonly [infer K, infer V]> } ? Map<Infer<K>, Infer<V>>
  : T extends { jsClass: TypedArrayClass; inner: NumberType<infer A> } ? A
  : T extends { kind: infer Kind extends keyof Leaves } ? Leaves[Kind]
  : T extends NullableType<infer Inner> ? Infer<Inner> | null
  : T extends OptionalType<infer Inner> ? Infer<Inner> | undefined
  : T extends ListType<infer Inner> ? Infer<Inner>[]
  : T extends MapType<infer Inner> ? { [key: string]: Infer<Inner> }
  : T extends RepeatsType<infer Inner> | LookbacksType<infer Inner> ? Infer<Inner>
  : T extends StructType<infer F> ? Row<F>
  : T extends EnumType<infer F> ? { [K in keyof F]: { tag: `${K & (string | number)}`; value: Infer<F[K]> } }[keyof F]
  : T extends TupleType<infer Types> ? { -readonly [K in keyof Types]: Infer<Types[K]> }
  : T extends UnionType<readonly (infer Member)[]> ? Infer<Member>
  : never;
