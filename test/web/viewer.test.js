import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { startFileServer } from '../../bench/harness/chromium.ts';
import { Column, compress, t } from '../../dist/index.js';
import {
  chooseFile,
  page,
  pressKey,
  readRows,
  readTexts,
  scrollGrid,
  submitForm,
  waitUntilIdle,
} from './viewer-page.js';

const CORS_HEADERS = {
  'access-control-allow-origin': '*',
  'access-control-expose-headers': 'content-range',
};

const getHash = (index) => Math.imul(index ** 2 % 2 ** 31, 0x9e3779b1) ^ Math.imul(index >> 3, 0x85ebca6b);
const parseInteger = (text) => Number(text.replaceAll(',', ''));

test('a dropped CSV file shows its fields, their shares and their encodings', async () => {
  const lines = Array.from({ length: 5000 }, (_, row) => `${row},${getHash(row)},2024-02-29`);
  await page.evaluate(
    (text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], 'sales.csv'));
      document.dispatchEvent(new DragEvent('drop', { dataTransfer }));
    },
    `id,hash,day\n${lines.join('\n')}\n`,
  );
  await waitUntilIdle();
  expect(await readTexts('.summary p')).toEqual([expect.stringMatching(/^5,000 rows · 3 fields · .* of CSV$/)]);
  expect(await readTexts('.field-type')).toEqual(['i32', 'i32', 'date32']);
  expect(await readTexts('.field-share')).toEqual(['<0.1%', '99.9%', '<0.1%']);
  expect(await readTexts('.field-list small')).toEqual(['sequence', expect.any(String), 'constant']);
  expect((await readRows())[7]).toEqual(['7', ...lines[7].split(',')]);
});

test('cells, field names and file names stay text, under a policy that blocks inline scripts', async () => {
  const markup = '<img src=x onerror=alert(1)>';
  await chooseFile(`${markup}.lpk`, compress([{ [markup]: markup, ' a\nb': 'c\nd' }]));
  expect(await readRows()).toEqual([['0', markup, 'c␊d']]);
  expect(await readTexts('h2, .field-name, #cell-value')).toEqual([`${markup}.lpk`, markup, markup, ' a␊b']);
  expect(await readTexts('.field-list small')).toEqual(['small', 'small']);
  expect(await page.locator('img').count()).toBe(0);
  await expect(page.addScriptTag({ content: 'globalThis.hasRun = true' })).rejects.toThrow();
});

test('null, absent and nested values, other keys, and rows that are not records', async () => {
  await chooseFile('a.lpk', compress([{ text: 'null', list: [1n, null] }, { text: null }]));
  expect((await readRows()).flat()).toEqual(['0', 'null', '[1, null]', '1', 'null', 'absent']);
  expect(await readTexts('[role=gridcell].missing')).toEqual(['null', 'absent']);
  await chooseFile('b.lpk', compress(Array.from({ length: 500 }, (_, id) => ({ id, [`k${id}`]: id }))));
  expect((await readRows())[3]).toEqual(['3', '3', '{k3: 3}']);
  await chooseFile('c.lpk', compress(Float32Array.of(0.1, -0)));
  expect(await readTexts('.field-name, [role=gridcell]')).toEqual(['0.1', '-0', 'values']);
  await chooseFile('d.lpk', compress([], { type: t.struct({ id: t.i32 }) }));
  expect(await readTexts('.placeholder, .field-name')).toEqual(['This file has no rows.', 'id']);
});

test('a wide table has elements only for its visible fields', async () => {
  await chooseFile('wide.lpk', compress([Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`f${i}`, i]))]));
  await page.click('[role=gridcell]:text-is("2")');
  await pressKey('ArrowRight');
  expect(await readTexts('#active-cell')).toEqual(['3']);
  await pressKey('End');
  expect(await readTexts('#active-cell')).toEqual(['999']);
  expect((await readRows())[0].length).toBeLessThan(20);
});

