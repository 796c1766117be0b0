import type { TypedArray } from '../addon/memory-kernels.ts';
import type { Edition } from '../schemes/editions.ts';
import type { Level } from '../schemes/levels.ts';
import type { Scheme } from '../schemes/scheme.ts';
import type { SizeLimitOptions } from '../types/max-bytes.ts';
import type { Infer, Type } from '../types/type.ts';

/** What may be compressed under a declared type. */
export type Input<T extends Type> = TypedArray | readonly (Infer<T> | (bigint extends Infer<T> ? number : never))[];

export interface CompressOptions<T extends Type = Type> {
  /** Without it, the type is inferred from every row. */
  type?: T;
  /** Requires a typed array: a bit per row, lowest first, set where the value is present. */
  validity?: Uint8Array;
  edition?: Edition;
  /** Trades speed for size. The default is `'balanced'`. */
  level?: Level;
  /** Replaces the default list. Raw and constant remain, and each scheme is refined for the edition. */
  schemes?: readonly Scheme[];
}

/** The options that choose the compressor. */
export type CompressorOptions = Pick<CompressOptions, 'edition' | 'level' | 'schemes'>;

export const COMPRESSOR_OPTION_NAMES = ['edition', 'level', 'schemes'] as const;
export const COMPRESS_OPTION_NAMES = ['type', 'validity', ...COMPRESSOR_OPTION_NAMES] as const;

export interface OpenOptions<T extends Type = Type> extends SizeLimitOptions {
  /** Checked against the stored type. */
  type?: T;
}

export const OPEN_OPTION_NAMES = ['type', 'maxBytes'] as const;

export function checkRowIndex(name: string, row: number, max: number, min = 0): void {
  if (typeof row !== 'number') throw new TypeError(`${name} must be a number, not ${typeof row}`);
  if (Number.isInteger(row) && row >= min && row <= max) return;
  throw new RangeError(
    max < 0 ? 'The column is empty' : `${name} is ${row}, but must be a whole number from ${min} to ${max}`,
  );
}
