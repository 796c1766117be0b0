import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { type BitPackedArgs, computeKernels } from '../addon/compute-kernels.ts';
import { numericKernels, WIDTH_PER_BLOCK } from '../addon/numeric-kernels.ts';
import { type ByteWidth, type HighBits, NO_BYTES, type Span, ZERO } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray } from '../arrays/batched-array.ts';
import {
  BLOCK_ROWS,
  countBlocks,
  decodeValues,
  type PhysicalArray,
  type PhysicalEncoding,
} from '../arrays/physical-array.ts';
import { getSpacing, type IndexSelection } from '../arrays/selection.ts';
import type { SumAccumulator } from '../arrays/sum-accumulator.ts';
import { isIntegerRange, type PhysicalPredicate, type PhysicalRange } from '../predicates/physical-predicate.ts';
import {
  type BitPackingParams,
  materializeBuffer,
  NO_REFERENCES,
  type PackedBuffer,
  type References,
} from './bit-packing-params.ts';
import { CachedChild } from './cached-child.ts';
import { createBlockOffsetsError, LANE_ROW_BYTES, PackedReader } from './packed-reader.ts';
import { appendPatchFields, NO_PATCHES, type Patches, parsePatches } from './patches.ts';
import { ROWS_PER_SEARCH } from './sorted-indices.ts';

/** After non-temporal stores each patch misses the cache, which costs as much as writing this many rows. */
const ROWS_PER_STREAMED_PATCH = 256;
/** Extracting one value from a block costs about as much as unpacking this many. */
const ROWS_PER_EXTRACT = 24;

/**
 * FastLanes blocks, with either one `bitWidth` or `blockOffsets`, which give each block its own. The methods that take
 * `references` add them inside the kernel; `FrameOfReferenceArray` calls them.
 */
export class BitPackedArray extends BatchedArray {
  override readonly encoding: PhysicalEncoding;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly bitWidth: number | undefined;
  readonly blockOffsets: CachedChild | undefined;
  readonly patches: Patches | undefined;
  private readonly buffer: PackedBuffer;
  private materialized: Span | undefined = undefined;
  private reader: PackedReader | undefined = undefined;

  /** `widths` is the one bit width, or the block offsets. */
  constructor(length: number, buffer: PackedBuffer, widths: number | PhysicalArray, patches: Patches | undefined) {
    super();
    const isUniform = typeof widths === 'number';
    this.encoding = isUniform ? bitPacked : bitPackedV2;
    this.byteWidth = buffer.byteWidth;
    this.length = length;
    this.bitWidth = isUniform ? widths : undefined;
    this.blockOffsets = isUniform ? undefined : new CachedChild(widths);
    this.patches = patches;
    this.buffer = buffer;
  }

  get packed(): Span {
    this.materialized ??= materializeBuffer(this.buffer);
    return this.materialized;
  }

  emitBatch(list: CommandList, out: BatchBuffer, references = NO_REFERENCES): void {
    const { packed, patches, length } = this;
    const offsets = this.blockOffsets?.emitValues(list, length) ?? ZERO;
    const streams = out.array === list.streamedOutput && (!patches || patches.count * ROWS_PER_STREAMED_PATCH < length);
    list.addCommand(Command.unpackBlocks, this.byteWidth, this).addRange().addIntegers(+streams, packed.byteLength);
    list.addInteger(this.bitWidth ?? WIDTH_PER_BLOCK).addSpan(offsets);
    list.addInteger(references.perBlock).addSpan(references.span).addSpan(packed).addBatch(out);
    patches?.emitApply(list, out, references);
  }

  get(row: number, high?: HighBits): number {
    this.reader ??= new PackedReader(this, NO_REFERENCES);
    return this.reader.get(row, high);
  }

  override slice(start: number, end: number): BitPackedArray | undefined {
    const { bitWidth } = this;
    if (bitWidth === undefined || start % BLOCK_ROWS !== 0) return undefined;
    const blockLength = (bitWidth * LANE_ROW_BYTES) / this.byteWidth;
    const packed = this.packed.slice(countBlocks(start) * blockLength, countBlocks(end) * blockLength);
    return new BitPackedArray(end - start, packed, bitWidth, this.patches?.slice(start, end));
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    if (isIntegerRange(predicate)) this.comparePacked(predicate, start, end, out, NO_REFERENCES);
    else super.compareBlocks(predicate, start, end, out);
  }

  comparePacked(range: PhysicalRange, start: number, end: number, out: Span, references: References): void {
    const { negated, limits } = range;
    const blocks = this.getBlockArguments(references, end - start === this.length);
    // biome-ignore format: an array and its offset belong together
    const isValid = computeKernels.matchPacked(this.byteWidth, start / BLOCK_ROWS, countBlocks(end), 0, negated,
      limits.array, limits.byteOffset, ...blocks, out.array, out.byteOffset);
    if (!isValid) throw this.createError();
    this.patches?.compare(range, start, end, out, references);
  }

  protected override takeInto(selection: IndexSelection, out: Span): void {
    if (this.isFasterToExtract(selection)) this.takePacked(selection, out, NO_REFERENCES);
    else super.takeInto(selection, out);
  }

