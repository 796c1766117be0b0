import { randomBytes } from 'node:crypto';
import { Writable } from 'node:stream';
import { inspect } from 'node:util';
import { Column, compress, decompress, decompressAsync, estimate, open, t } from 'lanepack';
import { createWriter, openFile } from 'lanepack/io';
import { expect, test } from 'vitest';
import { getRootArray, getRowGroupLengths } from '../support/internals.js';

const generateArray = (length, generate) => Array.from({ length }, (_, i) => generate(i));

test('a subclass of a typed array is never constructed', async () => {
  class Samples extends Float64Array {
    constructor(values) {
      super(values.length);
      this.set(values);
    }
  }
  expect(decompress(compress(new Samples([1, 2]), { type: t.i8 }))).toEqual(Int8Array.of(1, 2));
  expect([...(await decompressAsync(compress(Float64Array.of(3, 4)), { into: new Samples([0, 0]) }))]).toEqual([3, 4]);

  const chunks = [];
  const writer = createWriter(new Writable({ write: (chunk, _, done) => done(void chunks.push(Buffer.from(chunk))) }));
  await writer.write(['first']);
  await writer.write(new Samples([5, 6]));
  await writer.close();
  expect(decompress(Buffer.concat(chunks))).toEqual(['first', 5, 6]);
});

test('a builder rejects a reentrant push or finish from a getter', () => {
  const builder = Column.builder(t.struct({ a: t.f64, b: t.f64 }));
  for (const get of [() => builder.push({ a: 2, b: 20 }), () => builder.finish()]) {
    const row = Object.defineProperty({ a: 1 }, 'b', { get, enumerable: true });
    expect(() => builder.push(row)).toThrow(/from a getter/);
  }
  builder.push({ a: 3, b: 30 });
  expect(builder.finish().toArray()).toEqual([{ a: 3, b: 30 }]);
});

test('a type passed as the options argument is rejected', () => {
  expect(() => compress([1], t.u8)).toThrow(/among the options/);
  expect(() => open(compress([1]), t.string)).toThrow(/among the options/);
});

test('reads and projections work on an empty or all-null column', async () => {
  const [empty, nulls] = [compress([]), compress([null, null])];
  expect(open(empty).decode()).toEqual(new Float64Array(0));
  expect(open(nulls).decode({ fill: 7 })).toEqual(Float64Array.of(7, 7));
  expect(await decompressAsync(nulls, { into: new Int8Array(2), fill: 7 })).toEqual(Int8Array.of(7, 7));
  expect(() => open(nulls).decode()).toThrow(/give a fill value/);

  expect(decompress(empty, { type: t.struct({ id: t.u32 }) })).toEqual([]);
  expect(open(empty, { type: t.u32 }).decode()).toEqual(new Uint32Array(0));
  expect(open(empty).field('id').sum()).toBe(0);
  expect(open(nulls).select(['id']).field('id').toArray()).toEqual([null, null]);

  for (const bytes of [empty, nulls]) {
    const file = await openFile({ byteLength: bytes.length, read: (at, length) => bytes.subarray(at, at + length) });
    expect((await file.read({ fields: ['id'], where: [['id', '>', 1]] })).length).toBe(0);
  }
});

test('take splits large rows at the row group size limit', () => {
  const blob = randomBytes(1 << 20);
  const distinct = Column.from([blob, blob.subarray(1)]).take(generateArray(40, (i) => i % 2));
  expect(Math.max(...getRowGroupLengths(distinct))).toBeLessThanOrEqual(17);
  expect(distinct.get(39).length).toBe(blob.length - 1);

  const identical = Column.from(generateArray(8, () => 'x'.repeat(1 << 20))).take(new Uint8Array(80));
  expect(getRowGroupLengths(open(identical.toBytes()))).toEqual([40, 40]);
});

test('a Column prints as its type and length', () => {
  expect(inspect(Column.from([{ id: 1 }, { id: 2 }]))).toBe('Column<struct({id: f64})>(2)');
});

test('an error suggests declaring a type only where that would help', () => {
  expect(() => compress([new (class Point {})()])).toThrow(/declare a type/);
  expect(() => compress([new Error('lost')])).toThrow('Row 0: Error: lost cannot be stored losslessly; convert it');
  expect(() => compress([new WeakMap()])).toThrow(/convert it$/);
});

test('a field of a nullable struct is read without decoding the other fields', () => {
  const column = Column.from([{ id: 1, note: 'a' }, null, undefined, { id: 4, note: 'b' }]);
  const note = getRootArray(column).values.values.fields[1];
  for (const method of ['get', 'decode', 'take', 'readValues', 'createDecoder']) {
    expect(note[method]).toBeTypeOf('function');
    note[method] = () => expect.fail('the notes were decoded');
  }
  expect(column.field('id').toArray()).toEqual([1, null, undefined, 4]);
  expect(column.select(['id']).toArray()).toEqual([{ id: 1 }, null, undefined, { id: 4 }]);
  expect(() => column.field('note').toArray()).toThrow('the notes were decoded');
});

test('50 million rows are estimated exactly', () => {
  const values = new Uint8Array(50_000_000);
  Buffer.from(values.buffer).fill(Buffer.from(generateArray(1009, (i) => (i * i * 7919) % 127)));
  expect(estimate(values)).toBe(compress(values).length);
});
