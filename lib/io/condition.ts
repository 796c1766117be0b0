// The conditions that `where` takes, for each type of row.

import type { FieldOf, NameOf, Operand, TextOf } from '../column/row-types.ts';
import type { Operator, SearchName } from '../predicates/predicate.ts';

/** The tests of a field whose values are `T`. */
type FieldCondition<Field, T> =
  | readonly [field: Field, operator: Operator, value: Operand<T>]
  | readonly [field: Field, operator: 'in', values: Iterable<Operand<T> | null | undefined> & object]
  | readonly [field: Field, operator: SearchName, text: TextOf<unknown extends T ? T : Extract<T, string | Uint8Array>>]
  | readonly [field: Field, operator: 'isNull' | 'isNotNull'];

/** Whether a value may be a struct, and so have fields. */
type HasFields<T> = [T] extends [never]
  ? false
  : [T] extends [Iterable<unknown> | Date | { readonly [Symbol.toStringTag]: string }]
    ? false
    : [T] extends [object]
      ? true
      : false;

/** The tests of the fields of `Row`, which `Prefix` leads to, and of the fields inside those. Deep paths are not typed. */
type PathCondition<Row, Prefix extends readonly string[]> = Prefix['length'] extends 4
  ? FieldCondition<readonly [...Prefix, string, ...string[]], unknown>
  : {
      [Name in NameOf<Row>]:
        | FieldCondition<readonly [...Prefix, Name] | (Prefix extends readonly [] ? Name : never), FieldOf<Row, Name>>
        | (HasFields<NonNullable<FieldOf<Row, Name>>> extends true
            ? PathCondition<FieldOf<Row, Name>, readonly [...Prefix, Name]>
            : never);
    }[NameOf<Row>];

/** A test of one field, which is a name or an Array of nested names, or a combination of conditions. */
export type Condition<Row = unknown> =
  | (unknown extends Row ? FieldCondition<string | readonly string[], unknown> : PathCondition<Row, readonly []>)
  | { readonly or: readonly Condition<Row>[] }
  | { readonly and: readonly Condition<Row>[] };
