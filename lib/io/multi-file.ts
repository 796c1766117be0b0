import { formatValue, resolvePath } from '#platform';
import { readOptions } from '../types/options.ts';
import type { Type } from '../types/type.ts';
import {
  applyDeclaredType,
  checkMaxBytesOption,
  LanepackFile,
  OPEN_FILE_OPTION_NAMES,
  type OpenFileOptions,
  type TypedFile,
} from './file.ts';
import { fetchFooter } from './footer.ts';
import { isHttpUrl } from './http-source.ts';
import { type Member, MultiFileFooter, releaseSingleFrame } from './multi-file-footer.ts';
import { FilePool, PooledFile } from './multi-file-pool.ts';
import { checkHttpOptions, type FileInput, openSource } from './open-source.ts';
import { addFileName, CheckedSource, isPath } from './source.ts';

const MAX_CONCURRENT_OPENS = 8;

/** Returns a copy in which each string is an absolute path, since the files are opened again later. */
export function resolveInputs(functionName: string, inputs: readonly FileInput[]): FileInput[] {
  if (!Array.isArray(inputs))
    throw new TypeError(`${functionName} takes an Array of paths, URLs or sources, not ${formatValue(inputs)}`);
  return Array.from(inputs, (input) =>
    isHttpUrl(input) ? new URL(input) : isPath(input) ? resolvePath(input) : input,
  );
}

/** The credentials and the query of a URL may be secrets. */
function getInputName(input: FileInput, index: number): string {
  if (input instanceof URL) return input.origin + input.pathname;
  const name = typeof input === 'string' ? input : (input as { name?: unknown })?.name;
  return typeof name === 'string' && name !== '' ? name : `the source at index ${index}`;
}

/** Opens the files of one table, and closes them all, whether or not the table came to exist. */
class MemberOpener {
  private readonly pool = new FilePool();
  private readonly pending: Promise<Member>[] = [];
  private readonly options: OpenFileOptions;

  constructor(options: OpenFileOptions) {
    this.options = options;
  }

  /** Of several errors, it throws that of the first input. */
  async openAll(inputs: readonly FileInput[]): Promise<Member[]> {
    const { pending } = this;
    for (const [index, input] of inputs.entries()) {
      await pending[index - MAX_CONCURRENT_OPENS];
      pending.push(this.openMember(input, getInputName(input, index)));
      pending[index].catch(() => {});
    }
    return Array.fromAsync(pending);
  }

  async close(): Promise<void> {
    // After a failure, a source that is still opening is closed when it has opened.
    for (const member of this.pending) member.then(({ source }) => source.close()).catch(() => {});
    await this.pool.close();
  }

  private async openNamedSource(input: FileInput, name: string): Promise<CheckedSource> {
    if (typeof input === 'string')
      return new CheckedSource(await PooledFile.open(this.pool, input), undefined, { name, acceptsAllocator: true });
    const source = await openSource(input, input instanceof URL ? this.options : {});
    return new CheckedSource(source, () => source.close(), { name });
  }

  private async openMember(input: FileInput, name: string): Promise<Member> {
    let source: CheckedSource | undefined;
    try {
      source = await this.openNamedSource(input, name);
      return releaseSingleFrame({ name, source, footer: await fetchFooter(source, this.options.maxBytes) });
    } catch (error) {
      await source?.close();
      throw addFileName(name, error);
    }
  }
}

/** Has the size of all files and closes them. Their bytes are read through the source of each row group. */
function createTableSource(members: readonly Member[], close: () => Promise<void>): CheckedSource {
  const byteLength = members.reduce((sum, { source }) => sum + source.byteLength, 0);
  const read = (offset: number): never => {
    throw new RangeError(`The read at offset ${offset} names no file of the table`);
  };

  const acceptsAllocator = members.every(({ source }) => source.acceptsAllocator);
  return new CheckedSource({ byteLength, read }, close, { acceptsAllocator });
}

/** One table of the rows of all files, in order. It reads and verifies each footer, and keeps few files open at once. */
export function openFiles<T extends Type = Type>(
  from: readonly FileInput[],
  options?: OpenFileOptions<T>,
): Promise<TypedFile<T>>;
export async function openFiles(from: readonly FileInput[], options?: OpenFileOptions): Promise<LanepackFile> {
  const settings = readOptions('openFiles', options, OPEN_FILE_OPTION_NAMES);
  const maxBytes = checkMaxBytesOption(settings);
  const inputs = resolveInputs('openFiles', from);
  if (inputs.length > 0) checkHttpOptions(inputs, settings);
  const opener = new MemberOpener(settings);
  try {
    const members = await opener.openAll(inputs);
    const footer = applyDeclaredType(new MultiFileFooter(members), settings.type);
    return new LanepackFile(
      createTableSource(members, () => opener.close()),
      footer,
      maxBytes,
    );
  } catch (error) {
    await opener.close();
    throw error;
  }
}
