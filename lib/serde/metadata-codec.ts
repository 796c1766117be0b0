// Column metadata is stored under the key `column` of the footer's JSON object.
import { decodeLatin1, encodeLatin1, encodeUtf8 } from '#platform';
import type { Span } from '../addon/span.ts';
import { decodeString } from '../arrays/text-decode.ts';
import { createCorruptionError } from '../types/errors.ts';
import { MAX_TYPE_DEPTH } from '../types/limits.ts';
import { type ColumnMetadata, createMetadata, type DictionaryOrder } from '../types/metadata.ts';

const toJson = ({ entries, children, dictionary }: ColumnMetadata): unknown[] => [
  [...entries],
  [...children].map(([name, child]) => [name, toJson(child)]),
  ...(dictionary ? [dictionary.keys.map((key) => encodeLatin1(key).toBase64()), dictionary.isOrdered] : []),
];

export const serializeMetadata = (metadata: ColumnMetadata | undefined): Uint8Array =>
  encodeUtf8(JSON.stringify({ column: metadata && toJson(metadata) }));

function checkArray(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw createCorruptionError(`the column metadata has a value of type ${typeof value}, expected an array`);
}

function checkString(value: unknown): string {
  if (typeof value === 'string') return value;
  throw createCorruptionError(`the column metadata has a value of type ${typeof value}, expected a string`);
}

const readPairs = <T>(json: unknown, readValue: (value: unknown) => T): [string, T][] =>
  checkArray(json)
    .map(checkArray)
    .map(([key, value]) => [checkString(key), readValue(value)]);

function decodeKey(base64: string): string {
  try {
    return decodeLatin1(Uint8Array.fromBase64(base64));
  } catch {
    throw createCorruptionError(
      `a dictionary value starts with ${JSON.stringify(base64.slice(0, 20))}, expected base64`,
    );
  }
}

const readDictionary = (keys: unknown, isOrdered: unknown): DictionaryOrder => ({
  keys: checkArray(keys).map(checkString).map(decodeKey),
  isOrdered: isOrdered === true,
});

function fromJson(json: unknown, depth: number): ColumnMetadata | undefined {
  if (depth > MAX_TYPE_DEPTH)
    throw createCorruptionError(`the column metadata is ${depth} levels deep, expected at most ${MAX_TYPE_DEPTH}`);
  const [entries, children, keys, isOrdered] = checkArray(json);
  return createMetadata(
    readPairs(entries, checkString),
    readPairs(children, (child) => fromJson(child, depth + 1)),
    keys === undefined ? undefined : readDictionary(keys, isOrdered),
  );
}

function parseJson(text: string): { column?: unknown } | null {
  try {
    return JSON.parse(text);
  } catch {
    throw createCorruptionError(
      `the key-value metadata starts with ${JSON.stringify(text.slice(0, 20))}, expected JSON`,
    );
  }
}

export function parseMetadata(keyValueMetadata: Span): ColumnMetadata | undefined {
  const json = parseJson(decodeString(keyValueMetadata))?.column;
  return json === undefined ? undefined : fromJson(json, 0);
}
