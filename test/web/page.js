import { afterAll, inject } from 'vitest';
import { launchChromium, SOFTWARE_WEBGPU_FLAGS, startFileServer } from '../../bench/harness/chromium.ts';

export const { app, expected, tools } = inject('fixtures');

/** What the probe returns on WebAssembly. */
export const getExpectedResult = (hasSamples) => ({
  isa: 'wasm',
  checks: expected.checks,
  samples: hasSamples ? expected.samples : {},
});

let browser;
afterAll(async () => (await browser)?.close());

/** Opens `path` on a server of the app, and returns the result of `inspectPage`. An uncaught error in the page fails. */
export async function visitPage(path, serverOptions, inspectPage) {
  browser ??= launchChromium(SOFTWARE_WEBGPU_FLAGS);
  await using server = await startFileServer({ directory: app, ...serverOptions });
  await using page = await (await browser).newPage();
  const { promise: failure, reject } = Promise.withResolvers();
  page.on('pageerror', reject);
  return await Promise.race([failure, page.goto(server.origin + path).then(() => inspectPage(page, server))]);
}

/** Maps each entry point to its file, as a page without a bundler does. */
export function createImportMap() {
  const names = ['schemes', 'encodings', 'io', 'arrow', 'csv', 'parquet', 'vortex', 'gpu'];
  const directory = '/node_modules/lanepack/dist/browser';
  const entries = names.map((name) => [`lanepack/${name}`, `${directory}/${name}.js`]);
  const imports = { lanepack: `${directory}/index.js`, ...Object.fromEntries(entries) };
  return `<script type="importmap">${JSON.stringify({ imports })}</script>`;
}

/** Runs `action` in a page whose `import` finds the entry points. It is passed as text, so it must not use its closure. */
export const evaluateInPage = (action) =>
  visitPage('/', { files: { '/index.html': createImportMap() } }, (page) =>
    page.evaluate(`(${action})((specifier) => import(specifier))`),
  );
