// Differences are taken between integers, which for floats are those of ALP.

import { MAX_OPERAND_DIGITS } from '../../addon/cross-column-kernels.ts';
import { scratch } from '../../addon/scratch.ts';
import { createHighBits, type Span } from '../../addon/span.ts';
import { decodeValues, type PhysicalArray } from '../../arrays/physical-array.ts';
import { AlpArray } from '../../encodings/alp.ts';
import { convertToOperands } from '../../encodings/cross-column/keys.ts';
import { Patches } from '../../encodings/patches.ts';
import { NumericKind } from '../../types/numbers.ts';
import { ALPScheme } from '../alp.ts';
import { CascadingCompressor } from '../cascading-compressor.ts';
import { type Compressor, SchemeInput } from '../compressor.ts';
import { editions } from '../editions.ts';
import { SORTED_INDEX_EXCLUSIONS } from '../patches.ts';
import type { Target } from './targets.ts';

const { signed, unsigned, float } = NumericKind;

/** Has no schemes, so the children that it is asked for stay raw. */
const rawCompressor = new CascadingCompressor([], editions.latest, 'fast');

const highBits = createHighBits();

const decodeAll = (array: PhysicalArray): Span => decodeValues(array, 0, array.length);

/** ALP gives a patched row the integer of the row before, which says nothing about its reference. This rounds it instead. */
function roundPatchedRows(integers: Span, rows: Span, values: Span, digits: number): void {
  const rounded = convertToOperands(values, float, digits);
  for (let i = 0; i < rows.length; i++) integers.set(rows.get(i), rounded.get(i, highBits), highBits);
}

type IntegerEncoder = (integers: Span, numericKind: NumericKind, digits: number) => PhysicalArray;

/** Applies `encode` to the values of `target`, or for floats to their integers. Undefined if they are not decimals. */
export function encodeIntegers(
  target: Target,
  compressor: Compressor,
  encode: IntegerEncoder,
): PhysicalArray | undefined {
  const values = target.decode(0, target.length);
  if (target.numericKind !== float) return encode(values, target.numericKind, 0);
  const decimals = ALPScheme.version.estimate(new SchemeInput(rawCompressor, values, float), Infinity)?.encode();
  if (!(decimals instanceof AlpArray)) return undefined;
  const { byteWidth, e, f, patches } = decimals;
  if (e < f || e - f > MAX_OPERAND_DIGITS) return undefined;
  const integers = scratch.allocate(decimals.integers.byteWidth, values.length);
  decimals.integers.read(0, integers.length, integers.array, integers.byteOffset);
  if (!patches) return new AlpArray(byteWidth, e, f, encode(integers, signed, e - f), undefined);
  const [rows, patchValues] = [decodeAll(patches.rowIndices.array), decodeAll(patches.values.array)];
  roundPatchedRows(integers, rows, patchValues, e - f);
  const compressedPatches = new Patches(
    compressor.compressPhysical(rows, unsigned, SORTED_INDEX_EXCLUSIONS),
    compressor.compressPhysical(patchValues, float),
    values.length,
  );
  return new AlpArray(byteWidth, e, f, encode(integers, signed, e - f), compressedPatches);
}
