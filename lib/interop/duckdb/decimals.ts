// Vectors of decimals. DuckDB has up to 38 digits, and a scale from 0 to its precision.
import { encodeUtf8 } from '#platform';
import { scratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import { BinaryArray, type CanonicalArray, CanonicalStructArray } from '../../arrays/canonical.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { formatDecimal } from '../../types/decimal.ts';
import { joinLimbs, splitLimbs } from '../../types/limbs.ts';
import { numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import type { DecimalType } from '../../types/type.ts';
import { encodeDecimals } from '../decimals.ts';
import { duckdb } from './bindings.ts';
import { createStringWriter } from './strings.ts';
import { copyToScratch, copyToVector, expandToSlots, type VectorWriter } from './vector.ts';

const MAX_PRECISION = 38;

const getByteWidth = (precision: number): number =>
  precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;

function readUnscaled(values: CanonicalArray): bigint[] {
  const limbs = ((values.kind === 'struct' ? values.fields : [values]) as PrimitiveArray[]).map((limb) =>
    viewAsTypedArray(copyToScratch(limb.values), numberTypes.i64),
  );
  return Array.from({ length: values.length }, (_, row) => joinLimbs(limbs.map((limb) => limb[row])));
}

/** Appends the zeros of a negative scale. */
function rescaleToZero(values: CanonicalArray, scale: number): CanonicalArray {
  const factor = 10n ** BigInt(-scale);
  const rows = readUnscaled(values).map((unscaled) => splitLimbs(unscaled * factor, 2));
  const limbs = [0, 1].map((index) => new PrimitiveArray(Span.of(BigInt64Array.from(rows, (row) => row[index]))));
  return new CanonicalStructArray(values.length, limbs);
}

function formatDecimals(values: CanonicalArray, scale: number): BinaryArray {
  const texts = readUnscaled(values).map((unscaled) => formatDecimal(unscaled, scale));
  const offsets = new Int32Array(texts.length + 1);
  for (const [row, text] of texts.entries()) offsets[row + 1] = offsets[row] + text.length;
  return new BinaryArray(Span.of(offsets), Span.of(encodeUtf8(texts.join(''))));
}

function createTextWriter({ scale }: DecimalType, path: string): VectorWriter {
  const { logicalType, write } = createStringWriter(true, path);
  return {
    logicalType,
    write: (vector, values, slots) =>
      write(vector, formatDecimals(expandToSlots(values, slots), scale), { length: slots.length }),
  };
}

/** A decimal that needs more than 38 digits becomes exact text. */
export function createDecimalWriter(type: DecimalType, path: string): VectorWriter {
  const { scale } = type;
  const precision = Math.max(type.precision - Math.min(0, scale), scale);
  if (precision > MAX_PRECISION) return createTextWriter(type, path);
  const byteWidth = getByteWidth(precision);
  return {
    logicalType: duckdb.create_decimal_type(precision, Math.max(0, scale)),
    write(vector, values, slots) {
      const unscaled = expandToSlots(values, slots);
      const integers = scratch.allocate(1, byteWidth * slots.length);
      encodeDecimals(scale < 0 ? rescaleToZero(unscaled, scale) : unscaled, { byteWidth }, integers);
      copyToVector(vector, integers);
    },
  };
}
