// Runs kernels while another thread changes an input in shared memory. This finds an index that is read once for the
// bounds check and again for its use. A failure depends on timing, so it may take several runs to reproduce.
import { MessageChannel, Worker } from 'node:worker_threads';
import { callWithExactBuffers, isas, recordCalls } from '../calls.js';

const RACE_MS = 2;

const recorded = Object.entries(await recordCalls()).filter(([, calls]) => calls.length > 0);
const { port1, port2 } = new MessageChannel();
const passes = new Int32Array(new SharedArrayBuffer(4));
const options = { workerData: { port: port2, passes }, transferList: [port2], execArgv: [] };
new Worker(new URL('../mutator-worker.js', import.meta.url), options).unref();
port1.unref();
let racedCount = 0;

function copyToSharedMemory(array) {
  const copy = new Uint8Array(new SharedArrayBuffer(array.length));
  copy.set(array);
  return copy;
}

/** The arrays that a call does not write. Outputs are private to lanepack, so no other thread can change them. */
function findInputIndices(operation, args) {
  const isUnchanged = (index) =>
    [0x00, 0xff].every((flip) => {
      const before = args[index].map((byte) => byte ^ flip);
      const trial = args.map((arg, i) => (i === index ? before.slice() : (arg.slice?.() ?? arg)));
      callIgnoringRangeError(operation, trial);
      return Buffer.compare(before, trial[index]) === 0;
    });
  return args.flatMap((arg, i) => (arg.length > 0 && isUnchanged(i) ? [i] : []));
}

function callIgnoringRangeError(operation, args) {
  try {
    operation(...args);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

export function runCase({ pickRandom, randomInt }) {
  const [name, calls] = pickRandom(recorded);
  const operation = pickRandom(isas)[name];
  const { args } = callWithExactBuffers(operation, pickRandom(calls), 0);
  const index = args && pickRandom(findInputIndices(operation, args));
  if (index === undefined) return;
  const array = copyToSharedMemory(args[index]);
  const byteOffsets = Array.from({ length: pickRandom([1, 4, 64]) }, () => randomInt(array.length));
  port1.postMessage({ array, byteOffsets: byteOffsets, mask: pickRandom([0xff, 0x80, 0x7f, 1 + randomInt(255)]) });
  const [first, start] = [Atomics.load(passes, 0), performance.now()];
  while (performance.now() - start < RACE_MS) callIgnoringRangeError(operation, args.with(index, array));
  if (Atomics.load(passes, 0) !== first) racedCount++;
}

export const finish = () => `the other thread ran during ${racedCount}`;
