import { join } from 'node:path';

import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { bundleCore, MAX_CORE_BUNDLE_BYTES, measureGzippedSize } from '../../bench/browser/bundle.ts';
import { runShell } from '../package/shell.js';
import { app, createImportMap, expected, getExpectedResult, tools, visitPage } from './page.js';

const STRICT_CSP = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; require-trusted-types-for 'script'";

const getResult = (page) => page.evaluate(() => globalThis.result);

async function bundle(options) {
  const { outputFiles, warnings } = await build({ absWorkingDir: app, bundle: true, write: false, ...options });
  expect(warnings).toEqual([]);
  return outputFiles[0].text;
}

const createPage = (script) => ({ '/index.html': '<script src="/bundle.js"></script>', '/bundle.js': script });

test('the expected results come from the native addon', () => {
  expect(expected.isa).not.toBe('wasm');
});

test('esbuild with no options', async () => {
  const files = createPage(await bundle({ entryPoints: ['page.js'] }));
  expect(await visitPage('/', { files }, getResult)).toEqual(getExpectedResult(false));
});

test('esbuild with the options that rewrite functions, on every encoding', async () => {
  const files = createPage(await bundle({ entryPoints: ['page.js'], minify: true, keepNames: true, target: 'es2020' }));
  expect(await visitPage('/?samples', { files }, getResult)).toEqual(getExpectedResult(true));
});

test('esbuild with code splitting sets up WebAssembly before the library loads', async () => {
  const contents = "globalThis.result = import('lanepack/io').then(() => import('lanepack')).then(({ isa }) => isa())";
  const stdin = { contents, resolveDir: app };
  await build({ stdin, bundle: true, splitting: true, format: 'esm', outdir: join(app, 'split') });
  const files = { '/index.html': '<script type="module" src="/split/stdin.js"></script>' };
  expect(await visitPage('/', { files }, getResult)).toBe('wasm');
});

test('Vite with no configuration', async () => {
  const output = runShell(`node ${join(tools, 'vite/bin/vite.js')} build --base /dist/ 2>&1`, { cwd: app });
  expect(output).not.toMatch(/externalized|error/i);
  expect(await visitPage('/dist/', {}, getResult)).toEqual(getExpectedResult(false));
});

test("Vite's development server", async () => {
  const { createServer } = await import(join(tools, 'vite/dist/node/index.js'));
  const vite = await createServer({ root: app, logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
  try {
    await vite.listen();
    const loadPage = async (page) => (await page.goto(vite.resolvedUrls.local[0])) && getResult(page);
    expect(await visitPage('/blank.html', { files: { '/blank.html': '' } }, loadPage)).toEqual(
      getExpectedResult(false),
    );
  } finally {
    await vite.close();
  }
});

test('a module script with no bundler, in a page without SharedArrayBuffer', async () => {
  const files = { '/index.html': `${createImportMap()}<script type="module" src="/page.js"></script>` };
  await visitPage('/', { files }, async (page) => {
    expect(await page.evaluate('typeof SharedArrayBuffer')).toBe('undefined');
    expect(await getResult(page)).toEqual(getExpectedResult(false));
  });
});

test('a Content-Security-Policy without unsafe-eval gets one violation', async () => {
  const listener = `globalThis.violations = [];
    addEventListener('securitypolicyviolation', (event) => violations.push(event.effectiveDirective));`;
  const files = createPage(listener + (await bundle({ entryPoints: ['page.js'], minify: true })));
  await visitPage('/?samples', { files, headers: { 'content-security-policy': STRICT_CSP } }, async (page) => {
    expect(await getResult(page)).toEqual(getExpectedResult(true));
    expect(await page.evaluate(() => globalThis.violations)).toHaveLength(1);
  });
});

test('a Web Worker', async () => {
  const script = "globalThis.result = new Promise((resolve) => new Worker('/w.js').onmessage = (e) => resolve(e.data))";
  const files = { ...createPage(script), '/w.js': await bundle({ entryPoints: ['worker.js'] }) };
  expect(await visitPage('/', { files }, getResult)).toEqual(getExpectedResult(false));
});

test(`the core bundle with its WebAssembly is at most ${MAX_CORE_BUNDLE_BYTES} bytes after gzip`, async () => {
  expect(measureGzippedSize(await bundleCore(app))).toBeLessThanOrEqual(MAX_CORE_BUNDLE_BYTES);
});
