import { FileReader } from '#platform';
import { type HttpOptions, HttpSource, isHttpUrl } from './http-source.ts';
import { type ByteSource, CheckedSource, isPath } from './source.ts';

/** A path, a file or http(s) URL, a Blob, or a source. */
export type FileInput = string | URL | Blob | ByteSource;

export const HTTP_OPTION_NAMES = ['headers', 'signal'] as const;

export const toByteSource = (from: Blob | ByteSource): ByteSource =>
  (from as ByteSource)?.read === undefined && from instanceof Blob
    ? { byteLength: from.size, read: (offset, length) => from.slice(offset, offset + length).bytes() }
    : (from as ByteSource);

async function openPath(path: string | URL): Promise<CheckedSource> {
  const reader = await FileReader.open(path);
  if (reader.byteLength !== undefined) return new CheckedSource(reader as ByteSource, () => reader.close());
  await reader.close();
  throw new TypeError(`${path} is not a regular file`);
}

/** Rejects the options that only requests use, unless there is an http(s) URL among `inputs`. */
export function checkHttpOptions(inputs: readonly unknown[], options: HttpOptions): void {
  const name = HTTP_OPTION_NAMES.find((optionName) => options[optionName] !== undefined);
  if (name && !inputs.some(isHttpUrl)) throw new TypeError(`The option ${name} requires an http(s) URL`);
}

export async function openSource(from: FileInput, options: HttpOptions): Promise<CheckedSource> {
  checkHttpOptions([from], options);
  if (!isPath(from)) return new CheckedSource(toByteSource(from));
  if (!isHttpUrl(from)) return openPath(from);
  const source = await HttpSource.open(from, options);
  return new CheckedSource(source, () => source.close());
}
