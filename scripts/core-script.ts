// Turns the chunk that holds the core into a script, which index.js loads.
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { build, transform } from 'esbuild';
import { type OutputFile, sharedOptions } from './bundle-options.ts';
import { hookConstructors } from './hook-constructors.ts';

async function bundleLoader(contents: string, coreFileName: string): Promise<string> {
  const { outputFiles } = await build({
    ...sharedOptions,
    stdin: { contents, resolveDir: 'lib/platform/loader' },
    format: 'esm',
    define: { ...sharedOptions.define, LANEPACK_CORE_FILE: JSON.stringify(coreFileName) },
  });
  return outputFiles[0].text;
}

function findExports({ path, text }: OutputFile): { exportList: string; names: string } {
  const [exportList, names] = /^export \{([\w\s,$]+)\};\s*$/m.exec(text) ?? [];
  if (!exportList) throw new Error(`${path} does not end in a list of exports that keep their names`);
  return { exportList, names };
}

/**
 * Each further module adds a millisecond to an import, so index.js is the loader itself. It exports only the public API,
 * and the chunk that the other entry points import finds the core under this key of `isa`.
 */
const CORE_KEY = "Symbol.for('lanepack.core')";

/** The exports are copied once, so a module of the core must not export a variable that it reassigns. */
export async function convertToScript(
  chunk: OutputFile,
  index: OutputFile,
): Promise<{ coreFileName: string; files: OutputFile[] }> {
  const { exportList, names } = findExports(chunk);
  const body = (await hookConstructors(chunk.text)).replace(exportList, () => `return {${names}};`);
  // Names are kept for stack traces, and lines are short because Node prints the one that throws.
  const { code } = await transform(`(function (LANEPACK_ROOT) {'use strict';\n${body}\n})`, {
    minifyWhitespace: true,
    lineLimit: 160,
    define: { 'import.meta.dirname': 'undefined' },
  });
  const coreFileName = `core-${createHash('sha256').update(code).digest('hex').slice(0, 12)}.js`;
  const bundle = (contents: string) => bundleLoader(contents, coreFileName);
  const indexText = await bundle(`import { core } from './load-core.ts';
    export const {${findExports(index).names}} = core;
    Object.defineProperty(isa, ${CORE_KEY}, { value: core });`);
  const files = [
    { path: resolve('dist', coreFileName), text: code },
    { path: index.path, text: indexText },
    {
      path: chunk.path,
      text: `import { isa as carrier } from './index.js';\nexport const {${names}} = carrier[${CORE_KEY}];\n`,
    },
    { path: resolve('dist/write-code-cache.js'), text: await bundle("import './write-code-cache.ts';") },
  ];
  return { coreFileName, files };
}
