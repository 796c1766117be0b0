import { gzipSync } from 'node:zlib';
import { type BuildOptions, build } from 'esbuild';
import { ROOT } from '../cache.ts';

export const MAX_CORE_BUNDLE_BYTES = 250_000;

export async function bundleForBrowser(options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({ absWorkingDir: ROOT, bundle: true, format: 'esm', ...options, write: false });
  return outputFiles[0].text;
}

/** What a page ships for the core functions, with the WebAssembly. `lanepack` is resolved from `resolveDir`. */
export const bundleCore = (resolveDir = ROOT): Promise<string> =>
  bundleForBrowser({
    stdin: { contents: "export { compress, decompress, open } from 'lanepack';", resolveDir },
    minify: true,
  });

export const measureGzippedSize = (bundle: string): number => gzipSync(bundle).length;
