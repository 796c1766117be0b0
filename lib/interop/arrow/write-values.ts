import { getItemType, getStorageType, type TupleType, type Type } from '../../types/type.ts';
import { createBytesWriter, createFixedSizeBinaryWriter } from './write-bytes.ts';
import { createDictionaryWriter, createRunEndWriter } from './write-indirect.ts';
import { createListWriter, createMapWriter, createStructWriter } from './write-nested.ts';
import {
  createBoolWriter,
  createDate32Writer,
  createDateWriter,
  createDecimalWriter,
  createIntervalWriter,
  createNumberWriter,
  createTicksWriter,
} from './write-numbers.ts';
import { createUnionWriter, nullWriter } from './write-union.ts';
import type { FieldWriterFactory, ValueWriter, WriterContext } from './writer.ts';

function createPlainWriter(type: Type, context: WriterContext, createChild: FieldWriterFactory): ValueWriter {
  switch (type.kind) {
    case 'number':
      return createIntervalWriter(type, context) ?? createNumberWriter(type);
    case 'decimal':
      return createDecimalWriter(type, context);
    case 'timestamp':
    case 'time':
    case 'duration':
      return createTicksWriter(type);
    case 'date':
      return createDateWriter(context);
    case 'date32':
      return createDate32Writer();
    case 'zonedDateTime':
      return createPlainWriter(getStorageType(type), context, createChild);
    case 'bool':
      return createBoolWriter();
    case 'string':
      return createBytesWriter(true, context);
    case 'binary':
      return type.size === undefined ? createBytesWriter(false, context) : createFixedSizeBinaryWriter(type.size);
    case 'list':
      return createListWriter(type, context, createChild);
    case 'map':
      return createMapWriter(getItemType(type) as TupleType, context, createChild);
    case 'struct':
    case 'tuple':
      return createIntervalWriter(type, context) ?? createStructWriter(type, context, createChild);
    case 'enum':
    case 'union':
      return createUnionWriter(type, context, createChild);
    default:
      return nullWriter;
  }
}

/** `type` is neither nullable nor optional, and forces no layout. `isNullable` is that of its field. */
export function createValueWriter(
  type: Type,
  context: WriterContext,
  isNullable: boolean,
  createChild: FieldWriterFactory,
): ValueWriter {
  if (!context.metadata) return createPlainWriter(type, context, createChild);
  const createPlain = (inner: WriterContext): ValueWriter => createPlainWriter(type, inner, createChild);
  const createRunValues = (inner: WriterContext): ValueWriter =>
    createDictionaryWriter(type, inner, isNullable, createPlain) ?? createPlain(inner);
  return createRunEndWriter(context, isNullable, createRunValues) ?? createRunValues(context);
}
