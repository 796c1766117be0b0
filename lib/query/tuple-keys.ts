import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { type CanonicalArray, CanonicalStructArray } from '../arrays/canonical.ts';
import { gatherValues } from '../arrays/take.ts';
import { numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { invertPermutation, listIntegers } from './arrays.ts';
import { WordTable } from './hash-tables.ts';
import { type KeyTable, moveNullLast } from './key-table.ts';
import { pairIds, sortRowsByWords } from './sort-words.ts';

/** The two ids of each word, in scratch memory. */
export function splitWords(words: Span): [high: Span, low: Span] {
  const halves = viewAsTypedArray(words.reinterpret(4, 2 * words.length), numberTypes.i32);
  const spans: [Span, Span] = [scratch.allocate(4, words.length), scratch.allocate(4, words.length)];
  const [high, low] = spans.map((span) => viewAsTypedArray(span, numberTypes.i32));
  for (let i = 0; i < words.length; i++) {
    low[i] = halves[2 * i];
    high[i] = halves[2 * i + 1];
  }
  return spans;
}

const toRanks = (order: Int32Array, ids: Span): Span => gatherValues(Span.of(invertPermutation(order)), ids);

/** Numbers the combinations of the ids of several tables, by pairing the ids so far with those of the next table. */
export class TupleIds {
  readonly tables: readonly KeyTable[];
  private readonly pairTables: readonly WordTable[];

  /** With no tables, there is only the id 0. */
  constructor(tables: readonly KeyTable[]) {
    this.tables = tables;
    this.pairTables = tables.slice(1).map(() => new WordTable());
  }

  get size(): number {
    return (this.pairTables.at(-1) ?? this.tables[0])?.size ?? 1;
  }

  get byteLength(): number {
    const pairCount = this.pairTables.reduce((sum, { size }) => sum + size, 0);
    return this.tables.reduce((sum, { byteLength }) => sum + byteLength, 8 * pairCount);
  }

  /** `getIds` gives the ids from one of the tables, of which there must be one. */
  combineIds(getIds: (tableIndex: number) => Span): Span {
    return this.pairTables.reduce((ids, pairs, i) => pairs.assignIds(pairIds(ids, getIds(i + 1))), getIds(0));
  }

  /** The inverse of `combineIds`. */
  splitIds(combined: Span): Span[] {
    const parts = this.tables.map(() => combined);
    for (let i = this.pairTables.length; i > 0; i--)
      [parts[i - 1], parts[i]] = splitWords(gatherValues(this.pairTables[i - 1].keys, parts[i]));
    return parts;
  }

  /** By the first table, then by the second, and so on. */
  sortIds(): Int32Array {
    return this.pairTables.reduce((order, { keys, size }, i) => {
      const [high, low] = splitWords(keys);
      const words = pairIds(toRanks(order, high), toRanks(this.tables[i + 1].sortIds(), low));
      words.view.setBigUint64(words.byteOffset, 0n);
      return moveNullLast(sortRowsByWords(words, listIntegers(0, size)));
    }, this.tables[0]?.sortIds() ?? new Int32Array(1));
  }
}

/** Values that are stored as several fields: wide decimals and ZonedDateTimes. */
export class CompositeKeyTable extends TupleIds implements KeyTable {
  private readonly startsWithLastField: boolean;

  constructor(tables: readonly KeyTable[], startsWithLastField: boolean) {
    super(tables);
    this.startsWithLastField = startsWithLastField;
  }

  private reorder<T>(fields: readonly T[]): readonly T[] {
    return this.startsWithLastField ? fields.toReversed() : fields;
  }

  assignIds(values: CanonicalArray): Span {
    const fields = this.reorder((values as CanonicalStructArray).fields);
    return this.combineIds((i) => this.tables[i].assignIds(fields[i]));
  }

  takeValues(ids: Span): CanonicalStructArray {
    const fields = this.splitIds(ids).map((fieldIds, i) => this.tables[i].takeValues(fieldIds));
    return new CanonicalStructArray(ids.length, this.reorder(fields));
  }
}
