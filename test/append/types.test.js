import * as fs from 'node:fs';
import { Column, compress, open, t } from 'lanepack';
import { createWriter, openFile } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { createRandom } from '../support/numbers.js';
import { appendBatches, createPath, expectRows, readRows, skipSyncs } from './support.js';

const readTypeName = (path) => open(fs.readFileSync(path)).type.name;

describe('the type', () => {
  test('widens only where new rows do not fit it', async () => {
    const fields = {
      time: t.timestamp('ms'),
      count: t.u8,
      big: t.u64,
      tags: t.list(t.struct({ at: t.timestamp('s') })),
    };
    const first = { time: 1n, count: 1, big: 1n, tags: [] };
    const path = createPath(compress([first], { type: t.struct(fields) }));
    await appendBatches(path, [[first]]);
    expect(readTypeName(path)).toBe(t.struct(fields).name);
    const second = { time: null, count: 0.5, big: 2n, tags: [{ at: 3n, name: 'a' }], note: 'new' };
    await appendBatches(path, [[second]]);
    const tags = t.list(t.struct({ at: t.timestamp('s'), name: t.optional(t.string) }));
    const widened = { ...fields, time: t.nullable(fields.time), count: t.f64, tags, note: t.optional(t.string) };
    expect(readTypeName(path)).toBe(t.struct(widened).name);
    await expectRows(path, [first, first, second]);
  });

  test('stays small when every flush has a new key', async () => {
    skipSyncs();
    const path = createPath();
    const rows = Array.from({ length: 75 }, (_, id) => ({ id, [`key${id}`]: id }));
    await appendBatches(
      path,
      rows.map((row) => [row]),
    );
    expect(open(fs.readFileSync(path)).type.names.length).toBeLessThan(70);
    expect(readRows(path)).toEqual(rows);
  });

  test("may be declared as any that holds the file's", async () => {
    const path = createPath(compress([{ id: 1 }], { type: t.struct({ id: t.i32 }) }));
    const type = t.struct({ id: t.f64, note: t.optional(t.string) });
    await appendBatches(path, [[{ id: 2n, note: 'a' }]], { type });
    expect(readTypeName(path)).toBe(type.name);
    await expectRows(path, [{ id: 1 }, { id: 2, note: 'a' }]);
    await expect(appendBatches(path, [[]], { type: t.struct({ id: t.f64 }) })).rejects.toThrow(TypeError);
  });

  test('keeps the unit of its instants', async () => {
    const path = createPath(compress([1000n], { type: t.timestamp('ms') }));
    await appendBatches(path, [Column.from([2n], { type: t.timestamp('s') }), [new Date(3000)], BigInt64Array.of(4n)]);
    const finer = Column.from([5n], { type: t.timestamp('ns') });
    await expect(appendBatches(path, [finer])).rejects.toThrow('Row 4: append cannot change the unit');
    expect(readRows(path)).toEqual([1000n, 2000n, 3000n, 4n]);
  });

  test('takes a declared finer unit, if the stored instants fit it', async () => {
    const [coarse, type] = ['ms', 'ns'].map((unit) => t.struct({ time: t.timestamp(unit) }));
    const path = createPath(compress([{ time: 1n }], { type: coarse }));
    await appendBatches(path, [[{ time: 5n }]], { type });
    expect(readRows(path)).toEqual([{ time: 1_000_000n }, { time: 5n }]);
    await using file = await openFile(path);
    expect((await file.read({ where: [['time', '>', 9n]] })).toArray()).toEqual([{ time: 1_000_000n }]);

    const farPath = createPath(compress([{ time: 1n }], { type: coarse }));
    await appendBatches(farPath, [[{ time: 2n ** 50n }]]);
    await expect(appendBatches(farPath, [[{ time: 5n }]], { type })).rejects.toThrow(
      /^Row 1, field time: .* does not fit/,
    );
    await appendBatches(farPath, [[{ time: 2n }]]);
    expect(readRows(farPath)).toEqual([{ time: 1n }, { time: 2n ** 50n }, { time: 2n }]);
  });

  test('of a typed array keeps its class and the bits of every NaN', async () => {
    const bits = Uint32Array.of(0x7fa00001, 0xffc00002, 0x80000000);
    const values = new Float32Array(bits.buffer);
    const path = createPath();
    await appendBatches(path, [values, Column.from(values)]);
    expect([...new Uint32Array(readRows(path).buffer)]).toEqual([...bits, ...bits]);
  });
});

describe('a bad row', () => {
  test('is named by its index in the file and its field', async () => {
    const path = createPath(compress([{ id: -1n }]));
    await using writer = createWriter(path, { append: true });
    await expect(writer.write([{ id: 1n }, { id: Symbol() }])).rejects.toThrow(
      'Row 2, field id: a symbol cannot be stored',
    );
    await expect(writer.write([{ id: 1n }, { id: 2n ** 63n }])).rejects.toThrow('Row 2, field id: No type holds both');
    await expect(writer.write('text')).rejects.toThrow('write takes an Array');
  });

  const declaredType = t.struct({
    id: t.i32,
    text: t.nullable(t.string),
    items: t.optional(t.list(t.union([t.f64, t.string, t.struct({ at: t.date })]))),
  });
  const cycle = {};
  cycle.self = cycle;

  test.each([
    ['declared', declaredType],
    ['inferred', undefined],
  ])('loses only its own call, under a %s type', async (_, type) => {
    skipSyncs();
    const random = createRandom(5);
    const pickRandom = (values) => values[Math.floor(random() * values.length)];
    const createRow = (id) => ({
      id,
      text: random() < 0.95 ? pickRandom(['a', 'é😀', '']) : null,
      ...(random() < 0.1 && { items: [pickRandom([1, 'b', { at: new Date(id) }]), 2] }),
    });
    const createBadRow = () =>
      pickRandom([
        { id: 1, text: 'x', items: [1, () => {}] },
        { id: cycle },
        {
          get id() {
            throw new Error('getter');
          },
        },
      ]);
    for (let run = 0; run < 4; run++) {
      const [path, cleanPath] = [createPath(), createPath()];
      const options = { append: true, type, rowGroupSize: 7 + run };
      const [writer, cleanWriter] = [path, cleanPath].map((target) => createWriter(target, options));
      const expected = [];
      for (let call = 0; call < 30; call++) {
        const rows = Array.from({ length: random() * 12 }, (_, i) => createRow(expected.length + i));
        if (random() < 0.4) {
          await expect(writer.write([...rows, ...(type ? [] : [{ widened: true }]), createBadRow()])).rejects.toThrow();
        } else {
          expected.push(...rows);
          await Promise.all([writer.write(rows), cleanWriter.write(rows)]);
        }
        if (random() < 0.2) await Promise.all([writer.flush(), cleanWriter.flush()]);
      }
      await Promise.all([writer.close(), cleanWriter.close()]);
      expect(readRows(path)).toEqual(expected);
      expect(Buffer.compare(fs.readFileSync(path), fs.readFileSync(cleanPath))).toBe(0);
    }
  });
});
