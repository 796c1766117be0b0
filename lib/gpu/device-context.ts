import type { ErrorSource } from '../addon/command-list.ts';
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { BATCH_BYTES, HeaderField } from './batch-layout.ts';
import { BufferPool } from './buffer-pool.ts';
import {
  BufferUsage,
  COPYABLE_STORAGE_USAGE,
  createBuffer,
  createDeviceLostError,
  MapMode,
  mapBuffer,
  withErrorScopes,
} from './webgpu.ts';

/** One dispatch of a shader whose binding 0 is the batch buffer and whose binding 1 is a range of the values. */
export interface Dispatch {
  readonly pipeline: GPUComputePipeline;
  readonly values: GPUBufferBinding;
  readonly workgroupCounts: readonly [x: number, y: number];
}

export interface WrittenBatch {
  readonly byteLength: number;
  readonly dispatch: Dispatch;
  /** Keyed by the value of `HeaderField.status`, which is read back after the dispatch unless there are none. */
  readonly errorSources: ReadonlyMap<number, ErrorSource>;
}

/**
 * The pipelines and buffers that are cached for one device. All calls share one batch buffer: each submits all the
 * commands that use it in one synchronous step, and the queue serializes those submissions.
 */
export class DeviceContext {
  readonly device: GPUDevice;
  private readonly batch: GPUBuffer;
  private readonly pipelines = new Map<string, Promise<GPUComputePipeline>>();
  private readonly uploadPool = this.createStagingPool(BufferUsage.mapWrite | BufferUsage.copySrc, true);
  private readonly downloadPool = this.createStagingPool(BufferUsage.mapRead | BufferUsage.copyDst, false);

  /** One for each staging buffer whose batch has had its status read. */
  private readonly statusBuffers = new WeakMap<GPUBuffer, GPUBuffer>();

  constructor(device: GPUDevice) {
    this.device = device;
    this.batch = device.createBuffer({ label: 'lanepack batch', size: BATCH_BYTES, usage: COPYABLE_STORAGE_USAGE });
  }

  /** The most bytes of values that one dispatch can bind, after their offset is aligned. */
  get maxBindingBytes(): number {
    const { maxStorageBufferBindingSize, minStorageBufferOffsetAlignment } = this.device.limits;
    return maxStorageBufferBindingSize - minStorageBufferOffsetAlignment;
  }

  getPipeline(code: string): Promise<GPUComputePipeline> {
    let pipeline = this.pipelines.get(code);
    if (!pipeline) {
      const module = this.device.createShaderModule({ label: 'lanepack', code });
      pipeline = this.device.createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint: 'main' } });
      this.pipelines.set(code, pipeline);
    }
    return pipeline;
  }

  /** Uploads the batch that `writeBatch` writes, and runs its dispatch. `memory` may be slow to read. */
  upload(writeBatch: (memory: ArrayBuffer) => WrittenBatch): Promise<void> {
    return this.uploadPool.withBuffer(async (staging) => {
      if (staging.mapState !== 'mapped') throw createDeviceLostError();
      const { byteLength, dispatch, errorSources } = writeBatch(staging.getMappedRange());
      staging.unmap();
      let status: GPUBuffer | undefined;
      const submission = this.submitCommands((encoder) => {
        encoder.copyBufferToBuffer(staging, 0, this.batch, 0, byteLength);
        this.recordDispatch(encoder, dispatch);
        status = errorSources.size > 0 ? this.getStatusBuffer(staging) : undefined;
        if (status) encoder.copyBufferToBuffer(this.batch, 4 * HeaderField.status, status, 0, 4);
      });
      await Promise.all([
        submission,
        mapBuffer(staging, MapMode.write, staging.size),
        status && checkStatus(status, errorSources),
      ]);
    });
  }

  /** Runs `dispatch` on a batch that starts with `params`, and fills `out` with the bytes that follow them. */
  download(params: Uint32Array<ArrayBuffer>, dispatch: Dispatch, out: Span): Promise<void> {
    return this.downloadPool.withBuffer(async (staging) => {
      const submission = this.submitCommands((encoder) => {
        this.device.queue.writeBuffer(this.batch, 0, params);
        encoder.clearBuffer(this.batch, params.byteLength, out.byteLength);
        this.recordDispatch(encoder, dispatch);
        encoder.copyBufferToBuffer(this.batch, params.byteLength, staging, 0, out.byteLength);
      });
      await Promise.all([submission, mapBuffer(staging, MapMode.read, out.byteLength)]);
      Span.of(new Uint8Array(staging.getMappedRange(0, out.byteLength))).writeTo(out.array, out.byteOffset);
      staging.unmap();
    });
  }

  private getStatusBuffer(staging: GPUBuffer): GPUBuffer {
    const descriptor = { label: 'lanepack status', size: 4, usage: BufferUsage.mapRead | BufferUsage.copyDst };
    const status = this.statusBuffers.get(staging) ?? this.device.createBuffer(descriptor);
    this.statusBuffers.set(staging, status);
    return status;
  }

  private createStagingPool(usage: number, mappedAtCreation: boolean): BufferPool {
    const descriptor = { label: 'lanepack staging', size: BATCH_BYTES, usage, mappedAtCreation };
    return new BufferPool(() => createBuffer(this.device, descriptor));
  }

  private submitCommands(recordCommands: (encoder: GPUCommandEncoder) => void): Promise<void> {
    return withErrorScopes(this.device, () => {
      const encoder = this.device.createCommandEncoder();
      recordCommands(encoder);
      this.device.queue.submit([encoder.finish()]);
    });
  }

  private recordDispatch(encoder: GPUCommandEncoder, { pipeline, values, workgroupCounts }: Dispatch): void {
    const entries = [{ buffer: this.batch }, values].map((resource, binding) => ({ binding, resource }));
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(...workgroupCounts);
    pass.end();
  }
}

async function checkStatus(buffer: GPUBuffer, errorSources: WrittenBatch['errorSources']): Promise<void> {
  await mapBuffer(buffer, MapMode.read, 4);
  const [status] = new Uint32Array(buffer.getMappedRange(0, 4));
  buffer.unmap();
  const errorSource = errorSources.get(status);
  if (errorSource) throw withScratch(() => errorSource.createError());
}

const contexts = new WeakMap<GPUDevice, Promise<DeviceContext>>();

export function getDeviceContext(device: GPUDevice): Promise<DeviceContext> {
  if (typeof device?.createComputePipelineAsync !== 'function') throw new TypeError('device must be a GPUDevice');
  let context = contexts.get(device);
  if (!context) {
    context = withErrorScopes(device, () => new DeviceContext(device));
    contexts.set(device, context);
    context.catch(() => contexts.delete(device));
  }
  return context;
}

/** Unlike `Promise.all`, rejects only after every transfer has settled, so that none still uses the caller's buffer. */
export async function waitForTransfers(transfers: readonly Promise<void>[]): Promise<void> {
  for (const result of await Promise.allSettled(transfers)) if (result.status === 'rejected') throw result.reason;
}
