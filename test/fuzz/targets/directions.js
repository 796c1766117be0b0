// Checks the direction that each operation declares for each buffer. WebAssembly copies an array outside its memory only
// in that direction, so a wrong one loses a write, or returns the bytes of an earlier call.
import { deepStrictEqual } from 'node:assert/strict';
import { loadKernels } from '../../../lib/platform/node/kernels.ts';
import { hasWasmModule } from '../../../lib/platform/node/wasm-module.ts';
import { Staging } from '../../../lib/platform/wasm/staging.ts';
import { callWithExactBuffers, recordCalls } from '../calls.js';
import { mutateCall, pickCall } from '../mutate-call.js';
import { watch } from '../sites.js';

/** Values of `Access` in native/binding/access.h. */
const [WORKSPACE, OVERWRITE] = [0, 2];
const RESIDENT_BYTES = 16 << 20;

const kernels = hasWasmModule() ? loadKernels('wasm').kernels : undefined;
const residentMemory = kernels?.allocateKernelMemory(RESIDENT_BYTES);
const recorded = kernels && Object.entries(await recordCalls());
Error.stackTraceLimit = 0;

/** For each ArrayBuffer, how it was last mapped. */
const accesses = new WeakMap();
watch(Staging.prototype, 'map', (_, [buffer, , , , access]) => accesses.set(buffer, access));
let comparedCount = 0;

/** Copies the arrays into the module's memory, where a kernel works on them in place. */
function copyToResidentMemory(args) {
  let byteOffset = 0;
  return args.map((arg) => {
    if (typeof arg === 'number') return arg;
    const copy = residentMemory.subarray(byteOffset, byteOffset + arg.length);
    copy.set(arg);
    byteOffset += (arg.length + 63) & ~63;
    return copy;
  });
}

function compareWithResident(name, args) {
  const residentArgs = copyToResidentMemory(args);
  const [expected, actual] = [residentArgs, args].map((list) => kernels.operations[name](...list));
  deepStrictEqual(actual, expected, `${name} returns another result on copies`);
  for (const [index, arg] of args.entries()) {
    const access = accesses.get(arg.buffer);
    const isUnspecified = access === WORKSPACE || (access === OVERWRITE && actual === false);
    if (typeof arg !== 'number' && !isUnspecified && Buffer.compare(arg, residentArgs[index]) !== 0)
      throw new Error(`${name} leaves other bytes in a copy of argument ${index}, whose access is ${access}`);
  }
  comparedCount++;
}

export function runCase(rng) {
  if (!kernels) return;
  const [name, calls] = rng.pickRandom(recorded);
  const operation = kernels.operations[name];
  const call = mutateCall(pickCall(operation, calls, rng), rng);
  // This finds the sizes of the arrays. It runs on clones, so that they keep their contents.
  const runOnClones = (...args) => operation(...args.map((arg) => arg.slice?.() ?? arg));
  const { args } = callWithExactBuffers(runOnClones, call, rng.oneIn(3) ? rng.randomInt(16) : 0);
  if (args?.reduce((total, { length = 0 }) => total + length + 64, 0) <= RESIDENT_BYTES)
    compareWithResident(name, args);
}

export const finish = () => (kernels ? `${comparedCount} calls were compared` : 'there is no WebAssembly module');
