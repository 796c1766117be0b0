import { copySpan } from '../addon/allocate.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { ByteWidth, HighBits } from '../addon/span.ts';
import { decodeValues, PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import type { BitmapSelection } from '../arrays/selection.ts';
import { filterValues } from '../arrays/take.ts';
import { borrowBits } from '../types/bitmaps.ts';

/** The selected rows of `source`, which are decoded and filtered whenever they are read. */
class FilteredArray extends PhysicalArray {
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly source: PhysicalArray;
  private readonly selection: BitmapSelection;

  constructor(source: PhysicalArray, selection: BitmapSelection) {
    super();
    this.byteWidth = source.byteWidth;
    this.length = selection.count;
    this.source = source;
    this.selection = selection;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { source, selection } = this;
    const sourceStart = start === 0 ? selection.start : selection.findRow(start);
    const sourceEnd = end === this.length ? selection.end : selection.findRow(end);
    const mark = scratch.mark();
    const bits = borrowBits(selection.bits, sourceStart - selection.start, sourceEnd - selection.start);
    filterValues(decodeValues(source, sourceStart, sourceEnd), bits, end - start, out, byteOffset);
    scratch.release(mark);
  }

  get(row: number, high?: HighBits): number {
    return this.source.get(this.selection.findRow(row), high);
  }

  override filter(selection: BitmapSelection): PhysicalArray {
    return filterPhysical(this.source, selection.compose(this.selection));
  }
}

/** A few rows are copied; many are read from `array` on demand. May allocate scratch memory. */
export function filterPhysical(array: PhysicalArray, selection: BitmapSelection): PhysicalArray {
  if (selection.isSparse) return new PrimitiveArray(copySpan(array.take(selection.toIndices()).values));
  return array.filter?.(selection) ?? new FilteredArray(array, selection);
}
