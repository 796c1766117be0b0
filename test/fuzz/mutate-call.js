// Generates and mutates the arguments of an operation, in the form of calls.js.
import { callWithExactBuffers } from './calls.js';

function generateBytes({ randomInt, pickRandom, mutateNumber, random }) {
  const ArrayType = pickRandom([Uint8Array, Uint16Array, Uint32Array, Uint32Array, Float32Array, Float64Array]);
  const [step, limit] = [mutateNumber(4), mutateNumber(256)];
  const getValue = pickRandom([
    (i) => i * step,
    (i) => (i + 1) * step,
    () => randomInt(limit),
    () => randomInt(limit) / 100,
    () => random() * 2 ** 32,
    () => -1,
  ]);
  return new Uint8Array(ArrayType.from({ length: pickRandom([1, 40, 1100]) }, (_, i) => getValue(i)).buffer);
}

/** Appends an argument of the type that a TypeError names, and regenerates a recent number after a RangeError. */
function generateCall(operation, rng) {
  const { pickRandom, mutateNumber, randomInt } = rng;
  const generateNumber = () =>
    pickRandom([pickRandom([1, 2, 4, 8]), randomInt(2), mutateNumber(8), mutateNumber(1024)]);
  const call = [];
  for (let attempt = 0; attempt < 80; attempt++) {
    const { error } = callWithExactBuffers(operation, call, 0);
    if (!error) return call;
    const index = call.findLastIndex((arg, i) => typeof arg === 'number' && (i === 0 || randomInt(3) > 0));
    if (error instanceof TypeError)
      call.push(/typed array/.test(error.message) ? generateBytes(rng) : generateNumber());
    else if (index >= 0) call[index] = generateNumber();
  }
  return call;
}

function mutateArgument(arg, rng) {
  if (typeof arg === 'number')
    return rng.oneIn(12) ? rng.pickRandom([rng.randomHugeNumber(), -1, 0.5, NaN, Infinity]) : rng.mutateNumber(arg);
  if (arg.length === 0 || rng.oneIn(4)) return generateBytes(rng);
  const bytes = arg.slice();
  for (let count = 1 + rng.randomInt(3); count > 0; count--)
    rng.mutateBytes(bytes.subarray(0, rng.pickRandom([64, 2048, Infinity])));
  return bytes;
}

/** Returns one of `recordedCalls`, or a generated call. */
export const pickCall = (operation, recordedCalls, rng) =>
  recordedCalls.length > 0 && !rng.oneIn(5) ? rng.pickRandom(recordedCalls) : generateCall(operation, rng);

/** Returns a copy of `call` with up to three arguments changed. */
export function mutateCall(call, rng) {
  const mutated = [...call];
  for (let count = call.length && rng.randomInt(4); count > 0; count--) {
    const index = rng.randomInt(call.length);
    mutated[index] = mutateArgument(mutated[index], rng);
  }
  return mutated;
}
