import { scratch } from '../addon/scratch.ts';
import { createHighBits, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { BLOCK_ROWS, countBlocks, PrimitiveArray } from '../arrays/physical-array.ts';
import { BitPackedArray } from '../encodings/bit-packed.ts';
import { FrameOfReferenceArray } from '../encodings/frame-of-reference.ts';
import { LANE_ROW_BYTES } from '../encodings/packed-reader.ts';
import { Patches } from '../encodings/patches.ts';
import { type Compressor, SchemeExclusions } from '../schemes/compressor.ts';
import { SORTED_INDEX_EXCLUSIONS } from '../schemes/patches.ts';
import type { WritableChunk } from '../serde/write.ts';
import { type NumberType, NumericKind, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { countU32PerValue, RAW_BIT_WIDTH } from './common-shader.ts';
import { PACK_PARAM_STRIDE, PackParamField, STATISTICS_STRIDE, StatisticsField } from './pack-shaders.ts';
import { padToU32 } from './webgpu.ts';

/** An upper bound on the tags and varints of a packed column chunk. */
const MAX_HEADER_BYTES = 32;

/** The `count` values in `bytes`, where one that is narrower than a u32 takes a whole one. */
function removePadding(bytes: Span, { byteWidth }: NumberType, count: number): Span {
  if (byteWidth >= 4) return bytes.reinterpret(byteWidth, count);
  const padded = bytes.reinterpret(4, count);
  const values = scratch.allocate(byteWidth, count);
  for (let i = 0; i < count; i++) values.set(i, padded.get(i), IGNORED_HIGH_BITS);
  return values;
}

/**
 * The layout of the pack shader's output for one row group: its packed blocks, its patch rows and its patch values. A
 * row group of floats, or one that packing might not shrink, is downloaded raw and is compressed on the CPU.
 */
export class RowGroupLayout {
  readonly rowCount: number;
  readonly byteLength: number;
  private readonly type: NumberType;
  private readonly statistics: Uint32Array;
  private readonly blockCount: number;
  private readonly packedBytes: number;
  private readonly patchCount: number;
  private readonly isRaw: boolean;

  /** `statistics` is the output of the statistics shader, from the first block of this row group. */
  constructor(type: NumberType, rowCount: number, statistics: Uint32Array) {
    this.type = type;
    this.rowCount = rowCount;
    this.statistics = statistics;
    this.blockCount = countBlocks(rowCount);
    this.packedBytes = this.sumStatistic(StatisticsField.bitWidth) * LANE_ROW_BYTES;
    this.patchCount = this.sumStatistic(StatisticsField.patchCount);
    // A patch takes a row index and a value, and a block takes an offset and a reference.
    const entryBytes = 4 + type.byteWidth;
    const chunkBytes = this.packedBytes + (this.patchCount + this.blockCount) * entryBytes + MAX_HEADER_BYTES;
    const rawBytes = rowCount * type.byteWidth;
    // The shader writes each patch value as whole u32 elements.
    const outputBytes = this.packedBytes + this.patchCount * (4 + padToU32(type.byteWidth));
    this.isRaw = type.numericKind === NumericKind.float || chunkBytes > rawBytes;
    this.byteLength = this.isRaw ? padToU32(rawBytes) : outputBytes;
  }

  /** Writes the parameters that make the pack shader write this row group at u32 index `outputIndex` of the batch. */
  writePackParams(params: Uint32Array, outputIndex: number): void {
    const { byteWidth } = this.type;
    const u32PerValue = countU32PerValue(byteWidth);
    const patchRows = outputIndex + this.packedBytes / 4;
    for (let block = 0, data = outputIndex, patchIndex = 0; block < this.blockCount; block++) {
      const index = block * PACK_PARAM_STRIDE;
      const bitWidth = this.getStatistic(block, StatisticsField.bitWidth);
      params[index + PackParamField.reference] = this.getStatistic(block, StatisticsField.min);
      params[index + PackParamField.reference + 1] = this.getStatistic(block, StatisticsField.min + 1);
      params[index + PackParamField.bitWidth] = this.isRaw ? RAW_BIT_WIDTH : bitWidth;
      params[index + PackParamField.data] = data;
      params[index + PackParamField.patchRows] = patchRows + patchIndex;
      params[index + PackParamField.patchValues] = patchRows + this.patchCount + patchIndex * u32PerValue;
      data += (this.isRaw ? BLOCK_ROWS * byteWidth : bitWidth * LANE_ROW_BYTES) / 4;
      patchIndex += this.getStatistic(block, StatisticsField.patchCount);
    }
  }

  /** The column chunk over the downloaded `bytes`. `compressor` compresses its children, in scratch memory. */
  createChunk(bytes: Span, compressor: Compressor): WritableChunk {
    const { type } = this;
    const { byteWidth, numericKind } = type;
    if (this.isRaw) return compressor.compress(new PrimitiveArray(bytes.reinterpret(byteWidth, this.rowCount)), type);
    const minimums = this.collectStatistic(StatisticsField.min);
    const perBlock = this.isUniform(StatisticsField.min) && this.isUniform(StatisticsField.min + 1) ? 0 : 1;
    const references = perBlock
      ? compressor.compressPhysical(minimums, numericKind, SchemeExclusions.distinct)
      : new PrimitiveArray(minimums.slice(0, 1));
    return {
      array: new FrameOfReferenceArray(references, perBlock, this.createDifferences(bytes, compressor)),
      nullCount: 0,
      min: findMinMax(minimums, numericKind).slice(0, 1),
      max: findMinMax(this.collectStatistic(StatisticsField.max), numericKind).slice(1, 2),
    };
  }

  private createDifferences(bytes: Span, compressor: Compressor): BitPackedArray {
    const { byteWidth } = this.type;
    const widths = this.isUniform(StatisticsField.bitWidth)
      ? this.getStatistic(0, StatisticsField.bitWidth)
      : compressor.compressPhysical(this.computeBlockOffsets(), NumericKind.unsigned, SchemeExclusions.distinct);
    const packed = bytes.reinterpret(byteWidth, this.packedBytes / byteWidth);
    return new BitPackedArray(this.rowCount, packed, widths, this.createPatches(bytes, compressor));
  }

  private createPatches(bytes: Span, compressor: Compressor): Patches | undefined {
    const { patchCount, packedBytes } = this;
    if (patchCount === 0) return undefined;
    const rows = bytes.reinterpret(4, patchCount, packedBytes);
    const values = removePadding(bytes.slice(packedBytes + rows.byteLength, bytes.length), this.type, patchCount);
    return new Patches(
      compressor.compressPhysical(rows, NumericKind.unsigned, SORTED_INDEX_EXCLUSIONS),
      compressor.compressPhysical(values, NumericKind.unsigned, SchemeExclusions.distinct),
      this.rowCount,
    );
  }

  private computeBlockOffsets(): Span {
    const span = scratch.allocate(4, this.blockCount + 1);
    const offsets = viewAsTypedArray(span, numberTypes.u32);
    offsets[0] = 0;
    for (let block = 0; block < this.blockCount; block++) {
      offsets[block + 1] = offsets[block] + this.getStatistic(block, StatisticsField.bitWidth) * LANE_ROW_BYTES;
    }
    return span;
  }

  /** The minimum or the maximum of every block. */
  private collectStatistic(field: number): Span {
    const values = scratch.allocate(this.type.byteWidth, this.blockCount);
    const high = createHighBits();
    for (let block = 0; block < this.blockCount; block++) {
      high[1] = this.getStatistic(block, field + 1);
      values.set(block, this.getStatistic(block, field), high);
    }
    return values;
  }

  private getStatistic(block: number, field: number): number {
    return this.statistics[block * STATISTICS_STRIDE + field];
  }

  private sumStatistic(field: number): number {
    let sum = 0;
    for (let block = 0; block < this.blockCount; block++) sum += this.getStatistic(block, field);
    return sum;
  }

  private isUniform(field: number): boolean {
    for (let block = 1; block < this.blockCount; block++) {
      if (this.getStatistic(block, field) !== this.getStatistic(0, field)) return false;
    }
    return true;
  }
}
