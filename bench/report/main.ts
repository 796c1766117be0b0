// npm run bench:report -- [suite...]: regenerates the chart and the tables of docs/benchmarks.md for the given suites,
// or for every suite that has results. The other tables do not change.
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../cache.ts';
import { formatCell, type Table } from '../harness/table.ts';
import { drawChart } from './chart.ts';
import { summarizeCodecs } from './codecs.ts';
import { loadResults, type Results } from './results.ts';

const PAGE_PATH = join(ROOT, 'docs/benchmarks.md');

/** `<!-- suite | table | row pattern -->`, and the table and caption that follow it. */
const TABLE_PATTERN = /^(<!-- (\w+) \| (.+?) \| (.*?) ?-->\n\n)(?:\|.*\n)*\n*(?:<sub>.*\n+)?/gm;

function formatMarkdownTable(table: Table): string {
  const rows = Object.entries(table);
  const names = [...new Set(rows.flatMap(([, cells]) => Object.keys(cells).filter((name) => formatCell(cells[name]))))];
  const formatRow = (cells: string[]) => `| ${cells.join(' | ')} |\n`;
  const body = rows.map(([label, cells]) => formatRow([label, ...names.map((name) => formatCell(cells[name]))]));
  return formatRow(['', ...names]) + formatRow(['---', ...names.map(() => '--:')]) + body.join('');
}

/** Returns the targets, with each missed result in bold. */
function formatTargets({ targets }: Results): Table {
  const rows = Object.entries(targets).map(([name, { target, measured, result }]) => [
    name,
    { target, measured: result === 'met' ? measured : `**${formatCell(measured)}**` },
  ]);
  return Object.fromEntries(rows);
}

/** The tables that a marker can name in addition to those that the suite prints. */
const DERIVED_TABLES: Record<string, (results: Results) => Table> = { Targets: formatTargets, Codecs: summarizeCodecs };

/** Returns the rows of the table `title` whose labels match `pattern`. */
function selectRows(results: Results, title: string, pattern: RegExp): Table {
  const table = DERIVED_TABLES[title]?.(results) ?? results.tables[title] ?? {};
  const rows = Object.entries(table).filter(([label]) => pattern.test(label));
  if (rows.length === 0) throw new Error(`No row of the table "${title}" matches ${pattern}`);
  return Object.fromEntries(rows);
}

const formatCaption = ({ cpu, isa, node, levels }: Results): string =>
  `<sub>${cpu.trim()} with ${isa}, Node ${node.replace(/^v|\.\d+$/g, '')}, ${levels}.</sub>`;

function writeChart(results: Results): void {
  const points = Object.entries(summarizeCodecs(results)).map(([name, cells]) => ({
    name,
    ratio: Number(cells.ratio),
    speed: Number(cells['decompress, GB/s']),
  }));
  const title = `20 real numeric columns, geometric means, one thread, ${results.isa}`;
  writeFileSync(join(ROOT, 'docs/ratio-and-speed.svg'), drawChart(title, points));
}

/** Returns the results of each of `requestedSuites`, or if that is empty, of each of `pageSuites` that has any. */
function selectResults(requestedSuites: string[], pageSuites: string[]): Map<string, Results> {
  const results = new Map<string, Results>();
  for (const suite of requestedSuites.length > 0 ? requestedSuites : pageSuites) {
    const run = loadResults(suite);
    if (run) results.set(suite, run);
  }
  const missingSuite = requestedSuites.find((suite) => !results.has(suite));
  if (missingSuite || results.size === 0) {
    console.error(`There are no results of \`npm run bench:peers -- ${missingSuite ?? 'SUITE'}\`; run it first`);
    process.exit(1);
  }
  return results;
}

const page = readFileSync(PAGE_PATH, 'utf8');
const pageSuites = [...page.matchAll(TABLE_PATTERN)].map(([, , suite]) => suite);
const results = selectResults(process.argv.slice(2), pageSuites);
const updatedPage = page.replace(TABLE_PATTERN, (section, marker, suite, title, pattern) => {
  const run = results.get(suite);
  if (!run) return section;
  return `${marker}${formatMarkdownTable(selectRows(run, title, new RegExp(pattern)))}\n${formatCaption(run)}\n\n`;
});
writeFileSync(PAGE_PATH, updatedPage);
const corpusResults = results.get('corpus');
if (corpusResults) writeChart(corpusResults);
execSync('npx biome format --write docs', { cwd: ROOT, stdio: 'inherit' });
for (const [suite, { isa, date }] of results) console.log(`Updated ${suite} from the run on ${isa} at ${date}`);
