import { expectTypeOf } from 'vitest';
import { type Column, type Infer, t } from '../../lib/index.ts';
import { type Condition, type LanepackFile, openFile } from '../../lib/io.ts';

const Request = t.struct({
  time: t.date,
  status: t.u16,
  path: t.string,
  user: t.nullable(t.struct({ id: t.i32, name: t.string })),
});
type Request = Infer<typeof Request>;

const file = await openFile('requests.lpk', { type: Request });

expectTypeOf((await file.read()).get(0)).toEqualTypeOf<Request>();
expectTypeOf((await file.read({ fields: ['status'], limit: 1 })).get(0)).toEqualTypeOf<{ status: number }>();
expectTypeOf((await file.take([1], { fields: ['time'] })).get(0)).toEqualTypeOf<{ time: Date }>();
for await (const batch of file.batches({ fields: ['path'] })) expectTypeOf(batch.get(0).path).toBeString();

const summary = await file.groupBy('path', { where: [['status', '>', 499]] }).aggregate({ worst: ['max', 'status'] });
expectTypeOf(summary.get(0)).toEqualTypeOf<{ path: string; worst: number }>();

const where: Condition<Request>[] = [
  ['status', 'in', new Set([500, 503])],
  ['time', '>=', new Date()],
  { or: [['path', 'startsWith', '/api'], { and: [[['user', 'id'], 'isNull']] }] },
  [['user', 'name'], 'contains', 'a'],
];
await file.read({ where });

// @ts-expect-error: no such field
await file.read({ fields: ['host'] });
// @ts-expect-error: no such field
await file.read({ where: [['host', 'isNull']] });
// @ts-expect-error: no such nested field
await file.read({ where: [[['user', 'host'], 'isNull']] });
// @ts-expect-error: a number is not compared with a string
await file.read({ where: [{ or: [['status', '==', '500']] }] });
// @ts-expect-error: a number has no text
await file.read({ where: [['status', 'contains', '5']] });
// @ts-expect-error: no such field
file.groupBy('host');

expectTypeOf(file).toExtend<LanepackFile>();

const untyped = await openFile(new Blob([]));
expectTypeOf(await untyped.read({ fields: ['any'], where: [[['a', 'b'], '<', 1]] })).toEqualTypeOf<Column>();

const numbers = await openFile(new URL('file:///numbers.lpk'), { type: t.f32 });
expectTypeOf((await numbers.read()).decode()).toExtend<Float32Array>();
