import { Column, compress, decompress, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { createWriter, openFile } from 'lanepack/io';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { expect, test } from 'vitest';
import { getSlices } from '../support/internals.js';
import { createRandom, generateArray, pickRandom, randomInt } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { createTempDirectory } from '../support/temp-directory.js';

const createRows = (rowCount, keyCount) =>
  generateArray(rowCount, (i) => ({ id: i, level: 'x', [`k${i % keyCount}`]: 1 }));
const getOwnValue = (row, key) => (Object.hasOwn(row, key) ? row[key] : undefined);

function expectReadable(column, rows) {
  expectRows(column.toArray(), rows);
  expectRows([...column], rows);
  for (let row = 0; row < rows.length; row += 97) expect(column.get(row)).toEqual(rows[row]);
}

async function writeFile(rows) {
  const path = `${createTempDirectory()}/rows.lpk`;
  const writer = createWriter(path);
  await writer.write(rows);
  await writer.close();
  return path;
}

test.each([
  [5000, 100],
  [20_000, 5000],
  [40_000, 40_000],
])('%i rows with %i rare keys keep their common keys as fields', (rowCount, keyCount) => {
  const rows = createRows(rowCount, keyCount);
  const bytes = compress(rows);
  const column = open(bytes);
  expect(column.type.name).toBe('struct({id: f64, level: string, ...: f64})');
  expect(bytes.length).toBeLessThan(8 * rowCount);
  expectReadable(column, rows);
  expect(column.field('id').max()).toBe(rowCount - 1);
  expectRows(
    column.field('k7').toArray(),
    rows.map((row) => row.k7),
  );
  expect(column.select(['k1', 'id']).slice(0, 2).toArray()).toEqual([{ id: 0 }, { k1: 1, id: 1 }]);
  expect(column.filter(column.field('id').compare('==', 9)).toArray()).toEqual([rows[9]]);
});

test('sparse keys at several levels take space in proportion to their values', () => {
  const rows = generateArray(70_000, (i) => ({
    [`a${i % 60}`]: { [`b${Math.floor(i / 60) % 60}`]: { [`c${Math.floor(i / 3600)}`]: i } },
  }));
  const bytes = compress(rows);
  expect(open(bytes).type.name).toMatch(/^map\(map\(struct/);
  expect(bytes.length).toBeLessThan(5 * rows.length);
  expectRows(decompress(bytes), rows);
});

test('rows with any mix of common and rare keys agree with the model', () => {
  const random = createRandom(2);
  const keyNames = ['...', '....', '__proto__', 'constructor', '0', 'id'];
  const createValue = () => pickRandom(random, [1, 'x', null, [2], { n: 1 }, new Date(5)]);
  for (let run = 0; run < 12; run++) {
    const probabilities = keyNames.map(() => pickRandom(random, [0.01, 0.7, 1]));
    const createObject = () =>
      Object.fromEntries([
        ['common', 1],
        ...keyNames.filter((_, i) => random() < probabilities[i]).map((key) => [key, createValue()]),
        ...generateArray(randomInt(random, 3), () => [`k${randomInt(random, 500)}`, createValue()]),
      ]);
    const objects = generateArray(600, createObject);
    const isNested = run % 2 === 1;
    const rows = isNested ? objects.map((object, i) => ({ object: i % 9 ? object : null })) : objects;
    const column = Column.from(rows);
    expectReadable(column, rows);
    const records = isNested ? column.field('object') : column;
    for (const key of [...keyNames, 'common', 'k3']) {
      const expected = rows.map((row) =>
        isNested ? row.object && getOwnValue(row.object, key) : getOwnValue(row, key),
      );
      expectRows(records.field(key).toArray(), expected);
    }
    expectRows(decompress(column.slice(5, 9).toBytes(), { type: column.type }), rows.slice(5, 9));
    expectRows(column.take([8, 2]).toArray(), [rows[8], rows[2]]);
    const others = [{ k3: true, other: 2 }, { object: { k3: true } }];
    const joined = Column.concat([column, Column.from(others)]);
    expectRows(decompress(joined.toBytes()), [...rows, ...others]);
  }
});

test('the writer keeps common keys as fields, with statistics, while the other keys change', async () => {
  const rows = generateArray(200_000, (i) => {
    if (i < 66_000) return { id: i, [`early${i % 10}`]: 'x', ...(i % 1000 === 0 && { late: 1 }) };
    return { id: i, [`k${i % 3000}`]: i, ...(i > 90_000 && { late: 2 }) };
  });
  const file = await openFile(await writeFile(rows));
  expect(Object.keys(file.type.fields)).toEqual(['id', 'late']);
  expectRows((await file.read()).toArray(), rows);
  const matches = await file.read({ fields: ['id', 'late'], where: [['id', '<', 2]] });
  expect(matches.toArray()).toEqual([{ id: 0, late: 1 }, { id: 1 }]);
  expect((await file.read({ where: [['k5', '>', 195_000]] })).toArray()).toEqual([rows[195_005], rows[198_005]]);
  const ids = (await file.read()).field('id');
  expect(getSlices(ids).map(({ view }) => view.chunk?.statistics.nullCount)).toEqual([0, 0, 0, 0]);
  await file.close();
});

test('a key that becomes common after many unique keys is a field', () => {
  const rows = generateArray(50_000, (i) => ({ [`k${i}`]: 'x', ...(i === 3 || i > 20_000 ? { id: i } : {}) }));
  const column = Column.from(rows);
  expect(Object.keys(column.type.fields)).toEqual(['id']);
  expectRows(column.toArray(), rows);
});

test('a slice stores no rare key of another row, and an error names the rare key', () => {
  const column = Column.from([...createRows(500, 100), { id: 0, level: 'x', secret: 1 }]);
  expect(Buffer.from(column.slice(0, 500).toBytes()).includes('secret')).toBe(false);
  expect(() => compress([{ id: 0, level: 'x', k1: 'x' }], { type: column.type })).toThrow(/^Row 0, field k1: /);
  expect(column.cast(t.map(t.union(t.f64, t.string))).get(1)).toEqual({ id: 1, level: 'x', k1: 1 });
});

test.each([100, 2000])('Arrow receives rows with %i rare keys unchanged', (keyCount) => {
  const rows = createRows(4000, keyCount);
  expectRows(fromArrow(toArrow(Column.from(rows))).toArray(), rows);
});

test('Vortex receives a column for each rest field', () => {
  const column = fromVortex(toVortex(Column.from(createRows(500, 100))));
  expect([column.field('id').max(), column.field('k7').sum()]).toEqual([499, 5]);
});
