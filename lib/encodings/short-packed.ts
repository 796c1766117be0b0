import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { type ByteWidth, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray } from '../arrays/batched-array.ts';
import type { PhysicalEncoding } from '../arrays/physical-array.ts';
import { type BitPackingParams, materializeBuffer, type PackedBuffer } from './bit-packing-params.ts';
import { appendPatchFields, type Patches, parsePatches } from './patches.ts';
import { addElement, readPackedValue } from './scalar-math.ts';

/** Wide rows of lanes unpack faster, and are used once their padding is a small fraction of the size. */
const getRowByteLength = (length: number, bitWidth: number): number => (length * bitWidth >= 12_288 ? 64 : 16);

export function getShortPackedByteLength(byteWidth: ByteWidth, length: number, bitWidth: number): number {
  const rowBytes = getRowByteLength(length, bitWidth);
  return Math.ceil((Math.ceil((length * byteWidth) / rowBytes) * bitWidth) / (8 * byteWidth)) * rowBytes;
}

/** One reference and one bit width, packed across short rows of lanes, so that a short array is not padded to a block. */
export class ShortPackedArray extends BatchedArray {
  override readonly encoding = shortPacked;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly bitWidth: number;
  private readonly patches: Patches | undefined;
  /** The reference, followed by the packed values. */
  private readonly buffer: PackedBuffer;
  private materialized: Span | undefined = undefined;

  constructor(length: number, bitWidth: number, buffer: PackedBuffer, patches: Patches | undefined) {
    super();
    this.byteWidth = buffer.byteWidth;
    this.length = length;
    this.bitWidth = bitWidth;
    this.patches = patches;
    this.buffer = buffer;
  }

  private get span(): Span {
    this.materialized ??= materializeBuffer(this.buffer);
    return this.materialized;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const { span } = this;
    list.addCommand(Command.unpackShort, this.byteWidth).addRange().addIntegers(this.bitWidth, this.length);
    list.addSpan(span).addBatch(out);
    this.patches?.emitApply(list, out, { perBlock: 0, span });
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const { patches, span, bitWidth, byteWidth } = this;
    const patchIndex = patches ? patches.find(row) : -1;
    const rowBytes = getRowByteLength(this.length, bitWidth);
    const lane = (row * byteWidth) & (rowBytes - 1);
    const bit = ((row * byteWidth - lane) / rowBytes) * bitWidth;
    const difference =
      patches && patchIndex >= 0
        ? patches.get(patchIndex, high)
        : readPackedValue(span, byteWidth + lane, rowBytes, bit, bitWidth, high);
    return addElement(difference, span, 0, high);
  }

  protected override listFields(): SerializedField[] {
    return appendPatchFields([this.bitWidth, this.buffer], this.patches);
  }
}

export const shortPacked: PhysicalEncoding = {
  id: 'lanepack.packed',
  tag: 4,
  parse(reader, byteWidth, length) {
    const bitWidth = reader.readNumber(0, 8 * byteWidth, 'bit width');
    const packedLength = getShortPackedByteLength(byteWidth, length, bitWidth) / byteWidth;
    const buffer = reader.readBuffer(byteWidth, 1 + packedLength, 'packed values');
    return new ShortPackedArray(length, bitWidth, buffer, parsePatches(reader, byteWidth, length));
  },
};

/** The values are packed only when the array is written or read. */
export function createShortPacked(
  values: Span,
  params: BitPackingParams,
  patches: Patches | undefined,
): ShortPackedArray {
  const { byteWidth, length } = values;
  const { bitWidth } = params;
  const reference = params.references.span;
  const buffer: PackedBuffer = {
    byteWidth,
    byteLength: byteWidth + getShortPackedByteLength(byteWidth, length, bitWidth),
    writeTo(out, byteOffset) {
      // The output is always a byte array, and this loop is faster than a native copy.
      for (let i = 0; i < byteWidth; i++) out[byteOffset + i] = reference.view.getUint8(reference.byteOffset + i);
      // biome-ignore format: an array and its offset belong together
      numericKernels.packShort(byteWidth, length, bitWidth, reference.array, reference.byteOffset,
        values.array, values.byteOffset, out, byteOffset + byteWidth);
    },
  };
  return new ShortPackedArray(length, bitWidth, buffer, patches);
}
