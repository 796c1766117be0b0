// Turns each kind of input of `fromCsv` into chunks of UTF-8.
import { allocateUninitialized, encodeUtf8, FileReader, formatValue, isAnyArrayBuffer } from '#platform';
import { getTypedArrayName } from '../../types/numbers.ts';
import { transcodeToUtf8 } from '../text/decode.ts';

/** A string is always a path. Text is passed as `{ text }`, or as the chunks of a stream. */
export type CsvInput =
  string | URL | { readonly text: string } | Uint8Array | ArrayBufferLike | Blob | AsyncIterable<Uint8Array | string>;

const FILE_CHUNK_BYTES = 512 << 10;

const isBytes = (value: unknown): value is Uint8Array => getTypedArrayName(value) === 'Uint8Array';

/** Each chunk is read while the caller parses the previous one, into two buffers in turn. */
async function* readRegularFile(reader: FileReader, byteLength: number): AsyncGenerator<Uint8Array> {
  const buffers: Uint8Array[] = [];
  function readChunk(offset: number): Promise<Uint8Array> {
    const length = Math.max(0, Math.min(FILE_CHUNK_BYTES, byteLength - offset));
    const index = (offset / FILE_CHUNK_BYTES) % 2;
    buffers[index] ??= allocateUninitialized(length);
    return reader.read(offset, length, () => buffers[index].subarray(0, length));
  }
  let pending = readChunk(0);
  for (let offset = 0; offset < byteLength; offset += FILE_CHUNK_BYTES) {
    const chunk = await pending;
    pending = readChunk(offset + FILE_CHUNK_BYTES);
    // The caller may stop before this one is awaited.
    pending.catch(() => {});
    yield chunk;
  }
}

async function* readPath(path: string | URL): AsyncGenerator<Uint8Array> {
  const reader = await FileReader.open(path);
  try {
    yield* reader.byteLength ? readRegularFile(reader, reader.byteLength) : reader.readChunks();
  } finally {
    await reader.close();
  }
}

function openInput(input: CsvInput): AsyncIterable<unknown> | unknown[] {
  if (typeof input === 'string' && /[\r\n]/.test(input)) {
    throw new TypeError('fromCsv takes a string as a path, but this one has a line break; pass CSV text as { text }');
  }
  if (typeof input === 'string' || input instanceof URL) return readPath(input);
  if (isBytes(input)) return [input];
  if (isAnyArrayBuffer(input)) return [new Uint8Array(input)];
  if (input instanceof Blob) return input.stream();
  if (Symbol.asyncIterator in Object(input)) return input as AsyncIterable<unknown>;
  const { text } = Object(input);
  if (typeof text === 'string') return [text];
  throw new TypeError(`fromCsv takes a path, { text }, bytes, a Blob or a stream, not ${formatValue(input)}`);
}

function encodeText(text: string): Uint8Array {
  if (!text.isWellFormed()) throw new TypeError('The text has a lone surrogate, which UTF-8 cannot hold');
  return encodeUtf8(text);
}

async function* readBytes(input: CsvInput, encoding: string | undefined): AsyncGenerator<Uint8Array> {
  // A surrogate pair may span two chunks.
  let highSurrogate = '';
  for await (const chunk of openInput(input)) {
    if (isBytes(chunk) && highSurrogate === '') yield chunk;
    else if (typeof chunk !== 'string')
      throw new TypeError(`The stream must give bytes or strings, not ${formatValue(chunk)}`);
    else if (encoding !== undefined) throw new TypeError('encoding is for bytes, but the input is text');
    else {
      const text: string = highSurrogate + chunk;
      highSurrogate = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
      yield encodeText(text.slice(0, text.length - highSurrogate.length));
    }
  }
  yield encodeText(highSurrogate);
}

/** Each chunk is valid until the next one is read. */
export const readUtf8Chunks = (input: CsvInput, encoding: string | undefined): AsyncIterable<Uint8Array> =>
  transcodeToUtf8(readBytes(input, encoding), encoding);
