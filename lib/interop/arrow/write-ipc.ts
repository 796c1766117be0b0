import { concatBytes } from '#platform';
import { withScratch } from '../../addon/scratch.ts';
import type { RowGroupSlice } from '../../column/slices.ts';
import { getFieldView } from '../../column/view.ts';
import type { ColumnDescriptor } from '../../serde/descriptor.ts';
import type { SizeLimit } from '../../types/max-bytes.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { isRecord } from '../../types/type.ts';
import { builder, REF } from '../flatbuffers/builder.ts';
import { END_OF_STREAM, FILE_MAGIC, MetadataVersion } from './messages.ts';
import { type BatchContents, RecordBatch } from './record-batch.ts';
import { getPlan, type SchemaPlan } from './schema-plan.ts';
import { encodeColumn } from './write-column.ts';
import { addSchema } from './write-schema.ts';
import type { ArrayBuffers, BatchState, BodyBuffer } from './writer.ts';

export interface IpcOptions {
  readonly isFile: boolean;
  readonly isCompressed: boolean;
}

/**
 * Encodes an IPC file or stream. The header depends on the rows of the adaptive fields, so each row must have been passed
 * to `encodeRows` or `scanRows` before `addHeader`. The output is the header, each added batch, and then the trailer.
 */
export class IpcWriter {
  /** Of the header and the batches so far. */
  byteLength = 0;
  private readonly plan: SchemaPlan;
  private readonly isRecord: boolean;
  private readonly options: IpcOptions;
  /** The offset, the metadata length and the body length of each dictionary batch, and of each record batch. */
  private readonly dictionaryBlocks: number[] = [];
  private readonly recordBlocks: number[] = [];

  constructor(descriptor: ColumnDescriptor, options: IpcOptions) {
    this.plan = getPlan(descriptor);
    this.isRecord = isRecord(descriptor.type);
    this.options = options;
  }

  get hasAdaptiveFields(): boolean {
    return this.plan.adaptiveIndices.length > 0;
  }

  /** The buffers that it allocates count toward `limit`. */
  encodeRows(slice: RowGroupSlice, limit: SizeLimit): BatchContents {
    const state = { metadata: new Map<string, string>(), limit };
    const columns = this.plan.writers.map((_, i) => this.encodeField(slice, i, state));
    return { length: slice.end - slice.start, columns, metadata: state.metadata };
  }

  /** Reads only the adaptive fields, for a caller that encodes the rows after the header. */
  scanRows(slice: RowGroupSlice, limit: SizeLimit): void {
    for (const i of this.plan.adaptiveIndices) this.encodeField(slice, i, { metadata: new Map(), limit });
  }

  /** The schema and the dictionaries. A dictionary follows those inside its values. */
  addHeader(limit: SizeLimit): BodyBuffer[] {
    const dictionaries = this.plan.state.dictionaries.map((finish, dictionaryId) => {
      const state = { metadata: new Map<string, string>(), limit };
      const entries = withScratch(() => finish(state));
      return { length: entries.length, columns: [entries], metadata: state.metadata, dictionaryId };
    });
    const message = this.plan.encodeMessage();
    const schema = this.options.isFile ? concatBytes([FILE_MAGIC, new Uint8Array(2), message]) : message;
    this.byteLength = schema.length;
    return [schema, ...dictionaries.reverse().map((contents) => this.addBatch(contents, limit))];
  }

  addBatch(contents: BatchContents, { maxBytes }: SizeLimit): RecordBatch {
    const batch = new RecordBatch(contents, this.options.isCompressed, maxBytes);
    const blocks = contents.dictionaryId === undefined ? this.recordBlocks : this.dictionaryBlocks;
    blocks.push(this.byteLength, batch.header.length, batch.bodyLength);
    this.byteLength += batch.byteLength;
    return batch;
  }

  encodeTrailer(): Uint8Array {
    if (!this.options.isFile) return END_OF_STREAM;
    const footer = builder.build(() => {
      const [schema, blocks] = [addSchema(this.plan.schema), builder.addVector(8, this.recordBlocks, 3)];
      const dictionaryBlocks = this.dictionaryBlocks.length && builder.addVector(8, this.dictionaryBlocks, 3);
      return builder.addTable([2, REF, REF, REF], MetadataVersion.v5, schema, dictionaryBlocks, blocks);
    });
    const footerLength = new Uint8Array(Int32Array.of(footer.length).buffer);
    return concatBytes([END_OF_STREAM, viewAsBytes(footer), footerLength, FILE_MAGIC]);
  }

  private encodeField(slice: RowGroupSlice, index: number, state: BatchState): ArrayBuffers {
    const { view, start, end, offset } = slice;
    const field = this.isRecord ? { view: getFieldView(view, index), start, end, offset } : slice;
    return withScratch(() => encodeColumn(field, this.plan.types[index], this.plan.writers[index], state));
  }
}
