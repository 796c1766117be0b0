import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { Column, compress, open, t } from 'lanepack';
import { BitPacked, FoR } from 'lanepack/encodings';
import { decodeOnGpu } from 'lanepack/gpu';
import { ALPScheme, DictionaryScheme, editions, FoRScheme } from 'lanepack/schemes';
import { describe, expect, test } from 'vitest';
import { download, upload } from '../../bench/gpu/device.ts';
import {
  createBitmap,
  createRandom,
  createTypedArray,
  expectSameBits,
  INTEGER_ARRAYS,
  randomBits,
} from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';
import { createLimitedDevice, device, expectGpuMatchesCpu, nameClasses } from './support.js';

const compressForGpu = (values, options) => Column.from(values, { ...options, edition: 'gpu' });

const ENCODERS = {
  edition: compressForGpu,
  'FoR v1': FoR.encode,
  'FoR v2': FoR.encodeChunked,
  'FoR v2, unpacked': (values, options) => FoR.encodeChunked(values, { ...options, packed: false }),
  'BitPacked v1': BitPacked.encode,
  'BitPacked v2': BitPacked.encodeBlocked,
};

test('every shape of every type, which with strings use the whole edition', async () => {
  const usedIds = new Set();
  for (const ArrayClass of [...INTEGER_ARRAYS, Float16Array, Float32Array]) {
    const columns = Object.values(SHAPES).flatMap((shape) => {
      const values = shape(ArrayClass, 5001, createRandom(1));
      return [compressForGpu(values), compressForGpu(values, { validity: createBitmap(5001, (i) => i % 7 > 0) })];
    });
    columns.push(compressForGpu(createTypedArray(ArrayClass, 9000, (i) => i % (2 << (i >> 10)))));
    await expectGpuMatchesCpu(Column.concat(columns));
    for (const id of columns.flatMap((column) => column.encodings())) usedIds.add(id);
  }
  expect([...editions.gpu.difference(usedIds)]).toEqual(['lanepack.textdict', 'lanepack.varbin', 'lanepack.null']);
});

test.each(['gpu.lpk', 'gpu-with-nulls.lpk'])('%s, which release 0.1 wrote', (name) =>
  expectGpuMatchesCpu(open(readFileSync(`test/format/version-1/${name}`))),
);

