import type { Column } from '../../column/column.ts';
import { getDecodedType } from '../../column/decode.ts';
import { isDecimal, preservesDigits, roundToType } from '../../interop/text/exact-float.ts';
import { quoteExcerpt } from '../../interop/text/messages.ts';
import type { NumberType } from '../../types/numbers.ts';
import { getPhysicalType, getValueType, isRecord, type Type, t } from '../../types/type.ts';
import { UsageError } from '../errors.ts';
import { getExtension, NUMBER_TYPES } from '../formats.ts';
import type { FormatWriter } from './types.ts';

function selectNumbers(rows: Column): Column {
  const { type } = rows;
  if (!isRecord(type)) return rows;
  if (type.names.length === 1) return rows.field(type.names[0]);
  throw new UsageError(
    `raw output holds one field; choose it with --fields, among ${type.names.map(quoteExcerpt).join(', ')}`,
  );
}

function parseFill(physicalType: Type, text: string): number | bigint {
  if (/^-?\d+$/.test(text) && (physicalType === t.i64 || physicalType === t.u64)) return BigInt(text);
  if (/^(NaN|[-+]?Infinity)$/.test(text)) return Number(text);
  if (!isDecimal(text)) throw new UsageError('--fill takes a decimal number, or NaN');
  const value = roundToType(Number(text), physicalType);
  if (!preservesDigits(text, value)) throw new UsageError(`--fill ${text} would be rounded to ${value}`);
  return value;
}

/** The elements that `decode` gives, if any. */
const getElementType = (type: Type): NumberType | undefined =>
  type.kind === 'decimal' ? undefined : getPhysicalType(type) && getDecodedType(type, undefined);

export const writeRaw: FormatWriter = async function* ({ emptyColumn, readBatches, path }, options) {
  const { type } = selectNumbers(emptyColumn);
  const physicalType = getElementType(getValueType(type));
  if (!physicalType) throw new UsageError(`raw output holds numbers, and these are ${type.name}`);
  if (NUMBER_TYPES.some((name) => name === getExtension(path) && name !== physicalType.name)) {
    throw new UsageError(`the numbers are ${physicalType.name}, but the extension of ${path} names another type`);
  }
  const fill = options.fill === undefined ? undefined : parseFill(physicalType, options.fill);
  for await (const batch of readBatches()) {
    const numbers = selectNumbers(batch);
    if (fill === undefined && numbers.nullCount > 0)
      throw new Error('there are nulls; give their replacement with --fill');
    const { buffer, byteOffset, byteLength } = numbers.decode({ fill });
    yield new Uint8Array(buffer, byteOffset, byteLength);
  }
};
