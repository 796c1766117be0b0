import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Column, compress, decompress, t } from 'lanepack';
import { createWriter } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.js';
import { expectSameBytes, ROW_GROUP_ROWS } from './support.js';

/** The bytes of a file that `writeRows(writer)` writes and closes. */
async function writeFile(options, writeRows) {
  const path = join(createTempDirectory(), 'data.lpk');
  await writeRows(createWriter(path, options));
  return readFileSync(path);
}

const Row = t.struct({ i: t.f64, inner: t.struct({ n: t.f64 }), tags: t.list(t.f64), data: t.binary, time: t.date });
const createRow = () => ({ i: 0, inner: { n: 0 }, tags: [0], data: new Uint8Array(1), time: new Date(0) });

function fillRow(row, index) {
  row.i = row.inner.n = row.tags[0] = row.data[0] = index;
  row.time.setTime(index);
  return row;
}

async function* toAsync(iterable) {
  for (const chunk of iterable) yield chunk;
}

async function* toSlowAsync(iterable) {
  let count = 0;
  for (const chunk of iterable) {
    yield chunk;
    if (count++ % 5000 < 3) await nextTurn();
  }
}

function writeCorked(chunks, stream) {
  stream.cork();
  for (const chunk of chunks) stream.write(chunk);
  return finished(stream.end());
}

describe.each([
  ['a generator', (chunks, stream) => pipeline(chunks, stream)],
  ['an async generator', (chunks, stream) => pipeline(toAsync(chunks), stream)],
  ['Readable.from a generator', (chunks, stream) => pipeline(Readable.from(chunks), stream)],
  ['Readable.from an async generator', (chunks, stream) => pipeline(Readable.from(toSlowAsync(chunks)), stream)],
  ['a web stream', (chunks, stream) => pipeline(ReadableStream.from(chunks), stream)],
  ['calls that ignore back-pressure', writeCorked],
])('a chunk that is reused by %s is stored as it was', (_, sendChunks) => {
  const rowCount = ROW_GROUP_ROWS + 100;
  const rows = Array.from({ length: rowCount }, (_, i) => fillRow(createRow(), i));

  test.each([{}, { type: Row }])('in rowStream, case %#', async (options) => {
    function* generateRows() {
      const row = createRow();
      for (let i = 0; i < rowCount; i++) yield fillRow(row, i);
    }
    const bytes = await writeFile(options, (writer) => sendChunks(generateRows(), writer.rowStream()));
    expectSameBytes(bytes, compress(rows, options));
  });

  test.each([
    ['Array', (length) => new Array(length)],
    ['typed array', (length) => new Int32Array(length)],
  ])('in batchStream, as an %s', async (_, createArray) => {
    const batchLength = ROW_GROUP_ROWS + 1;
    function* generateBatches() {
      const batch = createArray(batchLength);
      for (let i = 0; i < 6; i++) yield batch.fill(i);
    }
    const expected = createArray(6 * batchLength);
    for (let i = 0; i < 6; i++) expected.fill(i, i * batchLength);
    const bytes = await writeFile({}, (writer) => sendChunks(generateBatches(), writer.batchStream()));
    expectSameBytes(bytes, compress(expected));
  });
});

test('a stream keeps the order of queued writes, Columns and the chunk of end', async () => {
  const first = Array.from({ length: 3 * ROW_GROUP_ROWS }, (_, i) => i);
  const bytes = await writeFile({}, async (writer) => {
    const writing = writer.write(first);
    await nextTurn();
    const stream = writer.batchStream();
    stream.write(Column.from([-1]));
    stream.write([-2]);
    const last = [-3];
    stream.end(last);
    last[0] = 0;
    await Promise.all([writing, finished(stream)]);
  });
  expectSameBytes(bytes, compress([...first, -1, -2, -3]));
});

test('rowStream reads a declared field from a getter, and reports the index of an invalid row', async () => {
  class Point {
    #x = 7;
    get x() {
      return this.#x;
    }
  }
  const options = { type: t.struct({ x: t.i8 }) };
  const writeRows = (rows) => writeFile(options, (writer) => pipeline(rows, writer.rowStream()));
  expect(decompress(await writeRows([new Point()]))).toEqual([{ x: 7 }]);
  await expect(writeRows([{ x: 1 }, { x: 300 }, { x: 2 }])).rejects.toThrow('Row 1, field x');
});
