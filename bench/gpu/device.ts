/// <reference types="@webgpu/types" />
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getCachedDirectory, runInstaller } from '../cache.ts';

/** Dawn for Node. At over 100 MB it is installed on first use, and not with the other tools. */
const DAWN_PACKAGE = 'webgpu@0.6.2';

export function installDawn(): string {
  const directory = getCachedDirectory('webgpu', [DAWN_PACKAGE], (prefix) =>
    runInstaller('npm', ['install', '--prefix', prefix, DAWN_PACKAGE]),
  );
  return pathToFileURL(createRequire(join(directory, 'package.json')).resolve('webgpu')).href;
}

/** Dawn shuts down when this object is garbage-collected. */
let gpu: GPU | undefined;

/** A device with the default limits. It also defines WebGPU's globals. */
export async function openDevice(): Promise<GPUDevice> {
  const dawn: { create(options: string[]): GPU; globals: object } = await import(installDawn());
  Object.assign(globalThis, dawn.globals);
  gpu ??= dawn.create([]);
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('No WebGPU adapter is available; `bash .ci/gpu` uses a software adapter');
  return adapter.requestDevice();
}

export function upload(device: GPUDevice, values: ArrayBufferView): GPUBuffer {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: values.byteLength, usage });
  device.queue.writeBuffer(buffer, 0, values.buffer, values.byteOffset, values.byteLength);
  return buffer;
}

export async function download(device: GPUDevice, buffer: GPUBuffer): Promise<Uint8Array> {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  copyBuffer(device, buffer, 0, staging, 0, buffer.size);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(staging.getMappedRange().slice(0));
  staging.destroy();
  return bytes;
}

export function copyBuffer(
  device: GPUDevice,
  source: GPUBuffer,
  sourceOffset: number,
  destination: GPUBuffer,
  destinationOffset: number,
  bytes: number,
): void {
  const commands = device.createCommandEncoder();
  commands.copyBufferToBuffer(source, sourceOffset, destination, destinationOffset, bytes);
  device.queue.submit([commands.finish()]);
}
