// Arrow's custom metadata. Its strings should be UTF-8, but pyarrow accepts any bytes, such as a pickled extension type.
import { decodeLatin1, encodeLatin1, isUtf8 } from '#platform';
import type { Span } from '../../addon/span.ts';
import { decodeString } from '../../arrays/text-decode.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { builder, REF } from '../flatbuffers/builder.ts';
import type { Table } from '../flatbuffers/table.ts';
import type { Metadata } from './schema.ts';

/** Starts a string that has a code unit for each byte. No UTF-8 decodes to a lone surrogate. */
const BINARY_MARK = '\udc00';

function readText(span: Span): string {
  const bytes = viewAsBytes(span);
  return isUtf8(bytes) ? decodeString(span) : BINARY_MARK + decodeLatin1(bytes);
}

const addText = (text: string): number =>
  text.startsWith(BINARY_MARK) ? builder.addStringBytes(encodeLatin1(text.slice(1))) : builder.addString(text);

export const readMetadata = (table: Table, slot: number): Metadata =>
  new Map(table.getTables(slot).map((entry) => [readText(entry.getBytes(0)), readText(entry.getBytes(1))]));

/** Returns 0, which omits the field, if there are no entries. */
export function addMetadata(metadata: Metadata | null | undefined): number {
  if (!metadata?.size) return 0;
  const entries = [...metadata].map(([key, value]) => builder.addTable([REF, REF], addText(key), addText(value)));
  return builder.addVector(REF, entries);
}
