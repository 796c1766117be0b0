import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { ENTRY_POINTS, runShell } from '../package/shell.js';

const { app } = inject('fixtures');

/** As Vercel's bundlers do, this makes an asynchronous module of a specifier that ends in `.wasm?module`. */
const SCRIPT = `import { registerHooks } from 'node:module';
const source = \`const { readFile } = await import('node:fs/promises');
  export default await WebAssembly.compile(await readFile(new URL(import.meta.url)));\`;
registerHooks({
  resolve: (specifier, context, next) => next(specifier, { ...context, conditions: [process.argv[2]] }),
  load: (url, context, next) =>
    url.endsWith('.wasm?module') ? { format: 'module', source, shortCircuit: true } : next(url, context),
});
for (const name of ${JSON.stringify(ENTRY_POINTS.filter((name) => name !== 'lanepack/duckdb'))})
  console.log(Object.keys(await import(name)));
const { compress, decompress, isa } = await import('lanepack');
console.log(import.meta.resolve('lanepack').split('/').at(-2), isa(), decompress(compress([7])));`;

test("edge-light waits for its WebAssembly module, and has the browser's exports", () => {
  writeFileSync(join(app, 'conditions.js'), SCRIPT);
  const runWithCondition = (condition) => runShell(`node conditions.js ${condition}`, { cwd: app });
  const output = runWithCondition('edge-light');
  expect(output).toContain('edge-light wasm [ 7 ]');
  expect(output.replace('edge-light', 'browser')).toBe(runWithCondition('browser'));
});
