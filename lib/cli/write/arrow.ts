import { allocateResult } from '../../addon/allocate.ts';
import { Column } from '../../column/column.ts';
import { expandRestFields } from '../../column/expand-rest.ts';
import type { RowGroupSlice } from '../../column/slices.ts';
import { writeBuffers } from '../../interop/arrow/record-batch.ts';
import { IpcWriter } from '../../interop/arrow/write-ipc.ts';
import type { BodyBuffer } from '../../interop/arrow/writer.ts';
import { SizeLimit } from '../../types/max-bytes.ts';
import { UsageError } from '../errors.ts';
import type { FormatWriter } from './types.ts';

async function* readSlices(columns: AsyncIterable<Column> | Iterable<Column>): AsyncGenerator<RowGroupSlice> {
  for await (const column of columns) yield* expandRestFields(Column.getData(column)).slices;
}

function toOwnBytes(message: BodyBuffer): Uint8Array {
  const bytes = allocateResult(message.byteLength);
  writeBuffers([message], bytes, 0);
  return bytes;
}

/** Streams Arrow's file format for `arrow`, and its stream format for `arrows`. `maxBytes` applies to each batch. */
export const writeArrow: FormatWriter = async function* ({ emptyColumn, readBatches }, options) {
  const { to, compression = 'none', maxBytes = Infinity } = options;
  if (compression !== 'none' && compression !== 'zstd')
    throw new UsageError(`--compression for Arrow is none or zstd, not ${compression}`);
  // The schema of a record with rest fields depends on every row, so those rows are held in memory, still compressed.
  const hasRest = emptyColumn.type.kind === 'struct' && emptyColumn.type.rest !== undefined;
  const buffered = hasRest ? Column.concat([emptyColumn, ...(await Array.fromAsync(readBatches()))]) : emptyColumn;
  const first = expandRestFields(Column.getData(buffered));
  const readRows = (): AsyncIterable<RowGroupSlice> => readSlices(hasRest ? [new Column(first)] : readBatches());
  const writer = new IpcWriter(first.descriptor, { isFile: to === 'arrow', isCompressed: compression === 'zstd' });
  if (writer.hasAdaptiveFields) for await (const slice of readRows()) writer.scanRows(slice, new SizeLimit(maxBytes));
  yield* writer.addHeader(new SizeLimit(maxBytes)).map(toOwnBytes);
  for await (const slice of readRows()) {
    const limit = new SizeLimit(maxBytes);
    yield toOwnBytes(writer.addBatch(writer.encodeRows(slice, limit), limit));
  }
  yield writer.encodeTrailer();
};
