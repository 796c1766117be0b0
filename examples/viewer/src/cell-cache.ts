import type { LanepackFile } from 'lanepack/io';
import type { Field } from './fields.ts';
import { clamp } from './numbers.ts';

export type Cell = { state: 'loading' } | { state: 'loaded'; value: unknown } | { state: 'failed'; error: unknown };

/** The cells of one field in consecutive rows. */
interface Block {
  getCell(index: number): Cell;
}

/** The default size of a row group, of which `read` fetches whole fields. */
const MAX_BLOCK_ROWS = 65_536;
/** Files with large rows usually have smaller row groups, so their blocks have fewer rows. This counts every field. */
const MAX_BLOCK_BYTES = 32e6;
const MIN_BLOCK_ROWS = 256;
/** Times MAX_BLOCK_BYTES, this is about the most memory that the cache takes. */
const CACHED_BLOCKS_PER_FIELD = 8;
const MAX_CACHED_BLOCKS = 512;

function getBlockRowCount({ length, byteLength }: LanepackFile): number {
  const rowCount = (MAX_BLOCK_BYTES * length) / byteLength;
  return clamp(2 ** Math.floor(Math.log2(rowCount)), MIN_BLOCK_ROWS, MAX_BLOCK_ROWS);
}

/** Checksums are verified on first use, so decoding can fail too. */
function decodeCell(getValue: (index: number) => unknown, index: number): Cell {
  try {
    return { state: 'loaded', value: getValue(index) };
  } catch (error) {
    return { state: 'failed', error };
  }
}

/** Fetches compressed blocks as their cells are requested, and evicts the least recently used. */
export class CellCache {
  readonly #blocks = new Map<string, Block>();
  readonly #rowCount: number;
  readonly #blockRowCount: number;
  readonly #maxBlockCount: number;
  readonly #onFetched: () => void;
  #pendingCount = 0;

  constructor(file: LanepackFile, fieldCount: number, onFetched: () => void) {
    this.#rowCount = file.length;
    this.#blockRowCount = getBlockRowCount(file);
    this.#maxBlockCount = Math.min(MAX_CACHED_BLOCKS, CACHED_BLOCKS_PER_FIELD * fieldCount);
    this.#onFetched = onFetched;
  }

  get isFetching(): boolean {
    return this.#pendingCount > 0;
  }

  /** A cell that is not cached is fetched only if `mayFetch` is true. */
  getCell(row: number, field: Field, mayFetch: boolean): Cell {
    const start = row - (row % this.#blockRowCount);
    const key = `${start} ${field.name}`;
    const block = this.#blocks.get(key) ?? (mayFetch ? this.#fetchBlock(field, start) : undefined);
    if (!block) return { state: 'loading' };
    // A Map iterates in insertion order, so the first key is the least recently used.
    this.#blocks.delete(key);
    this.#blocks.set(key, block);
    if (this.#blocks.size > this.#maxBlockCount) this.#blocks.delete(this.#blocks.keys().next().value as string);
    return block.getCell(row - start);
  }

  #fetchBlock(field: Field, start: number): Block {
    const block: Block = { getCell: () => ({ state: 'loading' }) };
    this.#pendingCount++;
    field
      .fetchRows(start, Math.min(this.#rowCount, start + this.#blockRowCount))
      .then(
        (getValue): Block['getCell'] =>
          (index) =>
            decodeCell(getValue, index),
        (error): Block['getCell'] =>
          () => ({ state: 'failed', error }),
      )
      .then((getCell) => {
        block.getCell = getCell;
        this.#pendingCount--;
        this.#onFetched();
      });
    return block;
  }
}
