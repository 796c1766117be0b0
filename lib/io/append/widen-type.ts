// A stored type says more than inference can: that a bigint is a timestamp, or a number an i32. So only the parts that
// the new values do not fit are inferred.

import { createChunkAllocator } from '../../addon/allocate.ts';
import { StepSizer, type Steps } from '../../async/steps.ts';
import { BuilderContext } from '../../builders/array-builder.ts';
import { RowGroupBuilder } from '../../builders/row-group-builder.ts';
import { MAX_DENSE_KEY_COUNT, Shape } from '../../builders/shape.ts';
import { convertsTimes } from '../../compute/convert-values.ts';
import { addPathSegment, addRowIndex, ConversionError, SchemaMismatch } from '../../types/conversion-error.ts';
import { joinTypes } from '../../types/join.ts';
import { getJsTypeOfValue, JsType } from '../../types/js-type.ts';
import { MAX_FIELDS } from '../../types/limits.ts';
import {
  createStruct,
  getValueType,
  hasWrapper,
  never,
  omitRest,
  type StructType,
  type Type,
  t,
} from '../../types/type.ts';

type Row = Record<string, unknown>;

/** Throws a ConversionError if no type holds both, or if readers would have to convert instants that may not fit. */
export function joinStoredType(stored: Type, added: Type): Type {
  let joined: Type;
  try {
    joined = joinTypes(stored, added);
  } catch (error) {
    throw new ConversionError((error as Error).message);
  }
  if (!convertsTimes(stored, joined)) return joined;
  throw new ConversionError(
    `append cannot change the unit of ${stored.name} to that of ${added.name} in a write; create the writer with the finer unit in its type`,
  );
}

function* findMismatches(type: Type, values: readonly unknown[]): Steps<readonly unknown[]> {
  if (type.kind === 'never') return values;
  const mismatches: unknown[] = [];
  const builder = new RowGroupBuilder(type, new BuilderContext(createChunkAllocator(), 'sampled'), 0, values.length, 1);
  yield* new StepSizer().forEachRange(0, values.length, (start, end) => {
    for (let index = start; index < end;) {
      try {
        index += builder.clear().pushRows(values, index, end).length;
      } catch (error) {
        if (!(error instanceof SchemaMismatch)) throw error;
        mismatches.push(values[index + error.row]);
        index += error.row + 1;
      }
    }
  });
  return mismatches;
}

function* inferValues(values: readonly unknown[]): Steps<Type> {
  const shape = new Shape();
  yield* new StepSizer().forEachRow(values.length, (index) => shape.addValue(values[index], 0));
  return shape.resolveType();
}

function* widenField(type: Type, name: string, rows: readonly Row[]): Steps<Type> {
  try {
    return yield* widenType(
      type,
      rows.map((row) => (Object.hasOwn(row, name) ? row[name] : undefined)),
    );
  } catch (thrown) {
    throw addPathSegment(name, thrown);
  }
}

const getDefinedValues = (rows: readonly Row[]): unknown[] =>
  rows.flatMap((row) => Object.values(row)).filter((value) => value !== undefined);

/** Every row group has a column chunk for each field, so beyond some optional fields new keys become rest fields. */
function* widenStruct(type: StructType, rows: readonly Row[]): Steps<Type> {
  const { names, types: storedTypes } = omitRest(type);
  const types: Type[] = [];
  for (const [index, name] of names.entries()) types.push(yield* widenField(storedTypes[index], name, rows));
  const extras = rows.map((row) =>
    Object.fromEntries(Object.entries(row).filter(([key]) => !Object.hasOwn(type.fields, key))),
  );
  const added = type.rest ? undefined : yield* inferValues(extras);
  const optionalCount = storedTypes.filter(({ kind }) => kind === 'optional').length;
  if (added?.kind === 'struct' && !added.rest) {
    const hasRoom = optionalCount < MAX_DENSE_KEY_COUNT && names.length + added.names.length < MAX_FIELDS;
    if (hasRoom || added.names.length === 0)
      return createStruct([...names, ...added.names], [...types, ...added.types.map((field) => t.optional(field))]);
  }
  return createStruct(names, types, yield* widenType(type.rest ?? never, getDefinedValues(extras)));
}

/** `values` are neither null nor undefined. */
function* widenValueType(type: Type, values: readonly unknown[]): Steps<Type> {
  if (values.length === 0) return type;
  const areAll = (jsType: JsType): boolean => values.every((value) => getJsTypeOfValue(value) === jsType);
  if (type.kind === 'struct' && areAll(JsType.object)) return yield* widenStruct(type, values as Row[]);
  if (type.kind === 'map' && areAll(JsType.object))
    return t.map(yield* widenType(type.inner, getDefinedValues(values as Row[])));
  if (type.kind === 'list' && !type.jsClass && type.size === undefined && areAll(JsType.array))
    return t.list(
      yield* widenType(
        type.inner,
        values.flatMap((items) => Array.from(items as unknown[])),
      ),
    );
  return joinStoredType(type, yield* inferValues(values));
}

/** As `widenType`, but an error names the first row that does not fit. `rows[0]` has the index `firstRow`. */
export function* widenToRows(type: Type, rows: readonly unknown[], firstRow: number): Steps<Type> {
  try {
    return yield* widenType(type, rows);
  } catch (thrown) {
    if (!(thrown instanceof ConversionError) || rows.length === 1) throw addRowIndex(firstRow, thrown);
  }
  const middle = rows.length >>> 1;
  const widened = yield* widenToRows(type, rows.slice(0, middle), firstRow);
  return yield* widenToRows(widened, rows.slice(middle), firstRow + middle);
}

/** A type that holds `values` and those of `type`. Throws a ConversionError if there is none. */
export function* widenType(type: Type, values: readonly unknown[]): Steps<Type> {
  const mismatches = yield* findMismatches(type, values);
  if (mismatches.length === 0) return type;
  const presentValues = mismatches.filter((value) => value !== null && value !== undefined);
  const valueType = yield* widenValueType(getValueType(type), presentValues);
  const nullable = hasWrapper(type, 'nullable') || mismatches.includes(null) ? t.nullable(valueType) : valueType;
  return hasWrapper(type, 'optional') || mismatches.includes(undefined) ? t.optional(nullable) : nullable;
}
