import type { TypedArray } from '../addon/memory-kernels.ts';
import type { Span } from '../addon/span.ts';
import type { LazyBuffer } from './array.ts';

/** The bytes of the pages of one array, of which a point read fetches only some. */
export interface PageSource extends LazyBuffer {
  /** Bytes `[start, end)`, which have this checksum. Undefined if they are not fetched yet. */
  getPage(start: number, end: number, checksum: number): Span | undefined;
}

/** All pages of an array. The checksum of their frame covers them, so their own are not needed. */
export class PageData implements PageSource {
  readonly byteLength: number;
  private readonly bytes: Span;

  constructor(bytes: Span) {
    this.bytes = bytes;
    this.byteLength = bytes.byteLength;
  }

  getPage(start: number, end: number): Span {
    return this.bytes.slice(start, end);
  }

  writeTo(out: TypedArray, byteOffset: number): void {
    this.bytes.writeTo(out, byteOffset);
  }
}
