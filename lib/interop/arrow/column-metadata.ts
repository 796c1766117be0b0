// The inverse of hints.ts: what a lanepack type cannot express about an Arrow field is stored in the column's metadata.
// An entry is set only where `toArrow` would otherwise write something else. Entries come from files, so the writer
// ignores one that does not fit the type.
import { type ColumnMetadata, createMetadata } from '../../types/metadata.ts';
import { type Type, t } from '../../types/type.ts';
import { RESERVED_PREFIX } from './hints.ts';
import type { Metadata } from './schema.ts';

export const EntryKey = {
  name: 'lanepack:name',
  /** `true` or `false`. */
  nullable: 'lanepack:nullable',
  /** The Arrow type, of those that are read as the same lanepack type: a key of TypeId, or a name such as `Date64`. */
  type: 'lanepack:type',
  /** The integer type of a dictionary's indices, such as `i8`. */
  indices: 'lanepack:indices',
  /** The integer type of a run-end encoded field's run ends. */
  runEnds: 'lanepack:runEnds',
  /** The type id of each child of a union, separated by commas. */
  typeIds: 'lanepack:typeIds',
} as const;

export type Entry = readonly [key: string, value: string];

export const LIST_ITEM_NAME = 'item';
export const MAP_ENTRIES_NAME = 'entries';
export const MAP_FIELD_NAMES = ['key', 'value'];

export const getMemberName = ({ name }: Type): string => name.replace(/\(.*/s, '');

/** The name in the metadata of an untagged union's child that has the Null type, and so is no member of the `t.union`. */
export const getNullChildName = (position: number): string => `null:${position}`;

/** Indexed by IntervalUnit. */
export const INTERVAL_NAMES = ['IntervalYearMonth', 'IntervalDayTime', 'IntervalMonthDayNano'];

export function getIntervalType(unit: number): Type {
  if (unit === 0) return t.i32;
  if (unit === 1) return t.struct({ days: t.i32, milliseconds: t.i32 });
  return t.struct({ months: t.i32, days: t.i32, nanoseconds: t.i64 });
}

/** The largest precision for each bit width. */
export const DECIMAL_PRECISIONS: Readonly<Record<number, number>> = { 32: 9, 64: 18, 128: 38, 256: 76 };

export const getDefaultBitWidth = (precision: number): number => (precision <= DECIMAL_PRECISIONS[128] ? 128 : 256);

export const listUserEntries = (entries: Metadata | null | undefined): Entry[] =>
  entries?.size ? [...entries].filter(([key]) => !key.startsWith(RESERVED_PREFIX)) : [];

export const addEntries = (
  metadata: ColumnMetadata | undefined,
  entries: readonly Entry[],
): ColumnMetadata | undefined =>
  entries.length === 0
    ? metadata
    : createMetadata([...(metadata?.entries ?? []), ...entries], [...(metadata?.children ?? [])], metadata?.dictionary);

export const describeArrowType = (name: string | undefined, metadata?: ColumnMetadata): ColumnMetadata | undefined =>
  addEntries(metadata, name === undefined ? [] : [[EntryKey.type, name]]);

/** The metadata of a parent whose children have these names, by default their indices. */
export const describeChildren = (
  children: readonly { readonly metadata?: ColumnMetadata }[],
  names?: readonly string[],
): ColumnMetadata | undefined =>
  children.some(({ metadata }) => metadata)
    ? createMetadata(
        [],
        children.map(({ metadata }, i) => [names?.[i] ?? `${i}`, metadata]),
      )
    : undefined;
