/** The corpus measurements on columns from other sources, to detect overfitting to the corpus. Requires pip. */
import { HOLDOUT } from '../data/holdout.ts';
import type { Suite } from '../harness/bench.ts';
import { measureColumns } from '../harness/real-columns.ts';

export default (async (bench) => {
  await measureColumns(bench, HOLDOUT);
}) satisfies Suite;
