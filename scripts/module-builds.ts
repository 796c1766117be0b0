// The builds that are plain ES modules, for users' bundlers and for runtimes other than Node.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { basename, posix, resolve } from 'node:path';
import { constants, zstdCompressSync } from 'node:zlib';
import { type BuildOptions, build, type Plugin, type TransformOptions, transform } from 'esbuild';
import {
  createLicenseNotice,
  entryPoints,
  findCoreChunk,
  inlineNodePlatform,
  inlinePlatform,
  type OutputFile,
  shareCore,
  sharedOptions,
} from './bundle-options.ts';
import { hookConstructors } from './hook-constructors.ts';
import { readZstdModule } from './zstd-module.ts';

const WASM_PATH = 'prebuilds/lanepack.wasm';
const VARIANTS_DIRECTORY = 'lib/platform/variants';

/** The code of every web runtime. It is inside dist/browser, so that a site can serve that directory alone. */
const WEB_DIRECTORY = 'dist/browser/lib';

const ZSTD_PATH = 'dist/zstd.wasm';
const ZSTD_ENTRY_POINTS = ['arrow.js', 'parquet.js'];

/** Each is an export condition, and has the files `set-up-NAME.ts` and `set-up-zstd-NAME.ts` among the variants. */
const WEB_RUNTIMES = ['browser', 'workerd', 'edge-light'];

const hasWasm = existsSync(WASM_PATH);

const excludeEntryPoints = (...names: string[]): string[] =>
  entryPoints.filter((path) => !names.includes(basename(path, '.ts')));

/** After gzip, base64 of the module itself would be nearly twice as large. The string is empty without a module. */
function createModuleString(fileName: string, wasm: Buffer | undefined, notice = ''): OutputFile {
  const params = { [constants.ZSTD_c_compressionLevel]: 19 };
  const base64 = wasm ? zstdCompressSync(wasm, { params }).toString('base64') : '';
  return { path: resolve(WEB_DIRECTORY, fileName), text: `export default '${base64}';\n${notice}` };
}

/** The files that the specifiers of variants/specifiers.d.ts stand for. */
const WASM_IMPORTS: Record<string, string> = {
  'lanepack:wasm-string': `${WEB_DIRECTORY}/wasm-string.js`,
  'lanepack:wasm-file': WASM_PATH,
  'lanepack:wasm-file?module': `${WASM_PATH}?module`,
  'lanepack:zstd-string': `${WEB_DIRECTORY}/zstd-string.js`,
  'lanepack:zstd-file': ZSTD_PATH,
  'lanepack:zstd-file?module': `${ZSTD_PATH}?module`,
};

const getSpecifier = (directory: string, path: string): string =>
  posix.relative(directory, path).replace(/^(?!\.)/, './');

const linkWasm = (outputDirectory: string): Plugin => ({
  name: 'link-wasm',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^lanepack:/ }, ({ path }) => ({
      path: getSpecifier(outputDirectory, WASM_IMPORTS[path]),
      external: true,
    })),
});

/** Each key is a file in lib/platform/node, and its value the variant that is bundled instead. */
const replaceNodeModules = (variants: Record<string, string>): Plugin => ({
  name: 'replace-node-modules',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      const name = Object.keys(variants).find((key) => resolve('lib/platform/node', key) === resolve(resolveDir, path));
      return name ? { path: resolve(VARIANTS_DIRECTORY, variants[name]) } : undefined;
    }),
});

/** Of the packages that esbuild's comments in `code` name. */
function listLicenseNotices(code: string): string[] {
  const packageNames = new Set(code.match(/(?<=^\/\/ (?:.*\/)?node_modules\/)[^/]+(?!.*node_modules)/gm));
  return Array.from(packageNames, createLicenseNotice);
}

async function buildModules(outdir: string, options: BuildOptions, minify: TransformOptions): Promise<OutputFile[]> {
  const { outputFiles } = await build({
    ...sharedOptions,
    ...options,
    outdir,
    entryNames: '[name]',
    write: false,
    splitting: true,
    format: 'esm',
    plugins: [...(options.plugins ?? []), shareCore, linkWasm(outdir)],
  });
  const coreChunk = findCoreChunk(outputFiles);
  return Array.fromAsync(outputFiles, async (file) => {
    const source = file === coreChunk ? await hookConstructors(file.text) : file.text;
    const { code } = await transform(source, { format: 'esm', ...minify });
    return { path: file.path, text: code + listLicenseNotices(file.text).join('\n') };
  });
}

/** For a bundler that targets Node. `coreFileName` identifies the installed package whose addon this build may use. */
export function buildServerModules(coreFileName: string): Promise<OutputFile[]> {
  const variants = { 'package.ts': 'optional-package.ts', 'wasm-module.ts': 'embedded-module.ts' };
  const options = {
    entryPoints: excludeEntryPoints('worker'),
    plugins: [inlineNodePlatform, replaceNodeModules(variants)],
    define: { ...sharedOptions.define, LANEPACK_CORE_FILE: JSON.stringify(coreFileName) },
  };
  return buildModules('dist/server', options, { minifyWhitespace: true });
}

const listExportNames = (code: string): string[] => /export\{(.*?)\}/.exec(code)?.[1].match(/[\w$]+(?=,|$)/g) ?? [];

/** An entry point of one runtime: it sets up the WebAssembly module, and then loads `shared`. */
function createWebEntryPoint(runtime: string, shared: OutputFile): OutputFile {
  const name = basename(shared.path);
  // Without the module, the browser's set-up gives an error that says how to build it.
  const setUpFiles = [`set-up-${hasWasm ? runtime : 'browser'}.js`];
  if (ZSTD_ENTRY_POINTS.includes(name)) setUpFiles.push(`set-up-zstd-${runtime}.js`);
  const [code, ...setUps] = [name, ...setUpFiles].map((file) =>
    getSpecifier(`dist/${runtime}`, `${WEB_DIRECTORY}/${file}`),
  );
  // Vercel's bundlers make the import of a .wasm file asynchronous, and a second static import would not wait for it.
  const exportStatement =
    runtime === 'edge-light'
      ? `export const { ${listExportNames(shared.text).join(', ')} } = await import('${code}');`
      : `export * from '${code}';`;
  const imports = setUps.map((setUp) => `import '${setUp}';\n`).join('');
  return { path: resolve('dist', runtime, name), text: `${imports}${exportStatement}\n` };
}

/** A page may load these files as they are, so they are minified and include their dependencies. */
export async function buildWebModules(): Promise<OutputFile[]> {
  const paths = excludeEntryPoints('worker', 'duckdb');
  const options: BuildOptions = {
    platform: 'browser',
    target: 'esnext',
    packages: 'bundle',
    entryPoints: [...paths, ...globSync(`${VARIANTS_DIRECTORY}/set-up-*.ts`)],
    plugins: [inlinePlatform('lib/platform/web.ts')],
  };
  const files = await buildModules(WEB_DIRECTORY, options, { minify: true });
  const shared = files.filter((file) => paths.some((path) => basename(path, '.ts') === basename(file.path, '.js')));
  const zstd = readZstdModule();
  return [
    ...files,
    ...WEB_RUNTIMES.flatMap((runtime) => shared.map((file) => createWebEntryPoint(runtime, file))),
    createModuleString('wasm-string.js', hasWasm ? readFileSync(WASM_PATH) : undefined),
    createModuleString('zstd-string.js', zstd, createLicenseNotice('zstddec')),
    { path: resolve(ZSTD_PATH), text: '', binary: zstd },
  ];
}
