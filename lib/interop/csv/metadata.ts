// What the footer of a file made from CSV stores under the key `csv`. The property names are part of the file format.

import { encodeUtf8 } from '#platform';
import type { Span } from '../../addon/span.ts';
import { decodeString } from '../../arrays/text-decode.ts';
import { readFileMetadata } from '../../serde/read.ts';

export interface CsvMetadata {
  /** The null marker, if one was given. */
  readonly null?: string;
  /** Pairs of a field name and its cell format. */
  readonly spellings: readonly (readonly [string, string])[];
}

export const serializeCsvMetadata = (csv: CsvMetadata): Uint8Array => encodeUtf8(JSON.stringify({ csv }));

/** Returns undefined unless the file was made from CSV. */
export const parseCsvMetadata = (keyValueMetadata: Span | undefined): CsvMetadata | undefined =>
  keyValueMetadata && JSON.parse(decodeString(keyValueMetadata)).csv;

/** As `parseCsvMetadata`, for the bytes of a file that has been opened. */
export function readCsvMetadata(file: Uint8Array): CsvMetadata | undefined {
  return parseCsvMetadata(readFileMetadata(file).keyValueMetadata);
}
