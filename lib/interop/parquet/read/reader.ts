// Reads Parquet one row group at a time, and column by column, into canonical arrays.

import type { RowGroup } from 'hyparquet';
import type { Span } from '../../../addon/span.ts';
import { getValueBytes } from '../../../arrays/binary.ts';
import type { BinaryArray } from '../../../arrays/canonical.ts';
import { scheduler } from '../../../async/yield-scheduler.ts';
import type { Source } from '../../../builders/source.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../../../types/limits.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import type { ColumnMetadata } from '../../../types/metadata.ts';
import type { TimeUnit } from '../../../types/type.ts';
import { ChunkMerger, type ChunkReader } from '../../arrow/chunk-merger.ts';
import { CONTAINER_KEY } from '../../arrow/hints.ts';
import { RowGroupBudget } from '../../arrow/reader.ts';
import { ArrowSource } from '../../arrow/source.ts';
import { addFieldPath } from '../../field-errors.ts';
import { createFieldReader } from './assemble.ts';
import { type ColumnChunk, type Leaf, readColumnChunk } from './column-chunk.ts';
import { addDictionaryOrders } from './dictionary-order.ts';
import { fetchChunks, type ParquetInput, toInteger } from './fetch.ts';
import { type Footer, fetchFooter, toCorruptionError } from './footer.ts';
import { selectInt96Unit } from './int96.ts';
import { mapSchema } from './schema.ts';

/** Reading takes a few buffers of about the size of the values. */
const MAX_BUFFERED_BYTES = 4 * ROW_GROUP_BYTES;

function getRowCount({ num_rows }: RowGroup): number {
  const rowCount = toInteger(num_rows);
  if (rowCount >= 0) return rowCount;
  throw createCorruptionError(`a row group has ${rowCount} rows, expected 0 or more`);
}

/** `template` has the type and no rows. */
function createSource(
  { type, container }: Source,
  metadata: ColumnMetadata | undefined,
  readers: readonly ChunkReader[],
  maxBytes: number,
): Source {
  const merger = new ChunkMerger(readers, type, new RowGroupBudget(maxBytes), maxBytes);
  return { type, container, metadata, length: merger.length, readRowGroup: (start) => merger.readRowGroup(start) };
}

export class ParquetReader {
  readonly rowCount: number;
  private readonly input: ParquetInput;
  private readonly footer: Footer;
  private readonly getLimit: () => SizeLimit;
  private readonly rowGroups: readonly RowGroup[];

  private constructor(input: ParquetInput, footer: Footer, getLimit: () => SizeLimit) {
    this.input = input;
    this.footer = footer;
    this.getLimit = getLimit;
    this.rowGroups = footer.metadata.row_groups.filter((rowGroup) => getRowCount(rowGroup) > 0);
    this.rowCount = this.rowGroups.reduce((total, rowGroup) => total + getRowCount(rowGroup), 0);
  }

  /**
   * Reads the footer. `getLimit` gives the limit on the buffers of each source, which may be one that they all share. Its
   * `maxBytes` also applies to the decoded values of that source.
   */
  static async open(input: ParquetInput, getLimit: () => SizeLimit): Promise<ParquetReader> {
    return new ParquetReader(input, await fetchFooter(input), getLimit);
  }

  private async readChunks(rowGroup: RowGroup, leaves: readonly Leaf[], limit: SizeLimit): Promise<ColumnChunk[]> {
    const chunks: ColumnChunk[] = [];
    for (const [index, stored] of (await fetchChunks(this.input, rowGroup, leaves, limit)).entries()) {
      if (scheduler.shouldYield) await scheduler.yieldTurn();
      try {
        chunks.push(readColumnChunk(stored, leaves[index], limit));
      } catch (error) {
        throw addFieldPath(toCorruptionError(error, 'a page'), leaves[index].path);
      }
    }
    return chunks;
  }

  private async *readInt96Bytes(leaf: Leaf): AsyncGenerator<Span> {
    for (const rowGroup of this.rowGroups) {
      const [{ runs }] = await this.readChunks(rowGroup, [leaf], this.getLimit());
      for (const entries of new Set(runs.map((run) => run.entries))) yield getValueBytes(entries as BinaryArray);
    }
  }

  /** The type of an INT96 leaf depends on all of its values. */
  private async resolveSchema(fieldNames: readonly string[] | undefined) {
    const int96Units = new Map<number, TimeUnit>();
    const schema = mapSchema(this.footer, fieldNames, int96Units);
    for (const leaf of schema.leaves.filter(({ physicalType }) => physicalType.name === 'INT96'))
      int96Units.set(leaf.index, await selectInt96Unit(this.readInt96Bytes(leaf), leaf.path));
    return int96Units.size > 0 ? mapSchema(this.footer, fieldNames, int96Units) : schema;
  }

  /** Yields at least one source. Small row groups are merged, so that they do not each become one of lanepack's. */
  async *readSources(fieldNames?: readonly string[]): AsyncGenerator<Source> {
    const { table, leaves } = await this.resolveSchema(fieldNames);
    // The entries of a table may mention any of its fields.
    const metadata = fieldNames ? undefined : this.footer.keyValueMetadata;
    const template = new ArrowSource({ type: table.arrowField.type, chunks: [], metadata }, Infinity);
    const root = metadata?.has(CONTAINER_KEY) && table.children.length === 1 ? table.children[0] : table;
    let [index, columnMetadata] = [0, template.metadata];
    do {
      const [readers, limit] = [[] as ChunkReader[], this.getLimit()];
      const byteLengthEnd = limit.byteLength + MAX_BUFFERED_BYTES;
      for (
        let rowCount = 0;
        index < this.rowGroups.length && rowCount < ROW_GROUP_ROWS && limit.byteLength < byteLengthEnd;
      ) {
        const rowGroup = this.rowGroups[index++];
        const chunks = await this.readChunks(rowGroup, leaves, limit);
        if (index === 1) columnMetadata = addDictionaryOrders(columnMetadata, table, chunks);
        readers.push(createFieldReader(root, template.type, { chunks, limit }, getRowCount(rowGroup)));
        rowCount += getRowCount(rowGroup);
      }
      yield createSource(template, columnMetadata, readers, limit.maxBytes);
    } while (index < this.rowGroups.length);
  }
}
