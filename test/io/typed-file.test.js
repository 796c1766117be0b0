import { compress, open, t } from 'lanepack';
import { openFile } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { createRandom } from '../support/numbers.js';
import { createCountingSource, ROW_GROUP_ROWS, writeToBytes } from './support.js';

describe('the option type', () => {
  const Metric = t.struct({ host: t.string, value: t.nullable(t.f64) });
  const bytes = compress(
    [
      { host: 'a', value: 1 },
      { host: 'b', value: null },
    ],
    { type: Metric },
  );

  test('accepts the stored type', async () => {
    const file = await openFile(createCountingSource(bytes), { type: Metric });
    expect(file.type.name).toBe(open(bytes, { type: Metric }).type.name);
    expect((await file.read({ where: [['value', 'isNull']] })).toArray()).toEqual([{ host: 'b', value: null }]);
  });

  test('gives a file with no rows its fields', async () => {
    const file = await openFile(createCountingSource(compress([])), { type: Metric });
    expect((await file.read({ fields: ['host'] })).type.name).toBe('struct({host: string})');
  });

  test('rejects another type, and what is not a type', async () => {
    const source = createCountingSource(bytes);
    await expect(openFile(source, { type: t.struct({ host: t.i32 }) })).rejects.toThrow(`hold ${Metric.name}, not`);
    await expect(openFile(source, { type: 'f64' })).rejects.toThrow(TypeError);
  });
});

const random = createRandom(3);
const rows = Array.from({ length: 2 * ROW_GROUP_ROWS + 100 }, (_, id) => ({
  id,
  host: id > ROW_GROUP_ROWS && id % 9 === 0 ? null : `host ${id % 5}`,
  tags: { zone: id % 3 },
  value: Math.floor(random() * 1000),
  noise: random(),
}));
const bytes = await writeToBytes([rows]);

describe('groupBy', () => {
  const aggregates = {
    rowCount: ['count'],
    total: ['sum', 'value'],
    median: ['quantile', 'value', 0.5],
    zoneCount: ['countDistinct', ['tags', 'zone']],
  };

  test.each([
    ['host', undefined],
    [['host', { field: 'id', interval: 50_000 }], { where: [['value', '<', 300]], start: 9, end: ROW_GROUP_ROWS + 50 }],
    [[], { where: [['id', '<', 0]] }],
  ])('by %j with %j equals the query on a Column', async (keys, options) => {
    const source = createCountingSource(bytes);
    const file = await openFile(source);
    const actual = await file.groupBy(keys, options).aggregate(aggregates);
    expect(source.bytesRead / bytes.length).toBeLessThan(0.3);
    expect(actual.toArray()).toEqual((await file.read(options)).groupBy(keys).aggregate(aggregates).toArray());
  });

  test('counts rows from the footer alone', async () => {
    const source = createCountingSource(bytes);
    const file = await openFile(source);
    source.bytesRead = 0;
    const result = await file.groupBy([]).aggregate({ rowCount: ['count'] });
    expect([result.toArray(), source.bytesRead]).toEqual([[{ rowCount: rows.length }], 0]);
  });

  test('maxBytes limits the groups, and not the rows', async () => {
    const file = await openFile(createCountingSource(bytes));
    const aggregateBy = (key) => file.groupBy(key, { maxBytes: 100_000 }).aggregate({ total: ['sum', 'noise'] });
    expect((await aggregateBy('host')).length).toBe(6);
    await expect(aggregateBy('id')).rejects.toThrow('maxBytes');
  });

  test("maxBytes of a query raises the file's limit", async () => {
    const file = await openFile(createCountingSource(bytes), { maxBytes: 10_000 });
    const aggregateWith = (options) => file.groupBy('host', options).aggregate({ total: ['sum', 'noise'] });
    await expect(aggregateWith()).rejects.toThrow('maxBytes is 10000');
    expect((await aggregateWith({ maxBytes: Infinity })).length).toBe(6);
  });

  test('names an invalid key, aggregate or option', async () => {
    const file = await openFile(createCountingSource(bytes));
    await expect(file.groupBy('region').aggregate({})).rejects.toThrow('no field');
    await expect(file.groupBy('host').aggregate({ total: ['total'] })).rejects.toThrow('The aggregate');
    expect(() => file.groupBy('host', { limit: 1 })).toThrow('no option');
  });
});
