// Encodings that hold any data type.

import type { PhysicalArray } from '../../../../arrays/physical-array.ts';
import { ConstantArray } from '../../../../encodings/constant.ts';
import { Patches } from '../../../../encodings/patches.ts';
import { RunEndArray } from '../../../../encodings/run-end.ts';
import { slicePhysical } from '../../../../encodings/sliced.ts';
import { SparseArray } from '../../../../encodings/sparse.ts';
import { createInvalidValueError } from '../../../../types/errors.ts';
import { numberTypes } from '../../../../types/numbers.ts';
import { decodeNumber } from '../../format/scalar.ts';
import { type ArrayNode, type ArrayParser, readIntegerType } from '../array-node.ts';
import { toValidity } from '../bitmap.ts';
import { ImportedArray, takeEntries } from '../imported-array.ts';
import { concatPhysical, createConstant, createSequence, resizeIntegers } from '../integer-ops.ts';
import { checkChunkLength } from '../nested-values.ts';
import { getPhysical, importPhysical } from '../numeric-values.ts';
import { getScalarValidity, importScalar, parseScalar } from '../scalar.ts';
import { parsePatchIndices } from './patches.ts';

function readChunkOffsets(node: ArrayNode, length: number): number[] {
  const count = node.children.length;
  const array = resizeIntegers(node.parseNumbers(0, numberTypes.u64, count).physical, 4);
  const offsets = Array.from({ length: count }, (_, i) => array.get(i) >>> 0);
  const isValid = (offset: number, i: number): boolean =>
    (i === 0 ? offset === 0 : offset >= offsets[i - 1]) && (i < count - 1 || offset === length);
  if (offsets.every(isValid)) return offsets;
  const values = concatPhysical([array]).values;
  throw createInvalidValueError('chunk offsets', `ascending from 0 to ${length}`, values, isValid);
}

export const GENERIC_PARSERS: Record<string, ArrayParser> = {
  'vortex.constant'(node, dtype, length) {
    const scalar = parseScalar(node.getBuffer(0));
    const validity = getScalarValidity(scalar, length);
    if (dtype.ptype) return importPhysical(new ConstantArray(decodeNumber(scalar, dtype.ptype), length), validity);
    return new ImportedArray(importScalar(scalar, dtype).values.take(createConstant(4, 0, length)), validity);
  },

  'vortex.masked': (node, dtype, length) =>
    node.parseChild(0, dtype, length).applyValidity(node.parseValidity(1, length)),

  'vortex.dict'(node, dtype, length) {
    const entryCount = node.readTableSize(1, 0);
    const { physical: codes, validity } = node.parseNumbers(0, readIntegerType(node.metadata, 2), length);
    return takeEntries(node.parseChild(1, dtype, entryCount), entryCount, codes, validity);
  },

  'vortex.runend'(node, dtype, length) {
    const runCount = node.readTableSize(2, 1);
    const start = node.metadata.getNumber(3);
    const end = checkChunkLength(start + length);
    const ends = node.parseIndices(0, 1, runCount);
    const expandRuns = (values: PhysicalArray): PhysicalArray =>
      slicePhysical(new RunEndArray(end, ends, values), start, end);
    const runs = node.parseChild(1, dtype, runCount);
    const validity = runs.validity && toValidity(expandRuns(runs.validity));
    if (dtype.ptype) return importPhysical(expandRuns(getPhysical(runs)), validity);
    return new ImportedArray(runs.values.take(expandRuns(createSequence(runCount))), validity);
  },

  'vortex.sparse'(node, dtype, length) {
    const indices = parsePatchIndices(node, 1, 0, length);
    const patchCount = indices.length;
    const scatter = (fill: ConstantArray, values: PhysicalArray): PhysicalArray =>
      new SparseArray(fill, new Patches(indices, values, length));
    const scalar = parseScalar(node.getBuffer(0));
    const fill = importScalar(scalar, dtype);
    const patches = node.parseChild(1, dtype, patchCount);
    const fillValidity = createConstant(1, fill.validity ? 0 : 1, length);
    const patchValidity = patches.validity ?? createConstant(1, 1, patchCount);
    const validity = (fill.validity || patches.validity) && toValidity(scatter(fillValidity, patchValidity));
    const fillValue = dtype.ptype && new ConstantArray(decodeNumber(scalar, dtype.ptype), length);
    if (fillValue) return importPhysical(scatter(fillValue, getPhysical(patches)), validity);
    // Other types become a dictionary whose last entry is the fill value.
    const codes = scatter(createConstant(4, patchCount, length), createSequence(patchCount));
    return new ImportedArray(patches.values.concat([patches.values, fill.values]).take(codes), validity);
  },

  'vortex.chunked'(node, dtype, length) {
    const offsets = readChunkOffsets(node, length);
    const sizes = offsets.slice(1).map((end, i) => end - offsets[i]);
    return ImportedArray.concat(sizes.flatMap((size, i) => (size > 0 ? node.parseChild(i + 1, dtype, size) : [])));
  },
};
