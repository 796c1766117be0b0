import { allocateSpan } from '../../addon/allocate.ts';
import { withScratch } from '../../addon/scratch.ts';
import { textKernels } from '../../addon/text-kernels.ts';
import type { Encoding } from '../../arrays/array.ts';
import { type BinaryBuffers, getValueBytes } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { BLOCK_ROWS } from '../../arrays/physical-array.ts';
import { CANONICAL_SIZE, type SizeModel } from '../../arrays/size-model.ts';
import { getBinaryValue, readBinaries, readStrings } from '../../arrays/text-decode.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { type Type, t } from '../../types/type.ts';
import { BATCH_ROWS, type BatchDecoder, createElementGetter, getBatchEnd } from '../batch-decoder.ts';
import { type FieldReader, LogicalArray, type LogicalEncoding } from '../logical-array.ts';

export type TextValue = string | Uint8Array;

/** The rows are valid only during the call. */
export type BatchVisitor = (rows: BinaryArray) => void;

/** Rows whose size is known before they are decoded. It borrows no scratch memory. */
export interface DeferredText {
  readonly byteLength: number;
  /** Fills buffers of exactly the rows' size, with offsets that start at 0. May allocate scratch memory. */
  write(out: BinaryBuffers): void;
}

/** Up to this many, reading rows one by one costs less than decoding a range. */
const MAX_SINGLE_READS = 6;

/** Strings are immutable, so the rows of a parent can share them. */
class StringDecoder implements BatchDecoder {
  readonly array: TextValue[] = [];
  readonly get: BatchDecoder['get'];
  private readonly source: TextArray;

  constructor(source: TextArray) {
    this.source = source;
    this.get = createElementGetter(t.string, source.length, this);
  }

  load(start: number, end: number): void {
    this.source.readValues(start, end, this.array, 0);
  }
}

/** Holds the bytes, and copies them for each `get`: a parent may repeat one stored value in many rows. */
class BinaryDecoder implements BatchDecoder {
  private loaded = createEmptyArray(t.binary) as BinaryArray;
  private buffer = this.loaded.data;
  private readonly source: TextArray;

  constructor(source: TextArray) {
    this.source = source;
  }

  load(start: number, end: number): void {
    withScratch(() => {
      const { offsets, data } = this.source.decode(start, end);
      const byteLength = offsets.byteLength + data.length;
      if (byteLength > this.buffer.length) this.buffer = allocateSpan(1, Math.max(byteLength, 2 * this.buffer.length));
      const { buffer } = this;
      offsets.writeTo(buffer.array, buffer.byteOffset);
      data.writeTo(buffer.array, buffer.byteOffset + offsets.byteLength);
      this.loaded = new BinaryArray(
        buffer.reinterpret(4, offsets.length),
        buffer.reinterpret(1, data.length, offsets.byteLength),
      );
    });
  }

  readonly get = (index: number): Uint8Array => getBinaryValue(this.loaded, index);
}

/** Encoded strings or binaries. */
export abstract class TextArray extends LogicalArray {
  readonly isString: boolean;

  constructor(length: number, isString: boolean) {
    super(isString ? t.string : t.binary, length);
    this.isString = isString;
  }

  abstract override get(row: number): TextValue;
  abstract override decode(start: number, end: number): BinaryArray;

  /** Rows `[start, end)` in the same encoding. */
  slice?(start: number, end: number): TextArray;

  /** A quick upper bound on the bytes of any `rowCount` rows. */
  getTextUpperBound?(rowCount: number): number | undefined;

  /** Returns undefined if only decoding the rows would give their size. */
  deferDecode(start: number, end: number): DeferredText | undefined {
    const byteLength = this.getStoredByteLength?.(start, end);
    return byteLength === undefined ? undefined : { byteLength, write: (out) => this.decodeInto(start, end, out) };
  }

  /** The bytes of rows `[start, end)`, if the array stores their number. */
  getStoredByteLength?(start: number, end: number): number | undefined;

