// Selects the kernels: those that LANEPACK_ISA names, or the addon's fastest, or WebAssembly if no addon loads.
import type { Kernels } from '../types.ts';
import { createWasmKernels } from '../wasm/kernels.ts';
import { type Addon, loadAddon } from './addon.ts';
import { emitWarning } from './event-loop.ts';
import { allocateUninitialized } from './memory.ts';
import { hasWasmModule, loadWasmModule } from './wasm-module.ts';

/** The instruction sets that can run here, fastest first. */
export function listIsas(): string[] {
  const addon = loadAddon();
  return [...(addon instanceof Error ? [] : Object.keys(addon)), ...(hasWasmModule() ? ['wasm'] : [])];
}

function selectDefaultIsa(): string {
  const addon = loadAddon();
  if (!(addon instanceof Error)) return Object.keys(addon)[0];
  if (!hasWasmModule()) throw addon;

  emitWarning(`${addon.message}. Until then it uses WebAssembly, which is slower.`, 'LANEPACK_WASM_FALLBACK');
  return 'wasm';
}

function checkRequestedIsa(requested: string): string {
  const isa = requested.toLowerCase();
  if (isa === 'wasm' && hasWasmModule()) return isa;
  if (isa === 'wasm')
    throw new Error(
      `LANEPACK_ISA is '${requested}', but this build has no WebAssembly module. Run \`npm run build:wasm\`.`,
    );
  const addon = loadAddon();
  if (addon instanceof Error) throw addon;
  if (Object.keys(addon).includes(isa)) return isa;
  throw new Error(`LANEPACK_ISA is '${requested}', but this CPU can run only: ${listIsas().join(', ')}`);
}

let selectedIsa: string | undefined;

export function getSelectedIsa(): string {
  const requested = process.env.LANEPACK_ISA;
  selectedIsa ??= requested ? checkRequestedIsa(requested) : selectDefaultIsa();
  return selectedIsa;
}

export function loadKernels(isa = getSelectedIsa()): { isa: string; kernels: Kernels } {
  if (isa === 'wasm') return { isa, kernels: createWasmKernels(loadWasmModule()) };
  return { isa, kernels: { operations: (loadAddon() as Addon)[isa], allocateKernelMemory: allocateUninitialized } };
}
