// The WebAssembly module as a string in the code, so that it needs no loader, no request and no `await`.
import base64 from 'lanepack:wasm-string';
import { decompressOwnZstd } from '#platform';

export const hasWasmModule = (): boolean => base64 !== '';

export function loadWasmModule(): WebAssembly.Module {
  if (hasWasmModule()) return new WebAssembly.Module(decompressOwnZstd(Uint8Array.fromBase64(base64)));
  throw new Error(
    'This build of lanepack has no WebAssembly module. In its repository, run `npm run build:wasm && npm run build:js`',
  );
}
