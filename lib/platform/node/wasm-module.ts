import { packageRoot } from './package.ts';

const getWasmPath = (): string => `${packageRoot}prebuilds/lanepack.wasm`;

/** A clone has the module only after `npm run build:wasm`. */
export const hasWasmModule = (): boolean => process.getBuiltinModule('node:fs').existsSync(getWasmPath());

export const loadWasmModule = (): WebAssembly.Module =>
  new WebAssembly.Module(process.getBuiltinModule('node:fs').readFileSync(getWasmPath()));
