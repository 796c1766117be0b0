import { allocateSpan, copySpan } from '../../addon/allocate.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import { KERNEL_FAILURE, SYMBOL_TABLE_BYTES, textKernels } from '../../addon/text-kernels.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { type BinaryBuffers, checkTextBytes, getBinaryArguments, getValueBytes } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import type { PhysicalFieldReader } from '../../arrays/physical-array.ts';
import { copyBytes, decodeString } from '../../arrays/text-decode.ts';
import { createCorruptionError } from '../../types/errors.ts';
import type { LogicalEncoding } from '../logical-array.ts';
import { type ContiguousTextArray, readByteRows } from './contiguous.ts';
import { createTextEncoding, TextArray, type TextValue } from './text-array.ts';

export const MAX_SYMBOLS = 255;
const MAX_SYMBOL_BYTES = 8;
/** Where the symbols' lengths start in the table; see SYMBOL_TABLE_BYTES. */
export const SYMBOL_LENGTHS_OFFSET = 256 * MAX_SYMBOL_BYTES;
/** Symbols are sorted by length, in the order that Vortex requires. */
const LENGTH_ORDER = [2, 3, 4, 5, 6, 7, 8, 1];
const EMPTY_TABLE = Span.of(new Uint8Array(SYMBOL_TABLE_BYTES));
/** Up to this many codes, the output gets the capacity of the worst case. Beyond, its size is computed first. */
const MAX_UNMEASURED_CODES = 1 << 20;

/**
 * Fast Static Symbol Table. Rows are codes of one byte: each stands for a symbol of up to 8 bytes, and 255 escapes the
 * byte that follows it.
 */
export class FsstArray extends TextArray {
  override readonly encoding = fsst;
  readonly table: Span;
  readonly codes: ContiguousTextArray;

  constructor(table: Span, codes: ContiguousTextArray, isString: boolean) {
    super(codes.length, isString);
    this.table = table;
    this.codes = codes;
  }

  get(row: number): TextValue {
    const { table } = this;
    const codes = this.codes.getRowBytes(row);
    const shortString = this.isString
      ? textKernels.decodeFsstString(table.array, table.byteOffset, codes.length, codes.array, codes.byteOffset)
      : undefined;
    return shortString ?? withScratch(() => this.decodeRow(codes));
  }

  decode(start: number, end: number): BinaryArray {
    return this.decodeCodes(this.codes.decode(start, end));
  }

  private decodeRow(codes: Span): TextValue {
    const offsets = scratch.allocate(4, 2);
    offsets.view.setUint32(offsets.byteOffset, 0, true);
    offsets.view.setUint32(offsets.byteOffset + 4, codes.length, true);
    const { data } = this.decodeCodes({ offsets, data: codes });
    return this.isString ? decodeString(data) : copyBytes(data);
  }

  private decodeCodes(codes: BinaryBuffers): BinaryArray {
    const { table } = this;
    const offsets = scratch.allocate(4, codes.offsets.length);
    const data = scratch.allocate(1, this.getCapacity(getValueBytes(codes)));
    // biome-ignore format: an array and its offset belong together
    const byteLength = textKernels.decodeFsst(table.array, table.byteOffset, ...getBinaryArguments(codes),
      offsets.array, offsets.byteOffset, data.length, data.array, data.byteOffset);
    if (byteLength !== KERNEL_FAILURE) return new BinaryArray(offsets, data.slice(0, byteLength));
    throw createCorruptionError(
      `${codes.data.length} bytes of FSST codes end in an escape or overflow, expected at most ${data.length} bytes of text`,
    );
  }

  private getCapacity({ length, array, byteOffset }: Span): number {
    if (length <= MAX_UNMEASURED_CODES) return MAX_SYMBOL_BYTES * length + 128;
    return checkTextBytes(
      textKernels.getFsstDecodedSize(this.table.array, this.table.byteOffset, length, array, byteOffset),
    );
  }

  override getTextUpperBound(rowCount: number): number {
    return MAX_SYMBOL_BYTES * this.codes.getTextUpperBound(rowCount);
  }

  /** The length of each symbol. */
  get symbolLengths(): Span {
    const lengths = this.table.reinterpret(1, MAX_SYMBOLS, SYMBOL_LENGTHS_OFFSET);
    let count = MAX_SYMBOLS;
    while (count > 0 && lengths.get(count - 1) === 0) count--;
    return lengths.slice(0, count);
  }

  /** For each length: the number of symbols, and their bytes. */
  protected override listFields(): SerializedField[] {
    const { view, byteOffset } = this.table;
    const packed = allocateSpan(1, MAX_SYMBOL_BYTES * this.symbolLengths.length);
    const fields: SerializedField[] = [];
    let code = 0;
    let packedEnd = 0;
    for (const length of LENGTH_ORDER) {
      const packedStart = packedEnd;
      for (; view.getUint8(byteOffset + SYMBOL_LENGTHS_OFFSET + code) === length; code++) {
        for (let byte = 0; byte < length; byte++) {
          packed.array[packed.byteOffset + packedEnd++] = view.getUint8(byteOffset + MAX_SYMBOL_BYTES * code + byte);
        }
      }
      fields.push((packedEnd - packedStart) / length, packed.slice(packedStart, packedEnd));
    }
    return [...fields, this.codes];
  }
}

function parseSymbolTable(reader: PhysicalFieldReader): Span {
  const table = copySpan(EMPTY_TABLE);
  const { view, byteOffset } = table;
  let code = 0;
  for (const length of LENGTH_ORDER) {
    const count = reader.readNumber(0, MAX_SYMBOLS - code, 'FSST symbol count');
    const symbols = reader.readBuffer(1, count * length, 'FSST symbols');
    for (let i = 0; i < count; i++, code++) {
      view.setUint8(byteOffset + SYMBOL_LENGTHS_OFFSET + code, length);
      for (let byte = 0; byte < length; byte++) {
        view.setUint8(byteOffset + MAX_SYMBOL_BYTES * code + byte, symbols.get(i * length + byte));
      }
    }
  }
  return table;
}

export const fsst: LogicalEncoding = createTextEncoding(
  { id: 'lanepack.fsst', tag: 66 },
  [],
  (reader, type, length) => {
    const table = parseSymbolTable(reader);
    return new FsstArray(table, readByteRows(reader, 'codes', length), type.kind === 'string');
  },
);
