import type { LogicalEncoding } from '../logical-array.ts';
import { textDictionary } from './dictionary.ts';
import { fsst } from './fsst.ts';
import { lz } from './lz.ts';
import { lzStreams } from './lz-streams.ts';
import { template } from './template.ts';
import { varbin } from './varbin.ts';
import { words } from './words.ts';

export const textEncodings: readonly LogicalEncoding[] = [varbin, textDictionary, fsst, lz, template, words, lzStreams];
