// Converts logical and canonical arrays to Vortex arrays. Every `type` is a result of `toExportType`, and every method
// may allocate scratch memory.

import { allocateSpan } from '../../../addon/allocate.ts';
import { numericKernels } from '../../../addon/numeric-kernels.ts';
import { scratch } from '../../../addon/scratch.ts';
import type { Span } from '../../../addon/span.ts';
import { getValueBytes, getValueLengths } from '../../../arrays/binary.ts';
import {
  type BinaryArray,
  type BooleanArray,
  type CanonicalArray,
  type CanonicalListArray,
  CanonicalMaskedArray,
  type CanonicalStructArray,
} from '../../../arrays/canonical.ts';
import { countTrue, getSlotValues, getValidity, hasValidity } from '../../../arrays/nulls.ts';
import type { PrimitiveArray } from '../../../arrays/physical-array.ts';
import type { LogicalArray } from '../../../encodings/logical-array.ts';
import { type MaskedArray, masked } from '../../../encodings/masked.ts';
import { type ListArray, list } from '../../../encodings/nested/list.ts';
import { type StructArray, struct } from '../../../encodings/nested/struct.ts';
import { NumericArray } from '../../../encodings/numeric.ts';
import { textDictionary } from '../../../encodings/text/dictionary.ts';
import { fsst } from '../../../encodings/text/fsst.ts';
import type { TextArray } from '../../../encodings/text/text-array.ts';
import { varbin } from '../../../encodings/text/varbin.ts';
import { fillNullSlots } from '../../../schemes/nested/nulls.ts';
import { allocateBitmap } from '../../../types/bitmaps.ts';
import { type NumberType, numberTypes, viewAsTypedArray } from '../../../types/numbers.ts';
import { getItemType, getStorageType, type ListType, type MapType, type Type, t } from '../../../types/type.ts';
import { getChildTypes, getPhysicalType, hasNullSlots, stripNullable } from '../../../types/type-parts.ts';
import { encodeDecimals, fitsOneLimb } from '../../decimals.ts';
import {
  checkItemSlotCount,
  checkNestedSizes,
  containsFixedSize,
  expandFixedSizeBytes,
  expandItems,
  findFilledSlots,
} from '../../fixed-sizes.ts';
import { resizeSignedIntegers } from '../../integers.ts';
import { isExportableMap } from '../../map-keys.ts';
import { getTimeStorageType, UUID_BYTES } from '../format/dtype.ts';
import { encodeMessage } from '../format/protobuf.ts';
import { encodeBool, NULL_SCALAR } from '../format/scalar.ts';
import { UUID_TYPE } from './dtype.ts';
import {
  createConstantNode,
  createNode,
  type ExportNode,
  type ExportTable,
  exportByEncoding,
  getPTypeCode,
  type OptionalNode,
  U32_CODE,
} from './node.ts';
import { PhysicalExporter } from './physical.ts';
import { compressText, exportText } from './text.ts';

const { u32, i32, i64, f64 } = numberTypes;

const WIDE_DECIMAL_ALIGNMENT = 16;

function exportBooleans(canonical: BooleanArray): ExportNode {
  const { length, bits } = canonical;
  const trueCount = countTrue(canonical);
  if (trueCount === 0 || trueCount === length) return createConstantNode(encodeBool(trueCount > 0));
  const copy = allocateBitmap(length, allocateSpan);
  numericKernels.copyBits(0, length, bits.array, bits.byteOffset, copy.array, copy.byteOffset);
  return createNode('vortex.bool', [], [copy]);
}

const applyValidity = (values: ExportNode, validity: OptionalNode): ExportNode =>
  validity ? createNode('vortex.masked', [], [], values, validity) : values;

function createNumericNode(type: Type, values: ExportNode, validity: OptionalNode): ExportNode {
  const storage = applyValidity(values, validity);
  if (type.kind === 'decimal')
    return createNode('vortex.decimal_byte_parts', encodeMessage(getPTypeCode(i64)), [], storage);
  return type.kind === 'number' || type.kind === 'duration' ? storage : createNode('vortex.ext', [], [], storage);
}

/** Whether Vortex stores other numbers for this type than lanepack does. */
const needsConversion = (type: Type): boolean =>
  type.kind === 'date' || (type.kind === 'time' && getTimeStorageType(type.unit) === i32);

