import { Readable } from 'node:stream';
import { Column, compress, compressAsync, decompress, decompressAsync, open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { openFile, readBatches } from 'lanepack/io';
import { toVortex } from 'lanepack/vortex';
import { expect, test } from 'vitest';
import { compressWithCli } from '../cli/command.js';
import {
  collectRows,
  createCountingSource,
  expectSameBytes,
  ROW_GROUP_ROWS,
  splitAt,
  writeToBytes,
} from '../io/support.js';
import { getSlices } from '../support/internals.js';
import { expectRows } from '../support/rows.js';
import { generateOrders, listReferences, ORDER_TYPE } from './support.js';

const orders = generateOrders(ROW_GROUP_ROWS + 5000);
const options = { type: ORDER_TYPE };
const bytes = compress(orders, options);

test('every writer gives the same bytes, however the rows are split', async () => {
  expectSameBytes(await writeToBytes(splitAt(orders, [1, 30_000, 65_537]), options), bytes);
  expectSameBytes(await compressAsync(orders, options), bytes);
  expectSameBytes(fromArrow(toArrow(open(bytes))).toBytes(), bytes);
  const builder = Column.builder(ORDER_TYPE);
  for (const row of orders) builder.push(row);
  expectSameBytes(builder.finish().toBytes(), bytes);
});

test('a stream and an asynchronous call return the rows', async () => {
  expectRows(await collectRows(readBatches(Readable.from([bytes]))), orders);
  expectRows(await decompressAsync(bytes), orders);
});

test('reading one field fetches only it and its references', async () => {
  const source = createCountingSource(bytes);
  const file = await openFile(source);
  source.bytesRead = 0;
  const column = await file.read({ fields: ['total'] });
  expectRows(
    column.toArray(),
    orders.map(({ total }) => ({ total })),
  );
  const chunks = getSlices(open(bytes).select(['total', 'sensor'])).flatMap(({ view }) => view.chunks);
  expect(source.bytesRead).toBe(chunks.reduce((sum, { frame }) => sum + frame.byteLength, 0));
  expect(() => column.verify()).not.toThrow();
});

test.each(ORDER_TYPE.names)('%s is read alone, under a condition on a dependent field', async (name) => {
  const file = await openFile(createCountingSource(bytes));
  const column = await file.read({ fields: [name], where: [['total', '>', 900_000]] });
  expectRows(
    column.field(name).toArray(),
    orders.filter(({ total }) => total > 900_000).map((row) => row[name]),
  );
});

test('a projection or a slice holds nothing of its references or of other rows', () => {
  const column = open(bytes);
  expect(listReferences(column.select(['note']))).not.toEqual([]);
  for (const [name, start, end] of [
    ['note', 0, orders.length],
    ['total', 0, orders.length],
    ['total', 7, 6007],
  ]) {
    const derived = column.slice(start, end).select([name]);
    const rows = orders.slice(start, end).map((row) => (name in row ? { [name]: row[name] } : {}));
    const expected = Column.from(rows, { type: derived.type });
    expectSameBytes(derived.toBytes(), expected.toBytes());
    expectSameBytes(derived.field(name).toBytes(), expected.field(name).toBytes());
    expectSameBytes(toArrow(derived), toArrow(expected));
    expect(Buffer.from(toVortex(derived)).includes('SECRET')).toBe(false);
    expectRows(decompress(derived.toBytes()), rows);
  }
});

test('the command finds references among the columns of a CSV file', () => {
  const rows = orders.slice(0, 5000).map(({ product, price, sensor, total }) => ({ product, price, sensor, total }));
  const column = compressWithCli(
    'csv',
    ['product,price,sensor,total', ...rows.map((row) => Object.values(row).join())].join('\n'),
  );
  expect(listReferences(column.select(['total']))).toEqual(['sensor']);
  expectRows(column.toArray(), rows);
});

test('optional structs whose presence depends on a field decode at a depth of 40', () => {
  const nest = (depth) => (depth === 0 ? { x: 1 } : { x: 1, inner: nest(depth - 1) });
  const rows = Array.from({ length: 8192 }, (_, row) => {
    const depth = (Math.imul(row, row * 2_654_435_761) >>> 12) % 41;
    return { depth, value: nest(depth) };
  });
  const nested = compress(rows);
  expect(open(nested).encodings()).toContain('lanepack.flags');
  expect(JSON.stringify(decompress(nested))).toBe(JSON.stringify(rows));
});
