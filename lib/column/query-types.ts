// What `groupBy` and `aggregate` take and return, for each type of row.

import type { Merged } from '../types/type.ts';
import type { FieldOf, MeanOf, NameOf, SumOf } from './row-types.ts';

type Path<Row> = NameOf<Row> | readonly string[];

/** `interval` groups by the greatest multiple of it that is not above the value. An Array as `field` is a nested path. */
export type GroupKey<Row = unknown> = NameOf<Row> | { readonly field: Path<Row>; readonly interval?: number | bigint };

export type GroupKeys<Row = unknown> = GroupKey<Row> | readonly GroupKey<Row>[];

export type Aggregates<Row = unknown> = {
  readonly [name: string]:
    | readonly ['count']
    | readonly ['count' | 'countDistinct' | 'sum' | 'mean' | 'min' | 'max', Path<Row>]
    | readonly ['quantile', Path<Row>, number];
};

/** In a result, an absent value is null. */
export type Present<T> = unknown extends T ? unknown : NonNullable<T> | MissingOf<T>;

type MissingOf<T> = [Extract<T, null | undefined>] extends [never] ? never : null;

type KeyName<Key> = Key extends string
  ? Key
  : Key extends { field: infer Name }
    ? Name extends string
      ? Name
      : string
    : never;

type KeyFields<Row, Keys> = {
  [Name in KeyName<Keys extends readonly (infer Key)[] ? Key : Keys>]: Name extends NameOf<Row>
    ? Present<FieldOf<Row, Name>>
    : unknown;
};

// biome-ignore format: a case a line
type AggregateOf<Name, T> =
  unknown extends T ? unknown
  : Name extends 'sum' ? SumOf<T> | MissingOf<T>
  : Name extends 'mean' | 'quantile' ? MeanOf<T> | MissingOf<T>
  : Present<T>;

// biome-ignore format: a case a line
type ResultOf<Row, Aggregate> =
  Aggregate extends readonly ['count' | 'countDistinct', ...unknown[]] ? number
  : Aggregate extends readonly [infer Name, infer Field extends string, ...unknown[]] ? AggregateOf<Name, FieldOf<Row, Field>>
  : unknown;

type AggregateFields<Row, Keys, A> = {
  -readonly [Name in keyof A]:
    | ResultOf<Row, A[Name]>
    | (Keys extends readonly []
        ? A[Name] extends readonly ['count' | 'countDistinct', ...unknown[]]
          ? never
          : null
        : never);
};

export type GroupedRow<Row, Keys, A> = Merged<KeyFields<Row, Keys> & AggregateFields<Row, Keys, A>>;
