// Builds the object or the Array of a row from its fields, with generated code for each type that is used often.

import { CodegenCache, listVariables, toStringLiteral } from '../../types/codegen-cache.ts';
import { omitRest, type StructType, type TupleType } from '../../types/type.ts';
import { hasWrapper } from '../../types/type-parts.ts';
import { setKey } from './set-key.ts';

export type ProductType = StructType | TupleType;

/** An array or a decoder. */
interface FieldSource {
  get(index: number): unknown;
}

type AssemblerFactory = (fields: readonly FieldSource[], type: ProductType, set: typeof setKey) => FieldSource['get'];

const createGenericAssembler: AssemblerFactory = (fields, type) => {
  if (type.kind === 'tuple') return (index) => fields.map((field) => field.get(index));
  const names = [...type.names];
  return (index) => {
    const row = {};
    for (let fieldIndex = 0; fieldIndex < names.length; fieldIndex++) {
      const value = fields[fieldIndex].get(index);
      if (value !== undefined) setKey(row, names[fieldIndex], value);
    }
    return row;
  };
};

/** From this many keys on, V8 copies a literal slowly, and takes long to compile the code that fills it. */
const MIN_WIDE_KEYS = 128;
/** From this many keys on, an object is a hash table, which only a literal copies fast. */
const MIN_HASHED_KEYS = 1020;
const STORES_PER_FUNCTION = 32;

/** The fields before the first that may be absent. One literal can create them all. */
function getLeadingNames({ names, types }: StructType): readonly string[] {
  const first = names.findIndex((name, i) => name === '__proto__' || hasWrapper(types[i], 'optional'));
  return first < 0 ? names : names.slice(0, first);
}

function generateStore(name: string, expression: string): string {
  const key = toStringLiteral(name);
  return `if ((value = ${expression}) !== undefined) ${name === '__proto__' ? `set(row, ${key}, value)` : `row[${key}] = value`};`;
}

function generateStructBody(type: StructType): string {
  const entries = getLeadingNames(type).map((name, i) => `${toStringLiteral(name)}: field${i}.get(i)`);
  const stores = type.names.map((name, i) => generateStore(name, `field${i}.get(i)`)).slice(entries.length);
  return `{ const row = { ${entries.join()} }; let value; ${stores.join('\n')} return row; }`;
}

/**
 * Copies a blank row, which small functions fill from values that one loop has read. A wide literal is a hash table, so
 * the blank is a copy of one: that has a hidden class, and is copied as one block.
 */
function generateWideFactory(type: StructType): string {
  const leadingNames = getLeadingNames(type);
  const blank = `{ ${leadingNames.map((name) => `${toStringLiteral(name)}: null`).join()} }`;
  const isHashed = leadingNames.length >= MIN_HASHED_KEYS;
  const stores = type.names.map((name, i) => generateStore(name, `values[${i}]`));
  const fillers: string[] = [];
  while (stores.length > 0) {
    fillers.push(`(row, values, set) => { let value; ${stores.splice(0, STORES_PER_FUNCTION).join('\n')} }`);
  }
  return `(() => {
    const blank = ${isHashed ? 'null' : `{ ...${blank} }`}, fillers = [${fillers.join()}];
    const readFields = (fields, i, values) => { for (let n = 0; n < fields.length; n++) values[n] = fields[n].get(i); };
    return (fields, type, set) => {
      const values = fields.map(() => null);
      return (i) => {
        readFields(fields, i, values);
        const row = ${isHashed ? blank : '{ ...blank }'};
        for (let n = 0; n < fillers.length; n++) fillers[n](row, values, set);
        return row;
      };
    };
  })()`;
}

function generateFactory(type: ProductType): string {
  if (type.kind === 'struct' && type.names.length >= MIN_WIDE_KEYS) return generateWideFactory(type);
  const body =
    type.kind === 'struct' ? generateStructBody(type) : `[${type.types.map((_, i) => `field${i}.get(i)`).join()}]`;
  return `([${listVariables('field', type.types)}], type, set) => (i) => ${body}`;
}

/** Arrays, decoders and the readers of small frames get separate code, so that each call site sees one kind. */
const factories = {
  readers: new CodegenCache(createGenericAssembler, generateFactory),
  arrays: new CodegenCache(createGenericAssembler, generateFactory),
  decoders: new CodegenCache(createGenericAssembler, generateFactory),
};

/** The entries of a struct's rest child become keys of the row itself. */
export function createRowAssembler(
  sourceKind: keyof typeof factories,
  type: ProductType,
  rowCount: number,
  fields: readonly FieldSource[],
): FieldSource['get'] {
  if (type.kind === 'tuple' || !type.rest)
    return factories[sourceKind].getFunction(type, rowCount)(fields, type, setKey);
  const assembleNamedFields = createRowAssembler(sourceKind, omitRest(type), rowCount, fields.slice(0, -1));
  const restChild = fields[fields.length - 1];
  return (index) => {
    const row = assembleNamedFields(index) as Record<string, unknown>;
    const entries = restChild.get(index) as Record<string, unknown> | undefined;
    if (entries) for (const key of Object.keys(entries)) setKey(row, key, entries[key]);
    return row;
  };
}
