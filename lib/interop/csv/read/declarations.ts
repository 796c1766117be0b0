// Resolves the option `type` to a declared type for each column.
import { formatValue } from '#platform';
import { numberTypes } from '../../../types/numbers.ts';
import { isType, type StructType, stripNullable, type TimeUnit, type Type, t } from '../../../types/type.ts';
import { InvalidOptionError, quoteExcerpt } from '../../text/messages.ts';

/** A type made with `t`, or its name as the command takes it, such as `'f64'`. */
type DeclaredType = Type | string;

/** A type for all other columns, a string `'column=type'`, or types by column name. */
type Declaration = DeclaredType | { readonly [column: string]: DeclaredType };

/** A struct is the exact type of the rows. In an Array, a later declaration replaces an earlier one. */
export type CsvTypes = Declaration | readonly Declaration[];

const SIMPLE_TYPES: readonly Type[] = [...Object.values(numberTypes), t.bool, t.string, t.date, t.date32];
const PARAMETERIZED_KINDS: readonly string[] = ['decimal', 'time', 'duration', 'timestamp'];
const PARAMETERIZED_NAMES = 'decimal(precision,scale), time(unit), duration(unit) or timestamp(unit[,zone])';

/** Types are frozen, which tells one from the declarations of two columns that are named `kind` and `name`. */
const isTypeObject = (value: unknown): value is Type => isType(value) && Object.isFrozen(value);

export const isRowType = (types: CsvTypes | undefined): types is StructType =>
  isTypeObject(types) && types.kind === 'struct';

/** Returns undefined for an unknown name. The constructors check the parameters. */
function createType(name: string): Type | undefined {
  const [, precision, scale = 0] = /^decimal\( *(\d+) *(?:, *(-?\d+) *)?\)$/i.exec(name) ?? [];
  if (precision) return t.decimal(Number(precision), Number(scale));
  const [, kind, unit = 'us', zone] =
    /^(time|duration|timestamp)(?:\( *(\w+) *(?:, *"?([^" ]+)"? *)?\))?$/i.exec(name) ?? [];
  const lowerKind = kind?.toLowerCase() as 'time' | 'duration' | 'timestamp' | undefined;
  if (lowerKind === 'timestamp') return t.timestamp(unit.toLowerCase() as TimeUnit, zone);
  if (lowerKind && !zone) return t[lowerKind](unit.toLowerCase() as TimeUnit);
  return SIMPLE_TYPES.find((simple) => simple.name === name.toLowerCase());
}

function parseTypeName(name: string): Type {
  let advice = `use ${SIMPLE_TYPES.map((simple) => simple.name).join(', ')}, ${PARAMETERIZED_NAMES}`;
  try {
    const type = createType(name);
    if (type) return type;
  } catch (error) {
    advice = (error as Error).message.replace(/^The\b/, 'the');
  }
  throw new InvalidOptionError(`there is no type ${quoteExcerpt(name)}; ${advice}`);
}

function resolveType(declared: unknown, columnName: string | undefined): Type {
  if (typeof declared === 'string') return parseTypeName(declared);
  if (!isType(declared)) {
    throw new TypeError(`The type of a column must be a type made with t, or its name, not ${formatValue(declared)}`);
  }
  const { kind } = stripNullable(declared);
  if (PARAMETERIZED_KINDS.includes(kind) || SIMPLE_TYPES.some((simple) => simple.kind === kind)) return declared;
  const subject = columnName === undefined ? 'a CSV column' : `the CSV column ${quoteExcerpt(columnName)}`;
  throw new InvalidOptionError(`${subject} cannot have the type ${declared.name}`);
}

/** Pairs of a column name, or undefined for all other columns, and a declared type. */
function listEntries(declaration: Declaration): (readonly [string | undefined, unknown])[] {
  if (isRowType(declaration)) return Object.entries(declaration.fields);
  if (typeof declaration === 'string' && declaration.includes('=')) {
    const separatorIndex = declaration.lastIndexOf('=');
    return [[declaration.slice(0, separatorIndex), declaration.slice(separatorIndex + 1)]];
  }
  const isByName = typeof declaration === 'object' && declaration !== null && !isTypeObject(declaration);
  return isByName ? Object.entries(declaration) : [[undefined, declaration]];
}

/** Returns an entry for each of `names`, which is undefined if that column's type is to be inferred. */
export function resolveDeclarations(types: CsvTypes, names: readonly string[]): (Type | undefined)[] {
  const entries = ([types].flat() as Declaration[]).flatMap(listEntries);
  const declared = new Map(entries.map(([name, type]) => [name, resolveType(type, name)]));
  const nameSet = new Set(names);
  const unknownName = declared.keys().find((name) => name !== undefined && !nameSet.has(name));
  if (unknownName !== undefined) {
    throw new InvalidOptionError(
      `there is no column ${quoteExcerpt(unknownName)}; the columns are ${names.map(quoteExcerpt).join(', ')}`,
    );
  }
  const undeclaredName = isRowType(types) ? names.find((name) => !declared.has(name)) : undefined;
  if (undeclaredName !== undefined) {
    throw new InvalidOptionError(
      `the struct has no field for the column ${quoteExcerpt(undeclaredName)}; to declare only some columns, pass an object of types`,
    );
  }
  return names.map((name) => declared.get(name) ?? declared.get(undefined));
}
