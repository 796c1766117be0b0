// Records and replays addon calls. A recorded call is a list of numbers, and of a Uint8Array for each buffer argument.
import { operations } from '../../lib/addon/load.ts';
import { listIsas, loadKernels } from '../../lib/platform/node/kernels.ts';
import { interpretCommands } from '../support/interpret-commands.js';
import { createAllReaders } from '../support/readers.js';
import { createSamples } from '../support/samples.js';

/** The operations of each instruction set of this CPU. */
export const isas = listIsas().map((isa) => loadKernels(isa).kernels.operations);

const MAX_CALLS_PER_KIND = 12;
const MAX_RECORDED_BYTES = 300_000;

/** Replaces each pair of array and byte offset with a copy of its bytes. */
function copyArguments(args) {
  return args.flatMap((arg, i) => {
    if (ArrayBuffer.isView(args[i - 1])) return [];
    if (!ArrayBuffer.isView(arg)) return [arg];
    const length = Math.min(MAX_RECORDED_BYTES, arg.byteLength - args[i + 1]);
    return [new Uint8Array(arg.buffer, arg.byteOffset + args[i + 1], length).slice()];
  });
}

/** Returns a sample of each operation's calls, recorded while the library writes and reads the samples. */
export async function recordCalls() {
  const { runCommands, ...originals } = operations;
  // The operations in a command list are recorded too. The list itself has its own target.
  operations.runCommands = interpretCommands;
  const calls = Object.fromEntries(Object.keys(originals).map((name) => [name, []]));
  const callCounts = new Map();
  for (const [name, operation] of Object.entries(originals)) {
    operations[name] = (...args) => {
      // The first argument is often a byte width. Only calls whose count is a power of two are kept.
      const kind = `${name} ${args[0] <= 8 && args[0]}`;
      const count = (callCounts.get(kind) ?? 0) + 1;
      callCounts.set(kind, count);
      if (count < 2 ** MAX_CALLS_PER_KIND && (count & (count - 1)) === 0) calls[name].push(copyArguments(args));
      return operation(...args);
    };
  }
  for (const { bytes } of createSamples()) for (const read of Object.values(createAllReaders(bytes))) await read();
  Object.assign(operations, originals, { runCommands });
  if (calls.decodePartitionTree.length === 0) throw new Error('No call of the addon was recorded');
  return calls;
}

const MAX_BUFFER_BYTES = 4 << 20;

/** Allocates exactly `offset + size` bytes, so that the sanitizer's redzone starts right after the data. */
function allocateExact(size, contents, offset) {
  const array = new Uint8Array(new ArrayBuffer(offset + size));
  array.set(contents.subarray(0, size), offset);
  for (let filled = contents.length; filled > 0 && filled < size; filled *= 2)
    array.copyWithin(offset + filled, offset, offset + filled);
  return array;
}

/**
 * Starts with empty buffers, and grows each to the size that the binding requires. Returns `{ args }` if the kernel
 * ran, and otherwise the binding's `{ error }`.
 */
export function callWithExactBuffers(operation, call, offset) {
  const args = call.flatMap((arg) => (typeof arg === 'number' ? [arg] : [allocateExact(0, arg, offset), offset]));
  const contents = call.flatMap((arg) => (typeof arg === 'number' ? [arg] : [arg, offset]));
  for (;;) {
    try {
      operation(...args);
      return { args };
    } catch (error) {
      if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
      const [, index, size] = error.message.match(/argument (\d+) needs (\d+) bytes/) ?? [];
      if (!(size <= MAX_BUFFER_BYTES && ArrayBuffer.isView(args[index]) && size > args[index].length - offset))
        return { error: error };
      args[index] = allocateExact(Number(size), contents[index], offset);
    }
  }
}
