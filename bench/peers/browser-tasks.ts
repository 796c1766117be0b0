/**
 * The peers' tasks. This module runs in a page. Names of the form `peer/variant` are reported as the fastest variant.
 *
 * zstddec and @hpcc-js/wasm-zstd are the fastest builds of zstd that run in a page as they are. @bokuweb/zstd-wasm,
 * @dweb-browser/zstd-wasm, numcodecs and zstd-codec are as fast or slower, and @foxglove/wasm-zstd needs Node's Buffer.
 */
import { Zstd } from '@hpcc-js/wasm-zstd';
import { tableFromIPC } from '@uwdata/flechette';
import { parseTable } from 'arrow-js-ffi';
import { gunzipSync } from 'fflate';
import { type ColumnData, parquetMetadata, parquetRead, parquetSchema } from 'hyparquet';
import { snappyUncompressor } from 'hysnappy';
import { ungzip } from 'pako';
import { initSync, readParquet, wasmMemory } from 'parquet-wasm/esm';
// @ts-expect-error: the bundler gives the file as base64.
import parquetWasmBase64 from 'parquet-wasm/esm/parquet_wasm_bg.wasm';
import { ZSTDDecoder } from 'zstddec';
import { expectBytes, expectCount, expectJson } from '../browser/assertions.ts';
import { createTask } from '../harness/task.ts';

type Bytes = Uint8Array<ArrayBuffer>;

const hpccZstd = await Zstd.load();
const zstddec = new ZSTDDecoder();
await zstddec.init();
initSync({ module: Uint8Array.fromBase64(parquetWasmBase64) });

export const createNumberTasks = (file: Bytes, expected: Bytes) => ({
  'zstd/zstddec': createTask(() => zstddec.decode(file, expected.length), expectBytes(expected)),
  'zstd/hpcc': createTask(() => hpccZstd.decompress(file), expectBytes(expected)),
});

export function createRowTasks(file: Bytes, expectedJson: Bytes) {
  const decoder = new TextDecoder();
  const check = expectJson(expectedJson);
  const createStream = () => new Response(file).body?.pipeThrough(new DecompressionStream('gzip'));
  return {
    'gzip and JSON/DecompressionStream': createTask(() => new Response(createStream()).json(), check),
    'gzip and JSON/pako': createTask(() => JSON.parse(decoder.decode(ungzip(file))), check),
    'gzip and JSON/fflate': createTask(() => JSON.parse(decoder.decode(gunzipSync(file))), check),
  };
}

const keepValue = <T>(value: T): T => value;

const HYPARQUET_OPTIONS = {
  compressors: {
    SNAPPY: snappyUncompressor(),
    ZSTD: (page: Uint8Array, length: number) => zstddec.decode(page, length),
  },
  // By default it creates a Date for each of these.
  parsers: {
    timestampFromMilliseconds: keepValue,
    timestampFromMicroseconds: keepValue,
    timestampFromNanoseconds: keepValue,
    dateFromDays: keepValue,
  },
};

/** A chunk for each field of each row group, without concatenation. */
async function readChunks(file: Bytes): Promise<ColumnData[]> {
  const chunks: ColumnData[] = [];
  await parquetRead({ file: file.buffer, onChunk: (chunk) => chunks.push(chunk), ...HYPARQUET_OPTIONS });
  return chunks;
}

/** The default of 1,024 rows gives many small record batches. */
const PARQUET_WASM_OPTIONS = { batchSize: 65_536 };

function readThroughFfi(file: Bytes) {
  const ffiTable = readParquet(file, PARQUET_WASM_OPTIONS).intoFFI();
  const table = parseTable(wasmMemory().buffer, ffiTable.arrayAddrs(), ffiTable.schemaAddr());
  ffiTable.drop();
  return table;
}

const readThroughIpc = (file: Bytes) => tableFromIPC(readParquet(file, PARQUET_WASM_OPTIONS).intoIPCStream());

function createParquetTasks(file: Bytes, codec: string) {
  const metadata = parquetMetadata(file.buffer);
  const cellCount = Number(metadata.num_rows) * parquetSchema(metadata).children.length;
  const checkChunks = (chunks: ColumnData[]) =>
    expectCount(
      'cells',
      chunks.reduce((total, { columnData }) => total + columnData.length, 0),
      cellCount,
    );
  const checkTable = ({ numRows, numCols }: { numRows: number; numCols: number }) =>
    expectCount('cells', numRows * numCols, cellCount);
  return {
    [`hyparquet/${codec}`]: createTask(() => readChunks(file), checkChunks),
    [`parquet-wasm/${codec}, FFI`]: createTask(() => readThroughFfi(file), checkTable),
    [`parquet-wasm/${codec}, IPC`]: createTask(() => readThroughIpc(file), checkTable),
  };
}

export const createTableTasks = (snappyFile: Bytes, zstdFile: Bytes) => ({
  ...createParquetTasks(snappyFile, 'snappy'),
  ...createParquetTasks(zstdFile, 'zstd'),
});
