import { allocateSpan } from '../../addon/allocate.ts';
import type { TypedArray } from '../../addon/memory-kernels.ts';
import { withScratch } from '../../addon/scratch.ts';
import { type HighBits, Span } from '../../addon/span.ts';
import { PhysicalArray } from '../../arrays/physical-array.ts';
import type { IndexSelection } from '../../arrays/selection.ts';
import { takeValues } from '../../arrays/take.ts';

/**
 * An array whose rows can be decoded only all together, because they depend on every earlier row of a reference.
 * Reading all of it caches nothing. Reading a part caches the rows until a read reaches the end, so that a scan retains
 * one row group at a time; `get` caches them for good.
 */
export abstract class DependentArray extends PhysicalArray {
  private cached: Span | undefined = undefined;
  private hasRandomAccess = false;

  /** May allocate scratch memory. */
  protected abstract readAll(out: Span): void;

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { byteWidth, length } = this;
    if (!this.cached && end - start === length) {
      withScratch(() => this.readAll(new Span(out, byteOffset, byteWidth, length)));
      return;
    }
    const wasCached = this.cached !== undefined;
    (this.cached ?? this.decodeAndCache()).slice(start, end).writeTo(out, byteOffset);
    if (end === length && wasCached && !this.hasRandomAccess) this.cached = undefined;
  }

  get(row: number, high?: HighBits): number {
    this.hasRandomAccess = true;
    return (this.cached ?? this.decodeAndCache()).get(row, high);
  }

  override getDouble(row: number): number {
    this.hasRandomAccess = true;
    return (this.cached ?? this.decodeAndCache()).getDouble(row);
  }

  protected override takeInto({ indices }: IndexSelection, out: Span): void {
    takeValues(this.cached ?? this.decodeAndCache(), indices, out.array, out.byteOffset);
  }

  private decodeAndCache(): Span {
    const values = allocateSpan(this.byteWidth, this.length);
    withScratch(() => this.readAll(values));
    this.cached = values;
    return values;
  }
}
