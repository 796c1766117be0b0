import type { Level } from '../levels.ts';

export interface SearchSettings {
  /** In a shorter row group, the search costs more than compressing does. */
  readonly minRowCount: number;
  /** A field is compared with the others in its block of this many, and with the first fields of the record. */
  readonly blockFieldCount: number;
  readonly maxRangeCount: number;
  /** A pair of fields is estimated only if `Method.screen` is below this. */
  readonly maxScreenRatio: number;
  /** How many references are estimated on the sample, for each target and method. */
  readonly estimatesPerMethod: number;
  /** By this fraction of a target's size, an estimate may miss the minimum saving and still be encoded in full. */
  readonly estimateTolerance: number;
  /** How many estimates of a target are encoded in full. */
  readonly trialsPerTarget: number;
  /** What a reference must save, since it slows every read: a fraction of the target's size, and bits per row. */
  readonly minSavedFraction: number;
  readonly minSavedBits: number;
  /** The same for a bitmap, which has little to save but is quick to encode and decode. */
  readonly minSavedBitmapBits: number;
}

export const SEARCH_SETTINGS: Readonly<Record<Level, SearchSettings | undefined>> = {
  fast: undefined,
  balanced: {
    minRowCount: 4096,
    blockFieldCount: 32,
    maxRangeCount: 1,
    maxScreenRatio: 0.8,
    estimatesPerMethod: 1,
    estimateTolerance: 0,
    trialsPerTarget: 1,
    minSavedFraction: 0.12,
    minSavedBits: 1,
    minSavedBitmapBits: 0.05,
  },
  compact: {
    minRowCount: 256,
    blockFieldCount: 64,
    maxRangeCount: 2,
    maxScreenRatio: 0.98,
    estimatesPerMethod: 2,
    estimateTolerance: 0.04,
    trialsPerTarget: 2,
    minSavedFraction: 0.02,
    minSavedBits: 0.05,
    minSavedBitmapBits: 0.05,
  },
};
