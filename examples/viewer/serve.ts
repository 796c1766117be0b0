// npm run viewer: bundles the viewer and serves it on 127.0.0.1. Paths are relative to the root of the repository.
import { existsSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { startFileServer } from '../../bench/harness/file-server.ts';

const WASM_PATH = 'prebuilds/lanepack.wasm';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self'",
  'connect-src http: https:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

if (!existsSync(WASM_PATH)) {
  console.error(
    `The viewer needs the WebAssembly build, but ${WASM_PATH} is missing. Run \`npm run build:wasm\` first.`,
  );
  process.exit(1);
}

const { outputFiles } = await build({
  entryPoints: ['examples/viewer/src/main.ts', 'examples/viewer/src/style.css'],
  outdir: '/',
  bundle: true,
  format: 'esm',
  write: false,
});
const [script, styles] = outputFiles.map(({ contents }) => contents);
const { origin } = await startFileServer({
  files: { '/index.html': readFileSync('examples/viewer/index.html'), '/main.js': script, '/style.css': styles },
  headers: { 'content-security-policy': CONTENT_SECURITY_POLICY, 'x-content-type-options': 'nosniff' },
});
console.log(`The viewer is at ${origin}/ (Ctrl+C stops it)`);
