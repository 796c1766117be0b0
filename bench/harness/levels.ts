import type { Level } from 'lanepack/schemes';
import type { Bench } from './bench.ts';

export const LEVELS = ['fast', 'balanced', 'compact'] as const satisfies Level[];
export const DEFAULT_LEVEL = 'balanced' satisfies Level;

/** The value of `Bench.levels` in a suite that measures every level. */
export const EVERY_LEVEL = 'each level';

export const mapLevels = <T>(create: (level: Level) => T): Record<Level, T> =>
  Object.fromEntries(LEVELS.map((level) => [level, create(level)])) as Record<Level, T>;

/** A metric that is reported for every level, and its thresholds at the levels that have a target. */
export interface LevelMetric {
  name: string;
  compute(level: Level): number;
  relation: '>=' | '<=';
  thresholds: Partial<Record<Level, number>>;
}

/** Adds a row for each metric to the table `By level`, and checks its targets. */
export function reportLevelMetrics(bench: Bench, label: string, metrics: LevelMetric[]): void {
  for (const { name, compute, relation, thresholds } of metrics) {
    const values = mapLevels(compute);
    if (Number.isNaN(values.fast)) continue;
    bench.addRow('By level', `${label}: ${name}`, values);
    for (const [level, threshold] of Object.entries(thresholds))
      bench.checkTarget(`${label}, ${level}: ${name}`, values[level as Level], relation, threshold);
  }
}
