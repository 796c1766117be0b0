import type { Cells, Table } from './table.ts';

/** The default export of each file in bench/suites/. */
export type Suite = (bench: Bench) => Promise<void>;

const RELATIONS = {
  '>=': (measured: number, threshold: number) => measured >= threshold,
  '>': (measured: number, threshold: number) => measured > threshold,
  '<=': (measured: number, threshold: number) => measured <= threshold,
};

/**
 * Collects the results of a suite. NaN marks a metric that was not measured, such as a peer's when `peers` is false.
 */
export class Bench {
  readonly tables: Record<string, Table> = {};
  readonly targets: Table = {};
  readonly failures: string[] = [];
  readonly peers: boolean;
  /** The argument of `--data`. */
  readonly dataDirectory: string | undefined;
  /** The levels that the suite measures, for the captions of its tables in docs/. */
  levels = 'level balanced';
  /** Set by a suite that cannot run on this machine. */
  skipReason: string | undefined;
  private readonly filter: RegExp;

  constructor(peers: boolean, filter: RegExp, dataDirectory?: string) {
    this.dataDirectory = dataDirectory;
    this.peers = peers;
    this.filter = filter;
  }

  /** Runs `body`, including its setup, if the filter matches `name`. A failure does not stop the other cases. */
  async runCase(name: string, body: (name: string) => Promise<void> | void): Promise<void> {
    if (!this.filter.test(name)) return;
    try {
      await body(name);
    } catch (error) {
      this.failures.push(name);
      console.error(`${name} failed:`, error);
    }
  }

  /** The table's title gives the unit. */
  addRow(table: string, name: string, cells: Cells): void {
    this.tables[table] = { ...this.tables[table], [name]: cells };
  }

  checkTarget(name: string, measured: number, relation: keyof typeof RELATIONS, threshold: number): void {
    if (Number.isNaN(measured)) return;
    const result = RELATIONS[relation](measured, threshold) ? 'met' : 'MISSED';
    this.targets[name] = { measured, target: `${relation} ${threshold}`, result };
  }
}
