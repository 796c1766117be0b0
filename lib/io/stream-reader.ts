import { runSteps, type Steps } from '../async/steps.ts';
import { scheduler } from '../async/yield-scheduler.ts';
import { Column } from '../column/column.ts';
import type { ColumnData } from '../column/column-data.ts';
import { applyMaxBytes } from '../column/decoded-size.ts';
import {
  type Commit,
  checkCombinedChecksum,
  checkSlots,
  combineChecksums,
  createMissingCommitError,
  decodeSlotsOffset,
  encodeSlotsOffset,
  findInvalidSlot,
  findLastCommit,
  SLOTS_BYTES,
} from '../serde/append/commit.ts';
import { checkPadding } from '../serde/append/unlisted.ts';
import { readInt32At } from '../serde/byte-reader.ts';
import { readRowGroupHeader, withMetadata } from '../serde/descriptor.ts';
import { FooterReader } from '../serde/footer.ts';
import {
  checkSignature,
  FRAME_HEADER_BYTES,
  Frame,
  FrameKind,
  isOnlyFrame,
  LAYOUT_OFFSET,
  Layout,
  readFrameByteLength,
  readSlotsCode,
  SIGNATURE_BYTES,
} from '../serde/frame.ts';
import { parseMetadata } from '../serde/metadata-codec.ts';
import { readOnlyFrame } from '../serde/only-frame.ts';
import { PREFIX_BYTES } from '../serde/read.ts';
import { ColumnChunk, RowGroup } from '../serde/row-group.ts';
import { createCorruptionError } from '../types/errors.ts';
import { adaptMetadata, type DescribedType } from '../types/metadata.ts';
import { never } from '../types/type.ts';
import { getChunkTypes } from '../types/type-parts.ts';
import { applyMaxBytesInSteps, type Batches, createBatch } from './batch.ts';
import { ByteStream } from './byte-stream.ts';
import { checkFetchedBytes } from './fetch-limit.ts';

const INDEX_KINDS: readonly FrameKind[] = [FrameKind.footer, FrameKind.root, FrameKind.node, FrameKind.metadata];

const formatChecksum = (checksum = 0): string => `0x${(checksum >>> 0).toString(16).padStart(8, '0')}`;

/** Reads a file sequentially. The footer comes last, so it is compared with the row groups after they were yielded. */
export class StreamReader {
  /** The checksum of each frame so far. A footer must list those before it in the same order. */
  private readonly checksums: number[] = [];
  private readonly stream: ByteStream;
  private readonly maxBytes: number | undefined;
  /** Where the row group or footer that is being read starts in the stream. */
  private sectionOffset = 0;
  /** The latest column metadata, and the type that it describes. */
  private described: DescribedType = { type: never };
  /** A footer that was read before the batch of the only row group was yielded. */
  private footer: Frame | undefined = undefined;

  constructor(chunks: AsyncIterator<unknown>, maxBytes: number | undefined) {
    this.stream = new ByteStream(chunks);
    this.maxBytes = maxBytes;
  }

  async *readBatches(): Batches {
    const start = await this.stream.read(PREFIX_BYTES);
    checkSignature(start);
    const layout = start[LAYOUT_OFFSET];
    if (layout === Layout.appendable) return yield* this.readAppendableFile(start);
    yield* this.readPlainFrames(start);
    // An appender may convert a plain file after its signature has been read.
    const plainEnd = this.stream.offset;
    const slotsOffset = decodeSlotsOffset(encodeSlotsOffset(plainEnd));
    const slots = await this.readSlots(slotsOffset);
    if (findLastCommit(slots, slotsOffset)) yield* this.readLog(slots, slotsOffset);
    else if (layout === Layout.plain) await this.stream.expectEnd(plainEnd);
  }

  private async *readAppendableFile(start: Uint8Array): Batches {
    const slotsOffset = decodeSlotsOffset(readSlotsCode(start));
    const hasPlainFrames = slotsOffset !== SIGNATURE_BYTES;
    if (hasPlainFrames) yield* this.readPlainFrames(start);
    const slots = await (hasPlainFrames
      ? this.readSlots(slotsOffset, checkPadding)
      : this.stream.read(SLOTS_BYTES, start.subarray(SIGNATURE_BYTES)));
    yield* this.readLog(slots, slotsOffset);
  }

  private async *readPlainFrames(start: Uint8Array): Batches {
    if (isOnlyFrame(start[SIGNATURE_BYTES])) return yield* this.readSingleFrame(start);
    let frame = await this.readFrame(start.subarray(SIGNATURE_BYTES));
    for (; frame.bytes[0] !== FrameKind.footer; frame = this.footer ?? (await this.readFrame()))
      yield await this.readBatch(frame);
    if (!this.footer) await runSteps(this.checkFooter(frame));
  }

  private async *readSingleFrame(start: Uint8Array): Batches {
    const { descriptor, rowGroups } = readOnlyFrame(await this.readRestOfFrame(start, SIGNATURE_BYTES));
    for (const rowGroup of rowGroups)
      yield new Column(applyMaxBytes(createBatch(descriptor, rowGroup, this.stream.offset), this.maxBytes));
  }