  isFasterToExtract(selection: IndexSelection): boolean {
    return getSpacing(selection) >= (this.patches ? ROWS_PER_SEARCH : ROWS_PER_EXTRACT);
  }

  takePacked(selection: IndexSelection, out: Span, references: References): void {
    const { indices, end } = selection;
    // biome-ignore format: an array and its offset belong together
    const isValid = computeKernels.takePacked(this.byteWidth, end, ...this.getBlockArguments(references, true),
      indices.length, indices.array, indices.byteOffset, out.array, out.byteOffset);
    if (!isValid) throw this.createError();
    this.patches?.takeInto(selection, out, references);
  }

  override sum(accumulator: SumAccumulator, start: number, end: number): void {
    this.sumPacked(accumulator, start, end, NO_REFERENCES, this);
  }

  /** Whole blocks are summed as they are unpacked. Any other rows are decoded from `parent`. */
  sumPacked(
    accumulator: SumAccumulator,
    start: number,
    end: number,
    references: References,
    parent: PhysicalArray,
  ): void {
    const firstBlock = countBlocks(start);
    const endBlock = end >>> 10;
    if (accumulator.isFloat || firstBlock >= endBlock) {
      accumulator.add(decodeValues(parent, start, end));
      return;
    }
    const alignedStart = firstBlock * BLOCK_ROWS;
    const alignedEnd = endBlock * BLOCK_ROWS;
    const blocks = this.getBlockArguments(references, alignedEnd - alignedStart === this.length);
    const patches = this.patches?.getArguments(alignedStart, alignedEnd) ?? NO_PATCHES;
    const { state, isSigned } = accumulator;
    // biome-ignore format: an array and its offset belong together
    const isValid = computeKernels.sumPacked(this.byteWidth, isSigned, firstBlock, endBlock, ...blocks, ...patches,
      state.array, state.byteOffset);
    if (!isValid) throw this.createError();
    accumulator.count += alignedEnd - alignedStart;
    if (start < alignedStart) accumulator.add(decodeValues(parent, start, alignedStart));
    if (alignedEnd < end) accumulator.add(decodeValues(parent, alignedEnd, end));
  }

  private getBlockArguments({ perBlock, span }: References, isWhole: boolean): BitPackedArgs {
    const { packed } = this;
    const offsets = this.blockOffsets?.getForRead(isWhole) ?? ZERO;
    // biome-ignore format: an array and its offset belong together
    return [packed.byteLength, this.bitWidth ?? WIDTH_PER_BLOCK, offsets.array, offsets.byteOffset,
      perBlock, span.array, span.byteOffset, packed.array, packed.byteOffset];
  }

  /** With one bit width, only the patches can be invalid. */
  createError(): Error {
    const { blockOffsets, patches } = this;
    if (patches && !blockOffsets) return patches.createError();
    return createBlockOffsetsError(blockOffsets?.getCached() ?? NO_BYTES, this.packed);
  }

  protected override listFields(): SerializedField[] {
    const { buffer, blockOffsets } = this;
    return appendPatchFields(
      blockOffsets
        ? [buffer.byteLength / LANE_ROW_BYTES, buffer, blockOffsets.array]
        : [this.bitWidth as number, buffer],
      this.patches,
    );
  }
}

export const bitPacked: PhysicalEncoding = {
  id: 'fastlanes.bitpacked',
  tag: 5,
  parse(reader, byteWidth, length) {
    const bitWidth = reader.readNumber(0, 8 * byteWidth, 'bit width');
    const packed = reader.readBuffer(
      byteWidth,
      (countBlocks(length) * bitWidth * LANE_ROW_BYTES) / byteWidth,
      'blocks',
    );
    return new BitPackedArray(length, packed, bitWidth, parsePatches(reader, byteWidth, length));
  },
};

export const bitPackedV2: PhysicalEncoding = {
  id: 'fastlanes.bitpacked.v2',
  tag: 6,
  parse(reader, byteWidth, length) {
    const widthSum = reader.readNumber(0, countBlocks(length) * 8 * byteWidth, 'sum of bit widths');
    const packed = reader.readBuffer(byteWidth, (widthSum * LANE_ROW_BYTES) / byteWidth, 'blocks');
    const offsets = reader.readPhysicalArray('block offsets', 4, countBlocks(length) + 1);
    return new BitPackedArray(length, packed, offsets, parsePatches(reader, byteWidth, length));
  },
};

/** `values` less their references, packed straight into the output when the array is written. */
export function packLazily(
  values: Span,
  { bitWidth, offsets, references, packedBytes }: BitPackingParams,
): PackedBuffer {
  const { perBlock, span } = references;
  return {
    byteWidth: values.byteWidth,
    byteLength: packedBytes,
    writeTo(out, byteOffset) {
      // biome-ignore format: an array and its offset belong together
      numericKernels.packBlocks(values.byteWidth, values.length, packedBytes, bitWidth, offsets.array, offsets.byteOffset,
        perBlock, span.array, span.byteOffset, values.array, values.byteOffset, out, byteOffset);
    },
  };
}
