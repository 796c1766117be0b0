import { allocateUnzeroed } from '../../addon/allocate.ts';
import { Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { ByteWriter } from '../byte-writer.ts';
import { type ColumnDescriptor, getDescriptorFlags } from '../descriptor.ts';
import { getFooterFields, type RowGroupEntry } from '../footer.ts';
import { FrameKind } from '../frame.ts';
import { serializeMetadata } from '../metadata-codec.ts';
import { BufferSink } from '../sinks.ts';
import { type Commit, combineChecksums, SLOTS_BYTES } from './commit.ts';
import { type FileWindow, FrameCursor } from './frame-cursor.ts';
import { getPointerFields, type PagePointer, sumRowCounts } from './page.ts';
import { type FrameLocation, getRootFields, type Root, type Snapshot } from './snapshot.ts';

/** A reader fetches the whole tail when it opens the file, so a longer one is added to the index. */
const MAX_TAIL_ROW_GROUPS = 64;
const MAX_TAIL_BYTES = 128 << 10;
/** This many pages of one height become a node. The root is rewritten with each page, and lists fewer of each height. */
const FANOUT = 16;
const INITIAL_BUFFER_BYTES = 4 << 10;

const isSameDescriptor = (a: ColumnDescriptor, b: ColumnDescriptor): boolean =>
  a.type.name === b.type.name && a.metadata === b.metadata && getDescriptorFlags(a) === getDescriptorFlags(b);

/** Row groups whose statistics are unknown become a page as they are. */
function createTailPointer({ tail, tailBytes: bytes, tailOffset: offset, commit: { end } }: Snapshot): PagePointer {
  const cursor = new FrameCursor({ bytes, baseOffset: offset }, offset, end);
  while (!cursor.isDone) cursor.readFrame();
  const rowCount = tail.reduce((sum, { length }) => sum + length, 0);
  return { height: 0, rowCount, start: offset, offset, end, checksum: cursor.checksum };
}

/** Produces the frames that follow the last commit of an appendable file. Row groups are written to `sink`. */
export class LogEncoder {
  readonly sink = new BufferSink(allocateUnzeroed(INITIAL_BUFFER_BYTES));
  /** Undefined if the next commit must write a root. */
  private root: Root | undefined = undefined;
  private readonly pages: PagePointer[];
  private readonly tailEntries: RowGroupEntry[] = [];
  private tailOffset: number;
  /** The file offset of the buffer of `sink`. */
  private bufferOffset: number;
  /** Describes the frames up to its `end`, whether or not they have been committed. */
  private state: Commit;

  private constructor(state: Commit, pages: readonly PagePointer[]) {
    this.state = state;
    this.pages = [...pages];
    this.tailOffset = this.bufferOffset = state.end;
  }

  /** For a file that has no commit yet. `pages` list the rows before its slots. */
  static create(slotsOffset: number, pages: readonly PagePointer[]): LogEncoder {
    return new LogEncoder({ end: slotsOffset + SLOTS_BYTES, rootOffset: 0, tailChecksum: 0, logChecksum: 0 }, pages);
  }

  static resume(snapshot: Snapshot): LogEncoder {
    const { descriptor, metadataFrame, pages } = snapshot;
    const encoder = new LogEncoder(snapshot.commit, pages);
    if (snapshot.tail.length > 0) encoder.pages.push(createTailPointer(snapshot));
    else encoder.root = { descriptor, metadataFrame, pages };
    return encoder;
  }

  /** The row count of the pages. */
  get indexedRowCount(): number {
    return sumRowCounts(this.pages);
  }

  private get offset(): number {
    return this.bufferOffset + this.sink.writer.byteOffset;
  }

  /** The size of the row groups that no page lists yet. */
  get tailByteLength(): number {
    return this.offset - this.tailOffset;
  }

  /** `entries` are those of the row groups that were written to `sink` since the previous call. */
  addEntries(entries: readonly RowGroupEntry[]): void {
    for (const entry of entries) this.tailEntries.push(entry);
  }

  /** Whether `createCommit` would list the tail in a page. */
  needsIndex(descriptor: ColumnDescriptor, isLast: boolean): boolean {
    const { tailEntries, root } = this;
    const isTailFull = tailEntries.length >= (isLast ? 1 : MAX_TAIL_ROW_GROUPS) || this.tailByteLength > MAX_TAIL_BYTES;
    return isTailFull || !root || !isSameDescriptor(root.descriptor, descriptor);
  }

  /** The next row group must have the rows of the tail, which it replaces in the index. */
  beginCopy(): void {
    this.addFrame(FrameKind.copy, [this.tailEntries.splice(0).length]);
    this.tailOffset = this.offset;
  }

  /** With `writesIndex`, no tail is left. */
  createCommit(descriptor: ColumnDescriptor, writesIndex: boolean): Commit {
    if (writesIndex) this.writeIndex(descriptor);
    this.updateChecksums();
    return this.state;
  }

  /** Removes the buffered frames. */
  takeBytes(): FileWindow {
    this.updateChecksums();
    const window = this.getWindow();
    this.bufferOffset = this.offset;
    this.sink.writer = new ByteWriter(allocateUnzeroed(INITIAL_BUFFER_BYTES), 0);
    return window;
  }

  private getWindow(): FileWindow {
    const { array, byteOffset } = this.sink.writer;
    return { bytes: array.subarray(0, byteOffset), baseOffset: this.bufferOffset };
  }

  private updateChecksums(): void {
    let { tailChecksum, logChecksum } = this.state;
    for (const cursor = new FrameCursor(this.getWindow(), this.state.end, this.offset); !cursor.isDone;) {
      const checksum = cursor.readFrame().expectedChecksum as number;
      tailChecksum = combineChecksums(tailChecksum, checksum);
      logChecksum = combineChecksums(logChecksum, checksum);
    }
    this.state = { end: this.offset, rootOffset: this.state.rootOffset, tailChecksum, logChecksum };
  }

  private addFrame(kind: FrameKind, fields: readonly SerializedField[]): FrameLocation {
    const { offset } = this;
    const checksum = this.sink.addFrame(kind, fields);
    return { offset, byteLength: this.offset - offset, checksum };
  }

  private addPage(
    kind: FrameKind,
    fields: SerializedField[],
    page: Pick<PagePointer, 'height' | 'rowCount' | 'start'>,
  ): void {
    const { offset, checksum } = this.addFrame(kind, fields);
    this.pages.push({ ...page, offset, end: this.offset, checksum });
  }

  private writeIndex(descriptor: ColumnDescriptor): void {
    const entries = this.tailEntries.splice(0);
    const rowCount = entries.reduce((sum, { length }) => sum + length, 0);
    if (rowCount > 0)
      this.addPage(FrameKind.footer, getFooterFields(descriptor, entries), {
        height: 0,
        rowCount,
        start: this.tailOffset,
      });
    this.writeNodes();
    this.root = { descriptor, metadataFrame: this.writeMetadata(descriptor), pages: this.pages };
    this.updateChecksums();
    this.state = { ...this.state, rootOffset: this.offset, tailChecksum: 0 };
    this.addFrame(FrameKind.root, getRootFields(this.root));
    this.tailOffset = this.offset;
  }

  private writeNodes(): void {
    const { pages } = this;
    while (pages.length >= FANOUT && pages[pages.length - FANOUT].height === pages[pages.length - 1].height) {
      const { height } = pages[pages.length - 1];
      const children = pages.splice(pages.findLastIndex((page) => page.height !== height) + 1);
      const [{ start }] = children;
      this.addPage(FrameKind.node, getPointerFields(children, start), {
        height: height + 1,
        rowCount: sumRowCounts(children),
        start,
      });
    }
  }

  private writeMetadata({ metadata }: ColumnDescriptor): FrameLocation | undefined {
    if (metadata === this.root?.descriptor.metadata) return this.root?.metadataFrame;
    return metadata && this.addFrame(FrameKind.metadata, [Span.of(serializeMetadata(metadata))]);
  }
}
