import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compress, t } from 'lanepack';
import { fromArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { createRange } from '../many-files/support.js';
import { modelGroups, modelSort } from '../query/model.js';
import { createRandom } from '../support/numbers.js';
import { createCliFixture } from './command.js';

const parseLines = ({ text }) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

const Event = t.struct({ id: t.i32, host: t.nullable(t.string), value: t.nullable(t.i32) });

function createEventFixture(seed, rowCount) {
  const random = createRandom(seed);
  const below = (limit) => (random() < 0.1 ? null : Math.floor(random() * limit));
  const rows = createRange(rowCount, (id) => ({ id, host: below(5)?.toString() ?? null, value: below(100) }));
  const split = Math.floor(random() * rowCount);
  const [first, second] = [rows.slice(0, split), rows.slice(split)].map((part) => compress(part, { type: Event }));
  return { rows, random, ...createCliFixture({ 'a.lpk': first, 'b.lpk': second }) };
}

test.each([1, 2])('equals a model of where, group, sort and limit, with seed %i', (seed) => {
  const { rows, random, runSuccessfully } = createEventFixture(seed, 3000);
  const threshold = Math.floor(100 * random());
  const where = ['-w', `value>=${threshold} or host in (1, 2) and value isNotNull`, '-w', 'id != 7'];
  const query = (line) => parseLines(runSuccessfully(['query', 'a.lpk', 'b.lpk', ...where, ...line.split(' ')]));
  const matches = rows.filter(
    ({ id, host, value }) => id !== 7 && value !== null && (value >= threshold || ['1', '2'].includes(host)),
  );
  const sorted = modelSort(matches, Event, [{ field: 'host', descending: true }, { field: 'value' }]);
  expect(query('-s host:desc,value')).toEqual(sorted);
  expect(query('-s host:desc -s value -n 25 --fields id')).toEqual(sorted.slice(0, 25).map(({ id }) => ({ id })));
  const aggregates = { count: ['count'], sum_value: ['sum', 'value'], median: ['quantile', 'value', 0.5] };
  const groups = modelGroups(matches, Event, ['host'], aggregates);
  expect(query('-g host -a count,sum(value),median=quantile(value,0.5) -s count:desc -n 4')).toEqual(
    groups.toSorted((a, b) => b.count - a.count).slice(0, 4),
  );
});

test('keeps the first rows of a sort across many batches, and stops a full sort at a high limit', () => {
  const rows = createRange(70_000, (id) => ({ id, key: (id * 7919) % 1009 }));
  const { runSuccessfully } = createCliFixture({ 'a.lpk': compress(rows) });
  const sorted = rows.toSorted((a, b) => b.key - a.key);
  const repeated = createRange(10, () => sorted.filter(({ key }) => key === 1008)).flat();
  expect(parseLines(runSuccessfully(`query ${'a.lpk '.repeat(10)}-s key:desc -n 650`))).toEqual(repeated.slice(0, 650));
  const { text } = runSuccessfully('query a.lpk -s key:desc -n 66000 --to json');
  expect(JSON.stringify(JSON.parse(text)) === JSON.stringify(sorted.slice(0, 66_000))).toBe(true);
});

// biome-ignore format: a field a line
const FIELDS = [
  ['zip', t.string, '7', '007', 'zip == 007'],
  ['text', t.string, 'a', "it's a or b", "text == 'it''s a or b'"],
  ['big', t.i64, 2n ** 53n, 2n ** 53n + 1n, 'big == 9007199254740993'],
  ['count', t.u8, 1, 2, 'count > 1.5'],
  ['ratio', t.f32, 0.5, Math.fround(0.1), 'ratio = 0.1'],
  ['price', t.decimal(30, 2), '12345678901234567.88', '12345678901234567.89', 'price > 12345678901234567.885'],
  ['flag', t.bool, false, true, 'flag == true'],
  ['date', t.date, new Date(0), new Date('2026-01-31T07:00Z'), 'date == 2026-01-31T08:00:00+01:00'],
  ['day', t.date32, new Date(0), new Date('2026-01-31'), 'day >= 2026-01-31'],
  ['nanos', t.timestamp('ns'), 1n, 2n, 'nanos > 1970-01-01T00:00:00.000000001'],
  ['clock', t.time('ms'), 0n, 30_600_000n, 'clock == 08:30'],
  ['span', t.duration('s'), 90n, 91n, 'span > PT90.5S'],
  ['bytes', t.binary, Uint8Array.of(1), Uint8Array.of(255), "bytes == '/w=='"],
  ['user', t.struct({ id: t.i32 }), { id: 1 }, { id: 2 }, 'user.id == 2'],
  ['a.b c', t.string, 'x', '500 error', '"a.b c" startsWith 500'],
];

test('parses each value by the type of its field', () => {
  const type = t.struct({ id: t.i32, ...Object.fromEntries(FIELDS.map(([name, fieldType]) => [name, fieldType])) });
  const rows = [0, 1].map((id) => ({ id, ...Object.fromEntries(FIELDS.map((field) => [field[0], field[2 + id]])) }));
  const mixed = [5, '5', new Date(5), Temporal.PlainDate.from('2026-01-31')];
  const { runSuccessfully } = createCliFixture({
    'a.lpk': compress(rows, { type }),
    'b.lpk': compress(mixed.map((value, id) => ({ id, value: id < 3 ? value : null, day: id < 3 ? null : value }))),
  });
  const findIds = (path, condition) =>
    parseLines(runSuccessfully(['query', path, '-w', condition, '--fields', 'id'])).map(({ id }) => id);
  for (const keyword of [' and ', ' or '])
    expect(findIds('a.lpk', FIELDS.map((field) => field[4]).join(keyword))).toEqual([1]);
  expect(findIds('b.lpk', 'value in 5, 1970-01-01T00:00:00.005Z or day < 2026-01-31T00:00:01')).toEqual([0, 2, 3]);
  expect(findIds('b.lpk', "value == '5'")).toEqual([1]);
});

test('groups by time buckets, keeps the formats of CSV, and writes other formats', () => {
  const csv = 'time,price\n2026-01-31 08:01:00,1.50\n2026-01-31 08:04:00,1.25\n2026-01-31 08:05:00,2.00\n';
  const { runSuccessfully, read, cwd } = createCliFixture();
  const { bytes } = runSuccessfully('compress - --from csv', csv);
  writeFileSync(join(cwd, 'a.lpk'), bytes);
  expect(runSuccessfully('query a.lpk - -n 3', bytes).text).toBe(csv);
  expect(runSuccessfully('query a.lpk -g time:5m -a price=mean(price)').text).toMatch(
    /^time,price\n2026-01-31T08:00:00(.000)?Z?,1.375\n2026-01-31T08:05:00(.000)?Z?,2\n$/,
  );
  expect(runSuccessfully('query a.lpk -w price>9 -g price -a count -s count').text).toBe('price,count\n');
  expect(runSuccessfully('query a.lpk -w price>9 --to json').text).toBe('[]\n');
  expect(runSuccessfully('query a.lpk -a count,max(price) -o out.arrow').errors).toContain('out.arrow: 1 row');
  expect(fromArrow(read('out.arrow')).toArray()).toEqual([{ count: 3, max_price: 2 }]);
});

test.each([
  ['-w valeu>1', 'There is no field'],
  ['-w value>null', 'expected a value of type'],
  ["-w host=='a", 'a quote is never closed'],
  ['-g value:5m', 'expected a number'],
  ['-a mean(host)', 'host'],
  ['-s value:down', 'expected asc or desc'],
  ['-o a.lpk --to csv -f', 'is the input too'],
])('%s is a usage error', (options, message) => {
  const { status, errors } = createEventFixture(1, 10).run(`query a.lpk b.lpk ${options}`);
  expect([status, errors]).toEqual([2, expect.stringContaining(message)]);
});

test('names the input that cannot be read', () => {
  const { run } = createCliFixture({ 'a.lpk': compress([{ id: 1 }]), 'b.csv': 'id\n1\n2\n3\n4\n5\n6\n7\n8\n' });
  expect(run('query a.lpk b.csv')).toMatchObject({ status: 1, errors: expect.stringContaining('b.csv: ') });
});

const createSparseFixture = () =>
  createCliFixture({
    'a.lpk': compress([
      { id: 1, note: 'a', user: { name: 'b' } },
      { id: 2, user: { name: 'c' } },
      { id: 3, secret: 1, user: { name: 'd', secretToo: 2 } },
    ]),
  });

test.each(['csv', 'json', 'arrow', 'parquet'])('%s names no field that only excluded rows have', (format) => {
  const { runSuccessfully } = createSparseFixture();
  const options = format === 'parquet' ? ' --compression none' : '';
  for (const line of ['query a.lpk -w id<3', 'query a.lpk -s id -n 2', 'decompress a.lpk --rows :2']) {
    const { text } = runSuccessfully(`${line} --to ${format}${options}`);
    expect([text.includes('note'), text.includes('secret')], line).toEqual([true, false]);
  }
});

test('a field that --fields names stays in the header, also when no row matches', () => {
  const { runSuccessfully } = createSparseFixture();
  expect(runSuccessfully('query a.lpk -w id==2 --fields id,secret --to csv').text).toBe('id,secret\n2,\n');
  expect(runSuccessfully('query a.lpk -w id==9 --to csv').text).toBe('id,user\n');
});

test('writes a .lpk file', () => {
  const { runSuccessfully, run, column } = createSparseFixture();
  expect(runSuccessfully('query a.lpk -w id<3 -s id:desc -o b.lpk').errors).toContain('b.lpk: 2 rows');
  expect(column('b.lpk').toArray()).toEqual(column('a.lpk').take([1, 0]).toArray());
  expect(column('b.lpk').type.name).not.toContain('secret');
  runSuccessfully('query a.lpk -g note -a count -o c.lpk');
  expect(column('c.lpk').toArray()).toEqual([
    { note: 'a', count: 1 },
    { note: null, count: 2 },
  ]);
  runSuccessfully('query a.lpk -w id>3 -o d.lpk');
  expect(column('d.lpk').length).toBe(0);
  expect(run('query a.lpk --delimiter ; -o e.lpk').errors).toContain('--delimiter is for csv, tsv, and not for lpk');
});
