import { allocateSpan } from '../../addon/allocate.ts';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { checkTextBytes, getTakenByteLength, takeBinaryValuesInto } from '../../arrays/binary.ts';
import type { BinaryArray, CanonicalArray } from '../../arrays/canonical.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import type { BitmapSelection, IndexSelection } from '../../arrays/selection.ts';
import type { CompiledPredicate } from '../../predicates/compiled-predicate.ts';
import { allocateBitmap } from '../../types/bitmaps.ts';
import { createDictionaryCodeError } from '../../types/errors.ts';
import { BATCH_ROWS, getBatchEnd } from '../batch-decoder.ts';
import { compareCodes } from '../dictionary-codes.ts';
import { filterPhysical } from '../filtered.ts';
import { createChildEncodingError, type LogicalEncoding, ROWS_PER_DECODE } from '../logical-array.ts';
import { slicePhysical } from '../sliced.ts';
import { CachedEntries } from './padded.ts';
import { createTextEncoding, type DeferredText, TextArray, type TextValue } from './text-array.ts';

/** The strings of a larger dictionary are only weakly cached, so that the column stays compressed. */
const MAX_CACHED_ENTRIES = 4096;
/** Creating all strings in bulk costs about as much as creating one in this many singly. */
const BULK_SPEEDUP = 8;
/** An upper bound below this is not worth refining with the length of the longest entry. */
const MAX_COARSE_BOUND = 1 << 20;

const batchCodes = new Uint32Array(BATCH_ROWS);

function copyEntries(strings: TextValue[], rowCount: number, out: unknown[], outIndex: number): void {
  for (let row = 0; row < rowCount; row++) {
    const code = batchCodes[row];
    if (code >= strings.length) throw createDictionaryCodeError(code, strings.length);
    out[outIndex + row] = strings[code];
  }
}

/** Row `i` is `entries[codes[i]]`. A constant column is a dictionary of one entry. */
export class TextDictionaryArray extends TextArray {
  override readonly encoding = textDictionary;
  readonly entries: TextArray;
  readonly codes: PhysicalArray;
  private cachedStrings: TextValue[] | undefined = undefined;
  private weakStrings: WeakRef<TextValue[]> | undefined = undefined;
  /** Reading a part suggests that more reads will follow, so the entries are decoded once for them all. */
  private cachedEntries: CachedEntries | undefined = undefined;
  private uncachedReadCount = 0;

  constructor(entries: TextArray, codes: PhysicalArray) {
    super(codes.length, entries.isString);
    this.entries = entries;
    this.codes = codes;
  }

  get(row: number): TextValue {
    const code = this.codes.get(row) >>> 0;
    const { cachedStrings, entries } = this;
    if (cachedStrings && code < cachedStrings.length) return cachedStrings[code];
    if (code >= entries.length) throw createDictionaryCodeError(code, entries.length);
    const strings = this.getStrings(1);
    return strings ? strings[code] : entries.get(code);
  }

  override readValues(start: number, end: number, out: unknown[], outIndex: number): void {
    const strings = this.cachedStrings ?? this.getStrings(end - start);
    if (!strings) {
      if (this.isString) this.readEach(start, end, out, outIndex);
      else super.readValues(start, end, out, outIndex);
      return;
    }
    for (let row = start; row < end; row = getBatchEnd(row, end, BATCH_ROWS)) {
      const rowCount = getBatchEnd(row, end, BATCH_ROWS) - row;
      this.codes.read(row, row + rowCount, batchCodes, 0);
      copyEntries(strings, rowCount, out, outIndex + row - start);
    }
  }

  decode(start: number, end: number): BinaryArray {
    const indices = this.readCodes(start, end);
    const entries = end - start === this.length ? this.entries.decode(0, this.entries.length) : this.getEntries();
    return entries.take({ indices });
  }

  override deferDecode(start: number, end: number): DeferredText {
    const entries = this.getEntries();
    const codes = allocateSpan(4, end - start);
    this.codes.read(start, end, codes.array, codes.byteOffset);
    const byteLength = checkTextBytes(getTakenByteLength(entries, codes));
    return { byteLength, write: (out) => takeBinaryValuesInto(entries, codes, out) };
  }

  override take(selection: IndexSelection): CanonicalArray {
    const { entries } = this;
    if (entries.length > selection.count * ROWS_PER_DECODE) return super.take(selection);
    return entries.decode(0, entries.length).take({ indices: this.codes.take(selection).values });
  }

  override filter(selection: BitmapSelection): TextDictionaryArray {
    return new TextDictionaryArray(this.entries, filterPhysical(this.codes, selection));
  }

  override slice(start: number, end: number): TextDictionaryArray {
    return new TextDictionaryArray(this.entries, slicePhysical(this.codes, start, end));
  }

  /** Tests each entry once, unless there are far more entries than rows. */
  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    const { entries } = this;
    if (entries.length > 2 * (end - start)) {
      super.compare(predicate, start, end, out);
      return;
    }
    const matches = allocateBitmap(entries.length);
    entries.compare(predicate, 0, entries.length, matches);
    compareCodes(this.codes, matches, entries.length, start, end, out);
  }

  override getTextUpperBound(rowCount: number): number | undefined {
    const { entries } = this;
    if (!entries.getTextUpperBound) return undefined;
    const coarseBound = rowCount * (entries.getTextUpperBound(entries.length) ?? Infinity);
    return coarseBound <= MAX_COARSE_BOUND ? coarseBound : rowCount * (entries.getTextUpperBound(1) ?? Infinity);
  }

  protected override get copiesSharedBytes(): boolean {
    return !this.isString;
  }

  /** A few bytes can repeat one long entry in every row, so the rows are not decoded. */
  protected override getTextByteLength(start: number, end: number): number {
    return getTakenByteLength(this.getEntries(), this.readCodes(start, end));
  }

  /** A copy, which cannot change between the two passes of a take. */
  private readCodes(start: number, end: number): Span {
    const codes = scratch.allocate(4, end - start);
    this.codes.read(start, end, codes.array, codes.byteOffset);
    return codes;
  }

  private getEntries(): BinaryArray {
    this.cachedEntries ??= new CachedEntries(this.entries);
    return this.cachedEntries.decode();
  }

  /** All entries as strings, once enough rows were read to pay for that. Binaries are mutable, so are never shared. */
  private getStrings(rowCount: number): TextValue[] | undefined {
    if (!this.isString) return undefined;
    const cached = this.weakStrings?.deref();
    if (cached) return cached;
    const { length } = this.entries;
    this.uncachedReadCount += rowCount;
    if (this.uncachedReadCount * BULK_SPEEDUP < length) return undefined;
    const strings = new Array<TextValue>(length);
    this.entries.readValues(0, length, strings, 0);
    this.uncachedReadCount = 0;
    if (length <= MAX_CACHED_ENTRIES) this.cachedStrings = strings;
    else this.weakStrings = new WeakRef(strings);
    return strings;
  }

  protected override listFields(): SerializedField[] {
    return [this.entries.length, this.entries, this.codes];
  }
}

export const textDictionary: LogicalEncoding = createTextEncoding(
  { id: 'lanepack.textdict', tag: 65 },
  [],
  (reader, type, length) => {
    const entries = reader.readArray('entries', type, reader.readNumber(1, length, 'dictionary size'));
    if (!(entries instanceof TextArray) || entries instanceof TextDictionaryArray) {
      throw createChildEncodingError('dictionary entries', entries, 'another text encoding');
    }
    return new TextDictionaryArray(entries, reader.readPhysicalArray('codes', 4, length));
  },
);
