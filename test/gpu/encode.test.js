import { Column, compress, decompress, open, t } from 'lanepack';
import { encodeOnGpu } from 'lanepack/gpu';
import { editions } from 'lanepack/schemes';
import { describe, expect, test } from 'vitest';
import { upload } from '../../bench/gpu/device.ts';
import { createRandom, createTypedArray, expectSameBits, randomBits, viewBytes } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';
import { createLimitedDevice, createPaddedCopy, device, expectGpuMatchesCpu, nameClasses } from './support.js';

const TYPES = [t.u8, t.i8, t.u16, t.i16, t.u32, t.i32, t.u64, t.i64, t.f16, t.f32];
const getType = (values) => TYPES.find(({ array }) => values instanceof array);

/** Encodes on the GPU, and checks the encodings and that the CPU decodes the same values. */
async function expectRoundTrip(values, gpuDevice = device, length = values.length) {
  const buffer = upload(device, createPaddedCopy(values));
  const column = await encodeOnGpu(gpuDevice, buffer, { type: getType(values), length });
  buffer.destroy();
  expectSameBits(decompress(column.toBytes()), values.subarray(0, length));
  expect(column.encodings().filter((id) => !editions.gpu.has(id))).toEqual([]);
  return column;
}

const getChunkBounds = (column) =>
  Column.getData(column).slices.map(({ view }) => {
    const { min, max } = view.chunk.statistics;
    return [min, max].map(({ array, byteOffset, byteLength }) =>
      viewBytes(array).toString('hex', byteOffset, byteOffset + byteLength),
    );
  });

describe.each(nameClasses(Int8Array, Uint16Array, Int32Array, BigUint64Array, BigInt64Array))('%s', (_, ArrayClass) => {
  test('every shape round-trips, with the same min and max as on the CPU', async () => {
    for (const shape of Object.values(SHAPES)) {
      const values = shape(ArrayClass, 70_000, createRandom(1));
      const column = await expectRoundTrip(values);
      expect(getChunkBounds(column)).toEqual(getChunkBounds(open(compress(values))));
      await expectGpuMatchesCpu(column.slice(60_000));
    }
  });

  test('lengths around a block and a row group ignore the rest of the buffer', async () => {
    const values = SHAPES.blocks(ArrayClass, 66_000, createRandom(2));
    for (const length of [0, 1, 63, 1023, 1024, 1025, 2049, 65_535, 65_536, 65_537]) {
      const exact = await expectRoundTrip(values.subarray(0, length));
      expectSameBits((await expectRoundTrip(values, device, length)).toBytes(), exact.toBytes());
    }
  });

  test('every bit width, around zero', async () => {
    const randomValues = randomBits(ArrayClass, 1024 * (8 * ArrayClass.BYTES_PER_ELEMENT + 1), createRandom(3));
    await expectRoundTrip(
      createTypedArray(ArrayClass, randomValues.length, (i) => BigInt.asUintN(i >> 10, BigInt(randomValues[i]))),
    );
    await expectRoundTrip(
      createTypedArray(ArrayClass, randomValues.length, (i) => BigInt.asIntN(i >> 10, BigInt(randomValues[i]))),
    );
  });

  test('high outliers are patched, and the size is near that of the CPU', async () => {
    const random = createRandom(4);
    const [step, range, outlierRange] = [
      [1, 4, 60],
      [99, 64, 2 ** 14],
    ][ArrayClass.BYTES_PER_ELEMENT - 1] ?? [999, 256, 2 ** 30];
    const values = createTypedArray(
      ArrayClass,
      100_000,
      (i) => ((i >> 10) % 64) * step + Math.floor(random() * (i % 97 ? range : outlierRange)),
    );
    const { length } = (await expectRoundTrip(values)).toBytes();
    expect(length).toBeLessThan(1.02 * compress(values, { edition: 'gpu' }).length);
  });

  test('random bits give the same bytes as on the CPU', async () => {
    const values = randomBits(ArrayClass, 70_000, createRandom(5));
    expectSameBits((await expectRoundTrip(values)).toBytes(), compress(values, { edition: 'gpu' }));
  });
});

test.each(nameClasses(Uint8Array, Int16Array, Uint32Array))('%s, the other sign of its size', async (_, ArrayClass) => {
  const values = SHAPES.outliers(ArrayClass, 70_001, createRandom(8));
  expect(getChunkBounds(await expectRoundTrip(values))).toEqual(getChunkBounds(open(compress(values))));
});

test.each(nameClasses(Float16Array, Float32Array))('%s gives the same bytes as on the CPU', async (_, ArrayClass) => {
  for (const shape of [SHAPES.outliers, SHAPES.fewValues, SHAPES.noise]) {
    const values = shape(ArrayClass, 70_001, createRandom(9));
    expectSameBits((await expectRoundTrip(values)).toBytes(), compress(values, { edition: 'gpu' }));
  }
});

test('input above maxStorageBufferBindingSize is split across dispatches, and gives the same bytes', async () => {
  const values = SHAPES.outliers(BigInt64Array, 500_000, createRandom(6));
  const split = await expectRoundTrip(values, createLimitedDevice({ maxStorageBufferBindingSize: 1 << 20 }));
  expectSameBits(split.toBytes(), (await expectRoundTrip(values)).toBytes());
});

test('the column has the given type, nullable or a timestamp', async () => {
  const values = SHAPES.outliers(BigInt64Array, 70_000, createRandom(7));
  const type = t.nullable(t.timestamp('ns'));
  const column = await encodeOnGpu(device, upload(device, values), { type, length: values.length });
  expect([column.type.name, column.nullCount]).toEqual([type.name, 0]);
  expectSameBits(column.decode(), values);
});

test('concurrent calls of many batches each do not interfere', async () => {
  const createValues = (seed) => new Uint32Array(4_000_000).map((_, i) => Math.imul(i * seed, i) >>> 3);
  await Promise.all([1, 3].map((seed) => expectRoundTrip(createValues(seed))));
});
