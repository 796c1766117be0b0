import { decodeLatin1 } from '#platform';
import { Span } from '../../addon/span.ts';
import { BinaryArray, type CanonicalArray } from '../../arrays/canonical.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { viewAsBytes } from '../../types/numbers.ts';

/** Splits `data` into `rowCount` rows of `byteWidth` bytes. The offsets are in scratch memory. */
export function splitFixedWidthRows(data: Span, byteWidth: number, rowCount: number): BinaryArray {
  const offsets = allocateIndices(rowCount + 1);
  for (let row = 0; row <= rowCount; row++) offsets[row] = row * byteWidth;
  return new BinaryArray(Span.of(offsets), data.reinterpret(1, rowCount * byteWidth));
}

/** The bytes of each string, binary or number. Undefined for other arrays. */
export function toByteRows(array: CanonicalArray): BinaryArray | undefined {
  if (array.kind === 'numbers') return splitFixedWidthRows(array.values, array.byteWidth, array.length);
  return array.kind === 'bytes' ? array : undefined;
}

/** How a `DictionaryOrder` identifies the value of each row. */
export function getDictionaryKeys({ length, offsets, data }: BinaryArray): string[] {
  const first = offsets.get(0);
  const text = decodeLatin1(viewAsBytes(data), first, offsets.get(length));
  return Array.from({ length }, (_, row) => text.slice(offsets.get(row) - first, offsets.get(row + 1) - first));
}
