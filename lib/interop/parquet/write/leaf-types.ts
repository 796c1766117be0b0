// Maps each of lanepack's scalar types to a physical type with an annotation.

import type { ConvertedType, SchemaElement } from 'hyparquet';
import { scratch } from '../../../addon/scratch.ts';
import { NO_BYTES, Span } from '../../../addon/span.ts';
import { getValueBytes } from '../../../arrays/binary.ts';
import type { BinaryArray, BooleanArray, CanonicalArray, CanonicalStructArray } from '../../../arrays/canonical.ts';
import type { PrimitiveArray } from '../../../arrays/physical-array.ts';
import { EXTENSION_KEY } from '../../../types/metadata.ts';
import { type NumberType, NumericKind, viewAsBytes } from '../../../types/numbers.ts';
import { type DecimalType, type TimeUnit, type Type, t } from '../../../types/type.ts';
import type { Metadata } from '../../arrow/schema.ts';
import { checkWellFormed } from '../../arrow/write-bytes.ts';
import { encodeDates } from '../../arrow/write-numbers.ts';
import { encodeDecimals } from '../../decimals.ts';
import { checkFixedSize } from '../../fixed-sizes.ts';
import { resizeSignedIntegers } from '../../integers.ts';
import { ANNOTATION_KEY } from '../format.ts';
import { encodeIntervals, INTERVAL_BYTES } from '../intervals.ts';
import { convertSecondsToMilliseconds, widenToInt32 } from './convert.ts';
import { type PhysicalValues, splitFixedWidth } from './values.ts';

export interface LeafType {
  readonly element: Omit<SchemaElement, 'name'>;
  /** `array` has no nulls. The result may borrow it, and scratch memory. */
  convert(array: CanonicalArray): PhysicalValues;
}

const UNITS = { s: 'MILLIS', ms: 'MILLIS', us: 'MICROS', ns: 'NANOS' } as const;
const MAX_INT32_PRECISION = 9;
const MAX_INT64_PRECISION = 18;

export const createTypeError = (path: string, type: Type, reason: string): TypeError =>
  new TypeError(`Field ${JSON.stringify(path)} has the type ${type.name}, but Parquet ${reason}`);

const createFixedWidthType = (element: LeafType['element'], convert = (values: Span) => values): LeafType => ({
  element,
  convert: (array) => splitFixedWidth(convert((array as PrimitiveArray).values)),
});

function getNumberLeafType(type: NumberType): LeafType {
  const { byteWidth, numericKind } = type;
  if (type === t.f16)
    return createFixedWidthType({ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 2, logical_type: { type: 'FLOAT16' } });
  if (numericKind === NumericKind.float) return createFixedWidthType({ type: byteWidth === 4 ? 'FLOAT' : 'DOUBLE' });
  const [bitWidth, isSigned] = [8 * byteWidth, numericKind === NumericKind.signed];
  const annotation = {
    converted_type: `${isSigned ? '' : 'U'}INT_${bitWidth}` as ConvertedType,
    logical_type: { type: 'INTEGER', bitWidth, isSigned },
  } as const;
  return createFixedWidthType(
    { type: byteWidth === 8 ? 'INT64' : 'INT32', ...(isSigned && byteWidth >= 4 ? {} : annotation) },
    byteWidth < 4 ? (values) => widenToInt32(values, type) : undefined,
  );
}

function getDecimalLeafType(type: DecimalType, path: string): LeafType {
  const { precision, scale } = type;
  if (scale < 0 || scale > precision) throw createTypeError(path, type, 'needs a scale from 0 to the precision');
  const logical_type = { type: 'DECIMAL', precision, scale } as const;
  const annotation = { converted_type: 'DECIMAL', precision, scale, logical_type } as const;
  if (precision <= MAX_INT32_PRECISION)
    return createFixedWidthType({ ...annotation, type: 'INT32' }, (values) => resizeSignedIntegers(values, 4));
  if (precision <= MAX_INT64_PRECISION) return createFixedWidthType({ ...annotation, type: 'INT64' });
  const byteWidth = Math.ceil((precision * Math.log2(10) + 1) / 8);
  return {
    element: { ...annotation, type: 'FIXED_LEN_BYTE_ARRAY', type_length: byteWidth },
    convert(array) {
      const data = scratch.allocate(1, byteWidth * array.length);
      encodeDecimals(array, { byteWidth, isBigEndian: true }, data);
      return splitFixedWidth(data, byteWidth);
    },
  };
}

