import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE_DIRECTORY } from '../cache.ts';
import type { Table } from '../harness/table.ts';

/** The results file of one suite on one ISA. */
export interface Results {
  /** ISO 8601. */
  date: string;
  cpu: string;
  node: string;
  isa: string;
  levels: string;
  tables: Record<string, Table>;
  targets: Table;
}

/** Returns the full run of `suite` with peers on the best ISA, among those with the latest run's CPU and Node version. */
export function loadResults(suite: string): Results | undefined {
  const runs = ['avx512', 'avx2', 'neon', 'portable']
    .map((isa) => join(CACHE_DIRECTORY, `results/${suite}.${isa}.peers.json`))
    .filter((path) => existsSync(path))
    .map((path) => JSON.parse(readFileSync(path, 'utf8')) as Results);
  const latest = runs.toSorted((a, b) => b.date.localeCompare(a.date))[0];
  return runs.find(({ cpu, node }) => cpu === latest.cpu && node === latest.node);
}
