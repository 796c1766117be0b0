// Fuzzes every operation of the addon, on every instruction set of this CPU. Arguments are mutations of recorded calls,
// or are generated from the operation's error messages, so a new operation needs no entry here.
import { callWithExactBuffers, isas, recordCalls } from '../calls.js';
import { mutateCall, pickCall } from '../mutate-call.js';

const recorded = await recordCalls();
const names = Object.keys(recorded);
const runCounts = Object.fromEntries(names.map((name) => [name, 0]));
Error.stackTraceLimit = 0;

const detached = new Uint8Array(64);
structuredClone(detached.buffer, { transfer: [detached.buffer] });
const INVALID_ARGUMENTS = [
  undefined,
  null,
  '8',
  8n,
  {},
  [1],
  () => 1,
  new ArrayBuffer(64),
  new DataView(new ArrayBuffer(64)),
  detached,
  new Float64Array(0),
  new Uint8Array(new SharedArrayBuffer(64)),
];

/** Uses the recorded arrays, and replaces one argument by an invalid one. */
function callWithInvalidArgument(operation, call, { pickRandom, randomInt }) {
  const args = call.flatMap((arg) => (typeof arg === 'number' ? [arg] : [arg.slice(), 0]));
  args[randomInt(args.length)] = pickRandom(INVALID_ARGUMENTS);
  try {
    operation(...args);
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
  }
}

export function runCase(rng) {
  const name = rng.pickRandom(names);
  const operation = rng.pickRandom(isas)[name];
  const call = pickCall(operation, recorded[name], rng);
  if (rng.oneIn(20)) return callWithInvalidArgument(operation, call, rng);
  if (callWithExactBuffers(operation, mutateCall(call, rng), rng.oneIn(3) ? rng.randomInt(16) : 0).args)
    runCounts[name]++;
}

export function finish(cases) {
  const leastRun = names.reduce((a, b) => (runCounts[b] < runCounts[a] ? b : a));
  if (cases >= 50 * names.length && runCounts[leastRun] === 0)
    throw new Error(`No case passed the argument checks of ${leastRun}`);
  const unrecorded = names.filter((name) => recorded[name].length === 0);
  return `each of ${names.length} kernels ran at least ${runCounts[leastRun]} times (only on generated calls: ${unrecorded.join(', ') || 'none'})`;
}
