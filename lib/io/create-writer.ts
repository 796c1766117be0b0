import { FileDestination, formatValue, isOutputStream, resolvePath, StreamDestination } from '#platform';
import { COMPRESSOR_OPTION_NAMES, type CompressOptions } from '../column/options.ts';
import type { Destination, OutputStream } from '../platform/types.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { readOptions } from '../types/options.ts';
import type { Infer, Type } from '../types/type.ts';
import { Appender } from './append/appender.ts';
import { isPath } from './source.ts';
import { SequentialWriter } from './writer.ts';
import type { Writer } from './writer-api.ts';

export interface WriterOptions<T extends Type = Type> extends Omit<CompressOptions<T>, 'validity'> {
  /** With `false`, an existing file is not replaced, and the writer fails with the code `EEXIST`. */
  overwrite?: boolean;
  /** With `true`, rows are added to the file in place, and `flush` makes them durable. An absent file is created. */
  append?: boolean;
  /** The exact permission bits of a new file, such as `0o600`. */
  mode?: number;
  /** The most rows in a row group, from 1 to the default of 65,536. A reader fetches whole row groups. */
  rowGroupSize?: number;
}

export type Target = string | URL | OutputStream;

function checkBoolean(name: string, value: unknown): void {
  if (value !== undefined && typeof value !== 'boolean')
    throw new TypeError(`${name} must be true or false, not ${formatValue(value)}`);
}

export function checkInteger(name: string, value: number | undefined, min: number, max: number, range: string): void {
  if (value === undefined || (Number.isInteger(value) && value >= min && value <= max)) return;
  const ErrorClass = typeof value === 'number' ? RangeError : TypeError;
  throw new ErrorClass(`${name} must be an integer from ${range}, not ${formatValue(value)}`);
}

export function checkOutputOptions({ overwrite, mode, rowGroupSize }: WriterOptions): void {
  checkBoolean('overwrite', overwrite);
  checkInteger('mode', mode, 0, 0o777, '0 to 0o777');
  checkInteger('rowGroupSize', rowGroupSize, 1, ROW_GROUP_ROWS, `1 to ${ROW_GROUP_ROWS}`);
}

export function createDestination(
  functionName: string,
  target: Target,
  overwrite: boolean,
  mode: number | undefined,
): Destination {
  if (isPath(target)) return new FileDestination(resolvePath(target), overwrite, mode);
  if (!isOutputStream(target))
    throw new TypeError(`${functionName} takes a path or a writable stream, not ${formatValue(target)}`);
  if (mode !== undefined) throw new TypeError('mode applies only to a path, but the target is a stream');
  return new StreamDestination(target);
}

export function createWriter<T extends Type>(target: Target, options: WriterOptions<T> & { type: T }): Writer<Infer<T>>;
export function createWriter(target: Target, options?: WriterOptions): Writer;
export function createWriter(target: Target, options?: WriterOptions): Writer {
  const names = ['type', ...COMPRESSOR_OPTION_NAMES, 'overwrite', 'append', 'mode', 'rowGroupSize'] as const;
  const {
    overwrite,
    append,
    mode,
    rowGroupSize = ROW_GROUP_ROWS,
    ...compressOptions
  } = readOptions('createWriter', options, names);
  checkBoolean('append', append);
  checkOutputOptions({ overwrite, mode, rowGroupSize });
  if (!append)
    return new SequentialWriter(
      () => createDestination('createWriter', target, overwrite ?? true, mode),
      compressOptions,
      rowGroupSize,
    );
  if (!isPath(target)) throw new TypeError(`append requires a path, but the target is ${formatValue(target)}`);
  if (overwrite !== undefined)
    throw new TypeError(`overwrite is ${overwrite}, but it does not apply with append: true`);
  return new Appender(resolvePath(target), { ...compressOptions, mode, rowGroupSize });
}
