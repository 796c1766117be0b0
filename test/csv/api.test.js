import { createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { Column, LanepackError, open, t } from 'lanepack';
import { fromCsv, toCsv } from 'lanepack/csv';
import { expect, test } from 'vitest';
import { compressWithCli } from '../cli/command.js';
import { expectSameBits, generateArray } from '../support/numbers.js';
import { createTempDirectory } from '../support/temp-directory.js';

const TEXT = 'id,price,note\n1,1.50,😀\n2,,""\n';
const ROWS = [
  { id: 1, price: 1.5, note: '😀' },
  { id: 2, price: null, note: '' },
];

const formatCsv = (column, options) => new TextDecoder().decode(toCsv(column, options));

function writeTempFile(content) {
  const path = join(createTempDirectory(), 'a.csv');
  writeFileSync(path, content);
  return path;
}

test.each([
  ['text', () => ({ text: TEXT })],
  ['bytes', () => Buffer.from(TEXT)],
  ['an ArrayBuffer', () => new TextEncoder().encode(TEXT).buffer],
  ['a Blob', () => new Blob([TEXT])],
  ['a path', () => writeTempFile(TEXT)],
  ['a file URL', () => pathToFileURL(writeTempFile(TEXT))],
  ['a Node stream', () => createReadStream(writeTempFile(TEXT), { highWaterMark: 3 })],
  ['a web stream', () => new Response(TEXT).body],
  ['a stream of code units', () => Readable.from(TEXT.split(''))],
])('fromCsv reads %s', async (_, createInput) => {
  expect((await fromCsv(createInput())).toArray()).toEqual(ROWS);
});

test('a file of several chunks gives the bytes that the command writes', async () => {
  const text = `n,word\n${generateArray(150_000, (i) => `${i / 4},word ${i % 97}\n`).join('')}`;
  const column = await fromCsv(writeTempFile(text), { level: 'fast' });
  expectSameBits(column.toBytes(), compressWithCli('csv', text, '--level', 'fast').toBytes());
  expect(formatCsv(open(column.toBytes())) === text).toBe(true);
});

test.each([
  [TEXT, undefined, TypeError, /string as a path.*\{ text \}/],
  ['missing.csv', undefined, Error, /ENOENT/],
  [[1], undefined, TypeError, /fromCsv takes a path/],
  [Readable.from([1]), undefined, TypeError, /must give bytes or strings, not 1/],
  [{ text: 'a\n\ud800' }, undefined, TypeError, /lone surrogate/],
  [{ text: TEXT }, { encoding: 'latin1' }, TypeError, /encoding is for bytes/],
  [Buffer.from(TEXT), { encoding: 'ebcdic' }, RangeError, /no encoding "ebcdic"/],
  [{ text: TEXT }, { skipRows: 1 }, TypeError, /nearest valid name is 'skipLines'/],
  [{ text: TEXT }, { skipLines: -1 }, RangeError, /skipLines is -1/],
  [{ text: TEXT }, { header: 'no' }, TypeError, /header must be a boolean, not 'no'/],
  [{ text: TEXT }, { delimiter: '::' }, RangeError, /delimiter is '::'/],
  [{ text: TEXT }, { type: { cost: t.f64 } }, RangeError, /no column "cost"; the columns are "id"/],
  [{ text: TEXT }, { type: { id: t.list(t.i32) } }, RangeError, /column "id" cannot have the type list\(i32\)/],
  [{ text: TEXT }, { type: { id: Number } }, TypeError, /must be a type made with t/],
  [{ text: TEXT }, { type: t.struct({ id: t.i32 }) }, RangeError, /no field for the column "price"/],
  [{ text: TEXT }, { type: { note: t.u8 } }, TypeError, /line 2, column "note": "😀" is not of type u8/],
  [{ text: 'Report\na,b\n1,2\n3,4\n' }, undefined, SyntaxError, /add \{ skipLines: 1 \}.*unused \{ delimiter \}/],
  [{ text: 'a,a\n' }, undefined, SyntaxError, /add \{ header: false \} or \{ skipLines: 1 \}/],
  [{ text: 'a,b\n1,"2\n' }, undefined, SyntaxError, /line 2: a quote is never closed.*\{ quotes: false \}/],
  [gzipSync(TEXT), undefined, LanepackError, /is gzip data, not text/],
  [Column.from(ROWS).toBytes(), undefined, LanepackError, /is lanepack data, not text/],
  [Buffer.from('a\né\n', 'latin1'), undefined, SyntaxError, /\{ encoding: "windows-1252" \}/],
])('fromCsv rejects invalid arguments %#', async (input, options, ErrorClass, message) => {
  const error = await fromCsv(input, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ErrorClass);
  expect(error.message).toMatch(message);
});

test('an error destroys the stream, and an error of the stream is passed on', async () => {
  const stream = Readable.from(generateArray(10, () => `a,b\n1\n${'1,2\n'.repeat(100_000)}`));
  await expect(fromCsv(stream)).rejects.toThrow(/line 2 has 1 cell/);
  expect(stream.destroyed).toBe(true);
  await expect(fromCsv(new Readable().destroy(new Error('disconnected')))).rejects.toThrow('disconnected');
});

test('a buffer that is detached during the call is an error', async () => {
  const bytes = new TextEncoder().encode('1,2\n'.repeat(2_000_000));
  const pending = fromCsv(bytes);
  setImmediate(() => bytes.buffer.transfer());
  await expect(pending).rejects.toThrow(/detached/);
});

test('the options of the command apply in camelCase, and notes spell them that way', async () => {
  const notes = [];
  const bytes = Buffer.from('title\n1,5;NA;"é;1.50\n2,5;7;b;x\n', 'latin1');
  const options = {
    skipLines: 1,
    header: false,
    delimiter: ';',
    decimalComma: true,
    quotes: false,
    encoding: 'latin1',
  };
  const column = await fromCsv(bytes, { ...options, onNote: (note) => notes.push(note) });
  expect(column.get(0)).toEqual({ column1: 1.5, column2: 'NA', column3: '"é', column4: '1.50' });
  expect(notes).toEqual([
    expect.stringMatching(/"column2" stays text.*add \{ null: "NA" \}$/),
    expect.stringMatching(/add \{ type: \{ "column4": "f64" \} \}$/),
  ]);
});

test.each([
  [t.string, 'string nullable(string) string'],
  [{ id: t.nullable(t.u8), price: 'f32' }, 'nullable(u8) nullable(f32) string'],
  [['string', 'id=i64', { price: t.f64 }], 'i64 nullable(f64) string'],
])('the option type declares columns %#', async (type, names) => {
  expect((await fromCsv({ text: TEXT }, { type })).type.types.map(({ name }) => name).join(' ')).toBe(names);
});

test.each([
  ['29 Feb 2024', /"a" stays text, to keep "29 Feb 2024" on line 2 as it is$/],
  ['29.02.2024', /to keep "29.02.2024" on line 2 as it is$/],
  ['8:30', /for times, add \{ type: \{ "a": "time" \} \}/],
  ['2024-02-29T10:00:00+01:00', /"a": "timestamp\(us,UTC\)"/],
  ['2024-02-29 10:00:00\n2024-02-29 10:00:00.5', /on line 3 .*"a": "timestamp"/],
])('a note says why %j stays text', async (cells, note) => {
  const notes = [];
  await fromCsv({ text: `a\n${cells}\n` }, { onNote: (text) => notes.push(text) });
  expect(notes).toEqual([expect.stringMatching(note)]);
});

test('columns named kind and name can be declared', async () => {
  const column = await fromCsv({ text: 'kind,name,n\n1,2,3\n' }, { type: { kind: 'string', name: 'string' } });
  expect(column.toArray()).toEqual([{ kind: '1', name: '2', n: 3 }]);
});

test('a struct is the exact type of the rows, and names the columns of a file without a header', async () => {
  const type = t.struct({ note: t.string, id: t.nullable(t.u8) });
  for (const [text, header] of [
    ['id,note\n1,\n', true],
    [',1\n', false],
  ]) {
    const column = await fromCsv({ text }, { type, header });
    expect([column.type.name, column.toArray()]).toEqual([type.name, [{ note: '', id: 1 }]]);
  }
  await expect(fromCsv({ text: 'a,b\n1,2\n,3\n' }, { type: t.struct({ a: t.u8, b: t.u8 }) })).rejects.toThrow(
    'line 3, column "a": "" is null, but u8 is not nullable',
  );
});

test('toCsv gives back the cells that fromCsv read, with their null marker', async () => {
  const text = 'price,ok,note\n1.50,TRUE,=A1\nNA,FALSE,"NA"\n';
  const column = await fromCsv({ text }, { null: 'NA' });
  expect(formatCsv(column)).toBe(text);
  const options = { fields: ['note', 'price'], null: '', delimiter: '\t', header: false, escapeFormulas: true };
  expect(formatCsv(column, options)).toBe("'=A1\t1.50\nNA\t\n");
});

test('toCsv escapes formulas by default, and reports it', () => {
  const notes = [];
  const column = Column.from(['=1+1', '-5']);
  expect(formatCsv(column, { onNote: (note) => notes.push(note) })).toBe("values\n'=1+1\n-5\n");
  expect(notes).toEqual([expect.stringMatching(/before 1 cell .*\{ escapeFormulas: false \}/)]);
  expect(formatCsv(column, { escapeFormulas: false })).toBe('values\n=1+1\n-5\n');
});

test('toCsv writes only the rows and the keys of a derived column', () => {
  const rows = generateArray(5000, (i) => ({ id: i, day: new Date(864e5 * i), [`k${i % 100}`]: [i] }));
  expect(parse(toCsv(Column.from(rows).slice(3, 5)))).toEqual([
    ['id', 'day', 'k3', 'k4'],
    ['3', '1970-01-04', '[3]', ''],
    ['4', '1970-01-05', '', '[4]'],
  ]);
  expect(formatCsv(Column.from([{ a: 1 }, { a: 2, secret: 3 }]).slice(0, 1))).toBe('a\n1\n');
});

test('toCsv owns its buffer, and checks its arguments', () => {
  const column = Column.from(ROWS);
  const bytes = toCsv(column);
  expect(bytes.buffer.byteLength).toBe(bytes.length);
  expect(() => toCsv(Column.from([{ a: 'x', b: '\ud800' }]))).toThrow('Field "b" has a lone surrogate');
  expect(() => toCsv(Column.from([{ '\ud800': 1 }]))).toThrow('The name "\\ud800" has a lone surrogate');
  expect(() => toCsv(ROWS)).toThrow(/toCsv takes a Column/);
  expect(() => toCsv(column, { null: 'a,b' })).toThrow(/would need quotes.*\{ null \}/);
  expect(() => toCsv(Column.from(new Uint8Array(100).fill(200)), { maxBytes: 200 })).toThrow(/maxBytes is 200/);
});
