// Casts a column to another type. Every value is checked during the call.

import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import { BuilderContext } from '../builders/array-builder.ts';
import { RowGroupBuilder } from '../builders/row-group-builder.ts';
import { Container } from '../builders/source.ts';
import { castNumericArray, isLosslessCast } from '../compute/cast.ts';
import { createValueConverter } from '../compute/convert-values.ts';
import { toOwnedArray } from '../compute/filter.ts';
import { pruneNulls } from '../compute/prune.ts';
import { findUnsupportedType } from '../schemes/edition-support.ts';
import { getCompressor } from '../schemes/registry.ts';
import { type ColumnDescriptor, withType } from '../serde/descriptor.ts';
import { addRowIndex } from '../types/conversion-error.ts';
import { SizeLimit } from '../types/max-bytes.ts';
import { getArrayElementType, getValueFactory } from '../types/stored-values.ts';
import { getTickLength, getTimeFamily } from '../types/time.ts';
import { getFieldIndex, getPhysicalType, getValueType, isRecord, stripNullable, type Type, t } from '../types/type.ts';
import { type ColumnData, deriveData } from './column-data.ts';
import { countSliceNulls } from './decode.ts';
import { checkDecodedSize, resolveColumnLimit } from './decoded-size.ts';
import { toWholeRowGroup } from './derive.ts';
import { assignOffsets, type RowGroupSlice, type ViewRange } from './slices.ts';
import { createDerivedRowGroup, createRecordView, getFieldView, RowGroupView, widenView } from './view.ts';

const hasNulls = (slice: RowGroupSlice): boolean =>
  pruneNulls(slice.view.chunk) !== 'none' && withScratch(() => countSliceNulls(slice)) > 0;

/** Whether each stored number of `source` means the same in `target`, and is one of its values. */
function isSameScale(source: Type, target: Type): boolean {
  if (source.kind === 'decimal' && target.kind === 'decimal')
    return source.scale === target.scale && source.precision <= target.precision;
  if (getTimeFamily(source) && getTimeFamily(target)) {
    const isInRange = target.kind === 'date32' || !getValueFactory(target);
    return (
      isInRange && getTimeFamily(source) === getTimeFamily(target) && getTickLength(source) === getTickLength(target)
    );
  }
  // Not every number is the time of a Date or of a day, and those of a date32 or a decimal are not its values.
  return source.kind !== 'date32' && source.kind !== 'decimal' && target.kind !== 'time' && !getValueFactory(target);
}

/** Numbers stay compressed, and are converted as they are read. Undefined unless they are numbers, and all fit. */
function castNumbers(slice: RowGroupSlice, type: Type): RowGroupView | undefined {
  const { view } = slice;
  const source = stripNullable(view.type);
  const target = stripNullable(type);
  const from = getPhysicalType(source);
  const to = getPhysicalType(target);
  if (!from || !to || !isSameScale(source, target)) return undefined;
  if ((type === target && source !== view.type && hasNulls(slice)) || !isLosslessCast(slice, from, to))
    return undefined;
  return view.map(type, (array) => castNumericArray(array, type), createDerivedRowGroup(type, view.rowGroup.length));
}

/** The same rows of the same row group, if no value has to be re-encoded. */
function castWithoutCopy(slice: RowGroupSlice, type: Type): RowGroupView | undefined {
  const { view } = slice;
  if (type.name === view.type.name || type.name === t.nullable(view.type).name) {
    return stripNullable(type).name === stripNullable(view.type).name ? widenView(view, type) : undefined;
  }
  const dropsUnusedNullable = stripNullable(view.type).name === type.name && !view.array.countNulls;
  return dropsUnusedNullable ? view.map(type, (array) => array) : castNumbers(slice, type);
}

/** The fallback, through JS values. It also produces the error that names the row of a value that does not fit. */
function castValues(slice: RowGroupSlice, type: Type, limit: SizeLimit): RowGroupView {
  const { view, start, end, offset } = slice;
  const length = end - start;
  checkDecodedSize(view.type, [{ ...slice, offset: 0 }], limit.maxBytes);
  const values = new Array(length);
  const convert = createValueConverter(view.type, type);
  const builder = new RowGroupBuilder(type, new BuilderContext(allocateSpan, 'declared'), offset, length);
  const array = withScratch(() => {
    view.array.readValues(start, end, values, 0);
    try {
      for (const value of values) builder.push(convert(value));
    } catch (thrown) {
      throw addRowIndex(offset + builder.length, thrown);
    }
    const canonical = builder.toCanonical();
    limit.add(canonical.getCanonicalSize());
    return toOwnedArray(canonical, type);
  });
  return new RowGroupView(type, createDerivedRowGroup(type, length), view.chunks, () => array);
}

/** A record of only this field, so that errors name it. */
function wrapInRecord(field: RowGroupSlice, name: string): RowGroupSlice {
  const { view } = field;
  return { ...field, view: createRecordView(t.struct({ [name]: view.type }), view.rowGroup, [view]) };
}

/** A record with the same fields is cast a field at a time, and fields that keep their type are not read. */
function castFields(slice: RowGroupSlice, type: Type, limit: SizeLimit): RowGroupSlice | undefined {
  const source = slice.view.type;
  if (!isRecord(source) || !isRecord(type) || source.names.length !== type.names.length) return undefined;
  if (source.rest || type.rest) return undefined;
  const sourceIndices = type.names.map((name) => getFieldIndex(source, name) ?? -1);
  if (sourceIndices.includes(-1)) return undefined;
  const whole = toWholeRowGroup(slice);
  const fields = sourceIndices.map((sourceIndex, i) => {
    const field = { ...whole, view: getFieldView(whole.view, sourceIndex) };
    const name = type.names[i];
    const fieldType = type.types[i];
    return (
      castWithoutCopy(field, fieldType) ??
      getFieldView(castValues(wrapInRecord(field, name), t.struct({ [name]: fieldType }), limit), 0)
    );
  });
  return { ...whole, view: createRecordView(type, createDerivedRowGroup(type, whole.end), fields) };
}

function castSlice(slice: RowGroupSlice, type: Type, limit: SizeLimit): ViewRange {
  const view = castWithoutCopy(slice, type);
  if (view) return { ...slice, view };
  return (
    castFields(slice, type, limit) ?? { view: castValues(slice, type, limit), start: 0, end: slice.end - slice.start }
  );
}

/** A typed array stays one if it can, and so does the edition if it can express the type. */
function castDescriptor(descriptor: ColumnDescriptor, type: Type): ColumnDescriptor {
  if (type.name === descriptor.type.name) return descriptor;
  const isTypedArray = descriptor.container !== Container.array && getArrayElementType(getValueType(type));
  const edition = findUnsupportedType(type, getCompressor(descriptor)) ? 'latest' : descriptor.edition;
  return { ...withType(descriptor, type), container: isTypedArray ? Container.typedArray : Container.array, edition };
}

/** `maxBytes` limits the values that have to be copied. */
export function castData(data: ColumnData, type: Type, maxBytes: number | undefined): ColumnData {
  const limit = new SizeLimit(resolveColumnLimit(data, maxBytes));
  const slices = assignOffsets(data.slices.map((slice) => castSlice(slice, type, limit)));
  return deriveData(data, slices, castDescriptor(data.descriptor, type));
}
