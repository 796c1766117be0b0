import { formatValue } from '#platform';
import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { countBlocks } from '../arrays/physical-array.ts';
import type { RowRange } from '../arrays/selection.ts';
import { Container } from '../builders/source.ts';
import { Column } from '../column/column.ts';
import { readColumnData } from '../column/column-data.ts';
import { getGpuPhysicalType } from '../schemes/editions.ts';
import { getCompressor } from '../schemes/registry.ts';
import type { ColumnDescriptor } from '../serde/descriptor.ts';
import { MemorySink } from '../serde/sinks.ts';
import { FileWriter } from '../serde/write.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { type NumberType, NumericKind } from '../types/numbers.ts';
import { readOptions } from '../types/options.ts';
import { checkType, type Infer, type Type } from '../types/type.ts';
import { stripNullable } from '../types/type-parts.ts';
import { BATCH_BYTES } from './batch-layout.ts';
import { type DeviceContext, getDeviceContext, waitForTransfers } from './device-context.ts';
import {
  BLOCKS_PER_ROW_GROUP,
  createPackShader,
  createStatisticsShader,
  ENCODER_HEADER_LENGTH,
  PACK_PARAM_STRIDE,
  STATISTICS_STRIDE,
} from './pack-shaders.ts';
import { RowGroupLayout } from './row-group-layout.ts';
import { checkStorageBuffer, padToU32 } from './webgpu.ts';

export interface GpuEncodeOptions<T extends Type = Type> {
  /** A type of the `gpu` edition, other than a string. */
  type: T;
  /** How many values to encode, from the start of the buffer. */
  length: number;
}

interface EncodeJob {
  readonly context: DeviceContext;
  readonly buffer: GPUBuffer;
  readonly physicalType: NumberType;
  readonly length: number;
}

/** The statistics of this many row groups fit in a batch. */
const MAX_ROW_GROUPS_PER_DISPATCH = 2048;

const STATISTICS_PER_ROW_GROUP = BLOCKS_PER_ROW_GROUP * STATISTICS_STRIDE;
const PARAMS_PER_ROW_GROUP = BLOCKS_PER_ROW_GROUP * PACK_PARAM_STRIDE;

/** Packs the values on the device and downloads only compressed bytes, in two passes: statistics, then packing. */
export async function encodeOnGpu<T extends Type>(
  device: GPUDevice,
  buffer: GPUBuffer,
  options: GpuEncodeOptions<T>,
): Promise<Column<Infer<T>>> {
  const { type, length } = readOptions('encodeOnGpu', options, ['type', 'length']);
  checkType(type, 'type');
  const physicalType = getGpuPhysicalType(type);
  if (stripNullable(type).kind === 'string') {
    throw new TypeError(`type is ${type.name}, expected a number type: encode dictionary codes as t.u32`);
  }
  if (typeof length !== 'number') throw new TypeError(`length must be a number, not ${formatValue(length)}`);
  if (!Number.isInteger(length) || length < 0) {
    throw new RangeError(`length is ${length}, but must be a non-negative integer`);
  }
  checkStorageBuffer('buffer', buffer, length * physicalType.byteWidth);
  const job = { context: await getDeviceContext(device), buffer, physicalType, length };
  const layouts = await computeLayouts(job);
  const bytes = writeRowGroups(type, layouts, await packRowGroups(job, layouts));
  return new Column(readColumnData(bytes, Infinity));
}

const getRowGroupsPerDispatch = ({ context, physicalType }: EncodeJob): number =>
  Math.min(MAX_ROW_GROUPS_PER_DISPATCH, Math.floor(context.maxBindingBytes / ROW_GROUP_ROWS / physicalType.byteWidth));

/** Runs `pipeline` over row groups `[start, end)`, and fills `out`. This sets the header at the start of `params`. */
function runShader(
  { context, buffer, length, physicalType }: EncodeJob,
  pipeline: GPUComputePipeline,
  { start, end }: RowRange,
  params: Uint32Array<ArrayBuffer>,
  out: Span,
): Promise<void> {
  const rowCount = Math.min(length, end * ROW_GROUP_ROWS) - start * ROW_GROUP_ROWS;
  const offset = start * ROW_GROUP_ROWS * physicalType.byteWidth;
  const values = { buffer, offset, size: padToU32(rowCount * physicalType.byteWidth) };
  params[0] = rowCount;
  return context.download(params, { pipeline, values, workgroupCounts: [BLOCKS_PER_ROW_GROUP, end - start] }, out);
}

