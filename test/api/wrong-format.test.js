import { Readable } from 'node:stream';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { Column, decompress, decompressAsync, open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { openFile, readBatches } from 'lanepack/io';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { expect, test } from 'vitest';
import { createCliFixture } from '../cli/command.js';

const column = Column.from([{ a: 1 }]);
const csv = Buffer.from('name,count\nx,1\ny,2\n');

const INPUTS = [
  ['lanepack data', column.toBytes()],
  ['a Parquet file', await toParquet(column)],
  ['Arrow IPC data', toArrow(column)],
  ['Arrow IPC data', toArrow(column, { format: 'file' })],
  ['a Vortex file', toVortex(column)],
  ['gzip data', gzipSync(csv)],
  ['zstd data', zstdCompressSync(csv)],
  ['a zip archive', Buffer.from(`504b0506${'00'.repeat(18)}`, 'hex')],
  ['text, such as CSV or JSON', csv],
];

const toSource = (bytes) => ({
  byteLength: bytes.length,
  read: (start, length) => bytes.subarray(start, start + length),
});

test.each([
  ['open', 'lanepack data', open],
  ['decompress', 'lanepack data', decompress],
  ['decompressAsync', 'lanepack data', decompressAsync],
  ['openFile', 'lanepack data', (bytes) => openFile(toSource(bytes))],
  ['readBatches', 'lanepack data', (bytes) => Array.fromAsync(readBatches(Readable.from([bytes])))],
  ['fromArrow', 'Arrow IPC data', fromArrow],
  ['fromVortex', 'a Vortex file', fromVortex],
  ['fromParquet', 'a Parquet file', fromParquet],
])('%s names the format of input that is not %s', async (_, expected, read) => {
  for (const [actual, bytes] of INPUTS.filter(([description]) => description !== expected)) {
    await expect((async () => read(bytes))()).rejects.toMatchObject({
      name: 'LanepackError',
      code: 'ERR_CORRUPT',
      message: expect.stringMatching(new RegExp(`^The input is ${actual}, not ${expected}`)),
    });
  }
});

test('the library names the function that reads the input, and the command its option', () => {
  const [[, lanepack], [, parquet]] = INPUTS;
  expect(() => open(parquet)).toThrow('read it with fromParquet of lanepack/parquet');
  const { run } = createCliFixture({
    'a.lpk': parquet,
    'b.csv': parquet,
    'c.arrow': lanepack,
    'd.json': gzipSync('[]'),
  });
  for (const line of ['decompress a.lpk', 'inspect a.lpk', 'verify a.lpk', 'compress b.csv'])
    expect(run(line).errors).toMatch(/is a Parquet file, not .*; read it with lanepack compress --from parquet\n/);
  expect(run('compress c.arrow').errors).toContain(
    'is lanepack data, not Arrow IPC data; read it with lanepack decompress',
  );
  expect(run('compress d.json').errors).toContain('is gzip data');
});
