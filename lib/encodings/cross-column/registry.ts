import type { PhysicalEncoding } from '../../arrays/physical-array.ts';
import { difference } from './difference.ts';
import { flags } from './flags.ts';
import { keyedDelta } from './keyed-delta.ts';
import { mapping } from './mapping.ts';

/** Physical encodings that only the fields of a record have. */
export const crossColumnEncodings: readonly PhysicalEncoding[] = [mapping, difference, keyedDelta, flags];
