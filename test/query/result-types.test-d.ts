import { expectTypeOf } from 'vitest';
import { Column, type Mask, t } from '../../lib/index.ts';

const Metric = t.struct({ host: t.optional(t.string), time: t.date, value: t.f64, bytes: t.nullable(t.i64) });
const metrics = Column.from([], { type: Metric });

const summary = metrics.groupBy(['host', { field: 'time', interval: 60_000 }]).aggregate({
  rowCount: ['count'],
  p95: ['quantile', 'value', 0.95],
  total: ['sum', 'bytes'],
  last: ['max', 'time'],
});
expectTypeOf(summary.sortBy('p95', { descending: true, limit: 10 }).get(0)).toEqualTypeOf<{
  host: string | null;
  time: Date;
  rowCount: number;
  p95: number;
  total: bigint | null;
  last: Date;
}>();
expectTypeOf(
  metrics
    .groupBy([])
    .aggregate({ mean: ['mean', 'value'] })
    .get(0),
).toEqualTypeOf<{ mean: number | null }>();
expectTypeOf(metrics.field('host').unique().get(0)).toEqualTypeOf<string | null>();
expectTypeOf(metrics.field('value').quantile(0.5)).toEqualTypeOf<number | null>();
expectTypeOf(metrics.field('host').contains('a')).toEqualTypeOf<Mask>();
// @ts-expect-error There is no such field.
metrics.groupBy('hots');
// @ts-expect-error There is no such field.
summary.sortBy(['host', { field: 'value' }]);
// @ts-expect-error Numbers are not searched.
metrics.field('value').contains('1');
