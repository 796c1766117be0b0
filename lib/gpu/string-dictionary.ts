import { scratch, withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { BooleanArray, CanonicalArray } from '../arrays/canonical.ts';
import { getValidity, getValidValues, selectPresent } from '../arrays/nulls.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import type { RowRange } from '../arrays/selection.ts';
import { readStrings } from '../arrays/text-decode.ts';
import type { RowGroupSlice } from '../column/slices.ts';
import { expandPresent } from '../encodings/cross-column/keys.ts';
import { MaskedArray } from '../encodings/masked.ts';
import { TextDictionaryArray } from '../encodings/text/dictionary.ts';
import { listIntegers } from '../query/arrays.ts';
import { TextKeyTable } from '../query/text-keys.ts';
import { createDictionaryCodeError, createInvalidCodesError } from '../types/errors.ts';
import { checkMaxBytes } from '../types/max-bytes.ts';
import { numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { writeAnyIntegers } from './array-writers.ts';
import { SliceField } from './batch-layout.ts';
import type { BatchWriter } from './batch-writer.ts';

/** The distinct `codes`, in order of first occurrence and in scratch memory. */
function listDistinctCodes(codes: Span, entryCount: number): Span {
  const isListed = viewAsTypedArray(scratch.allocate(1, entryCount), numberTypes.u8).fill(0);
  const distinct = viewAsTypedArray(scratch.allocate(4, entryCount), numberTypes.u32);
  const rowCodes = viewAsTypedArray(codes, numberTypes.u32);
  let distinctCount = 0;
  for (let row = 0; row < rowCodes.length && distinctCount < entryCount; row++) {
    const code = rowCodes[row];
    if (code >= entryCount) throw createDictionaryCodeError(code, entryCount);
    if (isListed[code]) continue;
    isListed[code] = 1;
    distinct[distinctCount++] = code;
  }
  return Span.of(distinct).slice(0, distinctCount);
}

/** The codes of the rows that are not null, in aligned scratch memory. */
function readValidCodes(codes: PhysicalArray, { start, end }: RowRange, validity: BooleanArray | undefined): Span {
  const rowCodes = scratch.allocate(4, end - start);
  codes.read(start, end, rowCodes.array, rowCodes.byteOffset);
  return validity ? selectPresent(validity, rowCodes) : rowCodes;
}

/**
 * Numbers the distinct strings of a column from 0. Each row group has a dictionary of its own, so the shader looks up
 * each row's code in a table that maps the row group's codes to the column's.
 */
export class StringDictionary {
  private readonly table = new TextKeyTable(true);
  private readonly maxBytes: number;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  /** Adds the rows of `slice` to the batch's current descriptor. May allocate scratch memory. */
  writeCodes(batch: BatchWriter, slice: RowGroupSlice): void {
    const { view, start, end } = slice;
    const values = view.array instanceof MaskedArray ? view.array.values : view.array;
    if (!(values instanceof TextDictionaryArray)) {
      this.writeDecodedRows(batch, view.array.decode(start, end));
      return;
    }
    const validity = view.array instanceof MaskedArray ? view.array.validity.decode(start, end) : undefined;
    if (validity) batch.setBuffer(SliceField.validity, validity.bits);
    writeAnyIntegers(batch, values.codes, slice);
    const createError = () => createInvalidCodesError(decodeValues(values.codes, start, end), values.entries.length);
    batch.setEntries(this.mapEntries(values, slice, validity), { createError });
  }

  listStrings(): string[] {
    const strings = new Array<string>(this.table.size - 1);
    const ids = Span.of(listIntegers(1, this.table.size));
    if (strings.length > 0) withScratch(() => readStrings(this.table.takeValues(ids), strings, 0));
    return strings;
  }

  private writeDecodedRows(batch: BatchWriter, rows: CanonicalArray): void {
    const validity = getValidity(rows);
    batch.setBuffer(SliceField.validity, validity.bits);
    const codes = new PrimitiveArray(expandPresent(validity, this.assignCodes(getValidValues(rows))));
    writeAnyIntegers(batch, codes, { start: 0, end: codes.length });
  }

  /** The column's code for each entry that the rows use. No other entry joins the dictionary. */
  private mapEntries({ entries, codes }: TextDictionaryArray, slice: RowGroupSlice, validity?: BooleanArray): Span {
    const { view, start, end } = slice;
    const strings = entries.decode(0, entries.length);
    // A stored dictionary has no unused entry, unless null slots refer to it. A filter keeps those of its source.
    if (!validity && end - start === codes.length && view.array === view.chunk?.array) return this.assignCodes(strings);
    const usedCodes = listDistinctCodes(readValidCodes(codes, slice, validity), entries.length);
    const mapping = viewAsTypedArray(scratch.allocate(4, entries.length), numberTypes.u32).fill(0);
    if (usedCodes.length === 0) return Span.of(mapping);
    const columnCodes = this.assignCodes(strings.take({ indices: usedCodes }));
    for (let i = 0; i < usedCodes.length; i++) mapping[usedCodes.get(i)] = columnCodes.get(i);
    return Span.of(mapping);
  }

  private assignCodes(strings: CanonicalArray): Span {
    if (strings.length === 0) return scratch.allocate(4, 0);
    const ids = viewAsTypedArray(this.table.assignIds(strings), numberTypes.u32);
    checkMaxBytes(this.table.byteLength, this.maxBytes);
    // The table reserves the id 0 for null.
    for (let i = 0; i < ids.length; i++) ids[i]--;
    return Span.of(ids);
  }
}
