import { allocateUnzeroed } from '../addon/allocate.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import type { Steps } from '../async/steps.ts';
import { Container, type Source } from '../builders/source.ts';
import { Column } from '../column/column.ts';
import { createSliceSource } from '../column/serialize.ts';
import { createInlineSink } from '../io/row-group-sink.ts';
import { RowGroupWriter } from '../io/row-group-writer.ts';
import type { Compressor } from '../schemes/compressor.ts';
import { checkEditionSupport } from '../schemes/edition-support.ts';
import type { CompressionSettings } from '../schemes/levels.ts';
import { getCompressor } from '../schemes/registry.ts';
import { ByteWriter } from '../serde/byte-writer.ts';
import { type ColumnDescriptor, withMetadata } from '../serde/descriptor.ts';
import { writeSignature } from '../serde/frame.ts';
import { BufferSink } from '../serde/sinks.ts';
import { FileWriter } from '../serde/write.ts';
import { joinTypes } from '../types/join.ts';
import { joinMetadata } from '../types/metadata.ts';
import { never, type Type } from '../types/type.ts';
import type { WriteBytes } from './output.ts';

const CHUNK_BYTES = 1 << 20;

/** Writes one lanepack file, by one call of one of the methods that start with `write`. */
export class CompressedFileWriter {
  readonly compressor: Compressor;
  private readonly sink = new BufferSink(allocateUnzeroed(2 * CHUNK_BYTES));
  private spareBuffer: Uint8Array = allocateUnzeroed(2 * CHUNK_BYTES);
  private readonly file: FileWriter;
  private readonly writeBytes: WriteBytes;
  private readonly settings: CompressionSettings;
  readonly onProgress: (rowCount: number) => void;

  constructor(writeBytes: WriteBytes, settings: CompressionSettings, onProgress: (rowCount: number) => void) {
    this.writeBytes = writeBytes;
    this.settings = settings;
    this.onProgress = onProgress;
    this.compressor = getCompressor(settings);
    this.file = new FileWriter(this.sink, this.compressor);
    writeSignature(this.sink.writer);
  }

  get rowCount(): number {
    return this.file.length;
  }

  /** JS values, whose type is inferred unless it is given. */
  async writeValues(batches: AsyncIterable<unknown[] | TypedArray>, type?: Type): Promise<void> {
    const rowGroupWriter = new RowGroupWriter(createInlineSink(this.file), type, this.settings);
    for await (const batch of batches) for (const _ of rowGroupWriter.add(batch)) await this.flush(CHUNK_BYTES);
    for (const _ of rowGroupWriter.end()) await this.flush(CHUNK_BYTES);
    this.file.end(rowGroupWriter.getFileDescriptor());
    await this.flush(1);
  }

  /** Canonical arrays. There must be at least one source, which may be empty, to give the type. */
  async writeSources(sources: AsyncIterable<Source> | Iterable<Source>): Promise<void> {
    let descriptor = this.createDescriptor(never);
    for await (const source of sources) {
      const sourceDescriptor = withMetadata(this.createDescriptor(source.type, source.container), source.metadata);
      const type = joinTypes(descriptor.type, source.type);
      descriptor = withMetadata({ ...sourceDescriptor, type }, joinMetadata([descriptor, source], type));
      for (const first = this.file.length; this.file.length < first + source.length; await this.flush(CHUNK_BYTES)) {
        withScratch(() =>
          this.file.addRowGroup(sourceDescriptor, source.readRowGroup(this.file.length - first), false),
        );
      }
    }
    this.file.end(descriptor);
    await this.flush(1);
  }

  /** For a caller that adds the row groups and ends the file itself, and yields between them. */
  async writeInSteps(write: (file: FileWriter, settings: CompressionSettings) => Steps): Promise<void> {
    for (const _ of write(this.file, this.settings)) await this.flush(CHUNK_BYTES);
    await this.flush(1);
  }

  writeColumn(column: Column): Promise<void> {
    const { descriptor, slices } = Column.getData(column);
    return this.writeSources([createSliceSource(descriptor, slices)]);
  }

  private createDescriptor(type: Type, container: Container = Container.array): ColumnDescriptor {
    if (type !== never) checkEditionSupport(type, this.compressor);
    return { ...this.settings, type, container };
  }

  private async flush(minByteLength: number): Promise<void> {
    this.onProgress(this.rowCount);
    const { array, byteOffset: byteLength } = this.sink.writer;
    if (byteLength < minByteLength) return;
    await this.writeBytes(array.subarray(0, byteLength));
    this.sink.writer = new ByteWriter(this.spareBuffer, 0);
    this.spareBuffer = array;
  }
}