/** Floats are not packed, so their statistics stay zero. */
async function computeStatistics(job: EncodeJob, rowGroupCount: number): Promise<Uint32Array> {
  const { context, physicalType, length } = job;
  const statistics = new Uint32Array(countBlocks(length) * STATISTICS_STRIDE);
  if (physicalType.numericKind === NumericKind.float) return statistics;
  const pipeline = await context.getPipeline(createStatisticsShader(physicalType));
  const transfers: Promise<void>[] = [];
  for (let start = 0, end = 0; start < rowGroupCount; start = end) {
    end = Math.min(rowGroupCount, start + getRowGroupsPerDispatch(job));
    const out = Span.of(statistics.subarray(start * STATISTICS_PER_ROW_GROUP, end * STATISTICS_PER_ROW_GROUP));
    transfers.push(runShader(job, pipeline, { start, end }, new Uint32Array(ENCODER_HEADER_LENGTH), out));
  }
  await waitForTransfers(transfers);
  return statistics;
}

async function computeLayouts(job: EncodeJob): Promise<RowGroupLayout[]> {
  const { physicalType, length } = job;
  const rowGroupCount = Math.ceil(length / ROW_GROUP_ROWS);
  const statistics = await computeStatistics(job, rowGroupCount);
  return Array.from({ length: rowGroupCount }, (_, i) => {
    const rowCount = Math.min(ROW_GROUP_ROWS, length - i * ROW_GROUP_ROWS);
    return new RowGroupLayout(physicalType, rowCount, statistics.subarray(i * STATISTICS_PER_ROW_GROUP));
  });
}

/** The end of the longest range of row groups from `start` whose parameters and output fit in one batch. */
function findBatchEnd(job: EncodeJob, layouts: readonly RowGroupLayout[], start: number): number {
  const maxEnd = Math.min(layouts.length, start + getRowGroupsPerDispatch(job));
  for (let end = start, byteLength = 4 * ENCODER_HEADER_LENGTH; end < maxEnd; end++) {
    byteLength += layouts[end].byteLength + 4 * PARAMS_PER_ROW_GROUP;
    if (byteLength > BATCH_BYTES) return end;
  }
  return maxEnd;
}

/** Resolves to the pack shader's output for every row group, concatenated. */
async function packRowGroups(job: EncodeJob, layouts: readonly RowGroupLayout[]): Promise<Span> {
  const pipeline = await job.context.getPipeline(createPackShader(job.physicalType));
  const output = allocateSpan(
    1,
    layouts.reduce((sum, { byteLength }) => sum + byteLength, 0),
  );
  const transfers: Promise<void>[] = [];
  for (let start = 0, end = 0, endByte = 0; start < layouts.length; start = end) {
    end = findBatchEnd(job, layouts, start);
    const params = new Uint32Array(ENCODER_HEADER_LENGTH + (end - start) * PARAMS_PER_ROW_GROUP);
    const startByte = endByte;
    for (const [i, layout] of layouts.slice(start, end).entries()) {
      const rowGroupParams = params.subarray(ENCODER_HEADER_LENGTH + i * PARAMS_PER_ROW_GROUP);
      layout.writePackParams(rowGroupParams, params.length + (endByte - startByte) / 4);
      endByte += layout.byteLength;
    }
    transfers.push(runShader(job, pipeline, { start, end }, params, output.slice(startByte, endByte)));
  }
  await waitForTransfers(transfers);
  return output;
}

function writeRowGroups(type: Type, layouts: readonly RowGroupLayout[], packed: Span): Uint8Array {
  const descriptor: ColumnDescriptor = { type, container: Container.typedArray, edition: 'gpu', level: 'fast' };
  const file = new FileWriter(new MemorySink(), getCompressor(descriptor));
  let byteOffset = 0;
  for (const layout of layouts) {
    const bytes = packed.reinterpret(1, layout.byteLength, byteOffset);
    const produceChunk = () => layout.createChunk(bytes, file.compressor);
    withScratch(() => file.addChunks(descriptor, layout.rowCount, [produceChunk], layout === layouts.at(-1)));
    byteOffset += layout.byteLength;
  }
  return file.end(descriptor).finish();
}
