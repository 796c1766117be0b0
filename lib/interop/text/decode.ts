// Decodes the bytes of the text formats.
import { encodeUtf8 } from '#platform';
import { createError, InvalidOptionError, quoteExcerpt } from './messages.ts';

/** The values parsed from this much text are collected in the young generation, which is cheap. */
export const TEXT_CHUNK_BYTES = 64 << 10;

export const createEncodingError = (encoding: string): Error =>
  createError(
    SyntaxError,
    (option) =>
      `the text is not ${encoding}; name its encoding, such as ${option('encoding', 'windows-1252')} or "utf-16le"`,
  );

function createDecoder(encoding: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new InvalidOptionError(`there is no encoding ${quoteExcerpt(encoding)}; try utf-8, utf-16le or windows-1252`);
  }
}

/** Yields the text without a byte order mark. */
export async function* decodeChunks(chunks: AsyncIterable<Uint8Array>, encoding = 'utf-8'): AsyncGenerator<string> {
  const decoder = createDecoder(encoding);
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw createEncodingError(encoding);
    }
  };
  for await (const chunk of chunks) {
    for (let offset = 0; offset < chunk.length; offset += TEXT_CHUNK_BYTES) {
      yield decode(chunk.subarray(offset, offset + TEXT_CHUNK_BYTES));
    }
  }
  yield decode();
}

/** Without an `encoding`, the bytes pass through, and the caller validates them. */
export async function* transcodeToUtf8(
  chunks: AsyncIterable<Uint8Array>,
  encoding: string | undefined,
): AsyncGenerator<Uint8Array> {
  if (encoding === undefined) return yield* chunks;
  for await (const text of decodeChunks(chunks, encoding)) yield encodeUtf8(text);
}
