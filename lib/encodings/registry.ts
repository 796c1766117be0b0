// Every encoding that a file may hold.
import type { PhysicalEncoding } from '../arrays/physical-array.ts';
import { bits, bitsCompressed } from './bitmap.ts';
import type { LogicalEncoding } from './logical-array.ts';
import { masked } from './masked.ts';

import { list } from './nested/list.ts';
import { lookbacks } from './nested/lookbacks.ts';
import { nulls, options } from './nested/options.ts';
import { repeats } from './nested/repeats.ts';
import { struct } from './nested/struct.ts';
import { variants } from './nested/variants.ts';
import { selfContainedEncodings } from './page-parser.ts';
import { pages } from './pages.ts';
import { textEncodings } from './text/registry.ts';

export const physicalEncodings: readonly PhysicalEncoding[] = [...selfContainedEncodings, pages];

export const logicalEncodings: readonly LogicalEncoding[] = [
  bits,
  bitsCompressed,
  masked,
  struct,
  list,
  options,
  nulls,
  variants,
  repeats,
  lookbacks,
  ...textEncodings,
];
