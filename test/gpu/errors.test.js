import { Column, compress, LanepackError, open, t } from 'lanepack';
import { decodeOnGpu, encodeOnGpu } from 'lanepack/gpu';
import { expect, test } from 'vitest';
import { download, openDevice, upload } from '../../bench/gpu/device.ts';
import { AlpArray } from '../../lib/encodings/alp.ts';
import { Patches } from '../../lib/encodings/patches.ts';
import { recomputeChecksums } from '../support/frames.js';
import { createRandom, createTypedArray, expectSameBits } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';
import { createColumn, createLimitedDevice, createPrimitive, device, expectGpuMatchesCpu } from './support.js';

const values = SHAPES.outliers(Int32Array, 200_000, createRandom(1));
const bytes = compress(values, { edition: 'gpu' });
const column = open(bytes);

test('the error for an unsupported encoding names it and the gpu edition', async () => {
  const sequence = Column.from(createTypedArray(Int32Array, 5000, (i) => 3 * i));
  await expect(decodeOnGpu(device, sequence)).rejects.toMatchObject({
    code: 'ERR_UNSUPPORTED',
    message: expect.stringMatching(/lanepack\.sequence.*edition: 'gpu'/),
  });
});

test('the error for an unsupported type names it', async () => {
  await expect(decodeOnGpu(device, Column.from(new Float64Array(9)))).rejects.toThrow(/not f64/);
  const buffer = upload(device, values);
  await expect(encodeOnGpu(device, buffer, { type: t.bool, length: 9 })).rejects.toThrow(/not bool/);
  await expect(encodeOnGpu(device, buffer, { type: t.string, length: 9 })).rejects.toThrow(/type is string/);
});

test('the error for an invalid argument names it', async () => {
  const buffer = upload(device, new Int32Array(10));
  const vertices = device.createBuffer({ size: 40, usage: GPUBufferUsage.VERTEX });
  await expect(decodeOnGpu({}, column)).rejects.toThrow(/must be a GPUDevice/);
  await expect(decodeOnGpu(device, bytes)).rejects.toThrow(/must be a Column/);
  await expect(decodeOnGpu(device, column, { into: values })).rejects.toThrow(/into must be a GPUBuffer/);
  await expect(decodeOnGpu(device, column, { into: buffer })).rejects.toThrow(/into has 40 bytes/);
  const threeBytes = Column.from(new Uint8Array(3), { edition: 'gpu' });
  await expect(
    decodeOnGpu(device, threeBytes, { into: device.createBuffer({ size: 3, usage: buffer.usage }) }),
  ).rejects.toThrow(/or 4 when padded/);
  await expect(encodeOnGpu(device, vertices, { type: t.i32, length: 10 })).rejects.toThrow(/STORAGE/);
  await expect(encodeOnGpu(device, buffer, { type: t.i32, length: 11 })).rejects.toThrow(RangeError);
  await expect(encodeOnGpu(device, buffer, { type: t.i32, length: 1.5 })).rejects.toThrow(RangeError);
  await expect(encodeOnGpu(device, buffer, { type: t.i32 })).rejects.toThrow(/length must be/);
  await expect(encodeOnGpu(device, buffer)).rejects.toThrow(/type must be/);
});

test('an unknown option is a TypeError', async () => {
  const buffer = upload(device, values);
  await expect(decodeOnGpu(device, column, { inot: buffer })).rejects.toMatchObject({
    name: 'TypeError',
    message: expect.stringMatching(/decodeOnGpu has no option 'inot'.*'into'/),
  });
  await expect(encodeOnGpu(device, buffer, { type: t.i32, length: 9, edition: 'gpu' })).rejects.toMatchObject({
    name: 'TypeError',
    message: expect.stringMatching(/encodeOnGpu has no option 'edition'/),
  });
});

test('an explicit maxBytes limits the values, with or without into', async () => {
  for (const into of [undefined, upload(device, values)]) {
    await expect(decodeOnGpu(device, column, { into, maxBytes: 799_999 })).rejects.toMatchObject({
      name: 'RangeError',
      message: expect.stringMatching(/800000 bytes, but maxBytes is 799999/),
    });
    expect((await decodeOnGpu(device, column, { into, maxBytes: 800_000 })).values.size).toBe(800_000);
    await expect(decodeOnGpu(device, column, { into, maxBytes: '1' })).rejects.toThrow(/maxBytes must be a number/);
  }
});

