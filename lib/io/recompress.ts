import { populateBeforeWrites } from '../async/populate.ts';
import type { AsyncSteps } from '../async/steps.ts';
import type { ColumnData } from '../column/column-data.ts';
import { findDecodableEnd } from '../column/decodable-range.ts';
import { getCompressor } from '../schemes/registry.ts';
import { MemorySink } from '../serde/sinks.ts';
import { FileWriter } from '../serde/write.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { decodeInSteps } from './canonical-values.ts';
import { DeferringSink } from './row-group-sink.ts';

/** A shorter selection of rows is recompressed, so that it does not retain all the bytes that were fetched with it. */
export const MIN_BORROWING_ROWS = ROW_GROUP_ROWS / 8;

/** A file that holds only the rows of a batch, under its whole type. Undefined if they exceed a row group. */
export function* recompress({
  descriptor,
  slices: [{ view, start, end }],
}: ColumnData): AsyncSteps<Uint8Array | undefined> {
  for (const field of view.fields ?? []) yield void field.array;
  if (findDecodableEnd(view, start, end) < end) return undefined;
  const file = new FileWriter(new MemorySink(), getCompressor(descriptor));
  const sink = new DeferringSink(file, undefined);
  sink.addRowGroup(descriptor, yield* decodeInSteps(view, start, end), true, false);
  if (sink.hasDeferred) yield* sink.compressDeferred();
  return yield* populateBeforeWrites(file.end(descriptor).finishIncrementally());
}
