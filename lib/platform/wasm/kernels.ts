// The operations of the WebAssembly module, with the interface of the addon's.
//
// The library holds views of the main instance's memory, which growing would detach, so that memory has a fixed size. An
// operation whose copies do not fit it continues in a second instance, of which nothing holds a view between calls.
import type { Kernels } from '../types.ts';
import { KernelInstance } from './instance.ts';
import { LinearMemory, MEMORY_FULL } from './linear-memory.ts';

const MAIN_MEMORY_BYTES = 40 << 20;
/** The part of it for `allocateKernelMemory`. */
const RESIDENT_BYTES = 20 << 20;

export function createWasmKernels(module: WebAssembly.Module): Kernels {
  const memory = new LinearMemory(MAIN_MEMORY_BYTES, false);
  const main = new KernelInstance(module, memory, RESIDENT_BYTES);
  let largeReference: WeakRef<KernelInstance> | undefined;

  function continueInLargeInstance(name: string, args: unknown[]): unknown {
    const large = largeReference?.deref() ?? new KernelInstance(module, new LinearMemory(MAIN_MEMORY_BYTES, true), 0);
    largeReference = new WeakRef(large);
    return large.run(large.functions[name], args, main.commandCount - 1);
  }

  const operations: Record<string, (...args: unknown[]) => unknown> = { populatePagesAsync: () => undefined };
  for (const [name, operation] of Object.entries(main.functions)) {
    operations[name] = (...args) => {
      try {
        return main.run(operation, args, 0);
      } catch (error) {
        if (error !== MEMORY_FULL) throw error;
        return continueInLargeInstance(name, args);
      }
    };
  }

  let usedBytes = 0;
  function allocateKernelMemory(byteLength: number): Uint8Array<ArrayBuffer> {
    if (usedBytes + byteLength > RESIDENT_BYTES)
      throw new RangeError(
        `The library needs ${usedBytes + byteLength} bytes of kernel memory, but has ${RESIDENT_BYTES}`,
      );
    const array = new Uint8Array(memory.buffer, main.heapAddress + usedBytes, byteLength);
    usedBytes += (byteLength + 63) & ~63;
    return array;
  }

  // V8 stores an object that has gained so many keys as a hash table, and the copy has a hidden class.
  return { operations: { ...operations }, allocateKernelMemory };
}
