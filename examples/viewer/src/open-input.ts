import { LanepackError } from 'lanepack';
import { type CsvInput, fromCsv } from 'lanepack/csv';
import { type LanepackFile, openFile } from 'lanepack/io';

export interface OpenedInput {
  readonly file: LanepackFile;
  /** The size of the CSV from which `file` was converted. */
  readonly csvByteLength?: number;
  /** Decisions of the CSV reader that a user may not expect. */
  readonly notes: readonly string[];
}

export interface OpenOptions {
  readonly signal: AbortSignal;
  /** Receives the number of bytes of CSV that have been converted. */
  onProgress(byteLength: number): void;
}

type ByteStream = ReadableStream<Uint8Array<ArrayBuffer>>;

const CSV_NAME_PATTERN = /\.(csv|tsv|txt)$/i;

async function convertCsv(stream: ByteStream, { signal, onProgress }: OpenOptions): Promise<OpenedInput> {
  let csvByteLength = 0;
  const byteCounter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      csvByteLength += chunk.length;
      onProgress(csvByteLength);
      controller.enqueue(chunk);
    },
  });
  const notes: string[] = [];
  const input: CsvInput = stream.pipeThrough(byteCounter, { signal });
  const column = await fromCsv(input, { onNote: (note) => notes.push(note) });
  return { file: await openFile(new Blob([column.toBytes()])), csvByteLength, notes };
}

async function openBlob(file: File): Promise<OpenedInput> {
  try {
    return { file: await openFile(file), notes: [] };
  } catch (cause) {
    if (!(cause instanceof LanepackError) || file.name.endsWith('.lpk')) throw cause;
    throw new Error(`${cause.message}. Expected a .lpk file, or CSV named .csv, .tsv or .txt.`, { cause });
  }
}

export async function openLocalFile(file: File, options: OpenOptions): Promise<OpenedInput> {
  if (file.size === 0) throw new Error('The file is empty');
  return CSV_NAME_PATTERN.test(file.name) ? convertCsv(file.stream(), options) : openBlob(file);
}

async function download(url: URL, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((cause) => {
    throw Object.assign(new Error('The request failed', { cause }), { code: 'ERR_HTTP' });
  });
  if (!response.ok) throw new Error(`The server responded with status ${response.status}`);
  return response;
}

async function openRemoteFile(url: URL, signal: AbortSignal): Promise<OpenedInput> {
  try {
    return { file: await openFile(url, { signal }), notes: [] };
  } catch (error) {
    if ((error as { status?: number }).status !== 200) throw error;
    const file = await openFile(await (await download(url, signal)).blob());
    return { file, notes: ['The server does not support range requests, so the whole file was downloaded.'] };
  }
}

export async function openUrl(url: URL, options: OpenOptions): Promise<OpenedInput> {
  if (!/^https?:$/.test(url.protocol))
    throw new Error(`The URL has the scheme ${url.protocol}, expected http: or https:`);
  if (!CSV_NAME_PATTERN.test(url.pathname)) return openRemoteFile(url, options.signal);
  const { body } = await download(url, options.signal);
  return convertCsv(body ?? new Blob().stream(), options);
}
