// Null markers, quotes, line ends and formulas, in both directions.
import { compress } from 'lanepack';
import { expect, test } from 'vitest';
import { readCsv } from '../csv/read-csv.js';
import { generateArray } from '../support/numbers.js';
import { compressWithCli, createCliFixture, getCliError } from './command.js';

const readRows = async (csv, options) => (await readCsv(csv, options)).toArray();
const readValues = async (csv, options) => (await readRows(csv, options)).map((row) => Object.values(row).at(-1));
const writeCsv = (rows, ...options) =>
  createCliFixture().runSuccessfully(['decompress', '-', '--to', 'csv', ...options], compress(rows));

test.each([
  ['id,v\n1,""\n2,\n3,ok\n', {}, ['', null, 'ok']],
  ['id,v\n1,"NA"\n2,NA\n3,\n', { null: 'NA' }, ['NA', null, '']],
  ['id,v\n1,7\n2,"NA"\n3,NA\n', { null: 'NA' }, ['7', 'NA', null]],
  ['id,v\n1,7\n2,""\n', {}, ['7', '']],
  ['id,v\n1,""\n', {}, ['']],
  ['id,v\n1,-9\n2,9\n', { null: '-9' }, [null, 9]],
  ['id,v\n1,"NA"\n2,NA\n', { null: 'NA', type: ['v=string'] }, ['NA', null]],
  ['id,v\n1,7\n2,""\n3, \n', { type: ['v=u8'] }, [7, null, null]],
  ['"id","v"\n"1",""\n"2","7"\n', {}, [null, 7]],
  ['v\n7\n""\n', {}, [7, null]],
  ['v\n7\n""\n\n', {}, ['7', '', null]],
  ['\n\n7\n\n9\n', { header: false }, [null, null, 7, null, 9]],
  ['\n\n', { header: false }, [null, null]],
  ['\n\n1,7\n\n2,9\n', { header: false }, [7, 9]],
  ['id,v\r1,red\r2,green\r\n3,blue\r\n4,grey\r\n', {}, ['red', 'green', 'blue', 'grey']],
  ['id,v\n1,red\n2,green\r3,blue\r', {}, ['red', 'green', 'blue']],
  ['id§v\n1§¦\n', { delimiter: '§' }, ['¦']],
])('%j with %j has the values %j', async (csv, options, values) => {
  expect(await readValues(csv, options)).toEqual(values);
});

test.each([
  ['"NA"', '"x"', 'string', 'NA'],
  ['"NA"', '7', 'string', 'NA'],
  ['"NA"', 'NA', 'nullable(string)', 'NA'],
  ['NA', '"NA"', 'nullable(string)', null],
  ['"NA"', '"7"', 'nullable(i32)', null],
])('%s keeps its meaning in earlier row groups when %s follows', async (marker, lastCell, type, value) => {
  const cells = [...Array(70_000).fill(marker), ...generateArray(70_000, (i) => (i % 2 ? marker : '"1"')), lastCell];
  const field = (await readCsv(`v\n${cells.join('\n')}\n`, { null: 'NA' })).field('v');
  expect([field.type.name, field.get(0), field.get(70_001), field.get(139_999)]).toEqual([type, value, value, value]);
});

test.each([
  ['id,note\n1,""\n2,\n3,ok\n', []],
  ['id,note\n1,"NA"\n2,NA\n3,\n', ['--null', 'NA']],
  ['note\n""\n\nok\n', []],
  ['=name,n\n=1+1,-1\n', []],
])('%j round-trips', (csv, options) => {
  const { runSuccessfully } = createCliFixture({ 'a.csv': csv });
  runSuccessfully(['compress', 'a.csv', ...options]);
  expect(runSuccessfully('decompress a.lpk')).toMatchObject({ text: csv, errors: '' });
});

test('a number that equals the null marker is quoted', () => {
  expect(writeCsv([{ a: 0, b: null }], '--null', '0').text).toBe('a,b\n"0",0\n');
});

test.each([
  [[{ 'part\tsize': 'bolt\tM4' }, { 'part\tsize': 'nut\tM5' }]],
  [[{ part: 'bolt;M4' }, { part: 'nut;M5' }]],
  [[{ id: 1, 'a|b': 'x|y' }]],
  [[{ 'sep=:': 'x' }]],
  [[{ '\ufeffa': 1, b: 2 }]],
])('the output for %j is read back without options', async (rows) => {
  expect(await readRows(writeCsv(rows).bytes)).toEqual(rows);
});

test('quotes that join complete rows are an error in TSV and a note in CSV, until an option decides', () => {
  const tsv = 'id\ttext\n1\t"Hello\n2\tfine\n3\tdisk 5"\n4\tok\n';
  expect(getCliError('a.tsv', tsv)).toMatch(/line 2: quotes join lines 2 to 4.*--no-quotes.*--quotes/);
  expect(compressWithCli('tsv', tsv, '--no-quotes').field('text').toArray()).toEqual([
    '"Hello',
    'fine',
    'disk 5"',
    'ok',
  ]);
  expect(compressWithCli('tsv', tsv, '--quotes').length).toBe(2);
  expect(compressWithCli('tsv', 'id\ttext\n1\t"two\nlines"\n').toArray()).toEqual([{ id: 1, text: 'two\nlines' }]);
  expect(createCliFixture().runSuccessfully('compress - --from csv', tsv.replaceAll('\t', ',')).errors).toMatch(
    /note: line 2: quotes join/,
  );
});

test('formulas are escaped and counted by default, and signed numbers are not', () => {
  const texts = ['=1+1', '@SUM(A1)', '-2+3', '+A1', '\t=1', '-5', '+1.5e3', 'a=b'];
  const rows = texts.map((text) => ({ '=name': text, n: -1 }));
  const { text, errors } = writeCsv(rows);
  expect(text).toBe(`'=name,n\n${texts.map((cell, i) => `${i < 5 ? "'" : ''}${cell},-1\n`).join('')}`);
  expect(errors).toMatch(/before 6 cells.*--no-escape-formulas/);
  const unescaped = { text: `=name,n\n${texts.map((cell) => `${cell},-1\n`).join('')}`, errors: '' };
  expect(writeCsv(rows, '--no-escape-formulas')).toMatchObject(unescaped);
  expect(writeCsv([{ data: Buffer.from('+SUM', 'base64') }]).text).toBe("data\n'+SUM\n");
});

test('formulas in a file that came from CSV are escaped on request', () => {
  const bytes = compressWithCli('csv', '=name,n\n=1+1,-1\n').toBytes();
  expect(createCliFixture().runSuccessfully('decompress - --escape-formulas', bytes).text).toBe("'=name,n\n'=1+1,-1\n");
});
