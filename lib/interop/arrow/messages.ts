// The framing of Arrow IPC: a stream is a sequence of messages, and a file adds a footer that lists them. Slots are
// those of Message.fbs and File.fbs.
import { Span } from '../../addon/span.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { FORMAT_PREFIX_BYTES, rejectOtherFormat } from '../../types/file-formats.ts';
import { Table } from '../flatbuffers/table.ts';
import { type RandomAccess, readRange } from '../random-access.ts';
import { readSchema } from './read-schema.ts';
import type { Schema } from './schema.ts';

export const MessageType = { schema: 1, dictionaryBatch: 2, recordBatch: 3 } as const;
export const MetadataVersion = { v4: 3, v5: 4 } as const;

/** "ARROW1", which starts and ends a file. */
export const FILE_MAGIC = Uint8Array.fromHex('4152524f5731');
export const END_OF_STREAM = Uint8Array.fromHex('ffffffff00000000');
const CONTINUATION = -1;

export interface Message {
  readonly type: number;
  readonly table: Table;
  readonly body: Uint8Array;
  /** Of the prefix, the metadata and the body. */
  readonly byteLength: number;
}

export interface IpcContents {
  readonly schema: Schema;
  /** The messages after the schema. Each is read on demand. */
  readonly messages: Iterable<Message>;
}

const readInt32 = (input: RandomAccess, byteOffset: number, name: string): number =>
  readRange(input, byteOffset, 4, name).reduceRight((value, byte) => (value << 8) | byte, 0);

const readTable = (input: RandomAccess, byteOffset: number, byteLength: number, name: string): Table =>
  Table.readRoot(Span.of(readRange(input, byteOffset, byteLength, name)), name);

const hasMagic = (input: RandomAccess, byteOffset: number): boolean =>
  readRange(input, byteOffset, FILE_MAGIC.length, 'the start of Arrow IPC data').every(
    (byte, i) => byte === FILE_MAGIC[i],
  );

/** Returns undefined for the end-of-stream marker. Before Arrow 0.15, messages had no continuation marker. */
function readMessage(input: RandomAccess, byteOffset: number): Message | undefined {
  const name = 'the metadata of an Arrow IPC message';
  const prefixLength = readInt32(input, byteOffset, name) === CONTINUATION ? 8 : 4;
  const metadataLength = readInt32(input, byteOffset + prefixLength - 4, name);
  if (metadataLength === 0) return undefined;
  const table = readTable(input, byteOffset + prefixLength, metadataLength, name);
  const bodyOffset = byteOffset + prefixLength + metadataLength;
  const body = readRange(input, bodyOffset, table.getUint(3, 8), 'the body of an Arrow IPC message');
  return { type: table.getUint(1, 1), table, body, byteLength: prefixLength + metadataLength + body.length };
}

/** A file may store a dictionary after the record batches that use it, so the dictionaries are returned first. */
function* readFileMessages(input: RandomAccess, footer: Table): Generator<Message> {
  const offsets = [2, 3].flatMap((slot) => footer.getUints(slot, 8, 3).filter((_, i) => i % 3 === 0));
  let byteLength = 0;
  for (const offset of offsets) {
    const message = readMessage(input, offset);
    if (!message)
      throw createCorruptionError(`the Arrow file has an end-of-stream marker at offset ${offset}, expected a message`);
    byteLength += message.byteLength;
    if (byteLength > input.byteLength) {
      throw createCorruptionError(
        `Arrow messages overlap: they total ${byteLength} bytes, expected at most ${input.byteLength}`,
      );
    }
    yield message;
  }
}

function* readStreamMessages(input: RandomAccess, start: number): Generator<Message> {
  for (let offset = start; offset < input.byteLength;) {
    const message = readMessage(input, offset);
    if (!message) {
      const trailingLength = input.byteLength - offset - END_OF_STREAM.length;
      if (trailingLength > 0)
        throw createCorruptionError(`${trailingLength} bytes follow the end of the Arrow stream, expected 0`);
      return;
    }
    yield message;
    offset += message.byteLength;
  }
}

/** Uses the footer's schema, as other readers do: some writers put an invalid one at the start of the file. */
function openFile(input: RandomAccess): IpcContents {
  const name = 'the footer of the Arrow file';
  const end = input.byteLength - FILE_MAGIC.length - 4;
  if (!hasMagic(input, end + 4))
    throw createCorruptionError('the Arrow file is truncated: it has no final "ARROW1", expected one');
  const footerLength = readInt32(input, end, name);
  const footer = readTable(input, end - footerLength, footerLength, name);
  return { schema: readSchema(footer.getTable(1)), messages: readFileMessages(input, footer) };
}

function openStream(input: RandomAccess): IpcContents {
  const first = readMessage(input, 0);
  if (first?.type !== MessageType.schema) {
    throw createCorruptionError(
      `the first Arrow IPC message has type ${first?.type ?? 'end of stream'}, expected a schema`,
    );
  }
  return { schema: readSchema(first.table.getTable(2)), messages: readStreamMessages(input, first.byteLength) };
}

/** Reads the schema of a file or a stream. */
export function openIpc(input: RandomAccess): IpcContents {
  try {
    return hasMagic(input, 0) ? openFile(input) : openStream(input);
  } catch (error) {
    rejectOtherFormat(input.read(0, Math.min(FORMAT_PREFIX_BYTES, input.byteLength)), 'arrow');
    throw error;
  }
}
