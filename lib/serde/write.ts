import { scratch, withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { getFieldsByteLength, type SerializedField } from '../arrays/array.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import type { Source } from '../builders/source.ts';
import type { Compressor } from '../schemes/compressor.ts';
import { isRecord } from '../types/type-parts.ts';
import { ByteWriter, toBytes } from './byte-writer.ts';
import { applyCrossColumnEncodings } from './cross-column.ts';
import { type ColumnDescriptor, getDescriptorFields } from './descriptor.ts';
import { getFooterFields, type RowGroupEntry } from './footer.ts';
import { FrameKind, getFrameByteLength, SIGNATURE_BYTES } from './frame.ts';
import { MetadataWriter } from './metadata-writer.ts';
import { addPageIndex } from './page-index.ts';
import { CountingSink, type FrameSink, MemorySink } from './sinks.ts';
import { getSmallFrameFields } from './small-frame/write.ts';
import type { ChunkProducer, WritableChunk } from './writable-chunk.ts';

/** Enough for what the footer records of one frame, with the references that the search can give it. */
const MAX_FRAME_METADATA_BYTES = 256;

function addListedFrame(
  sink: FrameSink,
  metadata: ByteWriter,
  kind: FrameKind,
  fields: readonly SerializedField[],
): void {
  metadata.writeVarint(getFrameByteLength(fields));
  metadata.writeUint32(sink.addFrame(kind, fields));
}

const NO_BYTES = new Uint8Array(0);
const NO_BOUND = Span.of(NO_BYTES);

function writeStatistics(metadata: ByteWriter, chunk: WritableChunk): void {
  const { nullCount, min = NO_BOUND, max = NO_BOUND, referenceIndices = [] } = chunk;
  const fields = [nullCount, min.byteLength, min, max.byteLength, max, ...referenceIndices];
  metadata.writeVarint(getFieldsByteLength(fields));
  for (const field of fields) metadata.writeField(field);
}

/** The frames of a row group do not depend on their position in the file, so any thread can write them. */
function writeRowGroup(
  sink: FrameSink,
  descriptor: ColumnDescriptor,
  length: number,
  producers: readonly ChunkProducer[],
  headerMetadata: Uint8Array,
): RowGroupEntry {
  const { array, byteOffset } = scratch.allocate(1, MAX_FRAME_METADATA_BYTES * (producers.length + 1));
  const metadata = new ByteWriter(array as Uint8Array, byteOffset);
  const headerFields = [...getDescriptorFields(descriptor), length, Span.of(headerMetadata)];
  addListedFrame(sink, metadata, FrameKind.rowGroupHeader, headerFields);
  for (const produceChunk of producers) {
    withScratch(() => {
      const chunk = addPageIndex(produceChunk());
      addListedFrame(sink, metadata, FrameKind.chunk, [chunk.array]);
      writeStatistics(metadata, chunk);
    });
  }
  return {
    type: descriptor.type,
    length,
    metadata: toBytes([new Span(array, byteOffset, 1, metadata.byteOffset - byteOffset)]),
  };
}

/**
 * Writes one file: row groups and then the footer, or one frame if the column has no metadata and its only row group is
 * short or is not a record.
 */
export class FileWriter<Sink extends FrameSink = FrameSink> {
  readonly sink: Sink;
  readonly compressor: Compressor;
  readonly entries: RowGroupEntry[] = [];
  /** The rows written so far. */
  length = 0;
  private isSingleFrame = false;
  private metadataWriter: MetadataWriter | undefined = undefined;

  constructor(sink: Sink, compressor: Compressor) {
    this.sink = sink;
    this.compressor = compressor;
  }

  /** Compresses and writes a row group. The caller releases scratch memory. Only the first needs a true `isLast`. */
  addRowGroup(
    descriptor: ColumnDescriptor,
    canonical: CanonicalArray,
    isLast: boolean,
    headerMetadata = this.recordMetadata(descriptor, canonical, isLast && this.length === 0),
  ): void {
    if (!isLast || this.length > 0 || descriptor.metadata || !this.addSmallFrame(descriptor, canonical))
      this.compressChunks(descriptor, canonical, isLast, headerMetadata);
  }

  /**
   * Must be called once for each row group, in order. Returns its `headerMetadata`. `fullMetadata` also has the parts that
   * `descriptor` omits and that the footer may have.
   */
  recordMetadata(
    descriptor: ColumnDescriptor,
    canonical: CanonicalArray,
    isOnlyRowGroup: boolean,
    fullMetadata = descriptor.metadata,
  ): Uint8Array {
    if (fullMetadata) {
      this.metadataWriter ??= new MetadataWriter();
      this.metadataWriter.usage.addArray(canonical, descriptor.type, fullMetadata);
    }
    return this.metadataWriter?.serializeForHeader(descriptor, isOnlyRowGroup) ?? NO_BYTES;
  }

  /** Returns false if the rows need column chunks, or at the level `compact` if those are smaller. */
  private addSmallFrame(descriptor: ColumnDescriptor, canonical: CanonicalArray): boolean {
    const fields = getSmallFrameFields(descriptor, canonical, this.compressor);
    if (!fields) return false;
    if (descriptor.level === 'compact') {
      const rival = new FileWriter(new CountingSink(), this.compressor);
      withScratch(() => rival.compressChunks(descriptor, canonical, true));
      if (rival.end(descriptor).byteLength < SIGNATURE_BYTES + getFrameByteLength(fields)) return false;
    }
    this.sink.addFrame(FrameKind.small, fields);
    this.recordSingleFrame(canonical.length);
    return true;
  }

  private compressChunks(
    descriptor: ColumnDescriptor,
    canonical: CanonicalArray,
    isLast: boolean,
    headerMetadata?: Uint8Array,
  ): void {
    const { type } = descriptor;
    const producers =
      isRecord(type) && canonical.kind === 'struct'
        ? canonical.fields.map((field, i) => () => this.compressor.compress(field, type.types[i]))
        : [() => this.compressor.compress(canonical, type)];
    this.addChunks(descriptor, canonical.length, producers, isLast, headerMetadata);
  }

  /** As `addRowGroup`, for a caller that compresses the column chunks itself. */
  addChunks(
    descriptor: ColumnDescriptor,
    length: number,
    producers: readonly ChunkProducer[],
    isLast: boolean,
    headerMetadata: Uint8Array = NO_BYTES,
  ): void {
    if (isLast && this.allowsSingleFrame(descriptor)) {
      this.writeSingleFrame(descriptor, length, producers[0]().array);
      return;
    }
    const chunks = applyCrossColumnEncodings(descriptor, length, producers, this.compressor);
    this.recordRowGroup(withScratch(() => writeRowGroup(this.sink, descriptor, length, chunks, headerMetadata)));
  }

  /** Records a row group whose frames the caller has added to the sink. */
  recordRowGroup(entry: RowGroupEntry): void {
    this.entries.push(entry);
    this.length += entry.length;
  }

  /** As `recordRowGroup`, for a single frame. */
  recordSingleFrame(length: number): void {
    this.isSingleFrame = true;
    this.length = length;
  }

  /** The type of `descriptor` must hold the rows of every row group. */
  end(descriptor: ColumnDescriptor, keyValueMetadata = this.serializeMetadata(descriptor)): Sink {
    if (this.isSingleFrame) return this.sink;
    if (this.allowsSingleFrame(descriptor)) this.writeSingleFrame(descriptor, 0);
    else this.sink.addFrame(FrameKind.footer, getFooterFields(descriptor, this.entries, keyValueMetadata));
    return this.sink;
  }

  private serializeMetadata(descriptor: ColumnDescriptor): Uint8Array | undefined {
    return descriptor.metadata && (this.metadataWriter ?? new MetadataWriter()).serializeForFooter(descriptor);
  }

  private allowsSingleFrame({ type, metadata }: ColumnDescriptor): boolean {
    return this.length === 0 && !isRecord(type) && !metadata;
  }

  private writeSingleFrame(descriptor: ColumnDescriptor, length: number, array?: SerializedField): void {
    const fields = getDescriptorFields(descriptor);
    fields.push(length);
    if (array) fields.push(array);
    this.sink.addFrame(FrameKind.single, fields);
    this.recordSingleFrame(length);
  }
}

/** Writes the row group of `source` that follows those in `file`. */
export function addNextRowGroup(file: FileWriter, source: Source, descriptor: ColumnDescriptor): void {
  withScratch(() => {
    const canonical = source.readRowGroup(file.length);
    file.addRowGroup(descriptor, canonical, file.length + canonical.length === source.length);
  });
}

/** The values to compress, and how. */
export interface CompressionJob {
  readonly source: Source;
  readonly descriptor: ColumnDescriptor;
  readonly compressor: Compressor;
}

function writeToSink<Sink extends FrameSink>(sink: Sink, { source, descriptor, compressor }: CompressionJob): Sink {
  const file = new FileWriter(sink, compressor);
  while (file.length < source.length) addNextRowGroup(file, source, descriptor);
  return file.end(descriptor);
}

export const writeFile = (job: CompressionJob): Uint8Array<ArrayBuffer> => writeToSink(new MemorySink(), job).finish();

/** Chooses every encoding, but bit-packs and writes nothing. */
export const measureFile = (job: CompressionJob): number => writeToSink(new CountingSink(), job).byteLength;

export type { WritableChunk };
