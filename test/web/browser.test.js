// What differs from Node. Each function that `evaluateInPage` takes runs in Chromium.
import { expect, test } from 'vitest';
import { evaluateInPage } from './page.js';

test('what requires Node throws an error that says so', async () => {
  const messages = await evaluateInPage(async (load) => {
    const { compress, open } = await load('lanepack');
    const [io, { fromCsv }, { toArrow }] = await Promise.all(
      ['io', 'csv', 'arrow'].map((name) => load(`lanepack/${name}`)),
    );
    const { fromParquet, toParquet } = await load('lanepack/parquet');
    const column = open(compress(Array.from({ length: 1000 }, (_, id) => ({ id }))));
    const actions = {
      openFile: () => io.openFile('a.lpk'),
      openFiles: () => io.openFiles(['a.lpk']),
      readBatches: () => Array.fromAsync(io.readBatches('a.lpk')),
      createWriter: () => io.createWriter('a.lpk'),
      append: () => io.createWriter('a.lpk', { append: true }),
      mergeFiles: () => io.mergeFiles([new Blob([column.toBytes()])], 'a.lpk'),
      fromCsv: () => fromCsv('a.csv'),
      fromParquet: () => fromParquet('a.parquet'),
      writeArrowZstd: () => toArrow(column, { compression: 'zstd' }),
      writeParquetZstd: () => toParquet(column, { compression: 'zstd' }),
      readBrotli: async () => fromParquet(await (await fetch('/brotli.parquet')).bytes()),
    };
    const describeFailure = (action) => Promise.try(action).then(String, (error) => `${error.code} ${error}`);
    return Object.fromEntries(
      await Array.fromAsync(Object.entries(actions), async ([name, action]) => [name, await describeFailure(action)]),
    );
  });
  const { writeArrowZstd, writeParquetZstd, readBrotli, ...pathMessages } = messages;
  for (const [name, message] of Object.entries(pathMessages))
    expect(message, name).toMatch(/TypeError: 'a\.\w+' is taken as a file path, which requires Node/);
  for (const message of [writeArrowZstd, writeParquetZstd])
    expect(message).toMatch(/^ERR_UNSUPPORTED .*zstd only in Node/);
  expect(readBrotli).toMatch(/^ERR_UNSUPPORTED .*brotli only in Node/);
});

test('values from another frame keep their types', async () => {
  const result = await evaluateInPage(async (load) => {
    const { compress, decompress, open } = await load('lanepack');
    const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;
    const bytes = compress(frame.eval('[{ time: new Date(5), bytes: Uint8Array.of(7), set: new Set([1]) }]'));
    const [{ time, set }] = decompress(frame.Uint8Array.from(bytes));
    return [open(bytes).type.types.map(({ kind }) => kind), time.getTime(), [...set]];
  });
  expect(result).toEqual([['date', 'binary', 'list'], 5, [1]]);
});

test('an async call lets timers run, and stops when it is aborted', async () => {
  const result = await evaluateInPage(async (load) => {
    const { compressAsync } = await load('lanepack');
    const controller = new AbortController();
    const rows = Array.from({ length: 500_000 }, (_, id) => ({ id, name: `row ${id}` }));
    const pending = compressAsync(rows, { signal: controller.signal });
    setTimeout(() => controller.abort('aborted'));
    return pending.then(() => 'finished', String);
  });
  expect(result).toBe('aborted');
});

test('a column is decoded and encoded with WebGPU', async () => {
  const result = await evaluateInPage(async (load) => {
    const { compress, open, t } = await load('lanepack');
    const { decodeOnGpu, encodeOnGpu } = await load('lanepack/gpu');
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const input = Int32Array.from({ length: 5000 }, (_, i) => (i >> 10) * 50 + (i % 37));
    const { values } = await decodeOnGpu(device, open(compress(input, { edition: 'gpu' })));
    const column = await encodeOnGpu(device, values, { type: t.i32, length: input.length });
    return { input: [...input], output: [...column.decode()] };
  });
  expect(result.output).toEqual(result.input);
});
