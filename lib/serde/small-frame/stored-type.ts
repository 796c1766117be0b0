// The type of a small frame: the size of a stream whose only row is the serialized type, or 0 and that type itself.

import { memoryKernels } from '../../addon/memory-kernels.ts';
import { MAX_SMALL_FRAME_ARRAYS } from '../../addon/small-frame-kernels.ts';
import { Span } from '../../addon/span.ts';
import { getValueBytes } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { copyBytes } from '../../arrays/text-decode.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { type Type, t } from '../../types/type.ts';
import { BoundedMap, estimateRetainedSize } from '../../types/type-cache.ts';
import { type ByteReader, createReader } from '../byte-reader.ts';
import { toBytes } from '../byte-writer.ts';
import { readType, serializeType } from '../type-codec.ts';
import { getSmallSchema, type SmallSchema } from './schema.ts';
import { getTape, viewEntries } from './tape.ts';
import { encodeStream } from './tape-writer.ts';

/** A shorter type would not shrink. */
const MIN_COMPRESSED_BYTES = 32;

/** Parsing a deeply nested type takes far more memory than its bytes, so a tiny frame must not hold a long one. */
const MAX_COMPRESSED_BYTES = 16 << 10;

const getBinarySchema = (): SmallSchema => getSmallSchema(t.binary) as SmallSchema;

function compressType(type: Type): Span {
  const bytes = serializeType(type);
  const stream =
    bytes.length >= MIN_COMPRESSED_BYTES &&
    bytes.length <= MAX_COMPRESSED_BYTES &&
    encodeStream(getBinarySchema().root, new BinaryArray(Span.of(Int32Array.of(0, bytes.length)), bytes));
  return Span.of(toBytes(stream && stream.length < bytes.length ? [stream.length, stream] : [0, bytes]));
}

const storedTypes = new WeakMap<SmallSchema, Span>();

/** Overwrites the tape. */
export function getStoredType(schema: SmallSchema): Span {
  const cached = storedTypes.get(schema);
  if (cached) return cached;
  const stored = compressType(schema.type);
  storedTypes.set(schema, stored);
  return stored;
}

function decompressType(stream: Span): Type {
  const tape = getTape();
  const reader = createReader(
    getValueBytes(viewEntries(tape.span, tape.decode(stream, getBinarySchema().commands, 1))),
  );
  if (reader.remainingBytes > MAX_COMPRESSED_BYTES) {
    throw createCorruptionError(
      `the compressed type of a small frame has ${reader.remainingBytes} bytes, expected at most ${MAX_COMPRESSED_BYTES}`,
    );
  }
  const type = readType(reader);
  reader.expectEnd('the type of a small frame');
  return type;
}

const MAX_CACHED_TYPES = 256;
const typesByChecksum = new BoundedMap<number, { readonly type: Type; readonly bytes: Uint8Array }>(MAX_CACHED_TYPES);

function getDecompressedType(stream: Span): Type {
  // V8 boxes an integer key of more than 31 bits on some platforms.
  const key = memoryKernels.computeCrc32c(stream.length, stream.array, stream.byteOffset) >> 1;
  const cached = typesByChecksum.get(key);
  if (cached?.bytes.length === stream.length && createReader(stream).skipIfNext(cached.bytes)) return cached.type;
  // The copy cannot change while it is decoded.
  const bytes = copyBytes(stream);
  const type = decompressType(Span.of(bytes));
  typesByChecksum.set(key, { type, bytes }, estimateRetainedSize(type) + bytes.length);
  return type;
}

export function readStoredType(reader: ByteReader): SmallSchema {
  const stream = reader.readSizedBuffer('compressed type');
  const schema = getSmallSchema(stream.length > 0 ? getDecompressedType(stream) : readType(reader));
  if (schema) return schema;
  throw createCorruptionError(
    `the type of a small frame has too many arrays, expected at most ${MAX_SMALL_FRAME_ARRAYS}`,
  );
}
