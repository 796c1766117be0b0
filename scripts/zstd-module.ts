import { readFileSync } from 'node:fs';

/**
 * The reference zstd decoder as WebAssembly, from the package zstddec. That package's own loader is asynchronous and
 * fetches a data URL, which a Content-Security-Policy and workerd forbid.
 */
export function readZstdModule(): Buffer {
  const source = readFileSync(new URL(import.meta.resolve('zstddec')), 'utf8');
  const [base64] = /AGFzbQ[\w+/=]+/.exec(source) ?? [];
  if (base64) return Buffer.from(base64, 'base64');
  throw new Error('zstddec has 0 embedded WebAssembly modules, expected 1');
}
