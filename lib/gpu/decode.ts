import { formatValue } from '#platform';
import { acquireCommandList, releaseCommandList } from '../addon/command-list.ts';
import { withScratch } from '../addon/scratch.ts';
import type { ByteWidth } from '../addon/span.ts';
import { Column } from '../column/column.ts';
import { resolveColumnLimit } from '../column/decoded-size.ts';
import type { RowGroupSlice } from '../column/slices.ts';
import { getGpuPhysicalType } from '../schemes/editions.ts';
import { checkMaxBytes, type SizeLimitOptions } from '../types/max-bytes.ts';
import { readOptions } from '../types/options.ts';
import { stripNullable } from '../types/type-parts.ts';
import { writeNumbers } from './array-writers.ts';
import { BatchWriter } from './batch-writer.ts';
import {
  type DeviceContext,
  type Dispatch,
  getDeviceContext,
  type WrittenBatch,
  waitForTransfers,
} from './device-context.ts';
import { StringDictionary } from './string-dictionary.ts';
import { getUnpackShader } from './unpack-shader.ts';
import { uploadValidity } from './validity.ts';
import { verifyChunks } from './verify-chunks.ts';
import { COPYABLE_STORAGE_USAGE, checkStorageBuffer, createBuffer, padToU32 } from './webgpu.ts';

export interface GpuDecodeOptions extends SizeLimitOptions {
  /** Receives the values from byte 0, instead of a new buffer. It needs the usage STORAGE. */
  into?: GPUBuffer;
}

/** The caller owns the buffers. */
export interface GpuValues {
  /** The values as a typed array would hold them, or a u32 code for each string, with 0 for each null. */
  values: GPUBuffer;
  /** Only if there are nulls: a bit for each row, lowest first, set where the value is present. */
  validity?: GPUBuffer;
  /** Only for strings: each distinct one, at the index that is its code. */
  dictionary?: string[];
}

interface DecodeJob {
  readonly context: DeviceContext;
  readonly pipeline: GPUComputePipeline;
  readonly slices: readonly RowGroupSlice[];
  readonly byteWidth: ByteWidth;
  readonly output: GPUBuffer;
  readonly strings: StringDictionary | undefined;
  /** The slices before this index have been verified. */
  verifiedCount: number;
}

/** Uploads the compressed bytes and decodes them on the device. Only an explicit `maxBytes` applies to `into`. */
export async function decodeOnGpu(device: GPUDevice, column: Column, options?: GpuDecodeOptions): Promise<GpuValues> {
  if (!(column instanceof Column)) throw new TypeError(`column must be a Column, not ${formatValue(column)}`);
  const { into, maxBytes } = readOptions('decodeOnGpu', options, ['into', 'maxBytes']);
  const data = Column.getData(column);
  const { byteWidth } = getGpuPhysicalType(column.type);
  const byteLength = column.length * byteWidth;
  const limit = resolveColumnLimit(data, maxBytes);
  if (into === undefined || maxBytes !== undefined) checkMaxBytes(byteLength, limit);
  if (into !== undefined) checkStorageBuffer('into', into, byteLength);
  const context = await getDeviceContext(device);
  const pipeline = await context.getPipeline(getUnpackShader(byteWidth));
  const strings = stripNullable(column.type).kind === 'string' ? new StringDictionary(limit) : undefined;
  const values = into ?? (await createOutputBuffer(device, padToU32(byteLength)));
  try {
    await decodeBatches({
      context,
      pipeline,
      slices: data.slices,
      byteWidth,
      output: values,
      strings,
      verifiedCount: 0,
    });
    const result = strings ? { values, dictionary: strings.listStrings() } : { values };
    const hasNulls = column.type.kind === 'nullable' && column.nullCount > 0;
    return hasNulls ? { ...result, validity: await uploadValidity(device, data.slices) } : result;
  } catch (error) {
    if (!into) values.destroy();
    throw error;
  }
}

function createOutputBuffer(device: GPUDevice, size: number): Promise<GPUBuffer> {
  const { maxBufferSize } = device.limits;
  if (size <= maxBufferSize) return createBuffer(device, { size, usage: COPYABLE_STORAGE_USAGE });
  throw new RangeError(
    `The values take ${size} bytes, but the device's maxBufferSize is ${maxBufferSize}: ` +
      'decode slices of the column, or request a device with a higher limit',
  );
}

/** Keeps several batches in flight: each is started as soon as the previous one has been written. */
async function decodeBatches(job: DecodeJob): Promise<void> {
  const transfers: Promise<void>[] = [];
  for (let sliceIndex = 0, hasFailed = false; sliceIndex < job.slices.length && !hasFailed;) {
    const written = Promise.withResolvers<void>();
    const transfer = job.context.upload((memory) => {
      const batch = writeBatch(job, memory, sliceIndex);
      sliceIndex += batch.sliceCount;
      written.resolve();
      return batch;
    });
    transfers.push(transfer);
    transfer.catch(() => {
      hasFailed = true;
      written.resolve();
    });
    await written.promise;
  }
  await waitForTransfers(transfers);
}

function writeBatch(job: DecodeJob, memory: ArrayBuffer, firstIndex: number): WrittenBatch & { sliceCount: number } {
  const list = acquireCommandList();
  try {
    return withScratch(() => {
      const batch = new BatchWriter(memory, list);
      const dispatch = fillBatch(job, batch, firstIndex);
      return { byteLength: batch.finish(), dispatch, errorSources: batch.errorSources, sliceCount: batch.sliceCount };
    });
  } finally {
    releaseCommandList(list);
  }
}

/** Adds as many slices as fit, from `firstIndex`. */
function fillBatch(job: DecodeJob, batch: BatchWriter, firstIndex: number): Dispatch {
  const { context, pipeline, slices, byteWidth, output, strings } = job;
  const startByte = slices[firstIndex].offset * byteWidth;
  const offset = startByte - (startByte % context.device.limits.minStorageBufferOffsetAlignment);
  const maxEndByte = startByte + context.maxBindingBytes;
  let endByte = startByte;
  for (let i = firstIndex; i < slices.length && !batch.isFull; i++) {
    const byteLength = (slices[i].end - slices[i].start) * byteWidth;
    if (endByte + byteLength > maxEndByte) break;
    if (i === job.verifiedCount) job.verifiedCount = verifyChunks(slices, i);
    batch.addSlice(slices[i], (endByte - offset) / byteWidth, () =>
      strings ? strings.writeCodes(batch, slices[i]) : writeNumbers(batch, slices[i]),
    );
    endByte += byteLength;
  }
  const values = { buffer: output, offset, size: padToU32(endByte - offset) };
  return { pipeline, values, workgroupCounts: [batch.maxBlockCount, batch.sliceCount] };
}
