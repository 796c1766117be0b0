import type { TypedArray } from '../../../../addon/memory-kernels.ts';
import { scratch, withScratch } from '../../../../addon/scratch.ts';
import type { ByteWidth, HighBits, Span } from '../../../../addon/span.ts';
import { PhysicalArray, PrimitiveArray } from '../../../../arrays/physical-array.ts';
import { createReader } from '../../../../serde/byte-reader.ts';
import { createCorruptionError } from '../../../../types/errors.ts';
import { getLimbCount } from '../../../../types/limbs.ts';
import { numberTypes, viewAsTypedArray } from '../../../../types/numbers.ts';
import type { DecimalType } from '../../../../types/type.ts';
import { stripNullable } from '../../../../types/type-parts.ts';
import { decodeDecimals } from '../../../decimals.ts';
import { addFieldPath } from '../../../field-errors.ts';
import { type DType, getValueKind, PTYPES } from '../../format/dtype.ts';
import type { ArrayNode, ArrayParser } from '../array-node.ts';
import type { Validity } from '../bitmap.ts';
import { ImportedArray } from '../imported-array.ts';
import { createConstant, resizeIntegers } from '../integer-ops.ts';
import { StructValues } from '../nested-values.ts';
import { importPhysical } from '../numeric-values.ts';

const MAX_LOWER_PARTS = 3;

/** The two's complement integers of rows `[start, end)`, little-endian. It may allocate scratch memory. */
type ReadIntegers = (start: number, end: number) => Span;

/** One limb of decimals that are stored in more than 64 bits. Each read checks them against the precision. */
class LimbArray extends PhysicalArray {
  readonly byteWidth = 8;
  readonly length: number;
  private readonly decodeLimb: ReadIntegers;

  constructor(length: number, decodeLimb: ReadIntegers) {
    super();
    this.length = length;
    this.decodeLimb = decodeLimb;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    if (start < end) withScratch(() => this.decodeLimb(start, end).writeTo(out, byteOffset));
  }

  get(row: number, high?: HighBits): number {
    return withScratch(() => this.decodeLimb(row, row + 1).get(0, high));
  }
}

function importLimbs(limbs: readonly PhysicalArray[], validity: Validity): ImportedArray {
  if (limbs.length === 1) return importPhysical(limbs[0], validity);
  return new ImportedArray(
    new StructValues(
      limbs.map((limb) => importPhysical(limb)),
      limbs[0].length,
    ),
    validity,
  );
}

/** Signed integers of up to 64 bits are the lowest limb. */
function importNarrowIntegers(integers: PhysicalArray, { children }: DType, validity: Validity): ImportedArray {
  const upperLimbs = children.slice(1).map(() => createConstant(8, 0, integers.length));
  return importLimbs([resizeIntegers(integers, 8, true), ...upperLimbs], validity);
}

function importWideIntegers(
  readIntegers: ReadIntegers,
  length: number,
  dtype: DType,
  validity: Validity,
): ImportedArray {
  const type = stripNullable(dtype.type) as DecimalType;
  function decodeLimb(index: number, start: number, end: number): Span {
    const bytes = readIntegers(start, end);
    try {
      const array = decodeDecimals(
        bytes,
        { byteWidth: bytes.length / (end - start) },
        type,
        (row) => validity?.get(start + row) === 0,
      );
      return ((array.kind === 'struct' ? array.fields[index] : array) as PrimitiveArray).values;
    } catch (error) {
      throw addFieldPath(error, dtype.path ?? '');
    }
  }
  const limbs = Array.from(
    { length: getLimbCount(type) },
    (_, index) => new LimbArray(length, decodeLimb.bind(undefined, index)),
  );
  return importLimbs(limbs, validity);
}

/** `words` are 64 bits wide, lowest first. */
function interleaveWords(words: readonly PhysicalArray[], start: number, end: number): Span {
  const bytes = scratch.allocate(1, 8 * words.length * (end - start));
  const out = viewAsTypedArray(bytes.reinterpret(8, bytes.length / 8), numberTypes.i64);
  const word = viewAsTypedArray(scratch.allocate(8, end - start), numberTypes.i64);
  for (const [index, array] of words.entries()) {
    array.read(start, end, word, 0);
    for (let row = 0; row < word.length; row++) out[row * words.length + index] = word[row];
  }
  return bytes;
}

const createDecimalParser =
  (parse: ArrayParser): ArrayParser =>
  (node, dtype, length) =>
    getValueKind(dtype) === 'decimal' ? parse(node, dtype, length) : undefined;

/** The first child has the most significant part, which is signed and has the nulls. */
const parseUpperPart = (node: ArrayNode, length: number): ReturnType<ArrayNode['parseNumbers']> =>
  node.parseNumbers(0, PTYPES[node.metadata.getNumber(1, 4, 7)], length);

export const DECIMAL_PARSERS: Record<string, ArrayParser> = {
  'vortex.decimal': createDecimalParser((node, dtype, length) => {
    const byteWidth = 1 << node.metadata.getNumber(1, 0, 5);
    const bytes = node.getBuffer(0, 1, byteWidth * length);
    const validity = node.parseValidity(0, length);
    if (byteWidth <= 8)
      return importNarrowIntegers(
        new PrimitiveArray(bytes.reinterpret(byteWidth as ByteWidth, length)),
        dtype,
        validity,
      );
    return importWideIntegers((start, end) => bytes.slice(byteWidth * start, byteWidth * end), length, dtype, validity);
  }),

  'vortex.decimal_byte_parts': createDecimalParser((node, dtype, length) => {
    node.metadata.getNumber(2, 0, 0);
    const { physical, validity } = parseUpperPart(node, length);
    return importNarrowIntegers(physical, dtype, validity);
  }),

  /** Each further child is an unsigned 64-bit word, which may be stored in a narrower type. */
  'vortex.decimal_byte_parts.v2': createDecimalParser((node, dtype, length) => {
    const { physical, validity } = parseUpperPart(node, length);
    if (!node.metadata.has(2)) return importNarrowIntegers(physical, dtype, validity);
    const words = [resizeIntegers(physical, 8, true)];
    for (const ptypes = createReader(node.metadata.getBytes(2)); ptypes.remainingBytes > 0;) {
      if (words.length > MAX_LOWER_PARTS)
        throw createCorruptionError(
          `a decimal has ${words.length} or more lower parts, expected at most ${MAX_LOWER_PARTS}`,
        );
      const ptype = PTYPES[ptypes.readNumber(0, 3, 'the type of a lower part')];
      words.unshift(resizeIntegers(node.parseNumbers(words.length, ptype, length).physical, 8));
    }
    return importWideIntegers((start, end) => interleaveWords(words, start, end), length, dtype, validity);
  }),
};
