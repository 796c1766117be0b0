import type { FileMetaData, SchemaElement } from 'hyparquet';
import { parquetMetadata } from 'hyparquet/src/metadata.js';
import { createCorruptionError, createUnsupportedError, LanepackError } from '../../../types/errors.ts';
import { FORMAT_PREFIX_BYTES, rejectOtherFormat } from '../../../types/file-formats.ts';
import { MAX_NESTING } from '../../../types/limits.ts';
import { openIpc } from '../../arrow/messages.ts';
import type { Metadata, Schema } from '../../arrow/schema.ts';
import { wrapBytes } from '../../random-access.ts';
import { ARROW_SCHEMA_KEY, MAGIC } from '../format.ts';
import { createReader } from './bytes.ts';
import { fetchRange, type ParquetInput } from './fetch.ts';
import { checkThriftStruct } from './thrift.ts';

export interface SchemaNode {
  readonly element: SchemaElement;
  readonly children: readonly SchemaNode[];
  /** The index of its first leaf among the column chunks of a row group. */
  readonly leafIndex: number;
}

export interface Footer {
  readonly metadata: FileMetaData;
  readonly root: SchemaNode;
  /** Arrow's writers store their own schema, which has the time zones and the types that Parquet cannot express. */
  readonly arrowSchema: Schema | undefined;
  /** The other entries of the file, and those of `arrowSchema`. */
  readonly keyValueMetadata: Metadata;
}

const TRAILER_BYTES = 8;
/** A list takes two levels. */
const MAX_SCHEMA_DEPTH = 2 * (MAX_NESTING + 1);

/** hyparquet reports invalid bytes with whatever error its reads happen to throw. */
export function toCorruptionError(error: unknown, name: string): unknown {
  const { message } = error as Error;
  if (error instanceof LanepackError || (error instanceof RangeError && /maxBytes|heap/.test(message))) return error;
  return createCorruptionError(`${name} cannot be parsed (${message})`);
}

async function fetchFooterBytes(input: ParquetInput): Promise<Uint8Array> {
  const trailerLength = Math.min(TRAILER_BYTES, input.byteLength);
  const trailer = await input.read(input.byteLength - trailerLength, trailerLength);
  const magic = String.fromCharCode(...trailer.subarray(4));
  if (magic === 'PARE') throw createUnsupportedError('encrypted Parquet files');
  if (magic !== MAGIC) {
    rejectOtherFormat(await input.read(0, Math.min(FORMAT_PREFIX_BYTES, input.byteLength)), 'parquet');
    throw createCorruptionError(
      `the input is truncated or is not Parquet: it ends with ${JSON.stringify(magic)}, expected "${MAGIC}"`,
    );
  }
  const byteLength = createReader(trailer).view.getUint32(0, true) + TRAILER_BYTES;
  return fetchRange(input, input.byteLength - byteLength, byteLength, 'the Parquet footer');
}

/** `elements` is in depth-first order. */
function buildSchemaTree(elements: readonly SchemaElement[]): SchemaNode {
  let [index, leafCount] = [0, 0];
  function buildNode(depth: number): SchemaNode {
    if (depth > MAX_SCHEMA_DEPTH)
      throw createUnsupportedError(`a Parquet schema with more than ${MAX_SCHEMA_DEPTH} levels`);
    const element = elements[index++];
    if (typeof element?.name !== 'string')
      throw createCorruptionError(`schema element ${index - 1} is missing or has no name, expected one`);
    const node = { element, children: [] as SchemaNode[], leafIndex: leafCount };
    while (node.children.length < (element.num_children ?? 0)) node.children.push(buildNode(depth + 1));
    if (node.children.length === 0 && element.type) leafCount++;
    return node;
  }
  return buildNode(0);
}

function readKeyValues({
  key_value_metadata: list = [],
}: FileMetaData): Pick<Footer, 'arrowSchema' | 'keyValueMetadata'> {
  const entries = new Map(list.map(({ key, value }) => [key || '', value || '']));
  const base64 = entries.get(ARROW_SCHEMA_KEY);
  const arrowSchema = base64 ? openIpc(wrapBytes(Uint8Array.fromBase64(base64))).schema : undefined;
  for (const [key, value] of arrowSchema?.metadata ?? []) entries.set(key, value);
  entries.delete(ARROW_SCHEMA_KEY);
  return { arrowSchema, keyValueMetadata: entries };
}

export async function fetchFooter(input: ParquetInput): Promise<Footer> {
  const bytes = await fetchFooterBytes(input);
  try {
    checkThriftStruct(createReader(bytes));
    const metadata = parquetMetadata(bytes, { geoparquet: false });
    return { metadata, root: buildSchemaTree(metadata.schema), ...readKeyValues(metadata) };
  } catch (error) {
    throw toCorruptionError(error, 'the Parquet footer');
  }
}
