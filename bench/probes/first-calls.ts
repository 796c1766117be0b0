// Prints the milliseconds that a new process takes for each step, as JSON. The argument names the scenario, and the
// standard input has its data.
import { readFileSync } from 'node:fs';

const WARM_CALL_COUNT = 301;

const input = new Uint8Array(readFileSync(0));
const milliseconds: Record<string, number> = {};

function timeCall<T>(name: string, call: () => T): T {
  const start = performance.now();
  const result = call();
  milliseconds[name] = performance.now() - start;
  return result;
}

async function timeImport<T>(load: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const module = await load();
  milliseconds.import = performance.now() - start;
  return module;
}

function timeRoundTrip(compress: (values: Int32Array) => Uint8Array, decompress: (bytes: Uint8Array) => unknown): void {
  const bytes = timeCall('compress', () => compress(new Int32Array(input.buffer)));
  const { buffer, byteOffset, byteLength } = timeCall('decompress', () => decompress(bytes)) as ArrayBufferView;
  if (!Buffer.from(buffer, byteOffset, byteLength).equals(input)) throw new Error('The round trip changed the values');
  milliseconds.total = milliseconds.import + milliseconds.compress + milliseconds.decompress;
}

async function timeTotal(run: () => Promise<unknown>): Promise<void> {
  const start = performance.now();
  await run();
  milliseconds.total = performance.now() - start;
}

const PARQUET_SCENARIOS = {
  /** The input is Parquet. */
  fromParquet: () => timeTotal(async () => (await import('lanepack/parquet')).fromParquet(input)),
  hyparquet: () => timeTotal(async () => (await import('hyparquet')).parquetReadObjects({ file: input.buffer })),
  /** The input is compressed. */
  async toParquet() {
    const column = (await import('lanepack')).open(input);
    await timeTotal(async () => (await import('lanepack/parquet')).toParquet(column));
  },
  async 'hyparquet-writer'() {
    const rows = (await import('lanepack')).decompress(input) as Record<string, unknown>[];
    const columnData = Object.entries(rows[0]).map(([name, value]) => ({
      name,
      type: typeof value === 'string' ? ('STRING' as const) : ('DOUBLE' as const),
      data: rows.map((row) => row[name]),
    }));
    await timeTotal(async () => (await import('hyparquet-writer')).parquetWriteBuffer({ columnData }));
  },
};

const SCENARIOS = {
  ...PARQUET_SCENARIOS,
  async lanepack() {
    const { compress, decompress } = await timeImport(() => import('lanepack'));
    timeRoundTrip(compress, decompress);
  },
  async zlib() {
    const { zstdCompressSync, zstdDecompressSync } = await timeImport(() => import('node:zlib'));
    timeRoundTrip(zstdCompressSync, zstdDecompressSync);
  },
  /** The input is compressed. */
  async decompress() {
    const { decompress } = await timeImport(() => import('lanepack'));
    const times = Array.from({ length: 1 + WARM_CALL_COUNT }, () => {
      timeCall('warm', () => decompress(input));
      return milliseconds.warm;
    });
    [milliseconds.first, milliseconds.second] = times;
    milliseconds.warm = times.slice(1).sort((a, b) => a - b)[WARM_CALL_COUNT >> 1];
  },
};

export type Scenario = keyof typeof SCENARIOS;

await SCENARIOS[process.argv.at(-1) as Scenario]();
process.stdout.write(JSON.stringify(milliseconds));
