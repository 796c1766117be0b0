import { createListOffsetsError } from '../../../../encodings/nested/list.ts';
import { t } from '../../../../types/type.ts';
import { getValueKind, isStruct } from '../../format/dtype.ts';
import type { ArrayParser } from '../array-node.ts';
import { fillNullsWithZero } from '../bitmap.ts';
import { ImportedArray } from '../imported-array.ts';
import { createSequence } from '../integer-ops.ts';
import { ListValues, StructValues } from '../nested-values.ts';
import { importFixedSizeBinaries } from '../text-values.ts';

/** The entries of a map are a list too. */
const createListParser =
  (parse: ArrayParser): ArrayParser =>
  (node, dtype, length) =>
    ['list', 'map'].includes(getValueKind(dtype)) && dtype.size === undefined ? parse(node, dtype, length) : undefined;

export const NESTED_PARSERS: Record<string, ArrayParser> = {
  'vortex.struct'(node, dtype, length) {
    if (!isStruct(dtype)) return undefined;
    const { children } = dtype;
    const validity = node.parseValidity(0, length, children.length);
    const firstField = node.children.length - children.length;
    const fields = children.map((child, i) => node.parseChild(firstField + i, child, length));
    return new ImportedArray(new StructValues(fields, length), validity);
  },

  'vortex.list': createListParser((node, { children }, length) => {
    const itemCount = node.metadata.getNumber(1);
    const offsets = node.parseIndices(1, 2, length + 1);
    if (offsets.get(length) >>> 0 > itemCount)
      throw createListOffsetsError(offsets.get(length - 1), offsets.get(length), itemCount);
    const items = node.parseChild(0, children[0], itemCount);
    return new ImportedArray(new ListValues(offsets, items), node.parseValidity(2, length));
  }),

  'vortex.listview': createListParser((node, { children }, length) => {
    const items = node.parseChild(0, children[0], node.metadata.getNumber(1));
    const validity = node.parseValidity(3, length);
    const sizes = fillNullsWithZero(node.parseIndices(2, 3, length), validity);
    return new ImportedArray(ListValues.fromViews(node.parseIndices(1, 2, length), sizes, items), validity);
  }),

  /** Also stores the bytes of a UUID. */
  'vortex.fixed_size_list'(node, dtype, length) {
    const { children, size } = dtype;
    if (size === undefined) return undefined;
    const values =
      getValueKind(dtype) === 'binary'
        ? importFixedSizeBinaries(node.parseNumbers(0, t.u8, length * size).physical, size, length)
        : new ListValues(createSequence(length + 1, size), node.parseChild(0, children[0], length * size));
    return new ImportedArray(values, node.parseValidity(1, length));
  },

  'vortex.map': (node, dtype, length) => node.parseChild(0, dtype, length),
};
