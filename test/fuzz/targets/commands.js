// The command lists that decode real arrays, with words and buffers changed, on one thread and on several.
import { operations } from '../../../lib/addon/load.ts';
import { compress, decompress } from '../../../lib/index.ts';
import { createRandom, NUMBER_ARRAYS } from '../../support/numbers.js';
import { SHAPES } from '../../support/shapes.js';
import { isas } from '../calls.js';

const files = Object.values(SHAPES).flatMap((generate, seed) =>
  NUMBER_ARRAYS.filter((_, index) => (index + seed) % 3 === 0).flatMap((ArrayType) =>
    ['fast', 'compact'].map((level) => compress(generate(ArrayType, 20_000, createRandom(seed)), { level })),
  ),
);
Error.stackTraceLimit = 0;

const outcomeCounts = { ran: 0, rejected: 0 };

function mutateWords(words, { pickRandom, randomInt, mutateNumber, randomHugeNumber }) {
  for (let count = 1 + randomInt(3); count > 0; count--) {
    const index = randomInt(words.length);
    const unusual = pickRandom([randomHugeNumber(), -1, -2, -3, -4, 0.5, NaN, Infinity, 2 ** 63]);
    words[index] = pickRandom([mutateNumber(words[index]), words[randomInt(words.length)], randomInt(16), unusual]);
  }
}

/** Small buffers are copied, sometimes without their end, so that the sanitizer's redzone follows them. */
function copyBuffer(array, rng) {
  if (array.byteLength > 1 << 20) return array;
  const cut = rng.oneIn(20) ? Math.min(array.byteLength, 1 + rng.randomInt(64)) : 0;
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength - cut).slice();
}

function captureLastList(bytes) {
  const { runCommands } = operations;
  let captured;
  operations.runCommands = (...args) => {
    captured = args.with(2, args[2].slice(0, args[1]));
    return runCommands(...args);
  };
  decompress(bytes);
  operations.runCommands = runCommands;
  return captured;
}

export function runCase(rng) {
  const list = captureLastList(rng.pickRandom(files));
  if (!list) return;
  const [, , words, , workspaceBytes, , , bufferCount, ...buffers] = list;
  const threadCount = rng.pickRandom([1, 1, 3]);
  mutateWords(words, rng);
  const workspace = new Uint8Array(threadCount * workspaceBytes);
  const copies = buffers.map((array) => copyBuffer(array, rng));
  try {
    const { runCommands } = rng.pickRandom(isas);
    runCommands(threadCount, words.length, words, 0, workspaceBytes, workspace, 0, bufferCount, ...copies);
    outcomeCounts.ran++;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    outcomeCounts.rejected++;
  }
}

export function finish(cases) {
  const { ran, rejected } = outcomeCounts;
  if (cases >= 500 && Math.min(ran, rejected) === 0) throw new Error(`${ran} lists ran and ${rejected} were rejected`);
  return `${ran} lists ran and ${rejected} were rejected`;
}
