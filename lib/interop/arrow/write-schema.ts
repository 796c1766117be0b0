// Adds the FlatBuffers form of a schema. Slots and default values are those of Schema.fbs.
import { builder, EXPLICIT_ZERO, REF } from '../flatbuffers/builder.ts';
import { addMetadata } from './key-values.ts';
import { type ArrowField, type ArrowType, type Schema, TypeId } from './schema.ts';

function addType(type: ArrowType): number {
  const { bitWidth = 0, precision = 0, unit = 0, timezone } = type;
  switch (type.typeId) {
    case TypeId.Int:
      return builder.addTable([4, 1], bitWidth, Number(type.signed));
    case TypeId.Float:
      return builder.addTable([2], precision);
    case TypeId.Decimal:
      return builder.addTable([4, 4, 4], precision, type.scale ?? 0, bitWidth);
    case TypeId.Timestamp:
      return builder.addTable([2, REF], unit, timezone ? builder.addString(timezone) : 0);
    case TypeId.Date:
    case TypeId.Time:
    case TypeId.Duration:
    case TypeId.Interval:
      return builder.addTable([2, 4], unit || EXPLICIT_ZERO, bitWidth);
    case TypeId.FixedSizeBinary:
    case TypeId.FixedSizeList:
      return builder.addTable([4], type.stride ?? 0);
    case TypeId.Map:
      return builder.addTable([1], Number(type.keysSorted ?? false));
    case TypeId.Union:
      return builder.addTable([2, REF], type.mode ?? 0, builder.addVector(4, type.typeIds ?? []));
    default:
      return builder.addTable([]);
  }
}

const addDictionaryEncoding = ({ id, indices, ordered }: ArrowType): number =>
  builder.addTable([8, REF, 1], Number(id), addType(indices as ArrowType), Number(ordered));

function addField({ name, type: outerType, nullable, metadata }: ArrowField): number {
  const type = outerType.dictionary ?? outerType;
  const children = builder.addVector(REF, type.children?.map(addField) ?? []);
  const encoding = outerType.dictionary ? addDictionaryEncoding(outerType) : 0;
  const values = [builder.addString(name ?? ''), Number(nullable), type.typeId, addType(type), encoding, children];
  return builder.addTable([REF, 1, 1, REF, REF, REF, REF], ...values, addMetadata(metadata));
}

export const addSchema = ({ fields, metadata }: Schema): number =>
  builder.addTable([2, REF, REF], 0, builder.addVector(REF, fields.map(addField)), addMetadata(metadata));
