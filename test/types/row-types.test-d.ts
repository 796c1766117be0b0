import { expectTypeOf } from 'vitest';
import { Column, compress, type Infer, t } from '../../lib/index.ts';

const Order = t.struct({
  price: t.decimal(9, 2),
  note: t.string,
  day: t.date32,
  opens: t.time('us'),
  paidAt: t.nullable(t.instant()),
  due: t.plainDate,
  embedding: t.fixedSizeList(t.f16, 384),
  corners: t.fixedSizeList(t.string, 4),
  tags: t.set(t.string),
  counts: t.entries(t.i64, t.list(t.bool)),
  id: t.fixedSizeBinary(16),
});
type Order = Infer<typeof Order>;

expectTypeOf<Order['price']>().toExtend<string>();
expectTypeOf<string>().toExtend<Order['price']>();
expectTypeOf<Order['day']>().toEqualTypeOf<Date>();
expectTypeOf<Order['opens']>().toEqualTypeOf<bigint>();
expectTypeOf<Order['paidAt']>().toEqualTypeOf<Temporal.Instant | null>();
expectTypeOf<Order['embedding']>().toEqualTypeOf<Float16Array>();
expectTypeOf<Order['corners']>().toEqualTypeOf<string[]>();
expectTypeOf<Order['tags']>().toEqualTypeOf<Set<string>>();
expectTypeOf<Order['counts']>().toEqualTypeOf<Map<bigint, boolean[]>>();
expectTypeOf<Order['id']>().toEqualTypeOf<Uint8Array>();

const orders = Column.from([], { type: Order });
expectTypeOf(orders.field('price').sum()).toEqualTypeOf<string>();
expectTypeOf(orders.field('price').mean()).toEqualTypeOf<number | null>();
expectTypeOf(orders.field('due').max()).toEqualTypeOf<Temporal.PlainDate | null>();
expectTypeOf(orders.field('paidAt').mean()).toEqualTypeOf<Temporal.Instant | null>();
expectTypeOf(Column.from(Float16Array.of(1)).decode()).toEqualTypeOf<Float16Array>();
orders.field('price').between('0.50', 20);
orders.field('paidAt').compare('<', new Date());
orders.field('embedding').forEachBatch(({ values }) => expectTypeOf(values).toEqualTypeOf<Float16Array[]>());
// @ts-expect-error Other strings have no sum.
orders.field('note').sum();
// @ts-expect-error An Array is no Set.
compress([['a']], { type: t.set(t.string) });
