import { Column, compress, compressAsync, decompress, decompressAsync, LanepackError, t } from 'lanepack';
import { BitPackingScheme } from 'lanepack/schemes';
import { describe, expect, test } from 'vitest';
import { expectSameBytes, expectSameJson, ROW_GROUP_ROWS, writeToBytes } from '../io/support.js';
import { createRandom, createTypedArray, expectSameBits, MiB, NUMBER_ARRAYS, randomBits } from '../support/numbers.js';
import { expectRows, forRandomRows } from '../support/rows.js';
import { copyToSharedMemory, watchPool } from './support.js';

const spies = watchPool();
const createRows = (length, createRow) => Array.from({ length }, (_, i) => createRow(i));
const counts = createTypedArray(Int32Array, 40 * ROW_GROUP_ROWS + 7, (i) => (i % 1000) + (i >> 12));

describe('compressAsync returns the bytes of compress', () => {
  test('for every kind of typed array, private or shared, from inside a larger buffer', async () => {
    for (const ArrayType of NUMBER_ARRAYS) {
      const backingArray = randomBits(ArrayType, (2.5 * MiB) / ArrayType.BYTES_PER_ELEMENT, createRandom(1));
      const bytes = compress(backingArray.subarray(3, -2));
      for (const values of [backingArray, copyToSharedMemory(backingArray)])
        expectSameBytes(await compressAsync(values.subarray(3, -2)), bytes);
      expect(spies.takeTaskCount()).toBeGreaterThan(0);
    }
  });

  test.each([
    ['threads: 1', { threads: 1 }],
    ['more threads than cores', { threads: 1000 }],
    ['validity', { validity: randomBits(Uint8Array, counts.length, createRandom(2)) }],
    ['another type', { type: t.i16 }],
    ['an edition', { edition: 'core' }],
    ['schemes', { schemes: [BitPackingScheme] }],
  ])('with %s', async (_, { threads, ...options }) => {
    expectSameBytes(await compressAsync(counts, { ...options, threads }), compress(counts, options));
    expect(spies.takeTaskCount()).toBeGreaterThan(0);
  });

  test('for rows of any type, declared or inferred', async () => {
    const cases = [];
    forRandomRows(40, (type, rows) => cases.push([type, rows]));
    // The padding field makes the rows large enough for a worker.
    const padding = new Uint8Array(2 * MiB);
    for (const [inner, sampleRows] of cases.filter(([, sampleRows]) => sampleRows.length > 0)) {
      const each = padding.subarray(0, Math.ceil(padding.length / sampleRows.length));
      const rows = sampleRows.map((value) => ({ value, each }));
      for (const options of [{ type: t.struct({ value: inner, each: t.binary }) }, {}])
        expectSameBytes(await compressAsync(rows, options), compress(rows, options));
      expect(spies.takeTaskCount()).toBeGreaterThan(0);
      expectRows(await decompressAsync(compress(sampleRows, { type: inner })), sampleRows);
    }
  });

  test.each([
    [
      'records whose sampled type is wrong',
      createRows(2 * ROW_GROUP_ROWS + 9, (i) => ({
        id: i,
        name: `n${i % 99}`,
        late: i === ROW_GROUP_ROWS + 1 ? null : 1,
      })),
    ],
    ['numbers with a late string', createRows(5 * ROW_GROUP_ROWS, (i) => (i === 4 * ROW_GROUP_ROWS ? 'x' : i / 4))],
    ['one row group of text', createRows(3000, (i) => `${i} \ud800 é`.repeat(100))],
    ['row groups that end at their size limit', createRows(5, (i) => String(i).repeat(9 * MiB))],
  ])('for %s', async (_, rows) => {
    const bytes = compress(rows);
    expectSameBytes(await compressAsync(rows), bytes);
    expect(spies.takeTaskCount()).toBeGreaterThan(0);
    expectSameJson(await decompressAsync(bytes), rows);
  });

  test('for small inputs, with no thread', async () => {
    for (const values of [
      [],
      [1],
      new Uint8Array(0),
      counts.subarray(0, 2 * ROW_GROUP_ROWS),
      createRows(99, (id) => ({ id })),
    ]) {
      const bytes = await compressAsync(values);
      expectSameBytes(bytes, compress(values));
      expectSameJson(await decompressAsync(bytes), values);
    }
    expect(spies.takeTaskCount()).toBe(0);
  });

  test('for many concurrent calls, which share a few arenas', async () => {
    const parts = createRows(24, (i) => counts.subarray(i, (9 + i) * ROW_GROUP_ROWS));
    const compressed = await Promise.all(
      parts.map((part) => compressAsync(part).then((bytes) => [bytes, decompressAsync(bytes)])),
    );
    for (const [i, [bytes, values]] of compressed.entries()) {
      expectSameBytes(bytes, compress(parts[i]));
      expectSameBits(await values, parts[i]);
    }
  });
});

