// Arrow's schema. Enum values are those of Schema.fbs.

/** Dictionary is not in Schema.fbs. Its value is that of apache-arrow and flechette. */
// biome-ignore format: one list
export const TypeId = {
  Dictionary: -1, Null: 1, Int: 2, Float: 3, Binary: 4, Utf8: 5, Bool: 6, Decimal: 7, Date: 8, Time: 9, Timestamp: 10,
  Interval: 11, List: 12, Struct: 13, Union: 14, FixedSizeBinary: 15, FixedSizeList: 16, Map: 17, Duration: 18,
  LargeBinary: 19, LargeUtf8: 20, LargeList: 21, RunEndEncoded: 22, BinaryView: 23, Utf8View: 24, ListView: 25,
  LargeListView: 26,
} as const;

export const Precision = { half: 0, single: 1, double: 2 } as const;
export const DateUnit = { day: 0, millisecond: 1 } as const;
export const UnionMode = { sparse: 0, dense: 1 } as const;

export const getTypeName = (typeId: number): string | undefined =>
  Object.keys(TypeId).find((name) => TypeId[name as keyof typeof TypeId] === typeId);

/** The other types have their nulls in their children, or have nothing else. */
export const hasValidityBitmap = ({ typeId }: ArrowType): boolean =>
  typeId !== TypeId.Null && typeId !== TypeId.Union && typeId !== TypeId.RunEndEncoded;

const LARGE_TYPE_IDS: readonly number[] = [
  TypeId.LargeUtf8,
  TypeId.LargeBinary,
  TypeId.LargeList,
  TypeId.LargeListView,
];

export const hasLargeOffsets = (typeId: number): boolean => LARGE_TYPE_IDS.includes(typeId);

export type Metadata = ReadonlyMap<string, string>;

/** The properties of flechette's types. apache-arrow uses the last four in place of `signed`, `ordered` and `stride`. */
export interface ArrowType {
  readonly typeId: number;
  readonly children?: readonly ArrowField[] | null;
  readonly dictionary?: ArrowType;
  readonly indices?: ArrowType;
  readonly id?: bigint;
  readonly bitWidth?: number;
  readonly precision?: number;
  readonly unit?: number;
  readonly timezone?: string | null;
  readonly mode?: number;
  readonly typeIds?: ArrayLike<number>;
  readonly scale?: number;
  readonly keysSorted?: boolean;
  readonly signed?: boolean;
  readonly ordered?: boolean;
  readonly stride?: number;
  readonly isOrdered?: boolean;
  readonly isSigned?: boolean;
  readonly listSize?: number;
  readonly byteWidth?: number;
}

export interface ArrowField {
  readonly name: string | null;
  readonly type: ArrowType;
  readonly nullable: boolean;
  readonly metadata?: Metadata | null;
}

export interface Schema {
  readonly fields: readonly ArrowField[];
  readonly metadata?: Metadata | null;
}
