import { createConstantBitmap } from '../../arrays/nulls.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { getPlainType, withJsClass } from '../../types/js-class.ts';
import { type JsClass, never } from '../../types/type.ts';
import { CLASS_KEY, getKinds } from './hints.ts';
import { createDictionaryReader, createRunEndReader } from './read-indirect.ts';
import { createListReader, createMapReader, createStructReader } from './read-nested.ts';
import {
  createBoolReader,
  createDateReader,
  createDecimalReader,
  createDurationReader,
  createFloatReader,
  createIntegerReader,
  createIntervalReader,
  createTimeReader,
  createTimestampReader,
} from './read-numbers.ts';
import { createBinaryReader, createFixedSizeBinaryReader, createStringReader } from './read-text.ts';
import { createUnionReader } from './read-union.ts';
import {
  addChecks,
  createUnsupportedTypeError,
  type FieldContext,
  type ValueReader,
  type ValueReaderFactory,
} from './reader.ts';
import { TypeId } from './schema.ts';

const createNullReader = ({ field }: FieldContext): ValueReader => ({
  type: never,
  nulls: {
    mayOccur: !getKinds(field).includes('never'),
    readValidity: (_, rows) => createConstantBitmap(rows.count, 0),
  },
  readValues(_, rows) {
    throw createCorruptionError(`an array of the type never has ${rows.count} rows, expected 0`);
  },
});

const FACTORIES: Partial<Record<number, (context: FieldContext, createChild: ValueReaderFactory) => ValueReader>> = {
  [TypeId.Null]: createNullReader,
  [TypeId.Bool]: createBoolReader,
  [TypeId.Int]: createIntegerReader,
  [TypeId.Float]: createFloatReader,
  [TypeId.Decimal]: createDecimalReader,
  [TypeId.Date]: createDateReader,
  [TypeId.Time]: createTimeReader,
  [TypeId.Duration]: createDurationReader,
  [TypeId.Interval]: createIntervalReader,
  [TypeId.Timestamp]: createTimestampReader,
  [TypeId.Utf8]: createStringReader,
  [TypeId.LargeUtf8]: createStringReader,
  [TypeId.Utf8View]: createStringReader,
  [TypeId.Binary]: createBinaryReader,
  [TypeId.LargeBinary]: createBinaryReader,
  [TypeId.FixedSizeBinary]: createFixedSizeBinaryReader,
  [TypeId.BinaryView]: createBinaryReader,
  [TypeId.List]: createListReader,
  [TypeId.LargeList]: createListReader,
  [TypeId.FixedSizeList]: createListReader,
  [TypeId.ListView]: createListReader,
  [TypeId.LargeListView]: createListReader,
  [TypeId.Map]: createMapReader,
  [TypeId.Struct]: createStructReader,
  [TypeId.Union]: createUnionReader,
  [TypeId.Dictionary]: createDictionaryReader,
  [TypeId.RunEndEncoded]: createRunEndReader,
};

function applyClassHint({ field }: FieldContext, reader: ValueReader): ValueReader {
  const className = field.metadata?.get(CLASS_KEY);
  if (className === undefined) return reader;
  const type = className === 'Array' ? getPlainType(reader.type) : withJsClass(reader.type, className as JsClass);
  return { ...reader, type: type ?? reader.type };
}

export function createValueReader(context: FieldContext): ValueReader {
  const reader = FACTORIES[context.field.type.typeId]?.(context, createValueReader);
  if (!reader) throw createUnsupportedTypeError(context);
  return addChecks(context, applyClassHint(context, reader));
}