  /** No bytes unless the stream has all of them. */
  private async readSlots(slotsOffset: number, checkSkipped?: typeof checkPadding): Promise<Uint8Array> {
    const hasSlots = this.stream.offset <= slotsOffset && (await this.stream.skipTo(slotsOffset, checkSkipped));
    return hasSlots ? this.stream.readAvailable(SLOTS_BYTES) : new Uint8Array(0);
  }

  /** The index is only verified. No frame after the commit is read, since a writer may still be adding to it. */
  private async *readLog(slots: Uint8Array, slotsOffset: number): Batches {
    const commit = findLastCommit(slots, slotsOffset);
    if (!commit) throw createMissingCommitError(slotsOffset);
    yield* this.readAppendedFrames(commit);
    // As `verifyUnlistedBytes`: only a file that was not closed can have a torn slot.
    if (findInvalidSlot(slots, slotsOffset) !== undefined && !(await this.stream.skipTo(commit.end + 1)))
      checkSlots(slots, slotsOffset);
  }

  private async *readAppendedFrames({ end, logChecksum }: Commit): Batches {
    const start = this.stream.offset;
    let checksum = 0;
    while (this.stream.offset < end) {
      this.sectionOffset = this.stream.offset;
      this.checksums.length = 0;
      const frame = await this.readFrame();
      const kind = frame.bytes[0] as FrameKind;
      if (INDEX_KINDS.includes(kind)) frame.open(kind);
      else if (kind === FrameKind.copy) await this.skipCopy(frame);
      else yield await this.readBatch(frame);
      checksum = this.checksums.reduce(combineChecksums, checksum);
    }
    checkCombinedChecksum(checksum, logChecksum, start, end);
  }

  /** The row group after `marker` repeats rows that have been read, so it is only verified. */
  private async skipCopy(marker: Frame): Promise<void> {
    marker.open(FrameKind.copy);
    const { slices } = await this.readRowGroup(await this.readFrame());
    for (const { frame } of slices[0].view.rowGroup.chunks) frame.open(FrameKind.chunk);
  }

  private async readBatch(header: Frame): Promise<Column> {
    const batch = await runSteps(applyMaxBytesInSteps(await this.readRowGroup(header), this.maxBytes));
    this.sectionOffset = this.stream.offset;
    return new Column(batch);
  }

  /** `prefix` ends with a frame header, which starts at `headerOffset`. */
  private readRestOfFrame(prefix: Uint8Array, headerOffset: number): Promise<Uint8Array> {
    const length = headerOffset + readFrameByteLength(prefix, headerOffset);
    const description = prefix[headerOffset] === FrameKind.footer ? 'The footer' : 'A row group';
    checkFetchedBytes(description, this.stream.offset - prefix.length + length - this.sectionOffset, this.maxBytes);
    return this.stream.read(length, prefix);
  }

  private async readFrame(header?: Uint8Array): Promise<Frame> {
    const bytes = await this.readRestOfFrame(header ?? (await this.stream.read(FRAME_HEADER_BYTES)), 0);
    if (scheduler.shouldYield) await scheduler.yieldTurn();
    this.checksums.push(readInt32At(bytes, bytes.length - 4));
    return new Frame(bytes, 0, bytes.length, undefined, this.stream.offset - bytes.length);
  }

  private async readRowGroup(header: Frame): Promise<ColumnData> {
    const { descriptor, rowCount, keyValueMetadata } = readRowGroupHeader(header.open(FrameKind.rowGroupHeader));
    const chunks: ColumnChunk[] = [];
    for (const type of getChunkTypes(descriptor.type))
      chunks.push(new ColumnChunk(type, rowCount, await this.readFrame(), undefined));
    const { type } = descriptor;
    const byteLength = this.stream.offset;
    if (keyValueMetadata?.length) this.described = { type, metadata: parseMetadata(keyValueMetadata) };
    else if (keyValueMetadata) await this.readFooterEarly();
    const described = withMetadata(descriptor, adaptMetadata(this.described, type));
    return createBatch(described, new RowGroup(type, rowCount, chunks, header), byteLength);
  }

  private async readFooterEarly(): Promise<void> {
    this.sectionOffset = this.stream.offset;
    this.footer = await this.readFrame();
    await runSteps(this.checkFooter(this.footer));
  }

  private *checkFooter(frame: Frame): Steps {
    const footer = new FooterReader(frame.open(FrameKind.footer), new Uint8Array(0), frame.baseOffset);
    const expected: (number | undefined)[] = [];
    for (const rowGroup of footer) {
      yield;
      expected.push(rowGroup.header?.expectedChecksum, ...rowGroup.chunks.map((chunk) => chunk.frame.expectedChecksum));
    }
    this.described = footer.descriptor;
    const checksums = this.checksums.slice(0, -1);
    if (checksums.length !== expected.length) {
      throw createCorruptionError(
        `the stream has ${checksums.length} frames before its footer, expected ${expected.length}`,
      );
    }
    const index = checksums.findIndex((checksum, i) => checksum !== expected[i]);
    if (index < 0) return;
    const [actual, listed] = [checksums[index], expected[index]].map(formatChecksum);
    throw createCorruptionError(
      `frame ${index} has the checksum ${actual}, expected ${listed} according to the footer`,
    );
  }
}
