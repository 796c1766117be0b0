import { formatValue } from '#platform';
import type { TypedArray } from '../../addon/memory-kernels.ts';
import { withScratch } from '../../addon/scratch.ts';
import type { Steps } from '../../async/steps.ts';
import type { RowGroupBuilder } from '../../builders/row-group-builder.ts';
import { Container, createSource, joinContainers } from '../../builders/source.ts';
import { Column } from '../../column/column.ts';
import type { ColumnData } from '../../column/column-data.ts';
import { narrowToVisibleRows } from '../../column/narrow.ts';
import type { Compressor } from '../../schemes/compressor.ts';
import { checkEditionSupport } from '../../schemes/edition-support.ts';
import type { CompressionSettings } from '../../schemes/levels.ts';
import { type ColumnDescriptor, withType } from '../../serde/descriptor.ts';
import { DictionaryUsage } from '../../serde/dictionary-usage.ts';
import { haveSameValues, joinTypes } from '../../types/join.ts';
import type { DescribedType } from '../../types/metadata.ts';
import { getNumberType } from '../../types/numbers.ts';
import { getArrayElementType } from '../../types/stored-values.ts';
import type { Type } from '../../types/type.ts';
import { getValueType } from '../../types/type-parts.ts';
import { readColumnRows } from '../canonical-values.ts';
import { RowStager } from './row-stager.ts';

export interface ColumnOptions {
  readonly type: Type | undefined;
  readonly rowGroupSize: number;
  readonly settings: CompressionSettings;
  readonly compressor: Compressor;
}

function holdsValuesOf(declared: Type, stored: Type): boolean {
  try {
    return haveSameValues(declared, joinTypes(declared, stored));
  } catch {
    return false;
  }
}

/** A dictionary in the metadata may list values that the rows lack. */
function getUsedMetadata({ descriptor: { type, metadata }, slices }: ColumnData): DescribedType {
  if (!metadata) return { type };
  const usage = new DictionaryUsage();
  for (const { view, start, end } of slices)
    withScratch(() => usage.addArray(view.array.decode(start, end), type, metadata));
  return { type, metadata: usage.removeUnused(metadata, Infinity) };
}

/** The column of a file that is open for append: it turns what `write` takes into row groups, and keeps the descriptor. */
export class AppendedColumn {
  private descriptor: ColumnDescriptor;
  private readonly stager: RowStager;
  private readonly declaredType: Type | undefined;

  constructor(stored: ColumnDescriptor, rowCount: number, { type, rowGroupSize, settings, compressor }: ColumnOptions) {
    if (type && type.name !== stored.type.name && !holdsValuesOf(type, stored.type))
      throw new TypeError(`type is ${type.name}, expected one that holds the file's type, ${stored.type.name}`);
    const checkType = (added: Type): void => checkEditionSupport(added, compressor);
    this.stager = new RowStager(type ?? stored.type, rowCount, { rowGroupSize, isTypeDeclared: !!type, checkType });
    checkType(this.stager.type);
    this.descriptor = { ...stored, ...settings };
    this.declaredType = type;
  }

  /** For a row group that `add` or `endRowGroup` gave, or by default for all rows. */
  getDescriptor(type = this.stager.type): ColumnDescriptor {
    const { descriptor } = this;
    const container = getArrayElementType(getValueType(type)) ? descriptor.container : Container.array;
    const adapted = { ...withType(descriptor, type), container };
    if (type === this.stager.type) this.descriptor = adapted;
    return adapted;
  }

  /** Adds all of `values`, or throws and changes nothing. Returns the row groups that are now full. */
  *add(values: unknown): Steps<RowGroupBuilder[]> {
    const { stager } = this;
    const { rowCount } = stager;
    const data = values instanceof Column ? narrowToVisibleRows(Column.getData(values)) : undefined;
    const container = data?.descriptor.container ?? this.getContainer(values);
    const described = data && rowCount === 0 ? getUsedMetadata(data) : undefined;
    const rowGroups = yield* stager.runTransaction(
      data ? this.addColumn(new Column(data)) : this.addArray(values as unknown[]),
    );
    if (stager.rowCount === rowCount) return rowGroups;
    this.descriptor = {
      ...this.descriptor,
      ...(described?.metadata && described),
      container: rowCount === 0 ? container : joinContainers(this.descriptor.container, container),
    };
    return rowGroups;
  }

  endRowGroup(): Steps<RowGroupBuilder[]> {
    return this.stager.runTransaction(this.stager.endRowGroup());
  }

  private getContainer(values: unknown): Container {
    if (Array.isArray(values)) return Container.array;
    if (getNumberType(values)) return createSource(values, this.declaredType, undefined).container;
    throw new TypeError(`write takes an Array of rows, a typed array or a Column, not ${formatValue(values)}`);
  }

  private *addArray(rows: readonly unknown[] | TypedArray): Steps {
    const element = getNumberType(rows);
    const isStoredElement = element === getArrayElementType(getValueType(this.stager.type));
    if (element && rows.length > 0 && !this.declaredType && !isStoredElement) yield* this.stager.addType(element);
    yield* this.stager.addRows(rows);
  }

  private *addColumn(column: Column): Steps {
    const { stager } = this;
    if (!this.declaredType && column.length > 0) yield* stager.addType(column.type);
    for (const { start, end, offset } of Column.getData(column).slices) {
      const rows = column.slice(offset, offset + end - start);
      yield* stager.addRows(
        rows.type.kind === 'number' ? rows.decode() : yield* readColumnRows(rows, stager.type, stager.rowCount),
      );
    }
  }
}
