import { allocateResult, allocateUnzeroed } from '../addon/allocate.ts';
import { memoryKernels } from '../addon/memory-kernels.ts';
import type { Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { ByteWriter } from './byte-writer.ts';
import {
  type FrameKind,
  getFrameByteLength,
  isOnlyFrame,
  SIGNATURE_BYTES,
  writeFrame,
  writeSignature,
} from './frame.ts';
import { OutputBuffer } from './output-buffer.ts';

/** Where the frames of a file go. */
export interface FrameSink {
  /** Returns the checksum. */
  addFrame(kind: FrameKind, fields: readonly SerializedField[]): number;
}

/** Collects a whole file in memory. */
export class MemorySink implements FrameSink {
  private output: OutputBuffer | undefined = undefined;
  private singleFrameFile: Uint8Array<ArrayBuffer> | undefined = undefined;

  addFrame(kind: FrameKind, fields: readonly SerializedField[]): number {
    const byteLength = getFrameByteLength(fields);
    return writeFrame(isOnlyFrame(kind) ? this.allocateFile(byteLength) : this.reserve(byteLength), kind, fields);
  }

  reserve(byteLength: number): ByteWriter {
    if (!this.output) {
      this.output = new OutputBuffer();
      writeSignature(this.output.reserve(SIGNATURE_BYTES));
    }
    return this.output.reserve(byteLength);
  }

  /** A single frame determines the size of the file, so it is written straight into the result. */
  private allocateFile(frameLength: number): ByteWriter {
    this.singleFrameFile = allocateResult(SIGNATURE_BYTES + frameLength);
    const writer = new ByteWriter(this.singleFrameFile, 0);
    writeSignature(writer);
    return writer;
  }

  finish(): Uint8Array<ArrayBuffer> {
    if (this.singleFrameFile) return this.singleFrameFile;
    for (const steps = this.finishIncrementally(); ;) {
      const { done, value } = steps.next();
      if (done) return value;
    }
  }

  /** As `finish`, but yields each few megabytes of the result before it writes to them. */
  *finishIncrementally(): Generator<Span, Uint8Array<ArrayBuffer>> {
    return this.singleFrameFile ?? (yield* (this.output as OutputBuffer).finishIncrementally());
  }
}

/** Collects frames in one contiguous buffer, which it replaces with a larger one when necessary. */
export class BufferSink implements FrameSink {
  writer: ByteWriter;

  constructor(buffer: Uint8Array) {
    this.writer = new ByteWriter(buffer, 0);
  }

  addFrame(kind: FrameKind, fields: readonly SerializedField[]): number {
    return writeFrame(this.reserve(getFrameByteLength(fields)), kind, fields);
  }

  reserve(byteLength: number): ByteWriter {
    const { array, byteOffset } = this.writer;
    const minCapacity = byteOffset + byteLength;
    if (minCapacity > array.length) {
      this.writer = new ByteWriter(allocateUnzeroed(Math.max(minCapacity, 2 * byteOffset)), byteOffset);
      memoryKernels.copyBytes(byteOffset, array, 0, this.writer.array, 0);
    }
    return this.writer;
  }
}

export class CountingSink implements FrameSink {
  byteLength = SIGNATURE_BYTES;

  addFrame(_kind: FrameKind, fields: readonly SerializedField[]): number {
    this.byteLength += getFrameByteLength(fields);
    return 0;
  }
}
