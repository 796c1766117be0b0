import { getSystemErrorMap } from 'node:util';
import { type FormatOption, getErrorMessage, InvalidOptionError, quoteExcerpt } from '../interop/text/messages.ts';
import { WrongFormatError } from '../types/file-formats.ts';

export const ExitCode = { ok: 0, failed: 1, usage: 2 } as const;

/** The command line is invalid, whatever the data. */
export class UsageError extends Error {}

const isUsageError = (error: unknown): boolean => error instanceof UsageError || error instanceof InvalidOptionError;

export const getExitCode = (error: unknown): number => (isUsageError(error) ? ExitCode.usage : ExitCode.failed);

export const formatFlag: FormatOption = (name, value = true) => {
  const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (typeof value === 'boolean') return value ? `--${flag}` : `--no-${flag}`;
  if (typeof value === 'number') return `--${flag} ${value}`;
  return `--${flag} ${quoteExcerpt(typeof value === 'string' ? value : Object.entries(value)[0].join('='))}`;
};

/** Messages quote the input, whose control characters must not reach a terminal. */
export const escapeControls = (text: string): string =>
  text.replace(/[^\P{Cc}\n]/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The library's errors name its option and give advice for programs. */
const renameMaxBytes = (message: string): string =>
  message.replace(
    /\bmaxBytes is (\d+)\b.*$/s,
    '--max-bytes is $1. Pass a larger --max-bytes, or Infinity for no limit',
  );

export function formatError(error: unknown): string {
  const { errno, syscall, path } = error as NodeJS.ErrnoException;
  const message = getMessage(error as Error);
  const cause = syscall && getSystemErrorMap().get(errno as number)?.[1];
  return escapeControls(cause ? `${path ?? `cannot ${syscall}`}: ${cause}` : renameMaxBytes(message ?? String(error)));
}

/** Replaces the library's advice for input of another format with the command's. */
function getMessage(error: Error): string {
  if (!(error instanceof WrongFormatError)) return getErrorMessage(error, formatFlag);
  const { format, diagnosis } = error;
  if (format === 'lanepack') return `${diagnosis}; read it with lanepack decompress`;
  if (format === 'text') return `${diagnosis}; read it with lanepack compress --from FORMAT`;
  if (format === 'gzip') return `${diagnosis}; it is decompressed if its name ends with .gz`;
  return ['parquet', 'arrow', 'vortex'].includes(format)
    ? `${diagnosis}; read it with lanepack compress --from ${format}`
    : diagnosis;
}

/** Adds `fileName` to the errors of `action`, unless they name a file already. */
export async function withFileName<T>(fileName: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (thrown) {
    const error = thrown as NodeJS.ErrnoException;
    if (error.syscall) error.path ??= fileName;
    else if (!isUsageError(error) && !error.path) throw new Error(`${fileName}: ${getMessage(error)}`);
    throw error;
  }
}
