import { isAnyArrayBuffer } from '#platform';
import type { Source } from '../../builders/source.ts';
import { Column } from '../../column/column.ts';
import { readTrustedData } from '../../column/column-data.ts';
import { createJobFromSource } from '../../column/compression-job.ts';
import { COMPRESSOR_OPTION_NAMES, type CompressorOptions } from '../../column/options.ts';
import { writeFile } from '../../serde/write.ts';
import { resolveMaxBytes, SizeLimit } from '../../types/max-bytes.ts';
import { getTypedArrayName } from '../../types/numbers.ts';
import { readOptions } from '../../types/options.ts';
import { type RandomAccess, wrapBytes } from '../random-access.ts';
import type { ArrowArray } from './arrays.ts';
import { openIpc } from './messages.ts';
import { IpcReader } from './read-ipc.ts';
import { type ArrowData, readObject } from './read-objects.ts';
import { TypeId } from './schema.ts';
import { ArrowSource } from './source.ts';

export interface FromArrowOptions extends CompressorOptions {
  /** The maximum size of the decompressed buffers, and of the decoded values. */
  maxBytes?: number;
}

/**
 * Reads an IPC file or stream as at least one source. A source ends at the first record batch that takes its stored and
 * decompressed bytes past `targetByteLength`, and `maxBytes` applies to each source.
 */
export function* readIpcSources(input: RandomAccess, maxBytes: number, targetByteLength = Infinity): Generator<Source> {
  const { schema, messages } = openIpc(input);
  const reader = new IpcReader(schema);
  const type = { typeId: TypeId.Struct, children: schema.fields };
  let chunks: ArrowArray[] = [];
  let limit = new SizeLimit(maxBytes);
  let storedByteLength = 0;
  for (const message of messages) {
    const batch = reader.readMessage(message, limit);
    storedByteLength += message.byteLength;
    if (batch) chunks.push(batch);
    if (!batch || storedByteLength + limit.byteLength < targetByteLength) continue;
    yield new ArrowSource({ type, chunks, metadata: schema.metadata }, maxBytes);
    [chunks, limit, storedByteLength] = [[], new SizeLimit(maxBytes), 0];
  }
  yield new ArrowSource({ type, chunks, metadata: schema.metadata }, maxBytes);
}

function createSource(input: Uint8Array | ArrowData, maxBytes: number | undefined): Source {
  if (getTypedArrayName(input) === 'Uint8Array') {
    const bytes = wrapBytes(input as Uint8Array);
    const [source] = readIpcSources(bytes, resolveMaxBytes(maxBytes, bytes.byteLength));
    return source;
  }
  const array = readObject(input as ArrowData);
  return new ArrowSource(array, resolveMaxBytes(maxBytes, array.byteLength));
}

/** Compresses Arrow data. A table becomes a column of records, and a vector a column of its values. */
export function fromArrow(input: Uint8Array | ArrayBufferLike | ArrowData, options?: FromArrowOptions): Column {
  const { maxBytes, ...compressorOptions } = readOptions('fromArrow', options, [
    ...COMPRESSOR_OPTION_NAMES,
    'maxBytes',
  ]);
  const source = createSource(isAnyArrayBuffer(input) ? new Uint8Array(input) : input, maxBytes);
  // The source has applied the limit to these values.
  return new Column(readTrustedData(writeFile(createJobFromSource(source, compressorOptions))));
}
