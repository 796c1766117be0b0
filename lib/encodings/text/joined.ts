import { withScratch } from '../../addon/scratch.ts';
import { copyBytes, decodeString } from '../../arrays/text-decode.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { createChildEncodingError, type FieldReader } from '../logical-array.ts';
import { CachedEntries } from './padded.ts';
import { type BatchVisitor, BYTE_ROWS, TextArray, type TextValue } from './text-array.ts';

/** Any row needs all entries decoded. */
export const MAX_ENTRY_BYTES = 4 << 20;

/**
 * Reads the number of entries and then the entries, of which at most one is empty. `maxUsedBytes` follows from the size of
 * the rows, so that a limit on that size also limits the entries.
 */
export function readEntries(reader: FieldReader, name: string, maxCount: number, maxUsedBytes: number): TextArray {
  const maxBytes = Math.min(MAX_ENTRY_BYTES, maxUsedBytes);
  const entries = reader.readArray(name, BYTE_ROWS, reader.readNumber(1, maxCount, `number of ${name}`));
  const byteLength = entries instanceof TextArray ? entries.getStoredByteLength?.(0, entries.length) : undefined;
  if (byteLength === undefined) throw createChildEncodingError(name, entries, 'one that stores its size');
  if (byteLength <= maxBytes && byteLength >= entries.length - 1) return entries as TextArray;
  throw createCorruptionError(
    `${entries.length} ${name} have ${byteLength} bytes, expected ${entries.length - 1} to ${maxBytes}`,
  );
}

/** Rows that are joined from the entries of a dictionary, and whose lengths are not stored. */
export abstract class JoinedTextArray extends TextArray {
  /** Of all rows. It limits what corrupt codes can allocate. */
  readonly textByteLength: number;
  protected readonly entries: CachedEntries;

  constructor(length: number, textByteLength: number, entries: TextArray, isString: boolean) {
    super(length, isString);
    this.textByteLength = textByteLength;
    this.entries = new CachedEntries(entries);
  }

  get(row: number): TextValue {
    return withScratch(() => {
      const { data } = this.decode(row, row + 1);
      return this.isString ? decodeString(data) : copyBytes(data);
    });
  }

  override getTextUpperBound(): number {
    return this.textByteLength;
  }

  override getStoredByteLength(start: number, end: number): number | undefined {
    return end - start === this.length ? this.textByteLength : undefined;
  }

  protected override visitBatches(start: number, end: number, visit: BatchVisitor): void {
    super.visitBatches(start, end, this.limitTotalBytes(visit));
  }

  /** Rejects batches that together have more bytes than all rows. */
  protected limitTotalBytes(visit: BatchVisitor): BatchVisitor {
    let byteLength = 0;
    return (rows) => {
      byteLength = this.checkByteLength(byteLength + rows.data.length);
      visit(rows);
    };
  }

  /** Rejects rows that need more bytes than all rows have. */
  protected checkByteLength(minByteLength: number): number {
    if (minByteLength <= this.textByteLength) return minByteLength;
    throw createCorruptionError(
      `rows of ${this.encoding?.id} have at least ${minByteLength} bytes, expected at most ${this.textByteLength}`,
    );
  }
}
