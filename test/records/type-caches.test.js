import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

/** Each type retains 12 MB, and all 24 together 280 MB. Prints the size of the heap in MiB. */
const SCRIPT = `
  import { deepStrictEqual } from 'node:assert';
  import { compress, decompress } from './lib/index.ts';
  for (let input = 0; input < 24; input++) {
    let row = { ['k'.repeat(400_000) + input]: 1 };
    for (let depth = 0; depth < 28; depth++) row = { inner: row, depth };
    deepStrictEqual(decompress(compress([row], { level: process.argv[1] })), [row]);
  }
  gc();
  console.log(process.memoryUsage().heapUsed >> 20);`;

test.each(['balanced', 'fast'])('the caches of types retain bounded memory at the level %s', (level) => {
  const args = ['--expose-gc', '--input-type=module', '-e', SCRIPT, level];
  expect(Number(execFileSync(process.execPath, args, { encoding: 'utf8' }))).toBeLessThan(140);
});
