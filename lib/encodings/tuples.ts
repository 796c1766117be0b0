import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import type { ByteWidth, HighBits } from '../addon/span.ts';
import { MAX_TUPLE_BYTES, MAX_TUPLE_SHIFT } from '../addon/tuple-kernels.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray, emitValues } from '../arrays/batched-array.ts';
import { decodeValues, type PhysicalArray, type PhysicalEncoding } from '../arrays/physical-array.ts';
import { createDictionaryCodeError, createInvalidCodesError } from '../types/errors.ts';
import { CachedChild } from './cached-child.ts';

export const countTuples = (rowCount: number, shift: number): number => Math.ceil(rowCount / (1 << shift));

export const getMaxTupleShift = (byteWidth: ByteWidth): number =>
  Math.min(MAX_TUPLE_SHIFT, 31 - Math.clz32(MAX_TUPLE_BYTES / byteWidth));

/** A dictionary with one code for each `2 ** shift` consecutive rows. `entries` has that many values for each code. */
export class TuplesArray extends BatchedArray {
  override readonly encoding = tuples;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly shift: number;
  private readonly entryCount: number;
  private readonly entries: CachedChild;
  readonly codes: PhysicalArray;

  constructor(length: number, shift: number, entries: PhysicalArray, codes: PhysicalArray) {
    super();
    this.byteWidth = entries.byteWidth;
    this.length = length;
    this.shift = shift;
    this.entryCount = entries.length >>> shift;
    this.entries = new CachedChild(entries);
    this.codes = codes;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const { shift } = this;
    const firstTuple = list.start >>> shift;
    const entries = this.entries.emitValues(list, this.length);
    const codes = emitValues(list, this.codes, firstTuple, countTuples(list.end, shift));
    list.addCommand(Command.takeTuples, this.byteWidth, this).addInteger(shift).addRange();
    list.addIntegers(this.entryCount, firstTuple).addSpan(entries).addSpan(codes).addBatch(out);
  }

  createError(): Error {
    return createInvalidCodesError(decodeValues(this.codes, 0, this.codes.length), this.entryCount);
  }

  get(row: number, high?: HighBits): number {
    const { shift, entryCount } = this;
    const code = this.codes.get(row >>> shift);
    if (code >= entryCount) throw createDictionaryCodeError(code, entryCount);
    return this.entries.getCached().get((code << shift) | (row & ((1 << shift) - 1)), high);
  }

  protected override listFields(): SerializedField[] {
    return [this.shift, this.entryCount, this.entries.array, this.codes];
  }
}

export const tuples: PhysicalEncoding = {
  id: 'lanepack.tuples',
  tag: 23,
  parse(reader, byteWidth, length) {
    const shift = reader.readNumber(1, getMaxTupleShift(byteWidth), 'log2 of the tuple size');
    // The entries are then no longer than the array, however deeply this encoding is nested.
    const entryCount = reader.readNumber(1, length >>> shift, 'dictionary size');
    const entries = reader.readPhysicalArray('entries', byteWidth, entryCount << shift);
    return new TuplesArray(length, shift, entries, reader.readPhysicalArray('codes', 2, countTuples(length, shift)));
  },
};
