// Adds null and absent rows to the values that a ValueReader reads.
import { Span } from '../../addon/span.ts';
import {
  BooleanArray,
  type CanonicalArray,
  CanonicalMaskedArray,
  CanonicalOptionsArray,
} from '../../arrays/canonical.ts';
import { createConstantBitmap } from '../../arrays/nulls.ts';
import { createCorruptionError } from '../../types/errors.ts';
import type { ColumnMetadata } from '../../types/metadata.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { allowsMissing, hasWrapper, type Type, t } from '../../types/type.ts';
import { addFieldPath } from '../field-errors.ts';
import type { ArrowArray } from './arrays.ts';
import { addEntries, EntryKey, listUserEntries } from './column-metadata.ts';
import { getKinds, PRESENT_KEY } from './hints.ts';
import { type FieldContext, type FieldReader, hasNulls, readValidity, type ValueReader } from './reader.ts';
import { type ArrowField, hasValidityBitmap } from './schema.ts';
import { checkBounds, filterSelection, type RowSelection, takeBits } from './selection.ts';

const WRAPPERS = ['optional', 'nullable', 'repeats', 'lookbacks'] as const;

const isWrapper = (kind: string): kind is (typeof WRAPPERS)[number] => WRAPPERS.some((wrapper) => wrapper === kind);

function wrapType({ field }: FieldContext, valueType: Type, nullable: boolean): Type {
  const kinds = getKinds(field);
  const type = kinds.filter(isWrapper).reduceRight((inner: Type, wrapper) => t[wrapper](inner), valueType);
  const isDeclaredNever = valueType.kind === 'never' && kinds.includes('never');
  return nullable && !isDeclaredNever && !hasWrapper(type, 'optional') ? t.nullable(type) : type;
}

function readNullable(reader: ValueReader, array: ArrowArray, rows: RowSelection): CanonicalArray {
  if (!reader.nulls && !array.validity) return reader.readValues(array, rows);
  const validity = readValidity(reader, array, rows);
  if (reader.acceptsNullRows) return new CanonicalMaskedArray(validity, reader.readValues(array, rows));
  return new CanonicalOptionsArray(validity, reader.readValues(array, filterSelection(rows, validity)));
}

/** The rows that are not absent. Only a null row can be absent, and none is if the batch has lost its metadata. */
function readPresence(
  reader: ValueReader,
  { field }: FieldContext,
  array: ArrowArray,
  rows: RowSelection,
): BooleanArray {
  const base64 = array.batchMetadata?.get(field.metadata?.get(PRESENT_KEY) ?? '') ?? '';
  let bitmap: Uint8Array;
  try {
    bitmap = Uint8Array.fromBase64(base64);
  } catch {
    throw createCorruptionError(`${PRESENT_KEY} starts with ${JSON.stringify(base64.slice(0, 20))}, expected base64`);
  }
  if (bitmap.length !== Math.ceil(array.length / 8)) return createConstantBitmap(rows.count, 1);
  const [present, valid] = [takeBits(bitmap, 0, rows), readValidity(reader, array, rows)].map(({ bits }) =>
    viewAsBytes(bits),
  );
  return new BooleanArray(rows.count, Span.of(present.map((byte, i) => byte | valid[i])));
}

/** Adds the field's own entries, and its name and nullability where they differ from those that `toArrow` would write. */
function describeField(
  field: ArrowField,
  defaultName: string,
  type: Type,
  reader: ValueReader,
): ColumnMetadata | undefined {
  const entries = listUserEntries(field.metadata);
  if ((field.name ?? '') !== defaultName) entries.push([EntryKey.name, field.name ?? '']);
  const isOverridable = field.nullable ? type.kind !== 'never' : !hasValidityBitmap(field.type);
  if (isOverridable && field.nullable !== allowsMissing(type)) entries.push([EntryKey.nullable, `${field.nullable}`]);
  return addEntries(reader.metadata, entries);
}

/**
 * By default a field is nullable if its schema says so or a row is null: some writers disagree with their schema.
 * `defaultName` is the name that `toArrow` derives from the type.
 */
export function createFieldReader(
  context: FieldContext,
  reader: ValueReader,
  defaultName: string,
  nullable = context.field.nullable || hasNulls(reader, context),
): FieldReader {
  const type = wrapType(context, reader.type, nullable);
  const metadata = describeField(context.field, defaultName, type, reader);
  const [mayBeAbsent, mayBeNull] = [hasWrapper(type, 'optional'), hasWrapper(type, 'nullable')];
  if (!mayBeAbsent && !mayBeNull) return { type, metadata, read: reader.readValues };
  return {
    type,
    metadata,
    read(array, rows) {
      try {
        checkBounds(rows, array.length);
        context.budget.add(rows.count);
        if (!mayBeAbsent) return readNullable(reader, array, rows);
        const present = mayBeNull ? readPresence(reader, context, array, rows) : readValidity(reader, array, rows);
        const presentRows = filterSelection(rows, present);
        const values = mayBeNull ? readNullable(reader, array, presentRows) : reader.readValues(array, presentRows);
        return new CanonicalOptionsArray(present, values);
      } catch (error) {
        throw addFieldPath(error, context.path);
      }
    },
  };
}
