import type { Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import type { LogicalEncoding } from '../logical-array.ts';
import { ContiguousTextArray, parseOffsetIndex } from './contiguous.ts';
import type { OffsetIndex } from './offset-index.ts';
import { BYTE_ROWS, createTextEncoding, LZ_PAGES } from './text-array.ts';

/** Variable-length binary: the bytes are stored uncompressed. */
export class VarBinArray extends ContiguousTextArray {
  override readonly encoding = varbin;
  readonly data: Span;

  constructor(index: OffsetIndex, data: Span, isString: boolean) {
    super(index, isString);
    this.data = data;
  }

  protected readBytes(startByte: number, endByte: number): Span {
    return this.data.slice(startByte, endByte);
  }

  protected peekBytes(startByte: number, endByte: number): Span {
    return this.data.slice(startByte, endByte);
  }

  protected override listFields(): SerializedField[] {
    return [this.data.length, this.index.lengths, this.data];
  }
}

export const varbin: LogicalEncoding = createTextEncoding(
  { id: 'lanepack.varbin', tag: 64 },
  [BYTE_ROWS, LZ_PAGES],
  (reader, type, length) => {
    const index = parseOffsetIndex(reader, length, 0);
    return new VarBinArray(index, reader.readBuffer(1, index.byteLength, 'text data'), type.kind === 'string');
  },
);
