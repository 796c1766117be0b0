import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { createRandom, generateArray } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { compressWithCli, createCliFixture, getCliError } from './command.js';

test('columns get types, and the file round-trips', () => {
  const csv =
    'zip,count,price,day,at,open,__proto__,none\n' +
    '00501,3,1.50,2024-02-29,2024-01-01 10:00:00,True,"a,""b""\r\nc",\n' +
    '10001,,2.00,,2024-01-01 10:00:01,False,,\n';
  const { runSuccessfully, column } = createCliFixture({ 'a.csv.gz': gzipSync(csv) });
  expect(runSuccessfully('compress a.csv.gz').errors).toMatch(/"zip" stays text, to keep "00501" on line 2/);
  expect(
    column('a.lpk')
      .type.types.map(({ name }) => name)
      .join(' '),
  ).toBe('string nullable(i32) f64 nullable(date32) timestamp(s) bool nullable(string) nullable(string)');
  expect(Object.values(column('a.lpk').get(0))).toEqual([
    '00501',
    3,
    1.5,
    new Date('2024-02-29'),
    1704103200n,
    true,
    'a,"b"\r\nc',
    null,
  ]);
  expect(runSuccessfully('decompress a.lpk').text).toBe(csv);
  expect(runSuccessfully('decompress a.lpk --to ndjson --rows -1: --fields price,day,at').text).toBe(
    '{"price":2,"day":null,"at":"2024-01-01 10:00:01"}\n',
  );
});

test('an invalid cell after many row groups changes no earlier one, also through pipes', () => {
  const rows = generateArray(140_000, (i) => [
    i,
    i % 7 ? (i / 4).toFixed(2) : '',
    i,
    '',
    `2024-01-${10 + (i % 20)}`,
    '',
  ]);
  rows.push(['007', 'n/a', 0.5, 1, 'soon', 'x']);
  const csv = `id,price,n,late,day,word\n${rows.join('\n')}\n`;
  const { runSuccessfully, column } = createCliFixture();
  runSuccessfully('compress - a.lpk --from csv', csv);
  const result = column('a.lpk');
  expect(result.type.types.map(({ name }) => name).join(' ')).toBe(
    'string nullable(string) f64 nullable(i32) string nullable(string)',
  );
  expect(result.get(2)).toEqual({ id: '2', price: '0.50', n: 2, late: null, day: '2024-01-12', word: null });
  expect(runSuccessfully('decompress -', result.toBytes()).text === csv).toBe(true);
});

test('random cells round-trip, wherever the chunks of the input end', () => {
  const random = createRandom(3);
  const fragments = ['"', ',', '\n', '\r', '\r\n', ' ', 'é', '😀', '1', 'text', '\ufeff'];
  const generateCell = () =>
    generateArray(Math.floor(random() * 5), () => fragments[Math.floor(random() * fragments.length)]).join('');
  const rows = [
    ['a', 'b', 'c'],
    ...generateArray(30_000, () => generateArray(3, generateCell)),
    ['x'.repeat(300_000), '', '\r'],
  ];
  const quoteCell = (text) => (/[",\r\n]|^$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const { runSuccessfully } = createCliFixture({
    'a.csv': rows.map((row, i) => row.map(quoteCell) + (i % 2 ? '\r\n' : '\n')).join(''),
  });
  runSuccessfully('compress a.csv');
  expectRows(parse(runSuccessfully('decompress a.lpk').bytes), rows);
});

test.each([
  ['semicolons, CRLF and a byte order mark', '\ufeffa;b\r\n1.5;é\r\n'],
  ['tabs, CR and no last line end', 'a\tb\r1.5\té'],
  ['blank lines', '\n\na|b\n\n1.5|é\n \n'],
  ["Excel's sep= line", 'sep=:\na:b\n1.5:é\n'],
  ['a decimal comma', 'a;b\n1,5;é\n', '--decimal-comma'],
  ['a title', 'Report, final\n\na,b\n"1.5","é"\n', '--skip-lines', '2'],
  ['UTF-16', Buffer.from('\ufeffa,b\n1.5,é\n', 'utf16le'), '--encoding', 'utf-16le'],
  ['a declared type', 'a,b\n +15e-1 ,é\n', '--type', 'string', '--type', 'a=f32'],
])('a file with %s parses to the same rows', (_, csv, ...options) => {
  expect(compressWithCli('csv', csv, ...options).toArray()).toEqual([{ a: 1.5, b: 'é' }]);
});

