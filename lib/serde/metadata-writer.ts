// A footer has the column's metadata. A sequential reader needs it sooner, so a row group header has it when it changes.
import { Span } from '../addon/span.ts';

import { toBytes } from './byte-writer.ts';
import type { ColumnDescriptor } from './descriptor.ts';
import { DictionaryUsage } from './dictionary-usage.ts';
import { serializeMetadata } from './metadata-codec.ts';

/** A longer dictionary could be repeated in every header, so only the footer has its order. */
const MAX_HEADER_DICTIONARY_KEYS = 512;

export class MetadataWriter {
  readonly usage = new DictionaryUsage();
  private previous = serializeMetadata(undefined);

  /** Returns the bytes that end the header of the row group that was last added to `usage`. */
  serializeForHeader({ metadata }: ColumnDescriptor, isOnlyRowGroup: boolean): Uint8Array {
    if (isOnlyRowGroup) return toBytes([0]);
    const { previous } = this;
    const bytes = serializeMetadata(metadata && this.usage.removeUnused(metadata, MAX_HEADER_DICTIONARY_KEYS));
    this.previous = bytes;
    const isUnchanged = bytes.length === previous.length && bytes.every((byte, index) => byte === previous[index]);
    return toBytes(isUnchanged ? [] : [bytes.length, Span.of(bytes)]);
  }

  /** Its dictionaries keep only the values that the added row groups have. */
  serializeForFooter({ metadata }: ColumnDescriptor): Uint8Array | undefined {
    const used = metadata && this.usage.removeUnused(metadata, Infinity);
    return used && serializeMetadata(used);
  }
}
