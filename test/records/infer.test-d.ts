import { expectTypeOf } from 'vitest';
import { type Batch, Column, compress, decompress, type Infer, open, t } from '../../lib/index.ts';

const Order = t.struct({
  id: t.u64,
  at: t.date,
  seen: t.timestamp('ns'),
  paid: t.bool,
  price: t.nullable(t.f32),
  note: t.optional(t.nullable(t.string)),
  photo: t.binary,
  lines: t.list(t.tuple(t.string, t.repeats(t.u16))),
  labels: t.map(t.lookbacks(t.string)),
  state: t.enum({ open: t.struct({ since: t.date }), lost: t.string }),
  check: t.result(t.u32, t.string),
  extra: t.union(t.f64, t.list(t.bool)),
});

type Order = Infer<typeof Order>;

expectTypeOf<Order>().toEqualTypeOf<{
  id: bigint;
  at: Date;
  seen: bigint;
  paid: boolean;
  price: number | null;
  note?: string | null | undefined;
  photo: Uint8Array;
  lines: [string, number][];
  labels: { [key: string]: string };
  state: { tag: 'open'; value: { since: Date } } | { tag: 'lost'; value: string };
  check: { tag: 'ok'; value: number } | { tag: 'err'; value: string };
  extra: number | boolean[];
}>();

declare const bytes: Uint8Array;
const orders = open(bytes, { type: Order });

expectTypeOf(orders.get(0)).toEqualTypeOf<Order>();
expectTypeOf([...orders.cursor(1).seek(2)]).toEqualTypeOf<Order[]>();
expectTypeOf(orders.field('price').get(0)).toEqualTypeOf<number | null>();
expectTypeOf(orders.select(['id', 'at']).toArray()).toEqualTypeOf<{ id: bigint; at: Date }[]>();
expectTypeOf(Column.concat([orders, orders]).get(0)).toEqualTypeOf<Order>();
expectTypeOf(Column.builder(Order).finish().get(0)).toEqualTypeOf<Order>();
expectTypeOf(decompress(bytes, { type: Order })).toEqualTypeOf<Order[]>();
expectTypeOf(decompress(bytes, { into: new Int32Array(1) })).toEqualTypeOf<Int32Array<ArrayBuffer>>();
expectTypeOf(
  open(compress([1]))
    .field('any')
    .get(0),
).toBeUnknown();
expectTypeOf(Column.from([{ a: 1 }]).get(0)).toEqualTypeOf<{ a: number }>();
expectTypeOf(Column.from([1], { type: t.i64 }).get(0)).toEqualTypeOf<bigint>();
expectTypeOf(Column.from(new Int32Array(1), { validity: bytes }).get(0)).toEqualTypeOf<number | null>();
expectTypeOf(orders).toExtend<Column>();

orders.forEachBatch(({ values }) => {
  expectTypeOf(values.price.values[0]).toEqualTypeOf<number>();
  expectTypeOf(values.id.values[0]).toEqualTypeOf<bigint>();
  expectTypeOf(values.at.values).toEqualTypeOf<Date[]>();
  expectTypeOf(values.check.variants.err).toEqualTypeOf<Batch<string>>();
});

// @ts-expect-error: there is no such field
orders.field('missing');
// @ts-expect-error: the row lacks a field
Column.builder(t.struct({ a: t.u8, b: t.u8 })).push({ a: 1 });
// @ts-expect-error: the rows are not of the declared type
Column.from(['x'], { type: t.u8 });
