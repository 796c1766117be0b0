import { open, openWith } from '../column/api.ts';
import type { Column } from '../column/column.ts';
import { createRowGroupRange } from '../column/column-data.ts';
import { assignOffsets, type ViewRange } from '../column/slices.ts';
import { visitRowGroups } from '../serde/read.ts';
import { getSizeAllowance } from '../types/max-bytes.ts';
import { getTypedArrayName } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import type { Steps } from './steps.ts';

/** The footer of a smaller file lists few column chunks. */
const MIN_STEPPED_FILE_BYTES = 16 << 10;

/** As `open`, but it reads the footer a row group at a time. */
export function* openInSteps(bytes: Uint8Array, type: Type | undefined): Steps<Column> {
  const isLarge = getTypedArrayName(bytes) === 'Uint8Array' && bytes.length >= MIN_STEPPED_FILE_BYTES;
  if (!isLarge) return open(bytes, { type });
  const ranges: ViewRange[] = [];
  const file = yield* visitRowGroups(bytes, (rowGroup, columnType) =>
    ranges.push(createRowGroupRange(rowGroup, columnType)),
  );
  const sizeAllowance = getSizeAllowance(bytes.length);
  const data = { descriptor: file.descriptor, slices: assignOffsets(ranges), sizeAllowance, bytes: file.bytes };
  return openWith(() => data, bytes, { type });
}