const hasFixedSize = (type: Type): boolean => 'size' in type && type.size !== undefined;

/** Uncompressed, because no frozen edition has an encoding for integers of more than 64 bits. */
function exportWideDecimals(limbs: CanonicalStructArray, validity: OptionalNode): ExportNode {
  const byteWidth = 8 * limbs.fields.length;
  const bytes = allocateSpan(1, byteWidth * limbs.length);
  encodeDecimals(limbs, { byteWidth }, bytes);
  const metadata = encodeMessage(Math.log2(byteWidth));
  return { ...createNode('vortex.decimal', metadata, [bytes], validity), alignment: WIDE_DECIMAL_ALIGNMENT };
}

const createListNode = (itemCount: number, ...children: OptionalNode[]): ExportNode =>
  createNode('vortex.list', encodeMessage(itemCount, U32_CODE), [], ...children);

const exportTextArray = (array: TextArray, _: Type, { physical }: LogicalExporter, validity: OptionalNode) =>
  applyValidity(exportText(array, physical), validity);

const LOGICAL_EXPORTERS: ExportTable<[type: Type, exporter: LogicalExporter, validity: OptionalNode]> = {
  [varbin.id]: exportTextArray,
  [textDictionary.id]: exportTextArray,
  [fsst.id]: exportTextArray,

  // The slot of a null holds empty fillers, whatever size their type has.
  [masked.id]: ({ values, validity, length }: MaskedArray, type, exporter, parentValidity) =>
    parentValidity || containsFixedSize(type)
      ? undefined
      : exporter.exportArray(values, type, exportBooleans(validity.decode(0, length))),

  [struct.id]({ fields }: StructArray, type, exporter, validity) {
    if (getStorageType(type) !== type) return undefined;
    const children = getChildTypes(type).map((fieldType, i) => exporter.exportArray(fields[i], fieldType));
    return createNode('vortex.struct', [], [], validity, ...children);
  },

  [list.id]({ items, offsets }: ListArray, type, exporter, validity) {
    if (type.kind !== 'list' || isExportableMap(type) || items.length === 0) return undefined;
    const children = [exporter.exportArray(items, type.inner), exporter.physical.exportArray(offsets, u32)];
    return createListNode(items.length, ...children, validity);
  },
};

/** Converts the f64 times of Dates to i64. */
function toIntegerMilliseconds(times: Span): Span {
  const out = scratch.allocate(8, times.length);
  times.writeTo(out.array, out.byteOffset);
  const halves = viewAsTypedArray(out.reinterpret(4, 2 * out.length), i32);
  const doubles = viewAsTypedArray(out, f64);
  for (let i = 0; i < doubles.length; i++) {
    const time = doubles[i];
    if (!Number.isInteger(time)) throw new RangeError('Vortex cannot hold an invalid Date');
    halves[2 * i] = time;
    halves[2 * i + 1] = Math.floor(time / 2 ** 32);
  }
  return out;
}

export class LogicalExporter {
  readonly physical: PhysicalExporter;

  constructor(v2: boolean) {
    this.physical = new PhysicalExporter(v2);
  }

  /** Borrows the packed buffers of `array` wherever Vortex has the same layout. */
  exportArray(array: LogicalArray, declaredType: Type, validity?: ExportNode): ExportNode {
    const type = stripNullable(declaredType);
    // A NumericArray has no encoding of its own.
    if (array instanceof NumericArray && !needsConversion(type))
      return createNumericNode(type, this.physical.exportArray(array.physical, array.physicalType), validity);
    const node = hasFixedSize(type) ? undefined : exportByEncoding(LOGICAL_EXPORTERS, array, type, this, validity);
    return node ?? this.compressRows(array.decode(0, array.length), type, validity);
  }

  /** The result does not borrow `canonical`. */
  compressRows(canonical: CanonicalArray, type: Type, validity?: ExportNode): ExportNode {
    checkNestedSizes(canonical, type);
    return this.compress(canonical, type, validity);
  }

