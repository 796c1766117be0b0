export { RankSelect } from './arrays/rank-select.ts';
export { BitPacked, type EncodeOptions, FoR, type FoROptions } from './column/direct.ts';
