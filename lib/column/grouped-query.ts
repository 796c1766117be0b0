// Validates the keys and the aggregates of a query, and runs it over the rows of any number of columns.
import { formatValue } from '#platform';
import { Container } from '../builders/source.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { AGGREGATE_NAMES, type AggregateName, FieldAccumulators } from '../query/aggregates.ts';
import { type AggregateRequest, Aggregation, type KeyInput } from '../query/aggregation.ts';
import { BucketKeyTable } from '../query/number-keys.ts';
import { createKeyTable } from '../query/row-ids.ts';
import { withMetadata } from '../serde/descriptor.ts';
import { joinTypes } from '../types/join.ts';
import { isKeyed } from '../types/js-type.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { checkMaxBytes } from '../types/max-bytes.ts';
import { type ColumnMetadata, createMetadata } from '../types/metadata.ts';
import { NumericKind } from '../types/numbers.ts';
import { readOptions } from '../types/options.ts';
import { DAY_MS } from '../types/time.ts';
import { createStruct, getPhysicalType, getValueType, type StructType, type Type, t } from '../types/type.ts';
import { type ColumnData, deriveData } from './column-data.ts';
import { resolveColumnLimit } from './decoded-size.ts';
import { describeField, type FieldPath, type Projection, projectPath, toPath } from './fields.ts';
import { assignOffsets, type RowGroupSlice, type ViewRange } from './slices.ts';
import { createDerivedRowGroup, createRecordView, RowGroupView, widenView } from './view.ts';

/** A path with no names is the row itself. */
export interface ParsedKey {
  readonly path: readonly string[];
  readonly interval?: number | bigint;
}

export function parseGroupKeys(keys: unknown): ParsedKey[] {
  return [keys].flat().map((key) => {
    if (typeof key === 'string') return { path: [key] };
    const options = (key ?? null) as { field: FieldPath; interval: number };
    const { field, interval } = readOptions('a key of groupBy', options, ['field', 'interval']);
    return { path: toPath(field as FieldPath), interval };
  });
}

export interface ParsedAggregate {
  readonly outputName: string;
  readonly name: AggregateName;
  readonly path?: readonly string[];
  readonly fraction?: number;
}

function parseAggregate(outputName: string, aggregate: unknown): ParsedAggregate {
  const [name, field, fraction] = Array.isArray(aggregate) ? aggregate : [];
  const length = name === 'quantile' ? 3 : name === 'count' && field === undefined ? 1 : 2;
  if (AGGREGATE_NAMES.includes(name) && (aggregate as unknown[]).length === length)
    return { outputName, name, path: length > 1 ? toPath(field) : undefined, fraction };
  throw new TypeError(
    `The aggregate ${formatValue(outputName)} is ${formatValue(aggregate)}, expected ['count'], ['quantile', field, fraction], or [name, field] with a name among ${AGGREGATE_NAMES.slice(0, -1).join(', ')}`,
  );
}

export function parseAggregates(aggregates: unknown): ParsedAggregate[] {
  if (isKeyed(aggregates))
    return Object.entries(aggregates).map(([name, aggregate]) => parseAggregate(name, aggregate));
  throw new TypeError(`aggregate takes an object such as { total: ['sum', 'bytes'] }, not ${formatValue(aggregates)}`);
}

/** `interval` in the stored numbers of `type`. */
function toStoredInterval(interval: unknown, type: Type, description: string): number | bigint {
  const physicalType = type.kind === 'decimal' ? undefined : getPhysicalType(type);
  if (!physicalType) throw new TypeError(`${description} has the type ${type.name}, which takes no interval`);
  const isFloat = physicalType.numericKind === NumericKind.float && type.kind !== 'date';
  const step = type.kind === 'date32' ? DAY_MS : 1;
  const number = typeof interval === 'number' || typeof interval === 'bigint' ? Number(interval) : Number.NaN;
  if (number > 0 && (isFloat ? number < Infinity : number < 2 ** 63 && number % step === 0))
    return physicalType.numericKind === NumericKind.float ? number : BigInt(interval as number) / BigInt(step);
  const expected = isFloat ? 'number' : step > 1 ? `multiple of ${step} milliseconds` : 'integer';
  throw new (Number.isNaN(number) ? TypeError : RangeError)(
    `The interval is ${formatValue(interval)}, expected a positive ${expected}`,
  );
}

function createKey(rowType: Type, { path, interval }: ParsedKey): KeyInput & { field: Projection } {
  const description = describeField(path);
  let field = projectPath(rowType, path);
  let valueType = getValueType(field.type);
  if (interval === undefined || valueType.kind === 'never')
    return { field, type: field.type, table: createKeyTable(field.type, description) };
  if (valueType === t.f16 || valueType === t.f32) {
    const { projectView } = field;
    const type = joinTypes(field.type, t.f64);
    [field, valueType] = [{ type, projectView: (view) => widenView(projectView(view), type) }, t.f64];
  }
  const storedInterval = toStoredInterval(interval, valueType, description);
  return { field, type: field.type, table: new BucketKeyTable(valueType, storedInterval, description) };
}

