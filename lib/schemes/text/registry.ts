import type { LogicalScheme } from '../compressor.ts';
import { contiguousTextScheme } from './contiguous.ts';
import { textDictionaryScheme } from './dictionary.ts';
import { fsstScheme } from './fsst.ts';
import { textStreamsScheme } from './streams.ts';

/** In the order in which they are tried. The last accepts any array. */
export const textSchemes: readonly LogicalScheme[] = [
  textDictionaryScheme,
  textStreamsScheme,
  fsstScheme,
  contiguousTextScheme,
];
