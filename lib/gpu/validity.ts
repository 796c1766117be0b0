import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { BooleanArray } from '../arrays/canonical.ts';
import { createConstantBitmap, getValidity } from '../arrays/nulls.ts';
import { countRows, type RowGroupSlice } from '../column/slices.ts';
import { MaskedArray } from '../encodings/masked.ts';
import { copyBitRange } from '../types/bitmaps.ts';
import { COPYABLE_STORAGE_USAGE, withErrorScopes } from './webgpu.ts';

function decodeValidity({ view: { array }, start, end }: RowGroupSlice): BooleanArray {
  if (array instanceof MaskedArray) return array.validity.decode(start, end);
  return array.countNulls?.(start, end) ? getValidity(array.decode(start, end)) : createConstantBitmap(end - start, 1);
}

/** Leaves the bits after the slice's last row clear. May allocate scratch memory. */
function copyValidity(slice: RowGroupSlice, bitmap: Span): void {
  const { start, end, offset } = slice;
  const { bits } = decodeValidity(slice);
  copyBitRange(bits, 0, end - start, bitmap.slice(Math.floor(offset / 8), bitmap.length), offset % 8);
}

/** A buffer with a bit for each row, set where the value is not null, and padded with clear bits to a whole u32. */
export function uploadValidity(device: GPUDevice, slices: readonly RowGroupSlice[]): Promise<GPUBuffer> {
  const bitmap = new Uint8Array(4 * Math.ceil(countRows(slices) / 32));
  for (const slice of slices) withScratch(() => copyValidity(slice, Span.of(bitmap)));
  return withErrorScopes(device, () => {
    const buffer = device.createBuffer({ size: bitmap.length, usage: COPYABLE_STORAGE_USAGE });
    device.queue.writeBuffer(buffer, 0, bitmap);
    return buffer;
  });
}
