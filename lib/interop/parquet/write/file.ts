// Writes a Parquet file in parts. Only the column chunks of one field of one row group are decoded at a time.

// This module is loaded on demand. As for an entry point, importing the core keeps the core one chunk of the bundle.
import '../../../index.ts';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';

import { encodeLatin1 } from '#platform';
import { withScratch } from '../../../addon/scratch.ts';
import { concatArrays } from '../../../arrays/concat.ts';
import { CANONICAL_SIZE } from '../../../arrays/size-model.ts';
import { scheduler } from '../../../async/yield-scheduler.ts';
import { checkDecodedSize } from '../../../column/decoded-size.ts';
import type { RowGroupSlice } from '../../../column/slices.ts';
import { getFieldView } from '../../../column/view.ts';
import { createSizeEstimator } from '../../../encodings/logical-array.ts';
import type { ColumnDescriptor } from '../../../serde/descriptor.ts';
import { isRecord, type Type } from '../../../types/type.ts';
import { CODEC_NAMES, type ParquetCompression } from '../compression.ts';
import { MAGIC } from '../format.ts';
import { ColumnChunkWriter } from './column-chunk.ts';
import { createRootLevels } from './levels.ts';

import { createTablePlan, type TablePlan } from './schema.ts';
import { type ChunkSummary, type RowGroupSummary, writeFileMetadata } from './thrift.ts';

/** A row group takes consecutive slices up to these limits. Each has its own dictionaries, so a larger one pays. */
const MAX_ROW_GROUP_ROWS = 1 << 19;
const MAX_ROW_GROUP_BYTES = 64 << 20;

const MIN_PART_BYTES = 1 << 20;

type Slices = Iterable<RowGroupSlice> | AsyncIterable<RowGroupSlice>;

async function* groupSlices(type: Type, slices: Slices, maxBytes: number): AsyncGenerator<RowGroupSlice[]> {
  let [group, rowCount, byteLength] = [[] as RowGroupSlice[], 0, 0];
  for await (const slice of slices) {
    const { view, start, end } = slice;
    checkDecodedSize(type, [{ ...slice, offset: 0 }], maxBytes);
    const sliceBytes = createSizeEstimator(view.array, start, end)(MAX_ROW_GROUP_BYTES, CANONICAL_SIZE);
    if (
      rowCount > 0 &&
      (rowCount + end - start > MAX_ROW_GROUP_ROWS || byteLength + sliceBytes > MAX_ROW_GROUP_BYTES)
    ) {
      yield group;
      [group, rowCount, byteLength] = [[], 0, 0];
    }
    group.push(slice);
    rowCount += end - start;
    byteLength += sliceBytes;
  }
  if (rowCount > 0) yield group;
}

class ParquetWriter {
  private readonly plan: TablePlan;
  private readonly isRecord: boolean;
  private readonly output = new ByteWriter();
  private readonly chunkWriter: ColumnChunkWriter;
  private readonly rowGroups: RowGroupSummary[] = [];

  constructor(descriptor: ColumnDescriptor, compression: ParquetCompression) {
    this.plan = createTablePlan(descriptor);
    this.isRecord = isRecord(descriptor.type);
    this.chunkWriter = new ColumnChunkWriter(this.output, CODEC_NAMES[compression]);
    this.output.appendBytes(encodeLatin1(MAGIC));
  }

  /** Returns a copy of the bytes since the last call. The output's `offset` continues to count from the file's start. */
  private takeOutput(): Uint8Array {
    const bytes = this.output.getBytes().slice();
    this.output.index = 0;
    return bytes;
  }

  private writeField(index: number, slices: readonly RowGroupSlice[], chunks: ChunkSummary[]): void {
    const { type, shred } = this.plan.fields[index];
    const parts = slices.map(({ view, start, end }) =>
      (this.isRecord ? getFieldView(view, index) : view).array.decode(start, end),
    );
    const array = concatArrays(parts, type);
    shred(array, createRootLevels(array.length), (leaf) => chunks.push(this.chunkWriter.write(leaf)));
  }

  async *writeRowGroup(slices: readonly RowGroupSlice[]): AsyncGenerator<Uint8Array> {
    const chunks: ChunkSummary[] = [];
    for (const index of this.plan.fields.keys()) {
      if (scheduler.shouldYield) await scheduler.yieldTurn();
      withScratch(() => this.writeField(index, slices, chunks));
      if (this.output.index >= MIN_PART_BYTES) yield this.takeOutput();
    }
    this.rowGroups.push({ rowCount: slices.reduce((total, { start, end }) => total + end - start, 0), chunks });
  }

  writeFooter(): Uint8Array {
    const { output, rowGroups, plan } = this;
    const start = output.offset;
    writeFileMetadata(output, plan.elements, rowGroups, plan.getMetadata());
    output.appendUint32(output.offset - start);
    output.appendBytes(encodeLatin1(MAGIC));
    return output.getBytes();
  }
}

/** The slices have the type of `descriptor`, which has no rest fields. `maxBytes` limits the decoded size of each. */
export async function* writeParquetFile(
  descriptor: ColumnDescriptor,
  slices: Slices,
  compression: ParquetCompression,
  maxBytes: number,
): AsyncGenerator<Uint8Array> {
  const writer = new ParquetWriter(descriptor, compression);
  for await (const group of groupSlices(descriptor.type, slices, maxBytes)) yield* writer.writeRowGroup(group);
  yield writer.writeFooter();
}
