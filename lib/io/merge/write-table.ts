import { allocateUnzeroed } from '../../addon/allocate.ts';
import type { Span } from '../../addon/span.ts';
import { runSteps } from '../../async/steps.ts';
import { Column } from '../../column/column.ts';
import type { ViewRange } from '../../column/slices.ts';
import { checkEditionSupport } from '../../schemes/edition-support.ts';
import { getCompressor } from '../../schemes/registry.ts';
import { ByteWriter } from '../../serde/byte-writer.ts';
import type { ColumnDescriptor } from '../../serde/descriptor.ts';
import { writeSignature } from '../../serde/frame.ts';
import { BufferSink } from '../../serde/sinks.ts';
import { FileWriter } from '../../serde/write.ts';
import { ROW_GROUP_BYTES } from '../../types/limits.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { DeferringSink } from '../row-group-sink.ts';
import { assembleRowGroups, type Ranges } from './row-group-assembler.ts';

export interface TableOutput {
  readonly descriptor: ColumnDescriptor;
  readonly keyValueMetadata?: Span;
  /** Without it, even a short table gets a footer. */
  readonly rowCount?: number;
  readonly rowGroupSize: number;
  /** It may keep the bytes. */
  writeBytes(bytes: Uint8Array, writtenRowCount: number): Promise<void>;
}

const INITIAL_BUFFER_BYTES = 16 << 10;

export async function* readRanges(batches: AsyncIterable<Column>, signal?: AbortSignal): AsyncGenerator<ViewRange> {
  for await (const batch of batches) {
    signal?.throwIfAborted();
    yield* Column.getData(batch).slices;
  }
}

/** Writes a file of full row groups. Unlike a Writer, it knows the type in advance and never creates row objects. */
export async function writeTable(ranges: Ranges, output: TableOutput): Promise<void> {
  const { descriptor, keyValueMetadata, rowCount, rowGroupSize } = output;
  const file = new FileWriter(new BufferSink(allocateUnzeroed(INITIAL_BUFFER_BYTES)), getCompressor(descriptor));
  const rowGroupSink = new DeferringSink(file, undefined);
  const sendBuffer = (): Promise<void> => {
    const { array, byteOffset } = file.sink.writer;
    file.sink.writer = new ByteWriter(allocateUnzeroed(INITIAL_BUFFER_BYTES), 0);
    return output.writeBytes(array.subarray(0, byteOffset), file.length);
  };
  if (descriptor.type.kind !== 'never') checkEditionSupport(descriptor.type, file.compressor);
  writeSignature(file.sink.writer);
  const limits = { maxRows: rowGroupSize, maxBytes: ROW_GROUP_BYTES };
  for await (const canonical of assembleRowGroups(descriptor.type, ranges, limits)) {
    // A single frame has no room for metadata.
    rowGroupSink.addRowGroup(descriptor, canonical, canonical.length === rowCount && !keyValueMetadata, false);
    if (rowGroupSink.hasDeferred) await runSteps(rowGroupSink.compressDeferred());
    await sendBuffer();
  }
  file.end(descriptor, keyValueMetadata && viewAsBytes(keyValueMetadata));
  await sendBuffer();
}