/** The older annotation implies UTC, and has no nanoseconds. */
function getTimestampElement(unit: TimeUnit, isAdjustedToUTC: boolean): LeafType['element'] {
  return {
    type: 'INT64',
    converted_type: isAdjustedToUTC && unit !== 'ns' ? `TIMESTAMP_${UNITS[unit]}` : undefined,
    logical_type: { type: 'TIMESTAMP', unit: UNITS[unit], isAdjustedToUTC },
  };
}

function getTimeLeafType(unit: TimeUnit, path: string): LeafType {
  const logical_type = { type: 'TIME', unit: UNITS[unit], isAdjustedToUTC: false } as const;
  if (UNITS[unit] !== 'MILLIS') return createFixedWidthType({ type: 'INT64', logical_type });
  return createFixedWidthType({ type: 'INT32', logical_type }, (values) =>
    resizeSignedIntegers(unit === 's' ? convertSecondsToMilliseconds(values, path) : values, 4),
  );
}

const annotate = (type: 'STRING' | 'JSON' | 'ENUM' | 'BSON'): LeafType['element'] => ({
  type: 'BYTE_ARRAY',
  converted_type: type === 'STRING' ? 'UTF8' : type,
  logical_type: { type },
});

function getStringLeafType(path: string, metadata: Metadata | undefined): LeafType {
  const isEnum = metadata?.get(ANNOTATION_KEY) === 'ENUM';
  return {
    element: annotate(metadata?.get(EXTENSION_KEY) === 'arrow.json' ? 'JSON' : isEnum ? 'ENUM' : 'STRING'),
    convert(array) {
      checkWellFormed(viewAsBytes(getValueBytes(array as BinaryArray)), path);
      return array as BinaryArray;
    },
  };
}

function getBinaryLeafType(size: number | undefined, metadata: Metadata | undefined): LeafType {
  const convert = (array: CanonicalArray): BinaryArray => {
    if (size !== undefined) checkFixedSize(array as BinaryArray, size);
    return array as BinaryArray;
  };
  // Parquet has no fixed length of 0.
  if (!size)
    return { element: metadata?.get(ANNOTATION_KEY) === 'BSON' ? annotate('BSON') : { type: 'BYTE_ARRAY' }, convert };
  const logical_type =
    size === 16 && metadata?.get(EXTENSION_KEY) === 'arrow.uuid' ? ({ type: 'UUID' } as const) : undefined;
  return { element: { type: 'FIXED_LEN_BYTE_ARRAY', type_length: size, logical_type }, convert };
}

/** `metadata` is that of the leaf's Arrow field. The only struct that is a leaf is an interval. */
export function getLeafType(type: Type, path: string, metadata: Metadata | undefined): LeafType {
  switch (type.kind) {
    case 'bool':
      return { element: { type: 'BOOLEAN' }, convert: (array) => array as BooleanArray };
    case 'number':
      return getNumberLeafType(type);
    case 'decimal':
      return getDecimalLeafType(type, path);
    case 'date':
      return {
        element: getTimestampElement('ms', true),
        convert: (dates) => splitFixedWidth(Span.of(encodeDates(dates)), 8),
      };
    case 'date32':
      return createFixedWidthType({ type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } });
    case 'timestamp':
      return createFixedWidthType(
        getTimestampElement(type.unit, type.zone !== undefined),
        type.unit === 's' ? (values) => convertSecondsToMilliseconds(values, path) : undefined,
      );
    case 'time':
      return getTimeLeafType(type.unit, path);
    case 'duration':
      return createFixedWidthType({ type: 'INT64' });
    case 'string':
      return getStringLeafType(path, metadata);
    case 'binary':
      return getBinaryLeafType(type.size, metadata);
    case 'struct':
      return {
        element: { type: 'FIXED_LEN_BYTE_ARRAY', type_length: INTERVAL_BYTES, converted_type: 'INTERVAL' },
        convert: (array) => splitFixedWidth(encodeIntervals(array as CanonicalStructArray, path), INTERVAL_BYTES),
      };
    case 'never':
      return { element: { type: 'INT32', logical_type: { type: 'NULL' } }, convert: () => splitFixedWidth(NO_BYTES) };
    default:
      throw createTypeError(path, type, 'has no unions; cast the field to one type first');
  }
}
