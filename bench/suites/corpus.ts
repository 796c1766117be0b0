/** The twenty real columns on which the size targets are defined, and incompressible data. */
import { compress } from 'lanepack';
import { CORPUS } from '../data/corpus.ts';
import { generateRandomBytes } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { mapLevels } from '../harness/levels.ts';
import { MiB } from '../harness/metrics.ts';
import { type ColumnResult, computeMeans, measureColumns } from '../harness/real-columns.ts';

const ROW_GROUP_SIZE = 65_536;

/** The allowance for framing: 32 bytes for a single row group, otherwise 64 per row group. */
const getFramingByteLength = (rowCount: number): number =>
  rowCount <= ROW_GROUP_SIZE ? 32 : 64 * Math.ceil(rowCount / ROW_GROUP_SIZE);

/** The reference sizes are those of the lightweight encodings, so these targets apply to the level `fast`. */
function reportSizes(bench: Bench, results: ColumnResult[]): void {
  if (results.length === CORPUS.length)
    bench.checkTarget('20 columns, fast: ratio', computeMeans(results).ratio.fast, '>=', 6.6);
  const overheads = results.map(({ column, byteLengths, rowCount }) => ({
    name: column.name,
    percent:
      100 * ((byteLengths.fast - getFramingByteLength(rowCount)) / (column.referenceByteLength ?? Number.NaN) - 1),
  }));
  const [worst] = overheads.sort((a, b) => b.percent - a.percent);
  if (worst)
    bench.checkTarget(
      `fast: % above reference size, excluding framing, worst case (${worst.name})`,
      worst.percent,
      '<=',
      15,
    );
}

function measureRandomBits(bench: Bench, name: string): void {
  const bits = generateRandomBytes(4 * MiB);
  const overheads = [Uint8Array, Int16Array, Int32Array, BigInt64Array, Float32Array, Float64Array].map((ArrayType) => {
    const values = new ArrayType(bits);
    const percents = mapLevels((level) => 100 * (compress(values, { level }).length / bits.byteLength - 1));
    bench.addRow('4 MiB of random bits, % overhead', ArrayType.name, percents);
    return Math.max(...Object.values(percents));
  });
  bench.checkTarget(`${name}: % overhead, worst case`, Math.max(...overheads), '<=', 0.1);
}

export default (async (bench) => {
  reportSizes(bench, await measureColumns(bench, CORPUS));
  await bench.runCase('random bits', (name) => measureRandomBits(bench, name));
}) satisfies Suite;