  private decodeInto(start: number, end: number, out: BinaryBuffers): void {
    const byteLength = this.copyRows(start, end, out);
    if (byteLength !== out.data.length)
      throw createCorruptionError(`rows of ${this.encoding?.id} have ${byteLength} bytes, expected ${out.data.length}`);
  }

  /** Returns the bytes of the rows, and copies those that fit. */
  protected copyRows(start: number, end: number, { offsets, data }: BinaryBuffers): number {
    let [rowCount, byteLength] = [0, 0];
    this.visitBatches(start, end, (rows) => {
      const bytes = getValueBytes(rows);
      const { array, byteOffset } = offsets.slice(rowCount, offsets.length);
      textKernels.convertOffsetsToLengths(
        rows.length,
        rows.offsets.array,
        rows.offsets.byteOffset,
        array,
        byteOffset + 4,
      );
      if (byteLength + bytes.length <= data.length) bytes.writeTo(data.array, data.byteOffset + byteLength);
      byteLength = textKernels.convertLengthsToOffsets(rows.length, array, byteOffset, byteLength);
      rowCount += rows.length;
    });
    return byteLength;
  }

  createDecoder(): BatchDecoder {
    return this.isString ? new StringDecoder(this) : new BinaryDecoder(this);
  }

  override readValues(start: number, end: number, out: unknown[], outIndex: number): void {
    if (end - start <= MAX_SINGLE_READS && end - start < this.length) this.readEach(start, end, out, outIndex);
    else this.readBatches(start, end, out, outIndex);
  }

  protected readEach(start: number, end: number, out: unknown[], outIndex: number): void {
    for (let row = start; row < end; row++) out[outIndex + row - start] = this.get(row);
  }

  private readBatches(start: number, end: number, out: unknown[], outIndex: number): void {
    const read = this.isString ? readStrings : readBinaries;
    let index = outIndex;
    this.visitBatches(start, end, (rows) => {
      read(rows, out, index);
      index += rows.length;
    });
  }

  /** Decodes rows `[start, end)` in order, in batches that suit the encoding. */
  protected visitBatches(start: number, end: number, visit: BatchVisitor): void {
    for (let row = start; row < end; row = getBatchEnd(row, end, BATCH_ROWS))
      withScratch(() => visit(this.decode(row, getBatchEnd(row, end, BATCH_ROWS))));
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    let size = (this.isString ? CANONICAL_SIZE.binary : model.binary) * (end - start);
    if (!model.countsAllText && !this.copiesSharedBytes) return size;
    const bound = model.isUpperBound ? this.getTextUpperBound?.(end - start) : undefined;
    const byteLength = bound ?? (end - start === this.length ? this.getStoredByteLength?.(start, end) : undefined);
    if (byteLength !== undefined) return size + byteLength;
    for (let row = start; row < end && size <= maxBytes; row += BLOCK_ROWS) {
      size += withScratch(() => this.getTextByteLength(row, Math.min(end, row + BLOCK_ROWS)));
    }
    return size;
  }

  /** Whether rows that share their bytes in this array each get a copy of them as JS values. */
  protected get copiesSharedBytes(): boolean {
    return false;
  }

  protected getTextByteLength(start: number, end: number): number {
    return getValueBytes(this.decode(start, end)).length;
  }
}

/** The types of binary children. Only simpler encodings hold them, which bounds how deeply text can nest. */
export const BYTE_ROWS: Type = Object.freeze({ ...t.binary });
export const LZ_PAGES: Type = Object.freeze({ ...t.binary });

/** An encoding of strings and binaries, which also holds the children in `childTypes`. */
export function createTextEncoding(
  encoding: Encoding,
  childTypes: readonly Type[],
  parse: (reader: FieldReader, type: Type, length: number) => TextArray,
): LogicalEncoding {
  const accepts = (type: Type): boolean =>
    type === BYTE_ROWS || type === LZ_PAGES
      ? childTypes.includes(type)
      : type.kind === 'string' || type.kind === 'binary';
  return { ...encoding, parse: (reader, type, length) => (accepts(type) ? parse(reader, type, length) : undefined) };
}
