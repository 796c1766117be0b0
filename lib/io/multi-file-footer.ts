import { decodeLatin1 } from '#platform';
import type { Span } from '../addon/span.ts';
import { joinDescriptors } from '../column/concat.ts';
import { readInt32At } from '../serde/byte-reader.ts';
import type { ColumnDescriptor } from '../serde/descriptor.ts';
import { SIGNATURE_BYTES } from '../serde/frame.ts';
import { readOnlyFrame } from '../serde/only-frame.ts';
import { TypeJoiner } from '../types/join.ts';
import { viewAsBytes } from '../types/numbers.ts';
import type { Footer, PlainFooter } from './footer.ts';
import { createStaleError } from './multi-file-pool.ts';
import { RowGroupIndex, type RowGroupRange } from './row-group-index.ts';
import { addFileName, type CheckedSource } from './source.ts';

/** One file of a table. */
export interface Member {
  readonly name: string;
  readonly source: CheckedSource;
  readonly footer: Footer;
}

const readLastChecksum = (bytes: Uint8Array): number => readInt32At(bytes, bytes.length - 4);

function createRefetchingFooter(
  { name, source, footer: { descriptor, rowCount } }: Member,
  byteLength: number,
  checksum: number,
): Footer {
  async function* findRowGroups(start: number, end: number, isBlocking = false): AsyncGenerator<RowGroupRange> {
    const bytes = await (isBlocking ? source.toBlocking() : source).read(0, byteLength);
    if (readLastChecksum(bytes) !== checksum) throw createStaleError(name);
    yield* RowGroupIndex.fromRowGroups(readOnlyFrame(bytes).rowGroups).findRowGroups(start, end);
  }
  return { descriptor, rowCount, findRowGroups };
}

/** The footer of a single-frame file holds the whole file. This one fetches it again for each scan. */
export function releaseSingleFrame(member: Member): Member {
  const { footer } = member;
  if ((footer as PlainFooter).offset !== SIGNATURE_BYTES || footer.rowCount === 0) return member;
  const [{ rowGroup }] = footer.findRowGroups(0, 1) as Iterable<RowGroupRange>;
  const { bytes } = rowGroup.chunks[0].frame;
  return { ...member, footer: createRefetchingFooter(member, bytes.length, readLastChecksum(bytes)) };
}

function joinMemberDescriptors(members: readonly Member[]): ColumnDescriptor {
  const joiner = new TypeJoiner();
  for (const { name, footer } of members) {
    try {
      joiner.add(footer.descriptor.type);
    } catch (error) {
      throw addFileName(name, error);
    }
  }
  return joinDescriptors(
    members.map(({ footer }) => footer.descriptor),
    joiner.getType(),
  );
}

/** What all files have, such as the cell formats of CSV. Column metadata is joined with the descriptors instead. */
function getCommonKeyValueMetadata(members: readonly Member[]): Span | undefined {
  const footers = members.map(({ footer }) => footer).filter(({ rowCount }) => rowCount > 0);
  const texts = footers.map(
    ({ descriptor, keyValueMetadata }) =>
      keyValueMetadata && !descriptor.metadata && decodeLatin1(viewAsBytes(keyValueMetadata)),
  );
  return texts.every((text) => text && text === texts[0]) ? footers[0]?.keyValueMetadata : undefined;
}

/** The row groups of several files, as if they were those of one. Each range has the source of its own file. */
export class MultiFileFooter implements Footer {
  readonly descriptor: ColumnDescriptor;
  readonly rowCount: number;
  readonly keyValueMetadata: Span | undefined;
  private readonly members: readonly Member[];
  /** The index of the first row of each file, and then the row count. */
  private readonly rowOffsets = [0];

  constructor(members: readonly Member[]) {
    this.members = members;
    for (const [i, { footer }] of members.entries()) this.rowOffsets.push(this.rowOffsets[i] + footer.rowCount);
    this.rowCount = this.rowOffsets[members.length];
    this.descriptor = joinMemberDescriptors(members);
    this.keyValueMetadata = getCommonKeyValueMetadata(members);
  }

  async *findRowGroups(start: number, end: number, isBlocking = false): AsyncGenerator<RowGroupRange> {
    const { members, rowOffsets } = this;
    for (let i = this.findMemberIndex(start); i < members.length && rowOffsets[i] < end; i++) {
      const { name, footer } = members[i];
      const source = isBlocking ? members[i].source.toBlocking() : members[i].source;
      const [fileStart, fileEnd] = [Math.max(start - rowOffsets[i], 0), Math.min(end - rowOffsets[i], footer.rowCount)];
      if (fileStart >= fileEnd) continue;
      try {
        for await (const range of footer.findRowGroups(fileStart, fileEnd, isBlocking)) yield { ...range, source };
      } catch (error) {
        throw addFileName(name, error);
      }
    }
  }

  /** The first file that ends after `row`. */
  private findMemberIndex(row: number): number {
    let low = 0;
    for (let high = this.members.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.rowOffsets[middle + 1] > row) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
