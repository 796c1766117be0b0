import { SchemaMismatch } from '../types/conversion-error.ts';
import type { Type } from '../types/type.ts';
import { allowsMissing, getChildTypes } from '../types/type-parts.ts';
import { MAX_UNIFORM_ROWS, TypeInference } from './infer.ts';
import { isStableType } from './stable-type.ts';

const INITIAL_SAMPLE_ROWS = 16;
/** Up to this many rows, an attempt that fails costs more than inferring from all. */
const MAX_UNSAMPLED_ROWS = 128;
/** How many rows are sampled from the first that did not fit, which often show more of the new type. It doubles each time. */
const RESAMPLE_ROWS = 64;
const MAX_RESAMPLE_ROWS = 1024;
const MAX_ATTEMPTS = 24;
/** Sampling stops once this share of the rows has been converted under wrong types. */
const MAX_WASTED_SHARE = 0.25;
const LOOK_AHEAD_SHARE = 0.25;
const LOOK_AHEAD_ROWS = 1024;

/** Where only nulls or empty lists were seen, or some values are missing, more rows are likely to widen the type. */
const isLikelyToWiden = (type: Type): boolean =>
  type.kind === 'never' || allowsMissing(type) || getChildTypes(type).some(isLikelyToWiden);

/**
 * Inferring from every row costs as much as converting them all, so the type is inferred from a few. An attempt must
 * check every row against it and throw a SchemaMismatch for the first that does not fit. A sampled type that all rows fit is the
 * very type that inference would give.
 */
export class SampledSchema {
  /** Undefined once sampling would cost more than full inference. */
  type: Type | undefined = undefined;
  private readonly inference = new TypeInference();
  private sampledEnd = 0;
  private failedAttemptCount = 0;
  private wastedRowCount = 0;
  private readonly rows: readonly unknown[];

  constructor(rows: readonly unknown[]) {
    this.rows = rows;
    // Numbers have a fast path in inference.
    if (rows.length > MAX_UNSAMPLED_ROWS && typeof rows.at(0) !== 'number') this.sampleRows(0, INITIAL_SAMPLE_ROWS);
  }

  /** Widens the type after a SchemaMismatch. Rethrows anything else. */
  handleMismatch(thrown: unknown): void {
    if (!(thrown instanceof SchemaMismatch)) throw thrown;
    const { length } = this.rows;
    this.type = undefined;
    this.wastedRowCount += thrown.row + INITIAL_SAMPLE_ROWS;
    if (thrown.row < this.sampledEnd || length <= MAX_UNIFORM_ROWS) return;
    const sampleRowCount = Math.min(RESAMPLE_ROWS << this.failedAttemptCount, MAX_RESAMPLE_ROWS);
    if (++this.failedAttemptCount < MAX_ATTEMPTS && this.wastedRowCount <= MAX_WASTED_SHARE * length)
      this.sampleRows(thrown.row, Math.min(length, thrown.row + sampleRowCount));
    // The rows that fitted have nothing to add. If none did, the rows are likely maps, of which all must be seen.
    else if (thrown.row > this.sampledEnd) this.sampleRows(thrown.row, length);
  }

  private sampleRows(start: number, end: number): void {
    this.sampledEnd = this.inference.addRows(this.rows, start, end);
    const type = this.inference.getType();
    const { length } = this.rows;
    if (end < LOOK_AHEAD_ROWS && isLikelyToWiden(type)) {
      // A larger sample costs less than an attempt that fails.
      if (length <= MAX_UNIFORM_ROWS) return;
      if (4 * end <= LOOK_AHEAD_SHARE * length) {
        this.sampleRows(end, 4 * end);
        return;
      }
    }
    if (isStableType(type)) this.type = type;
  }
}
