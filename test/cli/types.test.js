// Decimals, dates, times, durations, f16 and JS classes in each command.
import { field, fixedSizeBinary, list, struct, tableFromArrays, tableToIPC } from '@uwdata/flechette';
import { compress, t } from 'lanepack';
import { fromArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { createCliFixture } from './command.js';

test('a UUID is written as its usual text, at any depth', () => {
  const uuid = '00112233-4455-6677-8899-aabbccddeeff';
  const bytes = Uint8Array.fromHex(uuid.replaceAll('-', ''));
  const createUuidField = (name) =>
    field(name, fixedSizeBinary(16), true, new Map([['ARROW:extension:name', 'arrow.uuid']]));
  const type = struct([
    createUuidField('id'),
    field('others', list(createUuidField('item'))),
    field('hash', fixedSizeBinary(16)),
  ]);
  const table = tableFromArrays({ row: [{ id: bytes, others: [bytes], hash: bytes }] }, { types: { row: type } });
  const { runSuccessfully } = createCliFixture({ 'a.lpk': fromArrow(tableToIPC(table)).field('row').toBytes() });
  expect(JSON.parse(runSuccessfully('decompress a.lpk').text)).toEqual({
    id: uuid,
    others: [uuid],
    hash: bytes.toBase64(),
  });
  expect(runSuccessfully('decompress a.lpk --to csv').text).toContain(uuid);
  expect(runSuccessfully('query a.lpk --group id --to csv').text).toBe(`id\n${uuid}\n`);
});

test('declared types are written as CSV and JSON, and listed by inspect', () => {
  const csv =
    'price,day,opens,elapsed,at,weight\n19.90,2024-03-01,08:30:00,PT1.500S,2024-03-01T10:00:00.000Z,0.5\n,,,,,\n';
  const types = ['price=decimal(10,2)', 'elapsed=duration(ms)', 'at=timestamp(ms,UTC)', 'weight=f16'];
  const { run, runSuccessfully } = createCliFixture({ 'a.csv': csv });
  runSuccessfully(['compress', 'a.csv', ...types.flatMap((type) => ['--type', type])]);
  expect(runSuccessfully('decompress a.lpk').text).toBe(csv);
  expect(runSuccessfully('decompress a.lpk --to ndjson --rows :1').text).toBe(
    '{"price":19.90,"day":"2024-03-01","opens":"08:30:00","elapsed":"PT1.500S","at":"2024-03-01T10:00:00.000Z","weight":0.5}\n',
  );
  expect(
    JSON.parse(runSuccessfully('inspect a.lpk --json').text).fields.map(({ type, nulls }) => [type, nulls]),
  ).toEqual(
    ['decimal(10, 2)', 'date32', 'time(s)', 'duration(ms)', 'timestamp(ms, "UTC")', 'f16'].map((name) => [
      `nullable(${name})`,
      1,
    ]),
  );
  expect(run('compress a.csv -f --type decimal(0,0)').status).toBe(2);
  expect(run('decompress a.lpk b.raw --fields price')).toMatchObject({
    status: 2,
    errors: expect.stringMatching(/these are nullable\(decimal/),
  });
  runSuccessfully('decompress a.lpk day.f64 --fields day --fill 0');
});

test('inspect and verify take wide decimals and values of JS classes', () => {
  const row = {
    amount: '-1234567890123456789012.5',
    embedding: Float16Array.of(1, 2),
    tags: new Set(['a']),
    counts: new Map([[1n, 2]]),
    at: Temporal.ZonedDateTime.from('2024-03-01T10:00[Asia/Tokyo]'),
  };
  const type = t.struct({
    amount: t.decimal(40, 1),
    embedding: t.fixedSizeList(t.f16, 2),
    tags: t.set(t.string),
    counts: t.entries(t.i64, t.u8),
    at: t.zonedDateTime('s'),
  });
  const { runSuccessfully } = createCliFixture({ 'a.lpk': compress(Array(5000).fill(row), { type }) });
  expect(runSuccessfully('verify a.lpk').text).toBe('a.lpk: ok, 5,000 rows\n');
  const { text } = runSuccessfully('inspect a.lpk');
  for (const { name } of type.types) expect(text).toContain(name);
  expect(runSuccessfully('decompress a.lpk --rows :1').text).toBe(
    '{"amount":"-1234567890123456789012.5","embedding":[1,2],"tags":["a"],"counts":[{"key":1,"value":2}],"at":"2024-03-01T10:00:00+09:00[Asia/Tokyo]"}\n',
  );
});

test('raw f16 round-trips bit for bit, and a fill must be exact', () => {
  const bytes = Buffer.from(Uint16Array.from({ length: 65_536 }, (_, bits) => bits).buffer);
  const nullable = compress([1.5, null], { type: t.nullable(t.f16) });
  const { run, runSuccessfully, read, column } = createCliFixture({ 'a.f16': bytes, 'b.lpk': nullable });
  runSuccessfully('compress a.f16');
  runSuccessfully('decompress a.lpk b.f16');
  expect([column('a.lpk').type.name, read('b.f16').equals(bytes)]).toEqual(['f16', true]);
  expect(runSuccessfully('decompress b.lpk --to raw --fill -2').bytes).toEqual(
    Buffer.from(Float16Array.of(1.5, -2).buffer),
  );
  expect(run('decompress b.lpk --to raw --fill 2049').errors).toMatch(/would be rounded to 2048/);
});
