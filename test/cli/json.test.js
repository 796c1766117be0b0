import { compress, t } from 'lanepack';
import { expect, test } from 'vitest';
import { generateArray } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { compressWithCli, createCliFixture, getCliError } from './command.js';

test('long integers, -0, absent keys and unusual text round-trip', () => {
  const ndjson =
    '{"id":9007199254740993,"n":-0,"all":[-9223372036854775808,1.5,"12345678901234567890"],"__proto__":{"a":null}}\n' +
    '{"id":18446744073709551615,"n":100000000000000000000,"all":[],"text":"\\ud800 \\" :12345678901234567890,"}\n';
  const { runSuccessfully, column } = createCliFixture({ 'a.jsonl': ndjson });
  runSuccessfully('compress a.jsonl');
  expect(column('a.lpk').field('id').toArray()).toEqual([9007199254740993n, 2n ** 64n - 1n]);
  expect(runSuccessfully('decompress a.lpk').text).toBe(ndjson);
});

test('a large array is read in chunks, and its type widens with late rows', () => {
  const rows = [
    ...generateArray(70_000, (i) => ({ n: i, text: `],"\\${i}}`, list: [[i]] })),
    { n: 'x', late: null },
    null,
  ];
  const { runSuccessfully, column, read } = createCliFixture({ 'a.json': JSON.stringify(rows, null, 1) });
  runSuccessfully('compress a.json');
  expectRows(column('a.lpk').toArray(), rows);
  runSuccessfully('decompress a.lpk b.json');
  expectRows(JSON.parse(read('b.json')), rows);
});

test.each([
  ['json', '\ufeff [ ] \n', []],
  ['json', '{"a":1}\n{\n"a":2\n}', [{ a: 1 }, { a: 2 }]],
  ['ndjson', '\r\n[1]\r\n \r\n[2]', [[1], [2]]],
  ['ndjson', '', []],
  ['ndjson', '{"a": NaN, "b": [Infinity,-Infinity], "c": " NaN "}', [{ a: NaN, b: [Infinity, -Infinity], c: ' NaN ' }]],
  ['json', '[0.10000000000000001,1.000000000000000056e-01,0e-400,5e-324]', [0.1, 0.1, 0, 5e-324]],
])('%s %j has its rows', (format, text, rows) => expect(compressWithCli(format, text).toArray()).toEqual(rows));

test.each([
  ['a.json', '[1,\n2', /line 2: the array is never closed/],
  ['a.json', '[1,\n\n{"a":x}]', /line 3: Unexpected token/],
  ['a.json', '[1,]', /a comma has no value/],
  ['a.json', '[1]\n[2]', /text follows the array/],
  ['a.json', '[\n{\n"a":1,\n"b" 2}\n]', /line 4: Expected ':' after property name, at "2}"$/m],
  ['a.ndjson', '1\n\n1,2\n', /line 3: .*, at ",2"$/m],
  ['a.ndjson', '{"a":NaN,"b":12345678901234567890,"c" 1}', /line 1: Expected ':' .*, at "1}"$/m],
  ['a.ndjson', '{"a":1', /line 1: Expected ',' or '}' .*, at the end of the line$/m],
  ['a.ndjson', '{"a":123456789012345678901234567890}', /line 1: the number 1234\d+ does not fit 64 bits/],
  ['a.ndjson', '1\n{"a":12345678901234567.89}', /line 2: the number 12345678901234567\.89 would be rounded/],
  ['a.json', '[1e-400]', /1e-400 would be rounded to 0/],
  ['a.json', '[-9007199254740993.0]', /would be rounded to -9007199254740992/],
  ['a.ndjson', '{}\r{}\r', /line 1: .*not with CR alone/],
  ['a.ndjson', '[1e400]', /does not fit 64 bits/],
])('%s with %j is rejected with its cause', (name, text, message) => expect(getCliError(name, text)).toMatch(message));

test('values with no JSON representation are written as strings', () => {
  const type = t.struct({
    day: t.date,
    at: t.list(t.timestamp('us', 'Europe/Oslo')),
    data: t.binary,
    x: t.result(t.f64, t.tuple(t.date, t.map(t.bool))),
  });
  const rows = [
    { day: new Date(0), at: [-1n], data: Uint8Array.of(255), x: { tag: 'ok', value: Number.NaN } },
    { day: new Date(864e5), at: [], data: Uint8Array.of(), x: { tag: 'err', value: [new Date(1), { a: true }] } },
  ];
  const { runSuccessfully } = createCliFixture({ 'a.lpk': compress(rows, { type }) });
  expect(JSON.parse(runSuccessfully('decompress a.lpk --to json').text)).toEqual([
    { day: '1970-01-01', at: ['1969-12-31T23:59:59.999999Z'], data: '/w==', x: { tag: 'ok', value: 'NaN' } },
    { day: '1970-01-02', at: [], data: '', x: { tag: 'err', value: ['1970-01-01T00:00:00.001Z', { a: true }] } },
  ]);
  expect(runSuccessfully('decompress a.lpk --to csv --fields day,at --rows :1').text).toBe(
    'day,at\n1970-01-01,"[""1969-12-31T23:59:59.999999Z""]"\n',
  );
});

test('rare keys are kept in every output, and common keys are fields', () => {
  const rows = generateArray(5000, (i) => ({ id: i, level: 'x', [`k${i % 100}`]: 1 }));
  const ndjson = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const { runSuccessfully, column } = createCliFixture({ 'a.ndjson': ndjson });
  runSuccessfully('compress a.ndjson');
  expect(runSuccessfully('decompress a.lpk').text === ndjson).toBe(true);
  expect(runSuccessfully('decompress a.lpk --fields k1,id --rows :2').text).toBe('{"id":0}\n{"k1":1,"id":1}\n');
  expect(runSuccessfully('decompress a.lpk --to csv --rows 3:5').text).toBe('id,level,k3,k4\n3,x,1,\n4,x,,1\n');
  runSuccessfully('decompress a.lpk b.arrow');
  runSuccessfully('compress b.arrow');
  expectRows(column('b.lpk').toArray(), rows);
  const { fields } = JSON.parse(runSuccessfully('inspect a.lpk --json').text);
  expect(fields.map(({ name, nulls }) => [name, nulls])).toEqual([
    ['id', 0],
    ['level', 0],
    ['...', 0],
  ]);
});
