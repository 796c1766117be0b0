import { toBufferArgs } from '../addon/cross-column-kernels.ts';
import { queryKernels } from '../addon/query-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { getBinaryArguments } from '../arrays/binary.ts';
import type { BinaryArray, CanonicalArray } from '../arrays/canonical.ts';
import { readStrings } from '../arrays/text-decode.ts';
import { listIntegers } from './arrays.ts';
import { StringTable } from './hash-tables.ts';
import { type KeyTable, moveNullLast } from './key-table.ts';
import { RunIdCache } from './run-ids.ts';

/** Strings sort by their UTF-16 units, and binaries by their bytes. */
export class TextKeyTable implements KeyTable {
  readonly runIds: RunIdCache = new RunIdCache(this);
  private readonly table = new StringTable();
  private readonly isString: boolean;

  constructor(isString: boolean) {
    this.isString = isString;
  }

  get size(): number {
    return this.table.size;
  }

  get byteLength(): number {
    return this.table.keys.getCanonicalSize();
  }

  assignIds(values: CanonicalArray): Span {
    return this.table.assignIds(values as BinaryArray);
  }

  takeValues(ids: Span): BinaryArray {
    return this.table.keys.take({ indices: ids });
  }

  sortIds(): Int32Array {
    const { keys } = this.table;
    const ids = new Int32Array(keys.length);
    const workspace = toBufferArgs(scratch.allocate(8, 3 * keys.length));
    if (queryKernels.sortStrings(...getBinaryArguments(keys), this.isString ? 1 : 0, ids, 0, ...workspace))
      return moveNullLast(ids);
    const strings = new Array<string>(keys.length);
    readStrings(keys, strings, 0);
    return moveNullLast(
      listIntegers(0, keys.length).sort((a, b) => +(strings[a] > strings[b]) - +(strings[a] < strings[b])),
    );
  }
}
