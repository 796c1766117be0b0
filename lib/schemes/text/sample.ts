import { scratch } from '../../addon/scratch.ts';
import { getValueBytes } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';

const MIN_SAMPLE_ROWS = 8;

/** Rows from across `canonical` with about `byteLength` bytes, in scratch memory; or all rows, if they have few more. */
export function sampleRows(canonical: BinaryArray, byteLength: number): BinaryArray {
  const fraction = byteLength / getValueBytes(canonical).length;
  const rowCount = Math.max(Math.ceil(fraction * canonical.length), MIN_SAMPLE_ROWS);
  const stride = Math.floor(canonical.length / rowCount);
  if (stride < 2) return canonical;
  const indices = scratch.allocate(4, rowCount);
  // The offset within each stride is scrambled, because logs are often periodic.
  for (let i = 0; i < rowCount; i++)
    indices.view.setUint32(indices.byteOffset + 4 * i, i * stride + ((Math.imul(i, 0x9e3779b1) >>> 8) % stride), true);
  return canonical.take({ indices });
}
