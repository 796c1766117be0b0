// Bundles each file at the top of lib/ into dist/, so that importing the package loads a few files and not a hundred.
import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Plugin } from 'esbuild';
import {
  createLicenseNotice,
  entryPoints,
  findCoreChunk,
  inlineNodePlatform,
  type OutputFile,
  shareCore,
  sharedOptions,
} from './bundle-options.ts';
import { convertToScript } from './core-script.ts';
import { buildServerModules, buildWebModules } from './module-builds.ts';

/** commander is an ES module of several files, and requiring it would add 10 ms to every run of the command. */
const inlineCommander: Plugin = {
  name: 'inline-commander',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^commander$/ }, () => ({ path: fileURLToPath(import.meta.resolve('commander')) })),
};

/** The command is one CommonJS file, which Node starts sooner than modules. Each part runs when it is first imported. */
async function buildCommand(): Promise<OutputFile[]> {
  const { outputFiles } = await build({
    ...sharedOptions,
    entryPoints: ['lib/cli/main.ts'],
    plugins: [inlineNodePlatform, inlineCommander],
    footer: { js: createLicenseNotice('commander') },
    outfile: 'dist/cli.cjs',
    format: 'cjs',
    // Scanning the source is a fifth of its start-up time.
    minifyWhitespace: true,
    minifyIdentifiers: true,
    define: { ...sharedOptions.define, 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
    banner: { js: "'use strict';\nconst LANEPACK_ROOT = __dirname + '/../';" },
  });
  return outputFiles;
}

/** What Node imports, and what a bundler gives it. */
async function buildNodeModules(): Promise<OutputFile[]> {
  const { outputFiles } = await build({
    ...sharedOptions,
    entryPoints,
    plugins: [inlineNodePlatform, shareCore],
    outdir: 'dist',
    splitting: true,
    format: 'esm',
  });
  const coreChunk = findCoreChunk(outputFiles);
  const otherModules = outputFiles.filter((file) => file !== coreChunk);
  const indexModule = otherModules.find(({ path }) => path === resolve('dist/index.js')) as OutputFile;
  const { coreFileName, files } = await convertToScript(coreChunk, indexModule);
  return [
    ...files,
    ...otherModules.filter((file) => file !== indexModule),
    ...(await buildServerModules(coreFileName)),
  ];
}

/** A file that is up to date is left alone, since another job may be running from it. */
function writeChangedFile({ path, text, binary }: OutputFile): void {
  const contents = binary ?? Buffer.from(text);
  if (existsSync(path) && readFileSync(path).equals(contents)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents, { mode: contents.toString('latin1', 0, 2) === '#!' ? 0o755 : 0o644 });
}

const outputFiles = (await Promise.all([buildNodeModules(), buildCommand(), buildWebModules()])).flat();

// The name of a code cache starts with that of its script.
for (const file of globSync('dist/**/*.{js,cache}')) {
  if (!outputFiles.some(({ path }) => resolve(file).startsWith(path))) rmSync(file);
}
outputFiles.forEach(writeChangedFile);
// This runs the library, so it needs the addon.
if (existsSync('build/Release/lanepack.node')) execFileSync(process.execPath, ['dist/write-code-cache.js']);
