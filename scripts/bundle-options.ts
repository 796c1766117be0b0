// What the builds of scripts/bundle.ts have in common.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { BuildOptions, Plugin } from 'esbuild';

export interface OutputFile {
  readonly path: string;
  readonly text: string;
  /** If given, it is written instead of `text`. */
  readonly binary?: Buffer;
}

export const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

/** The absolute path of each file at the top of lib/. */
export const entryPoints = readdirSync('lib')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => resolve('lib', name));

/** Without `sideEffects: false`, every entry point would load every module of the backend. */
export const inlinePlatform = (backendPath: string): Plugin => ({
  name: 'inline-platform',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^#platform$/ }, () => ({ path: resolve(backendPath), sideEffects: false })),
});

export const inlineNodePlatform = inlinePlatform(manifest.imports['#platform']);

/**
 * esbuild makes a chunk for each set of entry points that share a module, and every file adds to the time of an import.
 * If each entry point imports the core, the core is one chunk.
 */
export const shareCore: Plugin = {
  name: 'share-core',
  setup: ({ onLoad }) =>
    onLoad({ filter: /[\\/]lib[\\/]\w+\.ts$/ }, ({ path }) =>
      entryPoints.includes(path)
        ? { contents: `import './index.ts';\n${readFileSync(path)}`, loader: 'ts' }
        : undefined,
    ),
};

export const sharedOptions = {
  write: false,
  bundle: true,
  platform: 'node',
  target: 'node26',
  // A field that its constructor assigns is not defined as undefined first, so V8 keeps its numeric representation.
  tsconfigRaw: { compilerOptions: { useDefineForClassFields: false, verbatimModuleSyntax: true } },
  packages: 'external',
  plugins: [inlineNodePlatform],
  define: { LANEPACK_VERSION: JSON.stringify(manifest.version) },
} satisfies BuildOptions;

/** The comment that a bundle needs if it includes the code of a package. */
export const createLicenseNotice = (packageName: string): string =>
  `/* This file includes ${packageName}.\n\n${readFileSync(`node_modules/${packageName}/LICENSE`)}*/`;

/** With `shareCore`, the largest file is the core. */
export const findCoreChunk = (files: readonly OutputFile[]): OutputFile =>
  files.reduce((largest, file) => (file.text.length > largest.text.length ? file : largest));
