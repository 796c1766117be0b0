import { expectTypeOf, test } from 'vitest';
import { FoR } from '../../lib/encodings.ts';
import { Column, compress, compressAsync, estimate, open, t } from '../../lib/index.ts';

const Reading = t.struct({ v: t.f64, name: t.string });

test('decode returns the typed array of the column', () => {
  const doubles = Column.from(Float64Array.of(1.5));
  expectTypeOf(doubles.decode()).toEqualTypeOf<Float64Array>();
  expectTypeOf(doubles.slice(0, 1).cast(t.nullable(t.i16)).decode({ fill: 0 })).toEqualTypeOf<Int16Array>();
  expectTypeOf(open(new Uint8Array(), { type: t.timestamp('ms') }).decode()).toEqualTypeOf<BigInt64Array>();
  expectTypeOf(FoR.encode(Uint32Array.of(1)).decode()).toEqualTypeOf<Uint32Array>();
  expectTypeOf(Column.from(Buffer.of(1)).decode({ into: new Uint8Array(1) })).toExtend<Uint8Array>();
  // @ts-expect-error
  const _wrongArray: Int32Array = doubles.decode();
  // @ts-expect-error
  const _unknownArray: Int32Array = open(new Uint8Array()).decode();
  // @ts-expect-error
  doubles.decode({ into: new Int32Array(1) });
});

test('rows must have the declared type', () => {
  compress([{ v: 1, name: 'x' }], { type: Reading });
  compress([{ anything: 'x' }]);
  // @ts-expect-error
  compress([{ nope: 'x' }], { type: t.struct({ v: t.f64 }) });
  // @ts-expect-error
  estimate(['x'], { type: t.f64 });
  // @ts-expect-error
  compressAsync([{ v: 'x', name: 'x' }], { type: Reading });
});

test('aggregates need rows that have them', () => {
  const readings = Column.from([{ v: 1, name: 'x' }], { type: Reading });
  expectTypeOf(readings.field('v').sum()).toEqualTypeOf<number>();
  expectTypeOf(readings.field('name').max()).toEqualTypeOf<string | null>();
  // @ts-expect-error
  readings.field('name').sum();
  // @ts-expect-error
  readings.field('name').mean();
  // @ts-expect-error
  readings.min();
});
