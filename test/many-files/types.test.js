import { readFileSync } from 'node:fs';
import { Column, compress, open, t } from 'lanepack';
import { mergeFiles, openFiles } from 'lanepack/io';
import { expect, test } from 'vitest';
import { createRandom } from '../support/numbers.js';
import { createValueGenerator, expectRows, randomType } from '../support/rows.js';
import { createRange, writeFiles } from './support.js';

function createRandomFile(random, valueType) {
  const createValue = createValueGenerator(valueType, random);
  const rows = createRange(Math.floor(400 * random()), () => ({ key: Math.floor(9 * random()), value: createValue() }));
  return compress(rows, {
    type: t.struct({ key: t.u8, value: valueType }),
    level: random() < 0.5 ? 'fast' : 'balanced',
  });
}

test.each(createRange(20, (i) => i + 1))('joins any types as Column.concat does, with seed %i', async (seed) => {
  const random = createRandom(seed);
  const sharedType = randomType(random, 3);
  const files = createRange(3, () => createRandomFile(random, random() < 0.7 ? sharedType : randomType(random, 2)));
  const { paths, output } = writeFiles(files);
  const joined = await Promise.try(() => Column.concat(files.map((bytes) => open(bytes)))).catch((error) => error);
  if (joined instanceof Error) return expect(mergeFiles(paths, output)).rejects.toThrow(joined.constructor);
  const rows = joined.toArray();
  await using table = await openFiles(paths);
  expectRows((await table.read()).toArray(), rows);
  await mergeFiles(paths, output, { sortBy: 'key', sortBufferBytes: 65_536 });
  expectRows(
    open(readFileSync(output)).toArray(),
    rows.toSorted((a, b) => a.key - b.key),
  );
});

test('merges files that each have fields of their own', async () => {
  const rowLists = createRange(20, (file) =>
    createRange(5, (key) => ({ key, [`field${file}`]: key, [`k${file}-${key}`]: 'x' })),
  );
  const { paths, output } = writeFiles(rowLists.map((rows) => compress(rows)));
  await mergeFiles(paths, output, { sortBy: 'key', sortBufferBytes: 1 << 20 });
  expectRows(
    open(readFileSync(output)).toArray(),
    rowLists.flat().toSorted((a, b) => a.key - b.key),
  );
});
