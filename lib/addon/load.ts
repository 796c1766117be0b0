import { listIsas, loadKernels } from '#platform';

export type Isa = 'avx512' | 'avx2' | 'neon' | 'portable' | 'wasm';

const { isa: selectedIsa, kernels } = loadKernels();

/** Fastest first. */
export const listAvailableIsas = (): Isa[] => listIsas() as Isa[];

/** The instruction set in use. */
export const isa = (): Isa => selectedIsa as Isa;

/** Untyped: each family of kernels declares its part in a file beside this one. */
export const operations: unknown = kernels.operations;

export const { allocateKernelMemory } = kernels;
