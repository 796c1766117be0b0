/** Columns of 3,000,000 rows for comparisons and sums: flight fields and generated decimals. */
import type { Level } from 'lanepack/schemes';
import type { NumericArray } from './columns.ts';
import { loadCorpusColumn } from './corpus.ts';
import { loadAirportCodes } from './flights.ts';
import { createRandomUint32, generateIndices } from './synthetic.ts';

export interface QueryColumn {
  load(): Promise<NumericArray | string[]>;
  /** The count query matches numbers greater than `operand`, or strings equal to it. */
  operand: number | bigint | string;
  level?: Level;
  /** The target speedup of the count over a plain loop, if it is not 6. */
  minCountSpeedup?: number;
  /** The target speedup of `sum` over a plain loop. Without it, `sum` is not measured. */
  minSumSpeedup?: number;
}

/** A seeded, mean-reverting random walk around 500.00, in steps of whole cents. */
function generatePrices(): Float64Array {
  const nextRandom = createRandomUint32();
  let cents = 50_000;
  return Float64Array.from({ length: 3_000_000 }, () => {
    cents += ((nextRandom() >>> 0) % 401) - 200 + Math.round((50_000 - cents) / 1000);
    return cents / 100;
  });
}

const loadDistances = () => loadCorpusColumn('flights3m_distance.i32') as Promise<Int32Array>;

const delays = {
  load: () => loadCorpusColumn('flights3m_delay.i32'),
  operand: 120,
  minCountSpeedup: 8,
  minSumSpeedup: 5,
};

export const QUERY_COLUMNS: Record<string, QueryColumn> = {
  delays,
  // At this level the skewed values are always bit-packed with patches, and never a partition tree.
  'delays at fast': { ...delays, level: 'fast' },
  'sorted timestamps': {
    load: async () => (await loadCorpusColumn('flights3m_date_us.i64')).sort(),
    operand: BigInt(Date.UTC(2001, 3, 1)) * 1000n,
    minSumSpeedup: 4,
  },
  distances: { load: loadDistances, operand: 1000, minSumSpeedup: 2 },
  'decimal prices': { load: async () => generatePrices(), operand: 510.005, minSumSpeedup: 2 },
  'decimal fares': {
    load: async () => Float64Array.from(generateIndices(3_000_000, 100_000), (cents) => cents / 100),
    operand: 949.99,
    minSumSpeedup: 2,
  },
  'decimal kilometres': {
    load: async () => Float64Array.from(await loadDistances(), (miles) => Math.round(miles * 160.9344) / 100),
    operand: 1500,
    minSumSpeedup: 2,
  },
  origins: { load: () => loadAirportCodes('origin', 3_000_000), operand: 'ORD' },
};
