// CPU alternatives to the GPU decoder and encoder. Reusable buffers are allocated outside the timed calls.
import { type Column, compress, decompressAsync } from 'lanepack';
import { copyBuffer } from './device.ts';
import type { Numbers } from './inputs.ts';

const createView = (template: Numbers, memory: ArrayBuffer, length: number): Numbers =>
  new (template.constructor as Uint8ArrayConstructor)(memory, 0, length);

export type Upload = (column: Column, destination: GPUBuffer) => Promise<unknown>;

/** The usual method: decodes to an array and passes it to `queue.writeBuffer`. */
export function createWriteBufferUpload(device: GPUDevice, template: Numbers): Upload {
  const into = template.slice();
  return (column, destination) => {
    device.queue.writeBuffer(destination, 0, column.decode({ into }));
    return device.queue.onSubmittedWorkDone();
  };
}

/** Decodes each chunk directly into a mapped staging buffer while the previous chunks are transferred. */
export function createMappedUpload(
  device: GPUDevice,
  template: Numbers,
  chunkByteLength: number,
  chunkCount: number,
): Upload {
  const byteWidth = template.BYTES_PER_ELEMENT;
  const size = Math.min(chunkByteLength, template.byteLength);
  const usage = GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC;
  const stagingBuffers = Array.from({ length: Math.min(chunkCount, Math.ceil(template.byteLength / size)) }, () =>
    device.createBuffer({ size, usage, mappedAtCreation: true }),
  );
  return async (column, destination) => {
    const mapped: Promise<undefined>[] = [];
    for (let row = 0, i = 0; row < column.length; row += size / byteWidth, i = (i + 1) % stagingBuffers.length) {
      await mapped[i];
      const chunk = column.slice(row, Math.min(column.length, row + size / byteWidth));
      chunk.decode({ into: createView(template, stagingBuffers[i].getMappedRange(), chunk.length) });
      stagingBuffers[i].unmap();
      copyBuffer(device, stagingBuffers[i], 0, destination, row * byteWidth, chunk.length * byteWidth);
      mapped[i] = stagingBuffers[i].mapAsync(GPUMapMode.WRITE);
    }
    await Promise.all(mapped);
  };
}

/** Decodes the whole file on several cores, directly into one mapped staging buffer. It always verifies the checksums. */
export function createThreadedUpload(device: GPUDevice, template: Numbers) {
  const usage = GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC;
  const staging = device.createBuffer({ size: template.byteLength, usage, mappedAtCreation: true });
  return async (bytes: Uint8Array, destination: GPUBuffer): Promise<void> => {
    await decompressAsync(bytes, { into: createView(template, staging.getMappedRange(), template.length) });
    staging.unmap();
    copyBuffer(device, staging, 0, destination, 0, template.byteLength);
    await staging.mapAsync(GPUMapMode.WRITE);
  };
}

/** Downloads the uncompressed values and compresses them from the mapped buffer. */
export function createCpuEncoder(device: GPUDevice, template: Numbers): (source: GPUBuffer) => Promise<Uint8Array> {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size: template.byteLength, usage });
  return async (source) => {
    copyBuffer(device, source, 0, staging, 0, template.byteLength);
    await staging.mapAsync(GPUMapMode.READ);
    const bytes = compress(createView(template, staging.getMappedRange(), template.length), { edition: 'gpu' });
    staging.unmap();
    return bytes;
  };
}
