import { expectTypeOf } from 'vitest';
import { Column, type CompressOptions, type Mask, t } from '../../lib/index.ts';

const type = t.struct({ id: t.u64, at: t.date, delay: t.nullable(t.i32), origin: t.string, late: t.bool });
const flights = Column.from([], { type });

expectTypeOf(flights.field('id').sum()).toEqualTypeOf<bigint>();
expectTypeOf(flights.field('delay').sum()).toEqualTypeOf<number>();
expectTypeOf(flights.field('delay').sum({ bigint: true })).toEqualTypeOf<bigint>();
expectTypeOf(flights.field('origin').max()).toEqualTypeOf<string | null>();
expectTypeOf(flights.field('at').mean()).toEqualTypeOf<Date | null>();
expectTypeOf(flights.field('id').cast(t.f64)).toEqualTypeOf<Column<number, Float64Array>>();
expectTypeOf(flights.field('id').between(1, 2n)).toEqualTypeOf<Mask>();
expectTypeOf(flights.field('at').compare('<', new Date())).toEqualTypeOf<Mask>();
expectTypeOf(flights.filter(flights.field('late').compare('==', true))).toEqualTypeOf(flights);
expectTypeOf(flights.field('delay').isIn(Int32Array.of(1))).toEqualTypeOf<Mask>();
// @ts-expect-error Strings are not compared with numbers.
flights.field('origin').compare('>', 1);
// @ts-expect-error There is no such operator.
flights.field('delay').compare('=', 1);

expectTypeOf(Column.from(Int32Array.of(1)).decode()[0]).toEqualTypeOf<number>();
expectTypeOf(Column.from([1n, null]).decode({ fill: 0n })[0]).toEqualTypeOf<bigint>();

declare const options: CompressOptions;
expectTypeOf(Column.from([1], options)).toEqualTypeOf<Column>();
// @ts-expect-error
Column.from(['a'], { type: t.u8 });