/** A key that has the values of its field has that field's metadata, so that a UUID stays one. */
function describeKeys(keys: readonly ParsedKey[], metadata: ColumnMetadata | undefined): ColumnMetadata | undefined {
  const children = keys
    .filter(({ interval }) => interval === undefined)
    .map(({ path }) => [path.join('.'), path.reduce((parent, name) => parent?.children.get(name), metadata)] as const);
  return createMetadata([], children);
}

export class GroupedQuery {
  /** The top-level fields that the rows must have. */
  readonly fieldNames: readonly string[];
  private readonly resultType: StructType;
  private readonly parsedKeys: readonly ParsedKey[];
  private readonly keys: readonly Projection[];
  private readonly fields: Projection[] = [];
  private readonly aggregation: Aggregation;
  private readonly maxBytes: number;

  constructor(rowType: Type, keys: readonly ParsedKey[], aggregates: readonly ParsedAggregate[], maxBytes: number) {
    const keyInputs = keys.map((key) => createKey(rowType, key));
    const accumulators = new Map<string, FieldAccumulators>();
    const getAccumulators = (path: readonly string[]): FieldAccumulators =>
      accumulators.getOrInsertComputed(JSON.stringify(path), () => {
        const field = projectPath(rowType, path);
        this.fields.push(field);
        return new FieldAccumulators(field.type, describeField(path));
      });
    const requests = aggregates.map(
      ({ name, path, fraction }): AggregateRequest => ({
        name,
        field: path && getAccumulators(path),
        fraction: fraction as number,
      }),
    );
    this.parsedKeys = keys;
    this.keys = keyInputs.map(({ field }) => field);
    this.aggregation = new Aggregation(keyInputs, [...accumulators.values()], requests);
    this.fieldNames = [...new Set([...keys, ...aggregates].flatMap(({ path }) => path?.slice(0, 1) ?? []))];
    const names = [...keys.map(({ path }) => path.join('.')), ...aggregates.map(({ outputName }) => outputName)];
    const duplicate = names.find((name, index) => names.indexOf(name) < index);
    if (duplicate !== undefined)
      throw new TypeError(`The result would have two fields named ${formatValue(duplicate)}`);
    if (names.length === 0) throw new TypeError('A query needs at least one key or aggregate');
    this.resultType = createStruct(names, this.aggregation.resultTypes);
    this.maxBytes = maxBytes;
  }

  /** The slices have the row type that the query was created for. */
  addSlices(slices: readonly RowGroupSlice[]): void {
    const { aggregation, maxBytes } = this;
    for (const { view, start, end } of slices) {
      const getArrays = (fields: readonly Projection[]): LogicalArray[] =>
        fields.map((field) => field.projectView(view).array);
      aggregation.addRows(getArrays(this.keys), getArrays(this.fields), start, end);
      checkMaxBytes(aggregation.byteLength, maxBytes);
    }
  }

  /** The result compresses with the settings of `source`, and inherits its size limit. */
  finish(source: ColumnData): ColumnData {
    const { aggregation, resultType: type } = this;
    const groups = aggregation.listGroups();
    const ranges: ViewRange[] = [];
    for (let start = 0; start < groups.length; start += ROW_GROUP_ROWS) {
      const arrays = aggregation.readResults(groups.subarray(start, start + ROW_GROUP_ROWS));
      const rowGroup = createDerivedRowGroup(type, arrays[0].length);
      const fields = arrays.map((array, i) => new RowGroupView(type.types[i], rowGroup, [], () => array));
      ranges.push({ view: createRecordView(type, rowGroup, fields), start: 0, end: rowGroup.length });
    }
    const { edition, level } = source.descriptor;
    const descriptor = {
      type,
      container: Container.array,
      edition: edition === 'gpu' ? 'latest' : edition,
      level,
    } as const;
    const metadata = describeKeys(this.parsedKeys, source.descriptor.metadata);
    return deriveData(source, assignOffsets(ranges), withMetadata(descriptor, metadata));
  }
}

/** Runs a query over one column. */
export function aggregateData(
  data: ColumnData,
  keys: readonly ParsedKey[],
  aggregates: readonly ParsedAggregate[],
  maxBytes: number | undefined,
): ColumnData {
  const query = new GroupedQuery(data.descriptor.type, keys, aggregates, resolveColumnLimit(data, maxBytes));
  query.addSlices(data.slices);
  return query.finish(data);
}
