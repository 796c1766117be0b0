import type { Span } from '../addon/span.ts';
import { runSteps } from '../async/steps.ts';
import type { ColumnDescriptor } from '../serde/descriptor.ts';
import { FooterReader } from '../serde/footer.ts';
import { FRAME_HEADER_BYTES, Frame, FrameKind, hasAppendSignature, SIGNATURE_BYTES } from '../serde/frame.ts';
import { readOnlyFrame } from '../serde/only-frame.ts';
import {
  checkFooterHeader,
  isSingleFrameFile,
  PREFIX_BYTES,
  readFooterByteLength,
  SUFFIX_BYTES,
} from '../serde/read.ts';
import { fetchSnapshot, SnapshotFooter } from './append/snapshot-footer.ts';
import { checkFetchedBytes } from './fetch-limit.ts';
import { RowGroupIndex, type RowGroupRange } from './row-group-index.ts';
import type { CheckedSource } from './source.ts';

/** The metadata of an open file. The column chunks of a row group that has a `header` have no bytes yet. */
export interface Footer {
  readonly descriptor: ColumnDescriptor;
  readonly rowCount: number;
  readonly keyValueMetadata?: Span;
  /**
   * The row groups that hold any of rows `[start, end)`. For an appendable file, this fetches parts of its index. With
   * `isBlocking`, those fetches and the source of each range do not use the thread pool.
   */
  findRowGroups(
    start: number,
    end: number,
    isBlocking?: boolean,
  ): Iterable<RowGroupRange> | AsyncIterable<RowGroupRange>;
  /** Only an appendable file has bytes that a scan of all rows does not verify. */
  verifyUnlistedBytes?(isStrict: boolean): Promise<void>;
}

export interface PlainFooter extends Footer {
  /** Where the last frame of the file starts. */
  readonly offset: number;
}

/** The end of a truncated file gives an arbitrary footer length, so a larger one is first confirmed by its header. */
const MAX_UNCONFIRMED_BYTES = 2 << 20;

function createFooter(
  { descriptor, keyValueMetadata }: Pick<Footer, 'descriptor' | 'keyValueMetadata'>,
  index: RowGroupIndex,
  offset: number,
): PlainFooter {
  const findRowGroups = (start: number, end: number) => index.findRowGroups(start, end);
  return { descriptor, rowCount: index.rowCount, keyValueMetadata, findRowGroups, offset };
}

/** The bytes at the start and at the end of the first `byteLength` bytes. */
export function fetchEnds(
  source: CheckedSource,
  byteLength: number,
): Promise<[prefix: Uint8Array, suffix: Uint8Array]> {
  const suffixLength = Math.min(SUFFIX_BYTES, byteLength);
  return Promise.all([
    source.read(0, Math.min(PREFIX_BYTES, byteLength)),
    // An appender may have truncated its reserved space meanwhile, and its file needs no suffix.
    source.readAvailable(byteLength - suffixLength, suffixLength),
  ]);
}

/** For a plain file that is the first `byteLength` bytes of `source`. */
export async function fetchPlainFooter(
  source: CheckedSource,
  byteLength: number,
  maxBytes: number | undefined,
  ends?: [prefix: Uint8Array, suffix: Uint8Array],
): Promise<PlainFooter> {
  const [prefix, suffix] = ends ?? (await fetchEnds(source, byteLength));
  if (isSingleFrameFile(prefix, byteLength)) {
    checkFetchedBytes('The only row group', byteLength, maxBytes);
    const file = readOnlyFrame(await source.read(0, byteLength));
    return createFooter(file, RowGroupIndex.fromRowGroups(file.rowGroups), SIGNATURE_BYTES);
  }
  const footerLength = readFooterByteLength(suffix, byteLength);
  const offset = byteLength - footerLength;
  if (footerLength > MAX_UNCONFIRMED_BYTES) {
    checkFooterHeader(await source.read(offset, FRAME_HEADER_BYTES), 0, footerLength);
  }
  checkFetchedBytes('The footer', footerLength, maxBytes);
  const frame = new Frame(await source.read(offset, footerLength), 0, footerLength, undefined, offset);
  checkFooterHeader(frame.bytes, 0, footerLength);
  const footer = new FooterReader(frame.open(FrameKind.footer), new Uint8Array(0), offset);
  return createFooter(footer, await runSteps(RowGroupIndex.fromFooter(footer)), offset);
}

export async function fetchFooter(source: CheckedSource, maxBytes: number | undefined): Promise<Footer> {
  const ends = await fetchEnds(source, source.byteLength);
  if (!hasAppendSignature(ends[0])) return fetchPlainFooter(source, source.byteLength, maxBytes, ends);
  const snapshot = await fetchSnapshot(source, ends[0], maxBytes);
  if (typeof snapshot === 'number') return fetchPlainFooter(source, snapshot, maxBytes);
  return new SnapshotFooter(source, snapshot, maxBytes);
}