// Decoding depends on the size of an integer, and not on its sign.
describe.each(nameClasses(Int8Array, Uint16Array, Int32Array, BigUint64Array))('%s', (_, ArrayClass) => {
  test('every shape under every encoder', async () => {
    for (const shape of Object.values(SHAPES)) {
      const values = shape(ArrayClass, 5000, createRandom(1));
      await expectGpuMatchesCpu(Column.concat(Object.values(ENCODERS).map((encode) => encode(values))));
    }
  });

  test('lengths around a block and a row group', async () => {
    for (const length of [0, 1, 63, 1023, 1024, 1025, 2049, 65_535, 65_536, 65_537]) {
      await expectGpuMatchesCpu(compressForGpu(SHAPES.outliers(ArrayClass, length, createRandom(length))));
    }
  });

  test('every bit width', async () => {
    const maxBitWidth = 8 * ArrayClass.BYTES_PER_ELEMENT;
    const randomValues = randomBits(ArrayClass, 1024 * (maxBitWidth + 1), createRandom(2));
    const values = createTypedArray(ArrayClass, randomValues.length, (i) =>
      BigInt.asUintN(i >> 10, BigInt(randomValues[i])),
    );
    await expectGpuMatchesCpu(BitPacked.encodeBlocked(values));
    await expectGpuMatchesCpu(FoR.encodeChunked(values));
    await expectGpuMatchesCpu(BitPacked.encode(randomValues));
  });

  test('slices of slices, with patches and nulls, from bytes at any alignment', async () => {
    const length = 140_000;
    const values = SHAPES.outliers(ArrayClass, length, createRandom(3));
    const random = createRandom(4);
    // The second row group has no nulls, and the third starts with a run of nulls.
    const validity = createBitmap(length, (i) => (i < 65_536 ? random() < 0.9 : i < 131_072 || i > 135_000));
    const columns = Object.values(ENCODERS)
      .flatMap((encode) => [encode(values), encode(values, { validity })])
      .map((column, i) => open(Buffer.concat([Buffer.alloc(i), column.toBytes()]).subarray(i)));
    const row = fc.oneof(fc.nat(length), fc.constantFrom(0, 1023, 1024, 65_533, 65_536, 65_539, 131_072, length));
    const property = fc.asyncProperty(fc.nat(columns.length - 1), row, row, fc.nat(40), (i, a, b, skip) => {
      const slice = columns[i].slice(Math.min(a, b), Math.max(a, b));
      return expectGpuMatchesCpu(slice.slice(Math.min(skip, slice.length)));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('only nulls', () =>
    expectGpuMatchesCpu(compressForGpu(new ArrayClass(3000), { validity: new Uint8Array(375) })));
});

test('100 row groups take at most 2 dispatches', async () => {
  const countingDevice = createLimitedDevice({});
  await expectGpuMatchesCpu(compressForGpu(SHAPES.small(Uint32Array, 100 * 65_536, createRandom(5))), countingDevice);
  expect(countingDevice.dispatchCount).toBeLessThanOrEqual(2);
});

test('output above maxStorageBufferBindingSize is split across dispatches', async () => {
  const column = compressForGpu(SHAPES.outliers(BigInt64Array, 500_000, createRandom(6))).slice(1001);
  await expectGpuMatchesCpu(column, createLimitedDevice({ maxStorageBufferBindingSize: 1 << 20 }));
});

test('concurrent calls of many batches each do not interfere', async () => {
  const columns = [1, 2, 3].map((seed) =>
    compressForGpu(new Uint32Array(5_000_000).map((_, i) => Math.imul(i * seed, i) ^ i)),
  );
  await Promise.all(columns.map((column) => expectGpuMatchesCpu(column)));
});

test.each([Int8Array, Int16Array, Int32Array])(
  'into receives the values, and its other bytes are unchanged',
  async (ArrayClass) => {
    const values = SHAPES.outliers(ArrayClass, 3001, createRandom(7));
    const expected = new ArrayClass(4000).fill(-1);
    const into = upload(device, expected);
    expect((await decodeOnGpu(device, open(compress(values, { edition: 'gpu' })), { into })).values).toBe(into);
    expected.set(values);
    expectSameBits(new ArrayClass((await download(device, into)).buffer), expected);
  },
);

test('row groups from many separate files', async () => {
  const createValues = (seed) => SHAPES.noise(Uint16Array, 2501, createRandom(seed));
  const files = Array.from({ length: 300 }, (_, seed) => compress(createValues(seed), { edition: 'gpu' }));
  await expectGpuMatchesCpu(Column.concat(files.map((bytes) => open(bytes))));
});

test.each([Uint8Array, Int32Array])(
  'a concatenation of 5,000 short slices, with and without nulls',
  async (ArrayClass) => {
    const values = SHAPES.outliers(ArrayClass, 9000, createRandom(8));
    const sources = [
      compressForGpu(values),
      compressForGpu(values, { validity: createBitmap(9000, (i) => i % 3 > 0) }),
    ];
    await expectGpuMatchesCpu(
      Column.concat(Array.from({ length: 5000 }, (_, i) => sources[i % 2].slice(i, i + (i % 23)))),
    );
  },
);

test('filtered, taken and cast columns', async () => {
  const values = SHAPES.outliers(Int32Array, 70_000, createRandom(10));
  for (const column of [
    compressForGpu(values),
    compressForGpu(values, { validity: createBitmap(70_000, (i) => i % 3 > 0) }),
  ]) {
    await expectGpuMatchesCpu(column.filter(column.compare('!=', values[1])).slice(5));
    await expectGpuMatchesCpu(column.take([69_999, 3, 4, 3]));
    await expectGpuMatchesCpu(column.cast(t.nullable(t.i64)).slice(1500));
  }
});

test('the numeric fields of records, under the schemes that the GPU decodes', async () => {
  const rows = Array.from({ length: 9000 }, (_, i) => ({ price: (i % 997) / 4, id: (i % 7) * 1e8, sum: i % 997 }));
  const type = t.struct({ price: t.f32, id: t.u32, sum: t.u16 });
  const column = Column.from(rows, { type, schemes: [FoRScheme, ALPScheme, DictionaryScheme] });
  for (const name of type.names) await expectGpuMatchesCpu(column.field(name));
});

test('integer fields under FoRScheme that are encoded against other fields', async () => {
  const random = createRandom(11);
  const rows = Array.from({ length: 9000 }, () => {
    const [start, key] = [Math.floor(random() * 1e9), Math.floor(random() * 50)];
    return { start, end: start + Math.floor(random() * 9), key, owner: Math.imul(key, 0x2c1b3c6d) >>> 0 };
  });
  const type = t.struct({ start: t.u32, end: t.u32, key: t.u32, owner: t.u32 });
  const column = Column.from(rows, { type, schemes: [FoRScheme] });
  expect(column.encodings()).toContain('lanepack.difference');
  for (const name of type.names) await expectGpuMatchesCpu(column.field(name).slice(5));
});

test('Arrays with nulls, timestamps, and the fields of records', async () => {
  const timestamps = Array.from(SHAPES.blocks(BigInt64Array, 3000, createRandom(9)), (time, i) =>
    i % 5 ? time : null,
  );
  const type = t.nullable(t.timestamp('ns'));
  await expectGpuMatchesCpu(compressForGpu(timestamps, { type }));
  await expectGpuMatchesCpu(compressForGpu([null, null], { type }));
  const rows = timestamps.map((at) => ({ at, name: 'x' }));
  await expectGpuMatchesCpu(
    Column.from(rows, { type: t.struct({ at: type, name: t.string }), schemes: [FoRScheme] }).field('at'),
  );
});
