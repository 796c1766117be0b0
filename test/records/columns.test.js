import { Column, compress, decompress, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { getRowGroupLengths, getSlices } from '../support/internals.js';
import { generateArray } from '../support/numbers.js';
import { expectColumn, expectRows } from '../support/rows.js';

const orders = generateArray(300, (i) => ({
  id: i,
  secret: `password${i}`,
  place: { city: `c${i % 7}`, zip: i % 50 },
  buyer: i % 3 ? { name: `b${i}`, ...(i % 2 && { age: i }) } : null,
}));

test('field and select project records, nested and nullable structs, and slices', () => {
  const column = Column.from(orders).slice(10, 200);
  const rows = orders.slice(10, 200);
  const cases = [
    [column.field('id'), ({ id }) => id],
    [column.field('place'), ({ place }) => place],
    [column.field('place').field('zip'), ({ place }) => place.zip],
    [column.field('place').select(['city']), ({ place }) => ({ city: place.city })],
    [column.field('buyer').field('age'), ({ buyer }) => (buyer ? buyer.age : null)],
    [column.field('buyer').select(['name']), ({ buyer }) => buyer && { name: buyer.name }],
    [column.select(['place', 'id']), ({ place, id }) => ({ place, id })],
    [column.select([]), () => ({})],
  ];
  for (const [projected, project] of cases) {
    expectColumn(projected, rows.map(project));
    expect(Buffer.compare(projected.toBytes(), compress(rows.map(project), { type: projected.type }))).toBe(0);
  }
  expect(Object.keys(column.select(['place', 'id']).get(0))).toEqual(['place', 'id']);
  expect([...column.field('buyer').field('age').slice(0, 4).decode({ fill: -1 })]).toEqual([-1, 11, -1, 13]);
  expect(() => column.field('Id')).toThrow(/no field 'Id'; the fields are 'id', /);
  expect(() => column.field('toString')).toThrow(RangeError);
  expect(() => column.field('id').field('x')).toThrow('A column of f64 has no fields');
});

test('corruption in one field does not stop the others from being read', () => {
  const bytes = compress(orders, { level: 'fast' });
  bytes[getSlices(open(bytes).field('secret'))[0].view.chunks[0].frame.byteOffset + 20] ^= 1;
  const column = open(bytes);
  expect(column.select(['id']).get(5)).toEqual({ id: 5 });
  column.field('place').verify();
  for (const read of [() => column.get(5), () => [...column], () => column.verify()]) expect(read).toThrow(/checksum/);
});

test('concat widens records field by field, and numbers to a type that holds both', () => {
  const batches = [[{ a: 1 }], [{ a: null, b: 'x' }], [], [{ b: 2, a: 3 }]];
  const column = Column.concat(batches.map((rows) => Column.from(rows)));
  expect(column.type.name).toBe('struct({a: nullable(f64), b: optional(union(string, f64))})');
  expectColumn(column, batches.flat());
  expect([...column.field('a').decode({ fill: 0 })]).toEqual([1, 0, 3]);
  const numbers = Column.concat([Column.from(Uint8Array.of(255)), Column.from(Int8Array.of(-1))]);
  expect(decompress(numbers.toBytes())).toEqual(Int16Array.of(255, -1));
  expect(Column.concat([]).length).toBe(0);
  expect(() => Column.concat([numbers, [1]])).toThrow(TypeError);
});

test('many small concatenated columns serialize to the same bytes as one column', () => {
  const rows = generateArray(66_000, (i) => ({ n: i % 1000 ? i : null, tags: i % 2 ? ['a'] : [], v: i % 3 ? 'x' : i }));
  const { type } = Column.from(rows);
  const parts = generateArray(60, (i) => Column.from(rows.slice(1100 * i, 1100 * (i + 1)), { type }));
  expect(Buffer.compare(Column.concat(parts).toBytes(), compress(rows))).toBe(0);
});

test('a row group closes at 65,536 rows, or after the row that takes it past 16 MiB', () => {
  const megabyte = new Uint8Array(1 << 20);
  const cases = [
    [t.struct({ n: t.u32 }), generateArray(65_536, (n) => ({ n })), [65_536]],
    [t.nullable(t.u32), generateArray(65_537, (n) => n || null), [65_536, 1]],
    [t.list(t.binary), generateArray(10, () => [megabyte, megabyte]), [8, 2]],
  ];
  for (const [type, rows, sizes] of cases) {
    const column = Column.from(rows, { type });
    expect(getRowGroupLengths(column)).toEqual(sizes);
    expect(column.get(rows.length - 1).length).toBe(rows.at(-1).length);
    const builder = Column.builder(type);
    for (const row of rows) builder.push(row);
    expect(Buffer.compare(builder.finish().toBytes(), column.toBytes())).toBe(0);
  }
});

test('the builder copies each row, and resets after finish', () => {
  const builder = Column.builder(t.lookbacks(t.struct({ list: t.list(t.u8), raw: t.binary })));
  const row = { list: [1], raw: Uint8Array.of(1) };
  builder.push(row);
  row.list[0] = row.raw[0] = 2;
  builder.push(row);
  const first = builder.finish();
  builder.push(row);
  expectRows(builder.finish().toArray(), [row]);
  expectRows(first.toArray(), [{ list: [1], raw: Uint8Array.of(1) }, row]);
  expect(builder.finish().length).toBe(0);
});

test('the type option of open ignores field order and layout', () => {
  const bytes = compress([{ a: 1, b: 'x' }]);
  expect(open(bytes, { type: t.struct({ b: t.repeats(t.string), a: t.f64 }) }).length).toBe(1);
  for (const fields of [{ a: t.f64 }, { a: t.i32, b: t.string }, { a: t.f64, c: t.string }]) {
    expect(() => open(bytes, { type: t.struct(fields) })).toThrow(/^The bytes hold struct/);
  }
});

test('maxBytes counts the decoded size of repeats, dictionaries and lists', () => {
  const cases = [
    [generateArray(100, () => new Uint8Array(10_000)), undefined],
    [generateArray(100, () => ({ text: 'x'.repeat(10_000) })), undefined],
    [[generateArray(125_000, () => 0)], undefined],
    [
      generateArray(100, () => ({ tag: 'ok', value: generateArray(2500, () => 1) })),
      t.repeats(t.result(t.list(t.u32), t.u8)),
    ],
  ];
  for (const [rows, type] of cases) {
    const bytes = compress(rows, { type });
    expect(bytes.length).toBeLessThan(12_000);
    expect(() => decompress(bytes, { maxBytes: 999_999 })).toThrow(/maxBytes is 999999/);
    expect(decompress(bytes, { maxBytes: 1_001_000 }).length).toBe(rows.length);
  }
});

test('a column of more than 2 ** 32 rows is readable at its end, and toArray throws', () => {
  const sevens = Column.from(new Uint8Array(2 ** 16).fill(7));
  const column = Column.concat([...Array(2 ** 16).fill(sevens), Column.from(Uint8Array.of(9))]);
  expect(column.length).toBe(2 ** 32 + 1);
  expect([column.get(0), column.get(2 ** 32 - 1), column.get(2 ** 32)]).toEqual([7, 7, 9]);
  expect([...column.cursor(2 ** 32 - 2)]).toEqual([7, 7, 9]);
  expect(column.slice(2 ** 32 - 1).toArray()).toEqual([7, 9]);
  expect(() => column.toArray()).toThrow(RangeError);
});

test.each([127, 128, 1030])('records of %i fields round-trip with their keys in order', (width) => {
  const generators = [(i) => i, (i) => i / 4, (i) => `s${i % 3}`, (i) => (i % 2 ? null : [i]), (i) => i % 3 === 0];
  const createEntries = (i) => generateArray(width - 2, (field) => [`f${field}`, generators[field % 5](i + field)]);
  const rows = generateArray(40, (i) =>
    Object.fromEntries([...createEntries(i), ['__proto__', i], ...(i % 2 ? [['last', i]] : [])]),
  );
  const column = Column.from(rows);
  // Reads enough rows to trigger code generation for the type.
  for (let round = 0; round < 13; round++) open(column.toBytes()).toArray();
  const compiled = open(column.toBytes());
  for (const decoded of [compiled.toArray(), [...compiled], rows.map((_, i) => compiled.get(i))]) {
    expect(JSON.stringify(decoded)).toBe(JSON.stringify(rows));
    expect(Object.hasOwn(decoded[0], 'last')).toBe(false);
  }
});

test('the type cache distinguishes similar types across calls', () => {
  const rows = [{ a: 1 }, { a: 'x' }, { ab: 1 }, { a: 1, b: 2 }, { b: 2, a: 1 }, { a: { b: 1 } }, { a: { b: true } }];
  for (const row of [...rows, ...rows]) expect(JSON.stringify(decompress(compress([row])))).toBe(JSON.stringify([row]));
  expect([t.struct({ a: t.u8 }).kind, t.enum({ a: t.u8 }).kind]).toEqual(['struct', 'enum']);
  expect(() => t.struct({ a: { name: 'u8' } })).toThrow(TypeError);
});
