// WebGPU's constants, which Node does not define as globals, and its errors as exceptions.

/** The specification's values of GPUBufferUsage. */
export const BufferUsage = { mapRead: 0x1, mapWrite: 0x2, copySrc: 0x4, copyDst: 0x8, storage: 0x80 } as const;

/** The specification's values of GPUMapMode. */
export const MapMode = { read: 0x1, write: 0x2 } as const;

export const COPYABLE_STORAGE_USAGE = BufferUsage.storage | BufferUsage.copySrc | BufferUsage.copyDst;

/** WebGPU binds and copies only whole u32 elements. */
export const padToU32 = (byteLength: number): number => 4 * Math.ceil(byteLength / 4);

export function checkStorageBuffer(name: string, buffer: GPUBuffer, byteLength: number): void {
  if (typeof buffer?.usage !== 'number') throw new TypeError(`${name} must be a GPUBuffer`);
  if (!(buffer.usage & BufferUsage.storage)) throw new TypeError(`${name} must have the usage GPUBufferUsage.STORAGE`);
  if (buffer.size >= padToU32(byteLength)) return;
  const padding = byteLength % 4 ? `, or ${padToU32(byteLength)} when padded to a multiple of 4` : '';
  throw new RangeError(`${name} has ${buffer.size} bytes, but the values take ${byteLength}${padding}`);
}

/**
 * Runs `operation` now, and rejects if the device reports an error; otherwise WebGPU would silently skip the invalid
 * commands. `operation` must be synchronous, or the error scopes would interleave with the caller's.
 */
export async function withErrorScopes<T>(device: GPUDevice, operation: () => T): Promise<T> {
  device.pushErrorScope('validation');
  device.pushErrorScope('out-of-memory');
  let result: T;
  let errors: (GPUError | null)[];
  try {
    result = operation();
  } finally {
    errors = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
  }
  const cause = errors[0] ?? errors[1];
  if (cause) throw new Error(`The GPU device reported an error: ${cause.message}`, { cause });
  return result;
}

export const createBuffer = (device: GPUDevice, descriptor: GPUBufferDescriptor): Promise<GPUBuffer> =>
  withErrorScopes(device, () => device.createBuffer(descriptor));

export const createDeviceLostError = (cause?: unknown): Error =>
  new Error('The GPU device was lost or destroyed', { cause });

/** A lost device reports no errors, so a failed mapping is the only evidence that the commands did not run. */
export const mapBuffer = (buffer: GPUBuffer, mode: number, byteLength: number): Promise<undefined> =>
  buffer.mapAsync(mode, 0, byteLength).catch((cause) => {
    throw createDeviceLostError(cause);
  });