test('the delimiter is found whatever the extension', () => {
  expect(compressWithCli('tsv', 'a;b\n1;2\n').toArray()).toEqual([{ a: 1, b: 2 }]);
});

test.each([
  ['a;b\n1.234;x\n56;y\n', /"a" was read as fractions.*--decimal-comma/],
  ['a;b\n1,5;x\n', /"a" stays text, to keep "1,5".*--decimal-comma/],
  ['a,b\n1,x\nNA,y\n', /"NA" on line 3.*--null "NA"/],
  ['a,b\n$1.50,x\n,\n', /"a" stays text.*1 row in which every cell is empty/s],
  ['1,2\n3,4\n', /--no-header/],
  ['a,b\nkg,x\n1.5,y\n2,z\n', /"a" stays text, to keep "kg" on line 2/],
  ['a,b,\n1,2,\n', /the last column has the name ""/],
  ['a,b\n1,x\n"",y\n', /"a" stays text, to keep "" on line 3.*quoted cell is not null/],
])('a note reports how %j was parsed', (csv, note) => {
  expect(createCliFixture().runSuccessfully('compress - --from csv', csv).errors).toMatch(note);
});

test('declared types take any common cell format', () => {
  const types = ['id=u64', 'ok=bool', 'at=date'].flatMap((type) => ['-t', type]);
  const csv = 'id,ok,at\n018446744073709551615,YES,2024-01-01 01:30-01:00\n,0,2024-01-01\n';
  expect(compressWithCli('csv', csv, ...types).toArray()).toEqual([
    { id: 2n ** 64n - 1n, ok: true, at: new Date('2024-01-01T02:30Z') },
    { id: null, ok: false, at: new Date('2024-01-01') },
  ]);
});

test('one column keeps its empty cells, and a null marker round-trips', () => {
  const { runSuccessfully, column } = createCliFixture({ 'a.csv': '1\n\n3\n', 'b.tsv': 'n\tword\nNA\t"a\n2\tNA\n' });
  runSuccessfully('compress a.csv --no-header');
  expect(runSuccessfully('decompress a.lpk').text).toBe('column1\n1\n""\n3\n');
  runSuccessfully('compress b.tsv --null NA --no-quotes');
  expect(column('b.lpk').toArray()).toEqual([
    { n: null, word: '"a' },
    { n: 2, word: null },
  ]);
  expect(runSuccessfully('decompress b.lpk --no-header').text).toBe('NA,"""a"\n2,NA\n');
});

test.each([
  ['a,b\n"1\n",2\n3\n', /a\.csv: line 4 has 1 cell, but the first has 2/],
  ['a,b\n1,2\n3,"4\n', /line 3: a quote is never closed/],
  ['a,b\n1,"2"x\n', /line 2: text follows the closing quote/],
  ['Report\n\na,b\n1,2\n3,4\n', /line 1 looks like a title.*--skip-lines 2/],
  ['Report;\na;b\n1;2\n', /--skip-lines 1/],
  ['a,a\n1,2\n', /two columns are named "a"/],
  ['a,b;c\n1,5;2\n', /both "," and ";"/],
  ['id,note\tremark\n1,x\ty\n2,p\tq\n', /both "," and "\\t".*--delimiter/],
  ['v\n9007199254740993\n', /line 2, column "v": .* would be rounded to 9007199254740992 as f64/, '-t', 'v=f64'],
  ['v\n16777217\n', /would be rounded to 16777216 as f32/, '-t', 'v=f32'],
  [`${'a,'.repeat(40_000)}a\n`, /line 1: the row has over \d+ cells/, '-d', ','],
  [Buffer.from('a\né\n', 'latin1'), /not utf-8.*--encoding/],
  ['', /no rows and no header/],
  ['a\n1\n128\n', /line 3, column "a": "128" is not of type i8/, '-t', 'a=i8'],
])('invalid CSV %# is rejected with its cause', (csv, message, ...options) => {
  expect(getCliError('a.csv', csv, ...options)).toMatch(message);
});
