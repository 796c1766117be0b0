import { getChunkTypes } from '../../types/type.ts';
import { readInt32At } from '../byte-reader.ts';
import { readRowGroupHeader } from '../descriptor.ts';
import { createTruncationError, FRAMING_BYTES, Frame, FrameKind, readFrameByteLength } from '../frame.ts';
import { ColumnChunk, RowGroup } from '../row-group.ts';
import { combineChecksums } from './commit.ts';

/** Bytes that start at `baseOffset` of the file. */
export interface FileWindow {
  readonly bytes: Uint8Array;
  readonly baseOffset: number;
}

/** Reads the consecutive frames in bytes `[offset, end)` of a file. */
export class FrameCursor {
  /** The combined checksum of the frames so far. */
  checksum = 0;
  offset: number;
  private readonly window: FileWindow;
  private readonly end: number;

  constructor(window: FileWindow, offset: number, end: number) {
    this.window = window;
    this.offset = offset;
    this.end = end;
  }

  get isDone(): boolean {
    return this.offset >= this.end;
  }

  /** The frame is verified when it is opened. */
  readFrame(): Frame {
    const { bytes, baseOffset } = this.window;
    const [byteOffset, remainingBytes] = [this.offset - baseOffset, this.end - this.offset];
    const byteLength = remainingBytes < FRAMING_BYTES ? FRAMING_BYTES : readFrameByteLength(bytes, byteOffset);
    if (byteLength > remainingBytes)
      throw createTruncationError(`the frame at byte ${this.offset}`, remainingBytes, byteLength);
    const checksum = readInt32At(bytes, byteOffset + byteLength - 4);
    this.checksum = combineChecksums(this.checksum, checksum);
    this.offset += byteLength;
    return new Frame(bytes, byteOffset, byteLength, checksum, baseOffset);
  }

  /** Reads to the end. The row groups have no statistics, and no `header`, since they need not be fetched. */
  readRowGroups(): RowGroup[] {
    const rowGroups: RowGroup[] = [];
    while (!this.isDone) {
      const { descriptor, rowCount } = readRowGroupHeader(this.readFrame().open(FrameKind.rowGroupHeader));
      const chunks = getChunkTypes(descriptor.type).map(
        (type) => new ColumnChunk(type, rowCount, this.readFrame(), undefined),
      );
      rowGroups.push(new RowGroup(descriptor.type, rowCount, chunks, undefined));
    }
    return rowGroups;
  }
}
