import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { asBuffer, ROOT } from '../cache.ts';
import { loadCorpusColumn } from '../data/corpus.ts';
import type { Scenario } from '../probes/first-calls.ts';
import { type Metrics, mapValues } from './metrics.ts';

const PROCESS_COUNT = 15;

export const ZLIB_NAME = 'node:zlib zstd';

/** The first `byteLength` bytes of a real column. */
export const loadDelays = async (byteLength: number) =>
  (await loadCorpusColumn('flights3m_delay.i32')).slice(0, byteLength / 4);

/** The median milliseconds of each step of each scenario, whose processes run in turn. */
export function measureNewProcesses<Name extends string>(
  scenarios: Record<Name, Scenario>,
  input: ArrayBufferView,
): Record<Name, Metrics> {
  const options = { cwd: ROOT, input: asBuffer(input), encoding: 'utf8' } as const;
  // A process that strips the types itself still compiles the stripper on another core while it is timed.
  const probe = transformSync(readFileSync(join(ROOT, 'bench/probes/first-calls.ts'), 'utf8'), { loader: 'ts' }).code;
  const runProcess = (scenario: Scenario): Metrics =>
    JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', probe, scenario], options));
  const rounds = Array.from({ length: PROCESS_COUNT }, () => mapValues(scenarios, runProcess));
  return mapValues(rounds[0], (steps, name) =>
    mapValues(steps, (_, step) => rounds.map((round) => round[name][step]).sort((a, b) => a - b)[PROCESS_COUNT >> 1]),
  );
}

export const measureFirstRoundTrip = async () =>
  measureNewProcesses({ lanepack: 'lanepack', [ZLIB_NAME]: 'zlib' }, await loadDelays(4e6));
