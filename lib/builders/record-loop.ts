// A generated loop over the rows of a record, which stores fixed-width fields straight into the arrays of their builders.
// It takes only the common case, and leaves any other row to `StructBuilder.push`, which also creates the errors.

import { CodegenCache } from '../types/codegen-cache.ts';
import type { ConversionError } from '../types/conversion-error.ts';
import { ROW_GROUP_BYTES } from '../types/limits.ts';
import { getIntegerRange, NumericKind } from '../types/numbers.ts';
import type { StructType, Type } from '../types/type.ts';
import { generateFieldRead, generateKeyCheck, type StructBuilder } from './struct.ts';

/** Pushes rows from `start` until one needs the general path or the row group is full. Returns the next row. */
export type RecordLoop = (
  builder: StructBuilder,
  rows: ArrayLike<unknown>,
  start: number,
  end: number,
  errorClass: typeof ConversionError,
) => number;

/** Beyond this, V8 takes too long to optimize the loop. */
const MAX_FIELD_COUNT = 48;

/** Stores `value` at `index` of `array`, or leaves the loop. */
function generateStore(type: Type, array: string): string | undefined {
  const store = (condition: string, element = 'value'): string =>
    `if (!(${condition})) break; ${array}[index] = ${element};`;
  if (type.kind === 'date') return store('value instanceof Date', 'Date.prototype.getTime.call(value)');
  if (type.kind === 'bool') return store('Number(value === true) | Number(value === false)', 'Number(value === true)');
  if (type.kind !== 'number') return undefined;
  if (type.numericKind === NumericKind.float)
    return type.byteWidth === 8 ? store(`typeof value === 'number'`) : undefined;
  if (type.byteWidth === 8) return undefined;
  const { min, max } = getIntegerRange(type);
  return store(
    `typeof value === 'number' && value >= ${min} && value <= ${max} && Math.floor(value) === value && !Object.is(value, -0)`,
  );
}

interface FieldSource {
  /** The name of each local array, and the builder that owns it. */
  readonly arrays: readonly (readonly [name: string, builder: string])[];
  readonly store: string;
}

function generateField(type: Type, index: number): FieldSource {
  const [field, values, flags] = [`field${index}`, `values${index}`, `flags${index}`];
  const store = generateStore(type.kind === 'nullable' ? type.inner : type, values);
  if (!store) return { arrays: [], store: `${field}.push(value);` };
  if (type.kind !== 'nullable') return { arrays: [[values, field]], store };
  // The memory is not zeroed, and any byte other than 0 or 1 would be packed into the bits of other rows.
  const nullStore = type.inner.kind === 'bool' ? ` else ${values}[index] = 0;` : '';
  return {
    arrays: [
      [values, `${field}.slots`],
      [flags, field],
    ],
    store: `${flags}[index] = Number(value !== null); if (value !== null) { ${store} }${nullStore}`,
  };
}

function generateLoop(type: StructType): string {
  const fields = type.types.map(generateField);
  const arrays = fields.flatMap((field) => field.arrays);
  return `(builder, rows, start, end, ConversionError) => {
    const { fields, names, checksKeys, context, fixedBytes } = builder;
    ${fields.map((_, i) => `const field${i} = fields[${i}];`).join('\n')}
    ${arrays.map(([name, owner]) => `const ${name} = ${owner}.array;`).join('\n')}
    const shift = start - builder.length;
    const endIndex = Math.min(end - shift, ${arrays.map(([name]) => `${name}.length`).join()});
    let index = builder.length, rowStartBytes = context.byteLength, value;
    try {
      loop: for (; index < endIndex && rowStartBytes <= ${ROW_GROUP_BYTES}; index++) {
        const row = rows[index + shift];
        if (typeof row !== 'object' || row === null || row.constructor !== Object) break;
        ${generateKeyCheck(type, 'break loop;')}
        context.byteLength = rowStartBytes + fixedBytes;
        ${fields.map(({ store }, i) => `value = ${generateFieldRead(type.names[i])}; ${store}`).join('\n')}
        rowStartBytes = context.byteLength;
      }
    } catch (thrown) {
      if (!(thrown instanceof ConversionError)) throw thrown;
    } finally {
      builder.length = index;
      ${arrays.map(([, owner]) => `${owner}.length = index;`).join('\n')}
      if (context.byteLength !== rowStartBytes) builder.truncate(index);
      context.byteLength = rowStartBytes;
    }
    return index + shift;
  }`;
}

const loops = new CodegenCache<RecordLoop | undefined, StructType>(undefined, generateLoop);

/** Undefined for a type that is not compiled, or that has rest fields or too many others. */
export const getRecordLoop = (type: StructType, expectedRows: number): RecordLoop | undefined =>
  type.rest || type.types.length > MAX_FIELD_COUNT ? undefined : loops.getFunction(type, expectedRows);
