import { formatValue } from '#platform';
import { allocateResult } from '../../addon/allocate.ts';
import { Column } from '../../column/column.ts';
import { applyMaxBytes, resolveColumnLimit } from '../../column/decoded-size.ts';
import { prepareExport } from '../../column/export.ts';
import { checkMaxBytes, SizeLimit } from '../../types/max-bytes.ts';
import { readOptions } from '../../types/options.ts';
import { writeBuffers } from './record-batch.ts';
import { IpcWriter } from './write-ipc.ts';

export interface ToArrowOptions {
  /** Arrow's IPC stream format, which is the default, or its file format. */
  format?: 'stream' | 'file';
  /** Compresses each buffer. The default is `'none'`. */
  compression?: 'none' | 'zstd';
  /** The maximum size of the decoded values, and of the IPC bytes. */
  maxBytes?: number;
}

/** Arrow IPC bytes, with one record batch per row group. A column that is not of records becomes the field `values`. */
export function toArrow(column: Column, options?: ToArrowOptions): Uint8Array<ArrayBuffer> {
  const {
    format = 'stream',
    compression = 'none',
    maxBytes,
  } = readOptions('toArrow', options, ['format', 'compression', 'maxBytes']);
  if (!(column instanceof Column)) throw new TypeError(`toArrow takes a Column, not ${formatValue(column)}`);
  if (format !== 'stream' && format !== 'file') {
    throw new RangeError(`format is 'stream' or 'file', not ${formatValue(format)}`);
  }
  if (compression !== 'none' && compression !== 'zstd') {
    throw new RangeError(`compression is 'none' or 'zstd', not ${formatValue(compression)}`);
  }
  const data = applyMaxBytes(Column.getData(column), maxBytes);
  const limit = new SizeLimit(resolveColumnLimit(data, maxBytes));
  const { descriptor, slices } = prepareExport(data);
  const writer = new IpcWriter(descriptor, { isFile: format === 'file', isCompressed: compression === 'zstd' });
  const batches = slices.map((slice) => writer.encodeRows(slice, limit));
  const messages = writer.addHeader(limit);
  for (const batch of batches) {
    messages.push(writer.addBatch(batch, limit));
    checkMaxBytes(writer.byteLength, limit.maxBytes);
  }
  const trailer = writer.encodeTrailer();
  checkMaxBytes(writer.byteLength + trailer.length, limit.maxBytes);
  const output = allocateResult(writer.byteLength + trailer.length);
  output.set(trailer, writeBuffers(messages, output, 0));
  return output;
}
