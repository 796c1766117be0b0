import { expect, test } from 'vitest';
import { fromCsv } from '../../lib/csv.ts';
import { getSlices } from '../support/internals.js';
import { createRandom, expectSameBits, generateArray } from '../support/numbers.js';
import { readCsv } from './read-csv.js';
import { checkRandomText } from './tokenizer-model.js';

test('cells, quoted flags and errors equal those of csv-parse, wherever the input is split', () => {
  const random = createRandom(1);
  const validCount = generateArray(3000, () => checkRandomText(random)).filter(Boolean).length;
  expect(validCount).toSatisfy((count) => count > 1500 && count < 2900);
});

test('the file is the same for every chunk length', async () => {
  const rows = generateArray(70_000, (i) => `${i},"é\r\n${i % 7}""",${i % 5 ? i / 8 : ''}\r\n`);
  const csv = `\ufeff${'title\r\n'.repeat(50_000)}a,b,c\r\n${rows.join('')}`;
  const bytes = Buffer.from(csv);
  const column = await readCsv(bytes, { skipLines: 50_000 });
  expect([column.length, column.get(69_999)]).toEqual([70_000, { a: 69_999, b: 'é\r\n6"', c: 69_999 / 8 }]);
  for (const chunkLength of [1, 65_537, 300_001]) {
    async function* splitBytes() {
      // Only the first chunks are this short, because each costs several promises.
      for (let offset = 0, end = 0; offset < bytes.length; offset = end) {
        end = offset + (offset < 1000 ? chunkLength : Math.max(chunkLength, 997));
        yield bytes.subarray(offset, end);
      }
    }
    expectSameBits((await fromCsv(splitBytes(), { skipLines: 50_000 })).toBytes(), column.toBytes());
  }
});

test('a table with the maximum number of columns spans row groups', async () => {
  const createRow = (getCell) => `${generateArray(16_384, getCell)}\n`;
  const column = await readCsv(createRow((i) => `c${i}`) + createRow(() => '').repeat(205) + createRow((i) => i));
  expect([column.length, getSlices(column).length]).toEqual([206, 2]);
  expect(column.field('c16383').toArray()).toEqual([...Array(205).fill(null), 16_383]);
});
