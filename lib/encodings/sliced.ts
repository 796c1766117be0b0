import type { TypedArray } from '../addon/memory-kernels.ts';
import type { ByteWidth, HighBits } from '../addon/span.ts';
import { PhysicalArray } from '../arrays/physical-array.ts';

/** A range of `source`, for encodings that cannot start at an arbitrary row. */
class SlicedArray extends PhysicalArray {
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly source: PhysicalArray;
  private readonly offset: number;

  constructor(source: PhysicalArray, start: number, end: number) {
    super();
    this.byteWidth = source.byteWidth;
    this.length = end - start;
    this.source = source;
    this.offset = start;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    this.source.read(this.offset + start, this.offset + end, out, byteOffset);
  }

  get(row: number, high?: HighBits): number {
    return this.source.get(this.offset + row, high);
  }
}

/** Rows `[start, end)`, in the same encoding where it can start there, so that its fused kernels still apply. */
export function slicePhysical(array: PhysicalArray, start: number, end: number): PhysicalArray {
  if (end - start === array.length) return array;
  return array.slice?.(start, end) ?? new SlicedArray(array, start, end);
}
