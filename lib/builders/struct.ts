import { CodegenCache, listVariables, toStringLiteral } from '../types/codegen-cache.ts';
import { addPathSegment, createTypeMismatch } from '../types/conversion-error.ts';
import { getJsTypeOfValue, isKeyed, isPlainObject, JsType } from '../types/js-type.ts';
import { getFieldIndices, omitRest, type StructType } from '../types/type.ts';
import { hasWrapper } from '../types/type-parts.ts';
import type { ArrayBuilder, BuilderContext } from './array-builder.ts';
import { FieldsBuilder } from './containers.ts';
import { rejectUnknownKey } from './tagged.ts';

export type Row = Record<string, unknown>;
type PushMethods = Pick<ArrayBuilder, 'push' | 'pushAll'>;

/** A row that lacks a key such as `constructor` still seems to have it. */
const isInherited = (name: string): boolean => name in Object.prototype;

export function checkStructRow({ allowsConversion }: BuilderContext, value: unknown): Row {
  if (typeof value === 'object' && value?.constructor === Object) return value as Row;
  const fits = allowsConversion
    ? isKeyed(value)
    : getJsTypeOfValue(value) === JsType.object && isPlainObject(value as Row);
  if (!fits) throw createTypeMismatch('an object', value);
  return value as Row;
}

const { hasOwnProperty: hasOwnKey } = Object.prototype;

/** In a `for in` loop, V8 reads a property quickly whatever the object's shape. */
export function hasRestEntries(fieldIndices: ReadonlyMap<string, number>, row: Row): boolean {
  for (const key in row) if (hasOwnKey.call(row, key) && !fieldIndices.has(key) && row[key] !== undefined) return true;
  return false;
}

/** Whether the keys of `row` are a subsequence of `names`. */
function hasOrderedKeys(row: Row, names: readonly string[]): boolean {
  let next = 0;
  for (const key in row) {
    while (next < names.length && names[next] !== key) next++;
    if (next++ >= names.length) return false;
  }
  return true;
}

function createGenericPushMethods(builder: StructBuilder): PushMethods {
  const { fields, names, checksKeys, hasRest } = builder;
  const mustOwn = names.map(isInherited);
  const push = (value: unknown): void => {
    const row = builder.checkRow(value);
    if (checksKeys && !hasOrderedKeys(row, names)) builder.checkKeys(row);
    try {
      for (let i = 0; i < names.length; i++) {
        fields[i].push(mustOwn[i] && !Object.hasOwn(row, names[i]) ? undefined : row[names[i]]);
      }
      if (hasRest) builder.pushRest(row);
    } catch (thrown) {
      throw builder.addFieldToPath(thrown);
    }
    builder.length++;
  };
  return {
    push,
    pushAll(rows, start, end) {
      for (let i = start; i < end; i++) push(rows[i]);
    },
  };
}

export const generateFieldRead = (name: string): string =>
  `${isInherited(name) ? `!Object.hasOwn(row, ${toStringLiteral(name)}) ? undefined : ` : ''}row[${toStringLiteral(name)}]`;

/** As `hasOrderedKeys`. Where no field is optional, each key must simply be the next name. */
export function generateKeyCheck({ names, types }: StructType, onMismatch: string): string {
  const isMismatch = types.some((field) => hasWrapper(field, 'optional'))
    ? `while (next < ${names.length} && names[next] !== key) next++; if (next++ >= ${names.length})`
    : 'if (names[next++] !== key)';
  return `if (checksKeys) { let next = 0; for (const key in row) { ${isMismatch} { ${onMismatch} } } }`;
}

/** The same steps, with each check's common case first and each field by name. */
function generatePushSource(type: StructType): string {
  const { names } = omitRest(type);
  return `(builder) => {
    const { fields: [${listVariables('field', names)}], names, checksKeys } = builder;
    const push = (row) => {
      if (typeof row !== 'object' || row === null || row.constructor !== Object) builder.checkRow(row);
      ${generateKeyCheck(type, 'builder.checkKeys(row); break;')}
      try {
        ${names.map((name, i) => `field${i}.push(${generateFieldRead(name)});`).join('\n')}
        ${type.rest ? 'builder.pushRest(row);' : ''}
      } catch (thrown) {
        throw builder.addFieldToPath(thrown);
      }
      builder.length++;
    };
    return { push, pushAll(rows, start, end) { for (let i = start; i < end; i++) push(rows[i]); } };
  }`;
}

const pushFactories = new CodegenCache(createGenericPushMethods, generatePushSource);

export class StructBuilder extends FieldsBuilder {
  readonly names: readonly string[];
  readonly checksKeys: boolean;
  readonly hasRest: boolean;
  readonly push: ArrayBuilder['push'];
  readonly context: BuilderContext;
  readonly type: StructType;
  private readonly fieldIndices: ReadonlyMap<string, number> | undefined;

  constructor(context: BuilderContext, expectedRows: number, fields: readonly ArrayBuilder[], type: StructType) {
    super(fields);
    this.context = context;
    this.type = type;
    // V8 reads a frozen array more slowly.
    this.names = [...omitRest(type).names];
    this.hasRest = type.rest !== undefined;
    this.fieldIndices = type.rest && getFieldIndices(type);
    this.checksKeys = context.origin !== 'inferred' && !this.hasRest;
    const { push, pushAll } = pushFactories.getFunction(type, expectedRows)(this);
    this.push = push;
    this.pushAll = pushAll;
  }

  checkRow(value: unknown): Row {
    return checkStructRow(this.context, value);
  }

  /** For a row whose keys are not in the order of the fields. */
  checkKeys(row: Row): void {
    for (const key in row) if (!Object.hasOwn(this.type.fields, key)) rejectUnknownKey(row, key);
  }

  pushRest(row: Row): void {
    this.fields[this.names.length].push(
      hasRestEntries(this.fieldIndices as ReadonlyMap<string, number>, row) ? row : undefined,
    );
  }

  /** The error of a rest field already has its key in the path. */
  addFieldToPath(thrown: unknown): unknown {
    const fieldIndex = this.findFailedFieldIndex();
    return fieldIndex === this.names.length ? thrown : addPathSegment(this.names[fieldIndex], thrown);
  }
}
