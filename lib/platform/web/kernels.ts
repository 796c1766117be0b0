import type { Kernels } from '../types.ts';
import { createWasmKernels } from '../wasm/kernels.ts';
import { runtime } from './runtime.ts';

export const loadKernels = (): { isa: 'wasm'; kernels: Kernels } => ({
  isa: 'wasm',
  kernels: createWasmKernels(runtime.wasmModule as WebAssembly.Module),
});

export const listIsas = (): 'wasm'[] => ['wasm'];
