import type { Span } from '../../../../addon/span.ts';
import { AlpArray } from '../../../../encodings/alp.ts';
import { AlpRdArray, MAX_LEFT_PARTS } from '../../../../encodings/alp-rd.ts';
import { Patches } from '../../../../encodings/patches.ts';
import { RunEndArray } from '../../../../encodings/run-end.ts';
import { createReader } from '../../../../serde/byte-reader.ts';
import { NumericKind } from '../../../../types/numbers.ts';
import { getIntegerType } from '../../format/dtype.ts';
import type { Message } from '../../format/protobuf.ts';
import { createIntegerSpan } from '../../format/scalar.ts';
import { type ArrayParser, readIntegerType } from '../array-node.ts';
import { fillNullsWithZero } from '../bitmap.ts';
import { resizeIntegers } from '../integer-ops.ts';
import { importPhysical } from '../numeric-values.ts';
import { importPatches } from './patches.ts';

function readLeftParts(metadata: Message): Span {
  const reader = createReader(metadata.getBytes(3));
  const length = metadata.getNumber(2, 0, MAX_LEFT_PARTS);
  const parts = Array.from({ length }, () => BigInt(reader.readNumber(0, 0xffff, 'ALP-RD left part')));
  return createIntegerSpan(2, ...parts);
}

export const FLOAT_PARSERS: Record<string, ArrayParser> = {
  'vortex.alp'(node, { ptype }, length) {
    if (ptype?.numericKind !== NumericKind.float || ptype.byteWidth === 2) return undefined;
    const { byteWidth } = ptype;
    const [e, f] = [1, 2].map((tag) => node.metadata.getNumber(tag, 0, byteWidth === 8 ? 23 : 10));
    const { physical: integers, validity } = node.parseNumbers(
      0,
      getIntegerType(NumericKind.signed, byteWidth),
      length,
    );
    const patches = importPatches(node, 3, 1, ptype, length);
    if (patches || !(integers instanceof RunEndArray))
      return importPhysical(new AlpArray(byteWidth, e, f, integers, patches), validity);
    // With the runs outermost, each run is converted once, and the run-end kernels for sum and compare apply.
    const runValues = new AlpArray(byteWidth, e, f, integers.values.array, undefined);
    return importPhysical(new RunEndArray(length, integers.ends.array, runValues), validity);
  },

  'vortex.alprd'(node, { ptype }, length) {
    if (ptype?.numericKind !== NumericKind.float || ptype.byteWidth === 2) return undefined;
    const { metadata } = node;
    const { byteWidth } = ptype;
    const rightWidth = metadata.getNumber(1, 8 * byteWidth - 16, 8 * byteWidth - 1);
    const leftType = readIntegerType(metadata, 4);
    const { physical, validity } = node.parseNumbers(0, leftType, length);
    const leftCodes = resizeIntegers(fillNullsWithZero(physical, validity), 2);
    const right = node.parseNumbers(1, getIntegerType(NumericKind.unsigned, byteWidth), length).physical;
    const stored = importPatches(node, 5, 2, leftType, length);
    const patches = stored && new Patches(stored.rowIndices.array, resizeIntegers(stored.values.array, 2), length);
    return importPhysical(new AlpRdArray(rightWidth, readLeftParts(metadata), leftCodes, right, patches), validity);
  },
};
