// Reads the zstd of other formats with the reference decoder, as WebAssembly.
import { runtime } from './runtime.ts';

interface ZstdExports {
  readonly memory: WebAssembly.Memory;
  malloc(byteLength: number): number;
  free(address: number): void;
  ZSTD_decompress(output: number, capacity: number, input: number, inputLength: number): number;
}

/** An instance's memory never shrinks, so a larger one is left to the garbage collector. */
const MAX_KEPT_MEMORY_BYTES = 32 << 20;
const MAX_ALLOCATION_BYTES = 2 ** 31 - 1;

let zstdModule: WebAssembly.Module | undefined;
let idleInstance: ZstdExports | undefined;

function takeInstance(): ZstdExports {
  zstdModule ??= (runtime.loadZstdModule as () => WebAssembly.Module)();
  const imports = { env: { emscripten_notify_memory_growth: () => {} } };
  const instance = idleInstance ?? (new WebAssembly.Instance(zstdModule, imports).exports as unknown as ZstdExports);
  idleInstance = undefined;
  return instance;
}

/** Throws if the data is corrupt, or if the result would exceed `maxByteLength`. */
export function decompressZstd(input: Uint8Array, maxByteLength: number): Uint8Array {
  const zstd = takeInstance();
  const byteLength = input.length + maxByteLength;
  const inputAddress = byteLength <= MAX_ALLOCATION_BYTES ? zstd.malloc(byteLength) : 0;
  if (inputAddress === 0) throw new RangeError(`zstd cannot allocate ${byteLength} bytes in WebAssembly`);
  new Uint8Array(zstd.memory.buffer).set(input, inputAddress);
  const outputAddress = inputAddress + input.length;
  const result = zstd.ZSTD_decompress(outputAddress, maxByteLength, inputAddress, input.length);
  // ZSTD_decompress allocates its context, which can grow the memory and detach any earlier view.
  const memory = new Uint8Array(zstd.memory.buffer);
  const output = memory.slice(outputAddress, outputAddress + Math.max(result, 0));
  zstd.free(inputAddress);
  if (memory.length <= MAX_KEPT_MEMORY_BYTES) idleInstance = zstd;
  if (result >= 0) return output;
  throw new Error(`zstd error ${-result}`);
}
