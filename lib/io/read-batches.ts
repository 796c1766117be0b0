import { FileReader, formatValue } from '#platform';
import { readOptions } from '../types/options.ts';
import type { Batches } from './batch.ts';
import { checkMaxBytesOption, type LanepackFile, type OpenFileOptions, openFile } from './file.ts';
import { isHttpUrl } from './http-source.ts';
import type { FileInput } from './open-source.ts';
import { checkReuseMemory, type ReuseOptions } from './scan.ts';
import { type ByteSource, isPath } from './source.ts';
import { StreamReader } from './stream-reader.ts';

async function* readStream(stream: AsyncIterable<Uint8Array>, maxBytes: number | undefined): Batches {
  const chunks = stream[Symbol.asyncIterator]();
  try {
    yield* new StreamReader(chunks, maxBytes).readBatches();
  } finally {
    await chunks.return?.();
  }
}

async function* readWholeFile(file: LanepackFile, reuseMemory: boolean): Batches {
  yield* file.batches({ reuseMemory });
  await file.footer.verifyUnlistedBytes?.(false);
}

async function* readPath(path: string | URL, maxBytes: number | undefined, reuseMemory: boolean): Batches {
  const reader = await FileReader.open(path);
  try {
    if (reader.byteLength === undefined) yield* readStream(reader.readChunks(), maxBytes);
    else yield* readWholeFile(await openFile(reader as ByteSource, { maxBytes }), reuseMemory);
  } finally {
    await reader.close();
  }
}

async function* readRanges(from: FileInput, maxBytes: number | undefined): Batches {
  const file = await openFile(from, { maxBytes });
  try {
    yield* readWholeFile(file, false);
  } finally {
    await file.close();
  }
}

/** Every row, a row group at a time. The loop ends without an error only if the whole file was read. */
export function readBatches(
  from: string | URL | Blob | AsyncIterable<Uint8Array>,
  options?: Pick<OpenFileOptions, 'maxBytes'> & ReuseOptions,
): Batches {
  const copy = readOptions('readBatches', options, ['maxBytes', 'reuseMemory']);
  const [maxBytes, reuseMemory] = [checkMaxBytesOption(copy), checkReuseMemory(copy.reuseMemory)];
  if (isHttpUrl(from) || from instanceof Blob) return readRanges(from, maxBytes);
  if (isPath(from)) return readPath(from, maxBytes, reuseMemory);
  if (typeof from?.[Symbol.asyncIterator] === 'function') return readStream(from, maxBytes);
  throw new TypeError(`readBatches takes a path, a URL, a Blob or a readable stream, not ${formatValue(from)}`);
}