test('the default maxBytes applies only without into', async () => {
  const zeros = open(compress(new BigInt64Array(65_536), { edition: 'gpu' }));
  const oversized = Column.concat(new Array(2049).fill(zeros));
  await expect(decodeOnGpu(device, oversized)).rejects.toThrow(/maxBytes is 1073741824/);
  // Each of these passes the maxBytes check, and fails a later one before 1 GiB is allocated.
  await expect(decodeOnGpu(device, oversized, { into: upload(device, values) })).rejects.toThrow(/into has 800000/);
  await expect(decodeOnGpu(device, oversized, { maxBytes: Infinity })).rejects.toThrow(/maxBufferSize/);
});

test('values above maxBufferSize are rejected', async () => {
  await expect(decodeOnGpu(createLimitedDevice({ maxBufferSize: 500_000 }), column)).rejects.toThrow(
    /800000 bytes.*maxBufferSize/,
  );
});

test('a validation error rejects, and the next call succeeds', async () => {
  const destroyed = upload(device, values);
  destroyed.destroy();
  await expect(decodeOnGpu(device, column, { into: destroyed })).rejects.toThrow(/GPU device reported an error/);
  await expect(encodeOnGpu(device, destroyed, { type: t.i32, length: 5000 })).rejects.toThrow(
    /GPU device reported an error/,
  );
  await expectGpuMatchesCpu(column);
});

test.each([true, false])('a lost device rejects (used before: %s)', async (usedBefore) => {
  const lostDevice = await openDevice();
  const buffer = upload(lostDevice, values);
  if (usedBefore) await expectGpuMatchesCpu(column, lostDevice);
  lostDevice.destroy();
  await expect(decodeOnGpu(lostDevice, column)).rejects.toThrow(/lost/);
  await expect(encodeOnGpu(lostDevice, buffer, { type: t.i32, length: 5000 })).rejects.toThrow(/lost/);
});

test('a flipped bit in any row group rejects, and repeated failures leak no staging buffer', async () => {
  for (let tenth = 1; tenth < 10; tenth++) {
    const corrupted = bytes.slice();
    corrupted[Math.floor((bytes.length * tenth) / 10)] ^= 4;
    await expect(decodeOnGpu(device, open(corrupted))).rejects.toMatchObject({ code: 'ERR_CORRUPT' });
  }
  await expectGpuMatchesCpu(column);
});

test('a flipped bit rejects when several threads compute the checksums', async () => {
  const large = compress(SHAPES.noise(Int32Array, 400_000, createRandom(2)), { edition: 'gpu' });
  for (let sixth = 1; sixth < 6; sixth++) {
    const corrupted = large.slice();
    corrupted[Math.floor((large.length * sixth) / 6)] ^= 1;
    await expect(decodeOnGpu(device, open(corrupted))).rejects.toThrow(/the checksum of bytes/);
  }
  await expectGpuMatchesCpu(open(large));
});

test.each([[[5, 4]], [[7, 7]], [[0, 3000]], [[2500, 2 ** 32 - 1]]])('the patch rows %j reject', async (rows) => {
  const patches = new Patches(createPrimitive(Uint32Array.from(rows)), createPrimitive(new Float32Array(2)), 3000);
  const alp = new AlpArray(4, 1, 0, createPrimitive(new Int32Array(3000)), patches);
  await expect(decodeOnGpu(device, createColumn(t.f32, [alp]).slice(1500, 1600))).rejects.toMatchObject({
    code: 'ERR_CORRUPT',
    message: expect.stringMatching(/patch rows\[\d\] is/),
  });
});

test('corrupt fields with a valid checksum are rejected, or decoded as on the CPU', async () => {
  const validBytes = compress(
    createTypedArray(Int32Array, 3000, (i) => (i % 500 ? 1e6 + (i % (4 << (i >> 10))) : 1e9)),
    { edition: 'gpu' },
  );
  const outcomes = new Set();
  // The arrays' varints and children lie before and after the packed blocks.
  const byteOffsets = Array.from(validBytes.keys()).filter(
    (byteOffset) => byteOffset > 12 && (byteOffset < 50 || byteOffset > validBytes.length - 100),
  );
  for (const byteOffset of byteOffsets) {
    const altered = validBytes.slice();
    altered[byteOffset] ^= 1 << (byteOffset % 8);
    try {
      const alteredColumn = open(recomputeChecksums(altered));
      const { buffer } = await download(device, (await decodeOnGpu(device, alteredColumn)).values);
      expectSameBits(
        new Int32Array(buffer),
        await Promise.resolve()
          .then(() => alteredColumn.decode())
          .catch(expect.fail),
      );
      outcomes.add('same');
    } catch (error) {
      if (!(error instanceof LanepackError)) throw error;
      outcomes.add(error.message);
    }
  }
  expect([...outcomes].join()).toMatch(/(?=.*same)(?=.*block offsets\[\d\] is)(?=.*patch rows\[\d\] is)/);
});