  /** A value of a fixed size is empty where it fills the slot of a null. */
  private compress(canonical: CanonicalArray, declaredType: Type, validity?: ExportNode): ExportNode {
    const type = stripNullable(declaredType);
    if (type.kind === 'never') return createNode('vortex.null', [], []);
    switch (canonical.kind) {
      case 'masked':
      case 'options':
        return this.compressNullable(canonical, type);
      case 'bits':
        return applyValidity(exportBooleans(canonical), validity);
      case 'numbers':
        return createNumericNode(type, this.compressNumbers(canonical.values, type), validity);
      case 'bytes':
        if (type === UUID_TYPE) return this.compressUuids(canonical, validity);
        return applyValidity(
          compressText(canonical, type.kind === 'binary' ? t.binary : type, this.physical),
          validity,
        );
      case 'struct': {
        if (type.kind === 'decimal') return this.compressLimbs(canonical, type, validity);
        const children = getChildTypes(getStorageType(type)).map((fieldType, i) =>
          this.compress(canonical.fields[i], fieldType),
        );
        return createNode('vortex.struct', [], [], validity, ...children);
      }
      default:
        return this.compressList(canonical as CanonicalListArray, type as ListType | MapType, validity);
    }
  }

  private compressNumbers(values: Span, type: Type): ExportNode {
    if (type.kind === 'date') return this.physical.compressValues(toIntegerMilliseconds(values), i64);
    const ptype = type.kind === 'time' ? getTimeStorageType(type.unit) : (getPhysicalType(type) as NumberType);
    return this.physical.compressValues(resizeSignedIntegers(values, ptype.byteWidth), ptype);
  }

  private compressLimbs(limbs: CanonicalStructArray, type: Type, validity: OptionalNode): ExportNode {
    const fields = limbs.fields as PrimitiveArray[];
    if (!fitsOneLimb(fields)) return exportWideDecimals(limbs, validity);
    return createNumericNode(type, this.physical.compressValues(fields[0].values, i64), validity);
  }

  private compressUuids(uuids: BinaryArray, validity: OptionalNode): ExportNode {
    const [slots, bytes] = [findFilledSlots(uuids, UUID_BYTES), getValueBytes(uuids)];
    const items = this.physical.compressValues(slots ? expandFixedSizeBytes(bytes, slots, UUID_BYTES) : bytes, t.u8);
    return createNode('vortex.ext', [], [], createNode('vortex.fixed_size_list', [], [], items, validity));
  }

  private compressFixedSizeList(
    list: CanonicalListArray,
    size: number,
    itemType: Type,
    validity: OptionalNode,
  ): ExportNode {
    const slots = findFilledSlots(list, size);
    if (slots) checkItemSlotCount(list.length * size);
    const items = slots ? expandItems(list.items, slots, size) : list.items;
    return createNode('vortex.fixed_size_list', [], [], this.compress(items, itemType), validity);
  }

  private compressNullable(canonical: CanonicalArray, type: Type): ExportNode {
    const values = getSlotValues(canonical);
    // In an optional nullable, the slot of an absent value is null, so the inner validity covers both.
    if (hasValidity(values)) return this.compressNullable(values, type);
    const validity = getValidity(canonical);
    const validCount = countTrue(validity);
    if (validCount === canonical.length) return this.compress(values, type);
    if (validCount === 0 && hasNullSlots(type)) return createConstantNode(NULL_SCALAR);
    const slots = hasNullSlots(type) ? fillNullSlots(new CanonicalMaskedArray(validity, values), validity) : values;
    return this.compress(slots, type, exportBooleans(validity));
  }

  private compressList(canonical: CanonicalListArray, type: ListType | MapType, validity: OptionalNode): ExportNode {
    const { length, offsets, items } = canonical;
    if (type.kind === 'list' && type.size !== undefined)
      return this.compressFixedSizeList(canonical, type.size, type.inner, validity);
    const child = this.compress(items, getItemType(type));
    if (!isExportableMap(type))
      return createListNode(items.length, child, this.physical.compressOffsets(offsets), validity);
    // Vortex requires the entries of a map to be a list view.
    const metadata = encodeMessage(items.length, U32_CODE, U32_CODE);
    const starts = this.physical.compressOffsets(offsets.slice(0, length));
    const sizes = this.physical.compressValues(getValueLengths(canonical), u32);
    const entries = createNode('vortex.listview', metadata, [], child, starts, sizes, validity);
    return createNode('vortex.map', [], [], entries);
  }
}
