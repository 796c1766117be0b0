import { readFileSync } from 'node:fs';
import * as flechette from '@uwdata/flechette';
import * as apache from 'apache-arrow';
import { Column, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { createCliFixture } from '../cli/command.js';
import { generateArray } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { createTypedSamples } from '../support/typed-samples.js';

const readFixture = (name) => readFileSync(new URL(`files/${name}`, import.meta.url));

test.each(createTypedSamples(90))('$name round-trips, also through apache-arrow', ({ type, rows }) => {
  for (const level of ['balanced', 'fast']) {
    const column = Column.from(rows, { type, level });
    for (const input of [toArrow(column, { compression: 'zstd' }), apache.tableFromIPC(toArrow(column))]) {
      const copy = fromArrow(input);
      expect(copy.type.name).toBe(type.name);
      expectRows(copy.toArray(), rows);
      expect(Column.getData(copy).descriptor.metadata).toBeUndefined();
    }
    expectRows(
      fromArrow(toArrow(column.slice(11, 60).field('nullable'))).toArray(),
      rows.slice(11, 60).map((row) => row.nullable),
    );
  }
});

test.each([
  [t.f16, 'Float16'],
  [t.decimal(9, 2), 'Decimal[9e+2]'],
  [t.date32, 'Date32<DAY>'],
  [t.time('s'), 'Time32<SECOND>'],
  [t.time('ns'), 'Time64<NANOSECOND>'],
  [t.duration('s'), 'Duration<SECOND>'],
  [t.fixedSizeBinary(16), 'FixedSizeBinary[16]'],
  [t.fixedSizeList(t.f32, 4), 'FixedSizeList[4]<Float32>'],
  [t.entries(t.i8, t.bool), 'Map<{key:Int8, value:Bool}>'],
])('$0.name is written as $1, without hints', (type, expected) => {
  const [field] = apache.tableFromIPC(toArrow(Column.from([], { type }))).schema.fields;
  expect([`${field.type}`, field.metadata.size]).toEqual([expected, 0]);
});

test('a table with no columns keeps its row count', () => {
  const bytes = toArrow(Column.from([{ a: 1 }, { a: 2 }, { a: 3 }]).select([]));
  const table = apache.tableFromIPC(bytes);
  expect([table.numCols, table.numRows]).toEqual([0, 3]);
  for (const input of [bytes, table]) expect(fromArrow(input).toArray()).toEqual([{}, {}, {}]);
});

test('zstd shrinks the buffers that it can, in both formats', () => {
  const rows = generateArray(70_000, (i) => ({ id: i % 10, name: i % 7 ? `name ${i % 5}` : null }));
  const column = Column.from(rows);
  for (const format of ['stream', 'file']) {
    const bytes = toArrow(column, { format, compression: 'zstd' });
    expect(bytes.length).toBeLessThan(toArrow(column, { format }).length / 4);
    expectRows(fromArrow(bytes).toArray(), rows);
  }
  expect(() => toArrow(column, { compression: 'lz4' })).toThrow("compression is 'none' or 'zstd', not 'lz4'");
});

test.each([
  ['date32.arrow', flechette.dateDay(), ['2024-03-01', '2024-07-15'].map(Date.parse)],
  ['duration.arrow', flechette.duration(flechette.TimeUnit.MILLISECOND), [1500, 90_000]],
  ['time.arrow', flechette.timeMicrosecond(), [30_600_000_000, 86_399_250_000]],
  ['decimal.arrow', { typeId: flechette.Type.Decimal, scale: 2, bitWidth: 128 }, [19.99, null, -0.05]],
])('the command keeps the type and the values of %s', (name, type, values) => {
  const { runSuccessfully, read } = createCliFixture({ [name]: readFixture(name) });
  runSuccessfully(`compress ${name} out.lpk`);
  runSuccessfully('decompress out.lpk out.arrow');
  const column = flechette.tableFromIPC(read('out.arrow')).children.at(-1);
  expect(column.type).toMatchObject(type);
  expect([...column]).toEqual(values);
});

test('decimals are exact strings', () => {
  expect(fromArrow(readFixture('decimal.arrow')).field('price').toArray()).toEqual(['19.99', null, '-0.05']);
});
