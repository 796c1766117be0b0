import { open } from 'lanepack';
import { decodeOnGpu } from 'lanepack/gpu';
import { expect } from 'vitest';
import { download, openDevice } from '../../bench/gpu/device.ts';
import { withScratch } from '../../lib/addon/scratch.ts';
import { Span } from '../../lib/addon/span.ts';
import { PrimitiveArray } from '../../lib/arrays/physical-array.ts';
import { Container } from '../../lib/builders/source.ts';
import { getCompressor } from '../../lib/schemes/registry.ts';
import { MemorySink } from '../../lib/serde/sinks.ts';
import { FileWriter } from '../../lib/serde/write.ts';
import { createBitmap, expectSameBits } from '../support/numbers.js';

export const device = await openDevice();

export const nameClasses = (...classes) => classes.map((ArrayClass) => [ArrayClass.name, ArrayClass]);

export const createPrimitive = (values) => new PrimitiveArray(Span.of(values));

/** Writes a file with a row group for each of `arrays`, in encodings that no scheme need choose, and opens it. */
export function createColumn(type, arrays) {
  const descriptor = { type, container: Container.array, edition: 'latest', level: 'fast' };
  const file = new FileWriter(new MemorySink(), getCompressor(descriptor));
  for (const array of arrays) {
    withScratch(() =>
      file.addChunks(descriptor, array.length, [() => ({ array, nullCount: 0 })], array === arrays.at(-1)),
    );
  }
  return open(file.end(descriptor).finish());
}

export const createPaddedCopy = (values) => {
  const padded = new values.constructor(new ArrayBuffer(4 * Math.ceil(values.byteLength / 4)));
  padded.set(values);
  return padded;
};

/** Checks `validity` against the nulls of `column`, and destroys it. */
export async function expectValidity(gpuDevice, column, validity) {
  expect(validity !== undefined).toBe(column.nullCount > 0);
  if (!validity) return;
  const rows = column.toArray();
  const bitmap = createBitmap(32 * Math.ceil(rows.length / 32), (i) => i < rows.length && rows[i] !== null);
  expectSameBits(await download(gpuDevice, validity), bitmap);
  validity.destroy();
}

/** Checks that the GPU decodes the same values and validity as the CPU. */
export async function expectGpuMatchesCpu(column, gpuDevice = device) {
  const { values, validity } = await decodeOnGpu(gpuDevice, column);
  const expected = createPaddedCopy(column.decode({ fill: 0 }));
  expectSameBits(new expected.constructor((await download(gpuDevice, values)).buffer), expected);
  values.destroy();
  await expectValidity(gpuDevice, column, validity);
}

/** A proxy of the device that reports lower limits, checks its bindings against them, and counts its dispatches. */
export function createLimitedDevice(limits) {
  const { maxBufferSize, maxStorageBufferBindingSize, minStorageBufferOffsetAlignment } = device.limits;
  const overrides = {
    limits: { maxBufferSize, maxStorageBufferBindingSize, minStorageBufferOffsetAlignment, ...limits },
    dispatchCount: 0,
    createBindGroup(descriptor) {
      overrides.dispatchCount++;
      expect(descriptor.entries[1].resource.size).toBeLessThanOrEqual(overrides.limits.maxStorageBufferBindingSize);
      return device.createBindGroup(descriptor);
    },
  };
  return new Proxy(overrides, {
    get: (_, key) => overrides[key] ?? (typeof device[key] === 'function' ? device[key].bind(device) : device[key]),
  });
}
