// Uncompressed numbers, booleans and nulls.

import { PrimitiveArray } from '../../../../arrays/physical-array.ts';
import { createCorruptionError } from '../../../../types/errors.ts';
import { createPrimitiveDType, getPrimitiveType, getValueKind } from '../../format/dtype.ts';
import type { ArrayParser } from '../array-node.ts';
import { Bitmap } from '../bitmap.ts';
import { ImportedArray } from '../imported-array.ts';
import { StructValues } from '../nested-values.ts';
import { importPhysical } from '../numeric-values.ts';

export const CANONICAL_PARSERS: Record<string, ArrayParser> = {
  'vortex.null': (_, dtype, length) =>
    getValueKind(dtype) === 'never' ? new ImportedArray(new StructValues([], length)) : undefined,

  'vortex.primitive'(node, dtype, length) {
    const ptype = getPrimitiveType(dtype);
    const values = ptype && node.getBuffer(0, ptype.byteWidth, length);
    return values && importPhysical(new PrimitiveArray(values), node.parseValidity(0, length));
  },

  'vortex.bool'(node, dtype, length) {
    if (getValueKind(dtype) !== 'bool') return undefined;
    const bits = node.getBuffer(0);
    const start = node.metadata.getNumber(1, 0, 7);
    const end = start + length;
    if (end > 8 * bits.length)
      throw createCorruptionError(`vortex.bool has ${8 * bits.length} bits, expected at least ${end}`);
    return importPhysical(new Bitmap(bits, end).slice(start, end), node.parseValidity(0, length));
  },

  'vortex.bytebool'(node, dtype, length) {
    if (getValueKind(dtype) !== 'bool') return undefined;
    return importPhysical(new PrimitiveArray(node.getBuffer(0, 1, length)), node.parseValidity(0, length));
  },

  'vortex.ext'(node, dtype, length) {
    const { extensionId, ptype } = dtype;
    return extensionId ? node.parseChild(0, ptype ? createPrimitiveDType(ptype) : dtype, length) : undefined;
  },
};
