import { BATCH_LENGTH, type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import type { ByteWidth, HighBits, Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray, emitChild } from '../arrays/batched-array.ts';
import { decodeValues, type PhysicalArray, type PhysicalEncoding, PrimitiveArray } from '../arrays/physical-array.ts';
import type { BitmapSelection, IndexSelection } from '../arrays/selection.ts';
import { takeValues } from '../arrays/take.ts';
import { compareValues } from '../predicates/compare-values.ts';
import type { PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { createDictionaryCodeError, createInvalidCodesError } from '../types/errors.ts';
import { CachedChild } from './cached-child.ts';
import { compareCodes } from './dictionary-codes.ts';
import { filterPhysical } from './filtered.ts';
import { slicePhysical } from './sliced.ts';

/** Row `i` is `entries[codes[i]]`. */
export class DictionaryArray extends BatchedArray {
  override readonly encoding = dictionary;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  /** Arrays that have the same entries share this cache. */
  readonly entries: CachedChild;
  readonly codes: PhysicalArray;

  constructor(entries: CachedChild, codes: PhysicalArray) {
    super();
    this.byteWidth = entries.array.byteWidth;
    this.length = codes.length;
    this.entries = entries;
    this.codes = codes;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const entries = this.entries.emitValues(list, this.length);
    const codes = emitChild(list, this.codes);
    list.addCommand(Command.takeValues, this.byteWidth, this).addIntegers(this.codes.byteWidth, entries.length);
    list.addInteger(BATCH_LENGTH).addSpan(entries).addBatch(codes).addBatch(out);
  }

  createError(): Error {
    return createInvalidCodesError(decodeValues(this.codes, 0, this.length), this.entries.array.length);
  }

  get(row: number, high?: HighBits): number {
    return this.entries.getCached().get(this.getCode(row), high);
  }

  override getDouble(row: number): number {
    return this.entries.getCached().getDouble(this.getCode(row));
  }

  private getCode(row: number): number {
    const code = this.codes.get(row);
    const { length } = this.entries.getCached();
    if (code >>> 0 >= length) throw createDictionaryCodeError(code, length);
    return code;
  }

  override filter(selection: BitmapSelection): DictionaryArray {
    return new DictionaryArray(this.entries, filterPhysical(this.codes, selection));
  }

  /** The slices of one array decode its entries once. */
  override slice(start: number, end: number): DictionaryArray {
    const entries = new CachedChild(new PrimitiveArray(this.entries.getCached()));
    return new DictionaryArray(entries, slicePhysical(this.codes, start, end));
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    if (this.entries.array.length > end - start) {
      super.compareBlocks(predicate, start, end, out);
      return;
    }
    const entries = this.entries.getForRead(end - start === this.length);
    compareCodes(this.codes, compareValues(entries, predicate), entries.length, start, end, out);
  }

  protected override takeInto(selection: IndexSelection, out: Span): void {
    takeValues(this.entries.getCachedOnReuse(), this.codes.take(selection).values, out.array, out.byteOffset);
  }

  protected override listFields(): SerializedField[] {
    const { entries, codes } = this;
    return [entries.array.length, 31 - Math.clz32(codes.byteWidth), entries.array, codes];
  }
}

export const dictionary: PhysicalEncoding = {
  id: 'lanepack.dict',
  tag: 12,
  parse(reader, byteWidth, length) {
    const entryCount = reader.readNumber(1, length, 'dictionary size');
    const codeByteWidth = (1 << reader.readNumber(0, 2, 'log2 of the code width')) as ByteWidth;
    const entries = new CachedChild(reader.readPhysicalArray('entries', byteWidth, entryCount));
    return new DictionaryArray(entries, reader.readPhysicalArray('codes', codeByteWidth, length));
  },
};
