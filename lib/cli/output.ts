import { fstatSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { FileDestination, StreamDestination } from '#platform';
import type { Destination } from '../platform/types.ts';
import { UsageError, withFileName } from './errors.ts';
import { STDIO_PATH } from './formats.ts';

export interface OutputOptions {
  readonly output?: string;
  readonly force?: boolean;
  readonly quiet?: boolean;
  /** For a command whose output has every row of its inputs. It still needs `force`. */
  readonly mayReplaceInput?: boolean;
}

/** Writes bytes in order, and may borrow them until the next call has settled. */
export type WriteBytes = (bytes: Uint8Array) => Promise<void>;

export function resolveOutputPath(argument: string | undefined, { output }: OutputOptions): string | undefined {
  if (argument !== undefined && output !== undefined) throw new UsageError('give one input and one output');
  return argument ?? output;
}

const SETGID = 0o2000;

/** The permission bits of the input. If the output gets another group, that group has no more access than every user. */
function getInheritedMode({ mode, gid }: Stats, path: string, replaced: Stats | undefined): number {
  const directory = statSync(dirname(path), { throwIfNoEntry: false });
  // BSD and macOS always use the group of the directory.
  const usesDirectoryGroup = directory && (directory.mode & SETGID || process.platform !== 'linux');
  const outputGid = replaced?.gid ?? (usesDirectoryGroup ? directory.gid : process.getegid?.());
  return outputGid === gid ? mode & 0o777 : (mode & 0o707) | (mode & (mode << 3) & 0o070);
}

/** A file that is written atomically, or standard output. */
export class Output {
  readonly name: string;
  readonly isTerminal: boolean;
  byteLength = 0;
  private readonly overwrite: boolean;
  /** Undefined unless an input is a regular file. It has only the bits that each such input has. */
  private readonly mode: number | undefined;
  readonly path: string;

  constructor(path: string, inputs: readonly Stats[], { force = false, mayReplaceInput }: OutputOptions) {
    this.path = path;
    const isStdout = path === STDIO_PATH;
    const existing = isStdout ? fstatSync(1) : statSync(path, { throwIfNoEntry: false });
    this.name = isStdout ? 'standard output' : path;
    this.isTerminal = isStdout && process.stdout.isTTY;
    this.overwrite = force || existing?.isFile() === false;
    if (existing?.isDirectory()) throw new UsageError(`${path} is a directory; name a file in it`);
    const isInput = existing?.isFile() && inputs.some(({ ino, dev }) => existing.ino === ino && existing.dev === dev);
    if (isInput && (isStdout || !mayReplaceInput)) throw new UsageError(`${this.name} is the input too`);
    if (existing && !isStdout && !this.overwrite) throw new Error(`${path} exists; add --force to replace it`);
    const files = isStdout ? [] : inputs.filter((stats) => stats.isFile());
    const modes = files.map((stats) => getInheritedMode(stats, path, existing));
    this.mode = modes.length > 0 ? modes.reduce((common, mode) => common & mode) : undefined;
  }

  rejectTerminal(): void {
    if (this.isTerminal) throw new UsageError('the output is not text; name a file, or send it into a pipe');
  }

  /** Each chunk is written while `produce` computes the next. `checkReplaced` is that of `Destination.commit`. */
  async write(produce: (writeBytes: WriteBytes) => Promise<void>, checkReplaced?: () => Promise<void>): Promise<void> {
    const destination: Destination =
      this.path === STDIO_PATH
        ? new StreamDestination(process.stdout)
        : new FileDestination(this.path, this.overwrite, this.mode);
    let pendingWrite = Promise.resolve();
    const writeBytes: WriteBytes = async (bytes) => {
      await pendingWrite;
      this.byteLength += bytes.length;
      pendingWrite = withFileName(this.name, () => destination.write(bytes));
      pendingWrite.catch(() => {});
    };
    try {
      // A file that cannot be created should fail before any of the input is read.
      if (this.path !== STDIO_PATH) await destination.write(new Uint8Array(0));
      await produce(writeBytes);
      await pendingWrite;
      await withFileName(this.name, () => destination.commit(checkReplaced));
    } catch (error) {
      if (this.path !== STDIO_PATH) await destination.abort(error);
      throw error;
    }
  }
}
