import { readFileSync } from 'node:fs';
import * as flechette from '@uwdata/flechette';
import { Column, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { toCsv } from 'lanepack/csv';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { expect, test } from 'vitest';
import { createNode } from '../../lib/interop/vortex/write/node.ts';
import { createCliFixture } from '../cli/command.js';
import { expectRows } from '../support/rows.js';
import { createTypedSamples } from '../support/typed-samples.js';
import { buildFile, createDecimals, createPrimitive } from './crafted.js';

test.each(createTypedSamples(90))('$name round-trips, and converts onward', ({ type, rows }) => {
  for (const level of ['balanced', 'fast']) {
    const copy = fromVortex(toVortex(Column.from(rows, { type, level })));
    for (const column of [copy, open(copy.toBytes()), fromArrow(toArrow(copy)), fromVortex(toVortex(copy))]) {
      expect(column.type.name).toBe(type.name);
      expectRows(column.toArray(), rows);
    }
    expectRows([copy.get(41), copy.get(2)], [rows[41], rows[2]]);
    expect(fromVortex(toVortex(copy.field('bare').slice(0, 0))).type.name).toBe(type.fields.bare.name);
  }
});

test('decimals are compared and summed', () => {
  for (const type of [t.decimal(9, 2), t.decimal(38, 2)]) {
    const column = fromVortex(toVortex(Column.from(['19.99', null, '-0.05'], { type: t.nullable(type) })));
    expect([column.filter(column.compare('<', '0')).toArray(), column.sum(), column.max()]).toEqual([
      ['-0.05'],
      '19.94',
      '19.99',
    ]);
  }
});

test('a UUID stays one at any depth, and other values of 16 bytes do not become UUIDs', () => {
  const { field, fixedSizeBinary, list, map, struct, utf8 } = flechette;
  const uuid = '00112233-4455-6677-8899-aabbccddeeff';
  const bytes = Uint8Array.fromHex(uuid.replaceAll('-', ''));
  const formatRoundTrip = (column, options) => new TextDecoder().decode(toCsv(fromVortex(toVortex(column, options))));
  for (const [metadata, text] of [
    [new Map([['ARROW:extension:name', 'arrow.uuid']]), uuid],
    [null, bytes.toBase64()],
  ]) {
    const createField = (name) => field(name, fixedSizeBinary(16), true, metadata);
    const type = struct([
      createField('id'),
      field('list', list(createField('item'))),
      field('map', map(utf8(), createField('value'))),
    ]);
    const rows = [{ id: bytes, list: [bytes, null], map: [['a', bytes]] }];
    const column = fromArrow(flechette.columnFromArray(rows, type));
    expect(formatRoundTrip(column)).toBe(`id,list,map\n${text},"[""${text}"",null]","{""a"":""${text}""}"\n`);
    expect(formatRoundTrip(column.field('id'), { field: 'key' })).toBe(`key\n${text}\n`);
    expect(fromVortex(toVortex(column)).type.name).toBe(column.type.name);
  }
});

test('a Date64 stays a date, and another Date stays a timestamp', () => {
  const dates = [new Date('2024-03-01'), null, new Date('1969-12-31')];
  const types = { day: flechette.dateMillisecond(), at: flechette.timestamp(flechette.TimeUnit.MILLISECOND, 'UTC') };
  const source = fromArrow(flechette.tableFromArrays({ day: dates, at: dates }, { types }));
  const column = fromVortex(toVortex(source.cast(t.struct({ day: t.nullable(t.date), at: t.nullable(t.date) }))));
  expect(column.toArray()).toEqual(dates.map((date) => ({ day: date, at: date })));
  expect(flechette.tableFromIPC(toArrow(column)).schema.fields.map(({ type }) => type)).toEqual(Object.values(types));
});

const createExtension = (values) => createNode('vortex.ext', [], [], createPrimitive(values));

test.each([
  [t.date32, createExtension(Int32Array.of(2 ** 31 - 1)), /^Field "x" has a date 2147483647 days/],
  [t.time('s'), createExtension(Int32Array.of(-1)), /stored as -1, expected 0 to 86400, in field "x"/],
  [t.decimal(3, 0), createDecimals(8, undefined, 1000n), /stored as 1000, expected -999 to 999, in field "x"/],
  [t.decimal(19, 0), createDecimals(16, undefined, 0n, 1n), /expected at most 19 digits, in field "x"/],
])('a value outside the range of $0.name is rejected when it is read', (type, node, message) => {
  const column = fromVortex(buildFile(t.struct({ x: type }), 1, createNode('vortex.struct', [], [], node)));
  expect(() => column.toArray()).toThrow(message);
});

test('a row that contradicts its fixed size is not exported', () => {
  const bytes = createNode('vortex.constant', [], [createPrimitive(Uint8Array.of(66, 2, 1, 2)).buffers[0]]);
  const column = fromVortex(buildFile(t.fixedSizeBinary(3), 1, bytes));
  for (const convert of [toVortex, toArrow]) expect(() => convert(column)).toThrow('fixed sizes[0] is 2, expected 3');
});

test('the command reads decimals that Vortex wrote, and writes dates as days', () => {
  const files = {
    'a.vortex': readFileSync(new URL('decimal.vortex', import.meta.url)),
    'days.csv': 'day\n2024-03-01\n',
  };
  const { runSuccessfully, read } = createCliFixture(files);
  runSuccessfully('compress a.vortex a.lpk');
  expect(runSuccessfully('decompress a.lpk - --to csv --fields price').text).toMatch(/^price\n19.99\n(""|)\n-0.05\n$/);
  runSuccessfully('compress days.csv days.lpk');
  runSuccessfully('decompress days.lpk days.vortex');
  runSuccessfully('decompress days.lpk days.arrow');
  for (const column of [fromVortex(read('days.vortex')), fromArrow(read('days.arrow'))])
    expect([column.type.name, column.get(0)]).toEqual(['struct({day: date32})', { day: new Date('2024-03-01') }]);
});
