// Finds the byte ranges of a file's varints, tags, buffers and arrays, by instrumenting a copy of the parser that is
// loaded from the sources.
import { ByteReader } from '../../lib/serde/byte-reader.ts';
import { ChunkParser } from '../../lib/serde/chunk-parser.ts';
import { readFileMetadata } from '../../lib/serde/read.ts';

let sites;

/** Calls `onCall(receiver, args, result, state)` after each call of a method. `getState` runs before the call. */
export function watch(prototype, name, onCall, getState) {
  const method = prototype[name];
  if (typeof method !== 'function') throw new TypeError(`${prototype.constructor.name} has no method ${name}`);
  prototype[name] = function (...args) {
    const state = getState?.(this);
    const result = method.apply(this, args);
    onCall(this, args, result, state);
    return result;
  };
}

const READ_METHODS = {
  readNumber: ByteReader,
  readByte: ByteReader,
  readBuffer: ByteReader,
  readPhysicalArray: ChunkParser,
  readArray: ChunkParser,
};

const getByteOffset = (receiver) => (receiver.reader ?? receiver).byteOffset;

for (const [name, { prototype }] of Object.entries(READ_METHODS)) {
  const recordSite = (receiver, args, result, start) => {
    const end = getByteOffset(receiver);
    if (end > start) sites?.[name].push({ start, end, args, result });
  };
  watch(prototype, name, recordSite, getByteOffset);
}

/** For each read method, its calls: the bytes `[start, end)` that it read, its arguments and its result. */
export function findSites(bytes) {
  sites = Object.fromEntries(Object.keys(READ_METHODS).map((name) => [name, []]));
  for (const { chunks } of readFileMetadata(bytes).rowGroups) for (const chunk of chunks) chunk.reparse();
  return sites;
}
