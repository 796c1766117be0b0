// Applies the ARROW:schema metadata. It can only refine a type in a way that the stored values allow.
import type { SchemaElement } from 'hyparquet';
import { EXTENSION_KEY } from '../../../types/metadata.ts';
import { TIME_UNITS } from '../../../types/type.ts';
import { type ArrowField, type ArrowType, DateUnit, type Metadata, TypeId } from '../../arrow/schema.ts';
import { ANNOTATION_KEY, FIELD_ID_KEY } from '../format.ts';
import { getAnnotation } from './leaf-types.ts';

/** The types that differ from each of these only in their layout, or in having a fixed size. */
const VARIANTS: Partial<Record<number, readonly number[]>> = {
  [TypeId.Utf8]: [TypeId.LargeUtf8, TypeId.Utf8View],
  [TypeId.Binary]: [TypeId.LargeBinary, TypeId.BinaryView, TypeId.FixedSizeBinary],
  [TypeId.List]: [TypeId.LargeList, TypeId.ListView, TypeId.LargeListView, TypeId.FixedSizeList],
  [TypeId.Map]: [TypeId.Map],
};

const EXTENSION_NAMES: Record<string, string> = { JSON: 'arrow.json', UUID: 'arrow.uuid' };

export function getChildHint(hint: ArrowField | undefined, index: number): ArrowField | undefined {
  return (hint?.type.dictionary ?? hint?.type)?.children?.[index];
}

const isDate64 = ({ typeId, unit }: ArrowType): boolean => typeId === TypeId.Date && unit === DateUnit.millisecond;

/**
 * Seconds are stored as milliseconds. As pyarrow does, a reader keeps that unit, unless lanepack wrote the file. An INT96
 * has no zone of its own.
 */
function refineTime(type: ArrowType, hint: ArrowType, isOwnFile: boolean, isInt96: boolean): ArrowType {
  const isOwnMilliseconds = isOwnFile && !isInt96 && TIME_UNITS[type.unit as number] === 'ms';
  if (isOwnMilliseconds && type.typeId === TypeId.Timestamp && isDate64(hint)) return hint;
  if (hint.typeId !== type.typeId) return type;
  const unit = isOwnMilliseconds && TIME_UNITS[hint.unit as number] === 's' ? hint.unit : type.unit;
  return { ...type, unit, timezone: type.timezone || isInt96 ? hint.timezone || type.timezone : undefined };
}

function refineType(
  type: ArrowType,
  hint: ArrowType,
  isOwnFile: boolean,
  element: SchemaElement | undefined,
): ArrowType {
  if (VARIANTS[type.typeId]?.includes(hint.typeId)) return { ...hint, children: type.children };
  if (type.typeId === TypeId.Timestamp || type.typeId === TypeId.Time)
    return refineTime(type, hint, isOwnFile, element?.type === 'INT96');
  if (type.typeId === TypeId.Decimal)
    return hint.typeId === type.typeId && hint.precision === type.precision && hint.scale === type.scale ? hint : type;
  // Parquet has no annotation for durations, timestamps in seconds or 64-bit dates.
  const isTicks = isDate64(hint) || hint.typeId === TypeId.Duration || hint.typeId === TypeId.Timestamp;
  return isTicks && type.typeId === TypeId.Int && type.bitWidth === 64 && type.signed ? hint : type;
}

/** Only a dictionary of strings stays ordered, since the order of other entries is not read. */
export function applyHint(
  type: ArrowType,
  hint: ArrowField | undefined,
  isOwnFile: boolean,
  element: SchemaElement | undefined,
): ArrowType {
  if (!hint) return type;
  const refined = refineType(type, hint.type.dictionary ?? hint.type, isOwnFile, element);
  const ordered = hint.type.ordered === true && type.typeId === TypeId.Utf8;
  return hint.type.dictionary && !type.children ? { ...hint.type, dictionary: refined, ordered } : refined;
}

/** The entries of the hint, and those that stand for what the element says beyond its Arrow type. */
export function getFieldMetadata(
  hint: ArrowField | undefined,
  element: SchemaElement | undefined,
): Metadata | undefined {
  const annotation = element ? getAnnotation(element) : '';
  const entries: [string, string][] = [];
  if (Object.hasOwn(EXTENSION_NAMES, annotation)) entries.push([EXTENSION_KEY, EXTENSION_NAMES[annotation]]);
  if (['ENUM', 'BSON', 'INTERVAL'].includes(annotation)) entries.push([ANNOTATION_KEY, annotation]);
  if (Number.isInteger(element?.field_id)) entries.push([FIELD_ID_KEY, `${element?.field_id}`]);
  return entries.length > 0 ? new Map([...entries, ...(hint?.metadata ?? [])]) : (hint?.metadata ?? undefined);
}