describe('decompressAsync returns the values of decompress', () => {
  const bytes = compress(counts);

  test('in the same array type, with an unshared buffer of the exact size', async () => {
    const randomValues = randomBits(Uint8Array, 9 * MiB + 8, createRandom(3)).buffer;
    const kinds = [Uint8ClampedArray, Int16Array, BigUint64Array, Float64Array];
    for (const values of [Buffer.from(randomValues), ...kinds.map((ArrayType) => new ArrayType(randomValues))]) {
      const result = await decompressAsync(compress(values));
      expect([result.constructor, result.buffer.constructor]).toEqual([values.constructor, ArrayBuffer]);
      expectSameBytes(Buffer.from(result.buffer), Buffer.from(randomValues));
    }
    expectSameBits(await decompressAsync(copyToSharedMemory(bytes)), counts);
  });

  test.each([1, 2, 1000])('with threads: %i, and no worker', async (threads) => {
    expectSameBits(await decompressAsync(bytes, { threads }), counts);
    expect(spies.takeTaskCount()).toBe(0);
  });

  test.each([SharedArrayBuffer, ArrayBuffer])('into a subarray of a %o', async (BufferType) => {
    const backingArray = new Int32Array(new BufferType(counts.byteLength + 16)).fill(-1);
    const into = backingArray.subarray(3);
    expect((await decompressAsync(bytes, { into })) === into).toBe(true);
    expectSameBits(into.subarray(0, -1), counts);
    expect([backingArray[2], backingArray.at(-1)]).toEqual([-1, -1]);
  });

  test('with nulls filled, and from row groups of a narrower type', async () => {
    const nullable = compress(counts, { validity: randomBits(Uint8Array, counts.length, createRandom(4)) });
    expectSameBits(await decompressAsync(nullable, { fill: -5 }), decompress(nullable, { fill: -5 }));
    await expect(decompressAsync(nullable)).rejects.toThrow('cannot hold the nulls');
    const widened = await writeToBytes([
      counts.subarray(0, 2 * ROW_GROUP_ROWS),
      new Float64Array(16 * ROW_GROUP_ROWS).fill(0.5),
    ]);
    expectSameBits(await decompressAsync(widened), decompress(widened));
    expect(await decompressAsync(compress([1, null]), { fill: 7 })).toEqual([1, 7]);
  });

  test('or its error, for corruption anywhere', async () => {
    for (const byteOffset of [0, 9, bytes.length >> 1, bytes.length - 9]) {
      for (const options of [{}, { into: copyToSharedMemory(counts) }, { into: counts.slice() }]) {
        const error = await decompressAsync(bytes.with(byteOffset, ~bytes[byteOffset]), options).catch(
          (thrown) => thrown,
        );
        expect(error).toBeInstanceOf(LanepackError);
        expect(() => decompress(bytes.with(byteOffset, ~bytes[byteOffset]))).toThrow(error);
      }
    }
  });
});

test('invalid calls reject as the synchronous ones throw', async () => {
  const rows = createRows(5 * ROW_GROUP_ROWS, (i) => (i === 4 * ROW_GROUP_ROWS + 1 ? Symbol() : i));
  await expect(compressAsync(rows)).rejects.toThrow(`Row ${4 * ROW_GROUP_ROWS + 1}`);
  await expect(compressAsync(counts, { type: t.i8 })).rejects.toThrow('Row 128');
  await expect(compressAsync('text')).rejects.toThrow(TypeError);
  await expect(compressAsync(rows, { edition: 'first' })).rejects.toThrow();
  for (const threads of [0, -1, 1.5, NaN]) await expect(compressAsync([], { threads })).rejects.toThrow(RangeError);
  for (const options of [{ threads: '2' }, { signal: 1 }, { onProgress: 1 }, null])
    await expect(compressAsync([], options)).rejects.toThrow(TypeError);
  const bytes = compress(counts);
  await expect(decompressAsync(bytes, { maxBytes: 100 })).rejects.toThrow(RangeError);
  await expect(decompressAsync(bytes, { type: t.u8 })).rejects.toThrow(TypeError);
  await expect(decompressAsync(bytes, { into: new Int32Array(5) })).rejects.toThrow('into has a length of 5');
  await expect(decompressAsync(bytes, { fill: 0.5 })).rejects.toThrow('does not fit');
  await expect(decompressAsync(compress(['a']), { into: counts })).rejects.toThrow('no typed array');
});

test('an unknown option is rejected with the nearest valid name', async () => {
  await expect(compressAsync([1], { thread: 1 })).rejects.toThrow(/compressAsync has no option 'thread'.*'threads'/);
  await expect(compressAsync([1], { into: counts })).rejects.toThrow("no option 'into'");
  await expect(decompressAsync(compress([1]), { maxbytes: 1 })).rejects.toThrow(/no option 'maxbytes'.*'maxBytes'/);
});

describe('decompressAsync has a default maxBytes', () => {
  const repeatColumn = (values, count) => Column.concat(Array(count).fill(Column.from(values))).toBytes();

  test('for a new typed array, but not for `into`', async () => {
    const rowGroupCount = 2049;
    const bytes = repeatColumn(new Float64Array(ROW_GROUP_ROWS), rowGroupCount);
    await expect(decompressAsync(bytes)).rejects.toThrow(`maxBytes is ${2 ** 30}`);
    await expect(decompressAsync(bytes, { maxBytes: 2 ** 30 + 1 })).rejects.toThrow(`maxBytes is ${2 ** 30 + 1}`);
    // Stopping at the first progress report leaves nearly all pages of the output untouched.
    const stop = new Error('started');
    const onProgress = () => {
      throw stop;
    };
    const into = new Float64Array(rowGroupCount * ROW_GROUP_ROWS);
    await expect(decompressAsync(bytes, { into, onProgress })).rejects.toBe(stop);
    await expect(decompressAsync(bytes, { maxBytes: Infinity, onProgress })).rejects.toBe(stop);
  });

  test('for an Array', async () => {
    const bytes = repeatColumn(Array(1000).fill('x'.repeat(10_000)), 110);
    await expect(decompressAsync(bytes)).rejects.toThrow(`maxBytes is ${2 ** 30}`);
  });
});
