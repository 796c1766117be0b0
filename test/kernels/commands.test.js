import { Column, compress, decompress, open } from 'lanepack';
import { afterEach, expect, test, vi } from 'vitest';
import { Command, CommandList } from '../../lib/addon/command-list.ts';
import { operations } from '../../lib/addon/load.ts';
import { Span } from '../../lib/addon/span.ts';
import { PrimitiveArray } from '../../lib/arrays/physical-array.ts';
import { decodeSlices } from '../../lib/column/decode.ts';
import { CachedChild } from '../../lib/encodings/cached-child.ts';
import { ConstantArray } from '../../lib/encodings/constant.ts';
import { DictionaryArray } from '../../lib/encodings/dictionary.ts';
import { createNumericArray } from '../../lib/encodings/numeric.ts';
import { Patches } from '../../lib/encodings/patches.ts';
import { SparseArray } from '../../lib/encodings/sparse.ts';
import { t } from '../../lib/types/type.ts';
import { interpretCommands } from '../support/interpret-commands.js';
import { createRandom, expectSameBits, NUMBER_ARRAYS, pickRandom, randomBits, randomInt } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

afterEach(() => vi.restoreAllMocks());

const SHAPE_NAMES = Object.keys(SHAPES);

function createSample(shapeName, length) {
  const random = createRandom(SHAPE_NAMES.indexOf(shapeName));
  const values = SHAPES[shapeName](pickRandom(random, NUMBER_ARRAYS), length, random);
  return { random, values, bytes: compress(values, { level: pickRandom(random, ['fast', 'balanced', 'compact']) }) };
}

test.each(SHAPE_NAMES)('any range of %s decodes across batches, natively and in the model', (shapeName) => {
  const { random, values, bytes } = createSample(shapeName, 70_000);
  for (const usesModel of [false, true]) {
    if (usesModel) vi.spyOn(operations, 'runCommands').mockImplementation(interpretCommands);
    expectSameBits(decompress(bytes), values);
    for (const start of [8191, 8192, randomInt(random, 60_000)]) {
      const end = start + 1 + randomInt(random, values.length - start);
      expectSameBits(open(bytes).slice(start, end).decode(), values.subarray(start, end));
    }
  }
});

test.each(SHAPE_NAMES)('%s decodes to the same values on any number of threads', (shapeName) => {
  const { values, bytes } = createSample(shapeName, 5 * 65_536 + 77);
  for (const threadCount of [2, 5]) {
    const out = new values.constructor(values.length);
    expectSameBits(decodeSlices(Column.getData(open(bytes)).slices, out, undefined, false, threadCount), values);
  }
});

test('threads checksum and copy bytes as single calls do', () => {
  const source = randomBits(Uint8Array, 100_000, createRandom(1));
  const [checksums, copy] = [new Int32Array(10), new Uint8Array(source.length)];
  const list = new CommandList();
  for (let i = 0; i < checksums.length; i++) {
    const [from, to] = [source, copy].map((array) => new Span(array, 10_000 * i, 1, 10_000));
    const loopIndex = list.beginLoop(0, 1, 1024);
    list
      .addCommand(Command.storeCrc32c, from.length)
      .addSpan(from)
      .addSpan(Span.of(checksums).slice(i, i + 1));
    list.addCommand(Command.copyBytes, from.length).addSpan(from).addSpan(to).endLoop(loopIndex, 0, 0);
  }
  list.run(3);
  expectSameBits(copy, source);
  expectSameBits(
    checksums,
    checksums.map((_, i) => operations.computeCrc32c(10_000, source, 10_000 * i)),
  );
});

const createPrimitive = (values) => new PrimitiveArray(Span.of(Uint32Array.from(values)));

test('several threads report the error of the first corrupt row group', () => {
  const length = 65_536;
  const slices = Array.from({ length: 12 }, (_, index) => {
    const codes = new ConstantArray(Span.of(Uint32Array.of(index < 5 ? 0 : index)), length);
    const array = createNumericArray(t.u32, new DictionaryArray(new CachedChild(createPrimitive([7])), codes));
    return { view: { array }, start: 0, end: length, offset: index * length };
  });
  const out = new Uint32Array(slices.length * length);
  for (let run = 0; run < 20; run++) {
    expect(() => decodeSlices(slices, out, undefined, false, 4)).toThrow('codes[0] is 5, expected less than 1');
  }
});

test('an array with more children than a list holds decodes', () => {
  // Every row is patched, and both children of the patches are such arrays again. Each has a buffer of its own.
  const rows = Array.from({ length: 50 }, (_, row) => row);
  const createTree = (depth) =>
    depth === 0
      ? createPrimitive(rows)
      : new SparseArray(
          new ConstantArray(Span.of(Uint32Array.of(depth)), rows.length),
          new Patches(createTree(depth - 1), createTree(depth - 1), rows.length),
        );
  const out = new Uint32Array(rows.length);
  createTree(10).read(0, rows.length, out, 0);
  expect([...out]).toEqual(rows);
});

test.each([
  ['an unknown opcode', [0, 6, 0, 4, 1024, 31]],
  ['a command outside a loop', [1, 4, -1, -2, 0, 1, 0, 1, 0]],
  ['a loop that ends after the list', [0, 99, 0, 4, 1024]],
  ['a missing argument', [0, 12, 0, 4, 1024, 1, 4, -1, -2, 0, 1, 0]],
  ['a buffer that was not passed', [0, 14, 0, 4, 1024, 1, 4, -1, -2, 0, 1, 0, 2, 0]],
  ['an output that is too short', [0, 14, 0, 5, 1024, 1, 4, -1, -2, 0, 1, 0, 1, 0]],
  ['an offset that is NaN', [0, 14, 0, 4, 1024, 1, 4, -1, -2, 0, 1, 0, 1, NaN]],
])('a list with %s throws', (_, words) => {
  const out = Uint32Array.of(9, 0, 0, 0);
  const run = (list) => operations.runCommands(1, list.length, Float64Array.from(list), 0, 0, out, 0, 1, out);
  expect(() => run(words)).toThrow(new RangeError(`the list of ${words.length} words has an invalid command`));
  expect(run([0, 14, 0, 4, 1024, 1, 4, -1, -2, 0, 1, 0, 1, 0])).toBe(-1);
  expect([...out]).toEqual([9, 9, 9, 9]);
});
