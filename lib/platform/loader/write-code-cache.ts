// A program that runs the common calls once, and saves the bytecode that they compiled for later processes. A cache of
// every function would be twice as large, and add more to an import than it saves afterwards.
import type * as lanepack from '../../index.ts';
import { fs, getCodeCachePath, getCorePath, vm } from './core-script.ts';

const ROW_COUNT = 3000;
const WORDS = ['north', 'south', 'east', 'west'];

const getNoise = (row: number): number => Math.imul(row, row * 0x9e3779b1) >>> 20;

/** Between them, these choose most encodings of numbers. */
const NUMBER_GENERATORS: ((row: number) => number)[] = [
  getNoise,
  (row) => row * 60_000 + getNoise(row) * 1000,
  (row) => getNoise(row >> 5),
  (row) => (row % 50 === 0 ? getNoise(row) : 0),
  (row) => 4096 / (1 + getNoise(row)),
  (row) => getNoise(row) / 100,
  (row) => getNoise(row % 40) ** 2,
];

const createRow = (row: number) => ({
  id: row,
  time: new Date(row * 1000),
  name: WORDS[getNoise(row) % 4],
  line: `${WORDS[row % 4]} ${getNoise(row)}`,
  value: row % 7 === 0 ? null : getNoise(row) / 10,
  flags: [row % 3 === 0],
});

function runCommonCalls({ compress, decompress, open }: typeof lanepack): void {
  for (const generate of NUMBER_GENERATORS) {
    for (const ArrayType of [Int32Array, Float64Array]) {
      const values = new ArrayType(70_000).map((_, row) => generate(row));
      decompress(compress(values), { into: values });
      decompress(compress(values.subarray(0, ROW_COUNT)));
    }
  }
  for (const length of [10, ROW_COUNT]) {
    const bytes = compress(Array.from({ length }, (_, row) => createRow(row)));
    decompress(bytes);
    open(bytes).get(1);
  }
}

const packageRoot = import.meta.dirname.slice(0, -'dist'.length);
const corePath = getCorePath(packageRoot);
const script = new vm.Script(fs.readFileSync(corePath, 'utf8'), { filename: corePath });
runCommonCalls(script.runInThisContext()(packageRoot));

const cachePath = getCodeCachePath(corePath);
const temporaryPath = `${cachePath}.${process.pid}`;
fs.writeFileSync(temporaryPath, script.createCachedData());
fs.renameSync(temporaryPath, cachePath);