test('every one of 40 million rows can be reached by keyboard, wheel and scrollbar', async () => {
  const rowGroup = Column.from(Int32Array.from({ length: 50_000 }, (_, row) => row));
  await chooseFile('tall.lpk', Column.concat(new Array(800).fill(rowGroup)).toBytes());
  const readFirstRow = async () => (await readRows())[0].map(parseInteger);
  await submitForm('.row-form', '20000123');
  await pressKey('ArrowDown');
  expect(await readTexts('#active-cell')).toEqual(['124']);

  const [firstRow] = await readFirstRow();
  await page.mouse.move(300, 300);
  await scrollGrid(() => page.mouse.wheel(0, 5 * 28));
  expect(await readFirstRow()).toEqual([firstRow + 5, (firstRow + 5) % 50_000]);

  await scrollGrid(() => page.$eval('.grid', (grid) => grid.scrollTo(0, grid.scrollHeight)));
  expect((await readRows()).at(-1)).toEqual(['39,999,999', '49999']);
  await pressKey('Control+Home');
  expect(await readFirstRow()).toEqual([0, 0]);
});

test('a URL is read by ranges, and the chart of a large file is estimated', async () => {
  const values = Int32Array.from({ length: 4_000_000 }, (_, row) => getHash(row));
  const files = { '/large.lpk': compress(values, { level: 'fast' }), '/small.csv': 'a\n1\n' };
  await using server = await startFileServer({ files, headers: CORS_HEADERS });
  await submitForm('#url-form', `${server.origin}/large.lpk`);
  await submitForm('.row-form', '3000000');
  expect(await readTexts('#active-cell')).toEqual([String(values[3_000_000])]);
  expect(await readTexts('figcaption, .field-bytes')).toEqual([expect.stringMatching(/estimated from/), '16 MB']);
  const fetchedBytes = server.responses.reduce((total, { byteLength }) => total + byteLength, 0);
  expect(fetchedBytes).toBeLessThan(files['/large.lpk'].length / 3);

  await submitForm('#url-form', `${server.origin}/small.csv`);
  expect(await readRows()).toEqual([['0', '1']]);
});

test('a server without range requests', async () => {
  const file = compress(Int32Array.of(4, 5));
  const headers = { ...CORS_HEADERS, 'content-length': String(file.length) };
  await page.route('**/whole.lpk', (route) => route.fulfill({ headers, body: Buffer.from(file) }));
  await submitForm('#url-form', new URL('/whole.lpk', page.url()).href);
  await page.unrouteAll();
  expect(await readTexts('[role=gridcell]')).toEqual(['4', '5']);
  expect(await readTexts('.notes li')).toEqual([expect.stringMatching(/does not support range requests/)]);
});

test('bad input gets a message, and the open file stays', async () => {
  const file = compress(Int32Array.from({ length: 200_000 }, (_, row) => getHash(row)));
  await using server = await startFileServer({ files: { '/no-cors.lpk': file } });
  await chooseFile('good.lpk', compress([1]));
  const cases = [
    [() => chooseFile('empty.csv', ''), /^Cannot open empty.csv: The file is empty/],
    [() => chooseFile('ragged.csv', 'a,b\n1,2\n3,"4'), /^Cannot open ragged.csv: .*line 3/i],
    [() => chooseFile('photo.png', 'not a lanepack file'), /^Cannot open photo.png: .*\.csv/],
    [() => chooseFile('truncated.lpk', file.subarray(0, 1000)), /^Cannot open truncated.lpk: .*truncated/],
    [() => submitForm('#url-form', new URL('/missing.csv', page.url()).href), /404/],
    [() => submitForm('#url-form', `${server.origin}/no-cors.lpk`), /CORS/],
    [() => submitForm('#url-form', 'data:,a'), /expected http: or https:/],
  ];
  for (const [openInput, message] of cases) {
    await openInput();
    expect(await readTexts('#error, h2')).toEqual([expect.stringMatching(message), 'good.lpk']);
  }

  await chooseFile('corrupt.lpk', file.with(1000, ~file[1000]));
  expect(await readTexts('#error, #active-cell, #cell-value')).toEqual([
    '',
    'error',
    expect.stringMatching(/checksum/),
  ]);
  await submitForm('.row-form', '100000');
  expect(await readTexts('#active-cell')).toEqual([String(getHash(100_000))]);
});

test('the command explains a missing WebAssembly build', () => {
  const { status, stderr } = spawnSync(process.execPath, [resolve('examples/viewer/serve.ts')], { cwd: tmpdir() });
  expect([status, String(stderr)]).toEqual([1, expect.stringMatching(/is missing. Run `npm run build:wasm`/)]);
});
