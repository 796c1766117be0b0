import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

/** Needs a process of its own, because the fill must be in place before the library allocates. */
const SCRIPT = `
  import { deepStrictEqual } from 'node:assert';
  import { hash } from 'node:crypto';
  import { fillUninitializedMemory } from './test/support/uninitialized-memory.js';
  const { compress, decompress, t } = await import('./lib/index.ts');
  const createRow = (_, id) =>
    id % 3 === 0
      ? { id, flag: null, count: null, day: null }
      : { id, flag: id % 7 === 0, count: id % 100, day: new Date(id) };
  const type = t.struct({ id: t.f64, flag: t.nullable(t.bool), count: t.nullable(t.i16), day: t.nullable(t.date) });
  fillUninitializedMemory(Number(process.argv[1]));
  // Short inputs reach the generated loop only once their type has had enough rows.
  for (const length of [600, ...new Array(40).fill(20), 2000, 65_536 + 20]) {
    const rows = Array.from({ length }, createRow);
    const bytes = compress(rows, { type });
    deepStrictEqual(decompress(bytes).slice(-2000), rows.slice(-2000));
    console.log(hash('sha256', bytes));
  }`;

const getDigests = (fillByte) =>
  execFileSync(process.execPath, ['--input-type=module', '-e', SCRIPT, `${fillByte}`], { encoding: 'utf8' });

test('the null slots of records bring no uninitialized memory into the values or the bytes', () => {
  expect(getDigests(0xff)).toBe(getDigests(0));
});
