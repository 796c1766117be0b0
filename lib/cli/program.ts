// The commands and their options. Each command's code is loaded only when it runs.
import { Command, InvalidArgumentError, Option } from 'commander';
import { FORMATS, NUMBER_TYPES } from './formats.ts';

/** Set by scripts/bundle.ts. */
declare const LANEPACK_VERSION: string;

const EXAMPLES = `
Examples:
  lanepack compress flights.csv                   writes flights.lpk
  lanepack inspect flights.lpk
  lanepack decompress flights.lpk --rows :10      prints the first ten rows
  lanepack decompress flights.lpk flights.arrow --fields origin,delay
  lanepack query flights.lpk --where 'delay > 60' --group origin --aggregate count
  lanepack merge logs/*.lpk --sort host,time -o day.lpk
  zcat log.gz | lanepack compress - log.lpk --from ndjson

Exit codes: 0 done, 1 failed, 2 wrong usage.`;

function parseCount(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give an integer of 0 or more.');
  return Number(text);
}

function parseRowRange(text: string): [number, number] {
  const [match, start, end] = /^(-?\d+)?:(-?\d+)?$/.exec(text) ?? [];
  if (!match) throw new InvalidArgumentError('Give START:END, such as 100:200, :10 or -10:');
  return [Number(start ?? 0), Number(end ?? Infinity)];
}

function parseDelimiter(text: string): string {
  if (/^[^"\r\n]$/.test(text)) return text;
  if (text === 'tab' || text === '\\t') return '\t';
  throw new InvalidArgumentError('Give one character other than a quote, or "tab".');
}

function parseMaxBytes(text: string): number {
  if (!/^(\d+(e\d+)?|Infinity)$/.test(text)) throw new InvalidArgumentError('Give a number of bytes, or Infinity.');
  return Number(text);
}

const createMaxBytesOption = (): Option =>
  new Option(
    '--max-bytes <bytes>',
    'limit on data decoded into memory at once, or Infinity (default: 1 GiB or 1,000 times the input, if larger)',
  ).argParser(parseMaxBytes);

const appendValue = (value: string, previous: string[] = []): string[] => [...previous, value];

const addCompressorOptions = (command: Command, defaultLevel: string): Command =>
  command
    .addOption(
      new Option('--level <name>', `trades speed for size (default: ${defaultLevel})`).choices([
        'fast',
        'balanced',
        'compact',
      ]),
    )
    .addOption(new Option('--edition <name>', 'the encodings to use').choices(['latest', 'core', 'gpu']));

const createFromOption = (): Option =>
  new Option('--from <format>', "the input's format, if not by its extension").choices(FORMATS);

const addReadOptions = (command: Command): Command =>
  addCompressorOptions(command.addOption(createFromOption()), 'balanced')
    .addOption(createMaxBytesOption())
    .option('--encoding <name>', 'of text input, such as latin1 or utf-16le (default: utf-8)')
    .option(
      '-t, --type <[column=]type>',
      `of raw input, or of a CSV column; repeat it for more columns (${NUMBER_TYPES.join(' ')} , and for CSV: bool string date date32 decimal(p,s) time(unit) duration(unit) timestamp(unit[,zone]))`,
      appendValue,
    )
    .optionsGroup('CSV and TSV:')
    .option('-d, --delimiter <char>', 'between cells (default: found among , ; tab |)', parseDelimiter)
    .option('--null <text>', 'the unquoted cell that denotes null, such as NA (default: an empty cell)')
    .option('--decimal-comma', 'numbers are written as 1,5')
    .option('--skip-lines <count>', 'skip title lines above the header', parseCount)
    .option('--no-header', 'the first line is data; name the columns column1, column2, ...')
    .option('--quotes', 'quotes enclose cells, even where lines of TSV could be read without them')
    .option('--no-quotes', 'quotes are plain text');

const addOutputOptions = (command: Command, outputHelp = 'another way to give the output'): Command =>
  command
    .option('-o, --output <file>', outputHelp)
    .option('-f, --force', 'replace the output if it exists')
    .option('-q, --quiet', 'no progress, notes or summary');

function addCompress(root: Command): void {
  const command = root
    .command('compress')
    .summary('make a .lpk file from CSV, JSON, Parquet, Arrow, Vortex or raw numbers')
    .description(
      'Make a .lpk file. A CSV column becomes numbers or dates only if every cell can be reproduced exactly.',
    )
    .argument('<input>', 'a file, which may be gzipped (.csv.gz), or - for standard input')
    .argument('[output]', "a file, or - for standard output (default: the input's name with .lpk)");
  addReadOptions(addOutputOptions(command)).action(async (input, output, options) =>
    (await import('./compress.ts')).runCompress(input, output, options),
  );
}

const addWriteOptions = (command: Command): Command =>
  command
    .addOption(new Option('--to <format>', "the output's format, if not by its extension").choices(FORMATS))
    .option('--fields <names>', 'only these, in this order, such as origin,delay', appendValue)
    .addOption(createMaxBytesOption())
    .option('--fill <number>', 'what to write for a null in raw output')
    .option(
      '--compression <codec>',
      'Parquet: snappy (default), zstd, gzip, brotli or none; Arrow: none (default) or zstd',
    )
    .optionsGroup('CSV and TSV:')
    .option('-d, --delimiter <char>', 'between cells', parseDelimiter)
    .option('--null <text>', 'the cell for null (default: the one that was read, or else an empty cell)')
    .option('--no-header', 'omit the header line')
    .option(
      '--escape-formulas',
      "put ' before text that a spreadsheet would run, such as =A1 (default, unless the file came from CSV)",
    )
    .option('--no-escape-formulas', 'write such text unchanged');

function addDecompress(root: Command): void {
  const command = root
    .command('decompress')
    .summary('write a .lpk file as CSV, JSON, Arrow, Vortex or raw numbers')
    .description('Write a .lpk file in another format. Only the fields and rows that are asked for are read.')
    .argument('<input>', 'a .lpk file, or - for standard input')
    .argument('[output]', 'a file (default: standard output, as CSV if it came from CSV and otherwise NDJSON)');
  addOutputOptions(command).option(
    '--rows <start:end>',
    'from 0 and without the end; :10 is the first ten and -10: the last',
    parseRowRange,
  );
  addWriteOptions(command).action(async (input, output, options) =>
    (await import('./decompress.ts')).runDecompress(input, output, options),
  );
}

const QUERY_HELP = `
A condition is FIELD OPERATOR VALUE, with one of == != < <= > >= in contains startsWith endsWith,
or else FIELD isNull or FIELD isNotNull. Combine conditions with and, or and parentheses.
The aggregates are count, and count countDistinct sum mean min max (FIELD), and quantile(FIELD,FRACTION).

Examples:
  lanepack query log.lpk -w 'status in 500,503 or path startsWith /api' -n 20
  lanepack query *.lpk -w 'time >= 2026-01-31' -g host,time:5m -a 'count,p95=quantile(value,0.95)'
  lanepack query flights.lpk -s delay:desc -n 10 -o latest.csv`;

const createSortOption = (): Option =>
  new Option('-s, --sort <keys>', 'stable and with nulls last, such as host,time:desc').argParser(appendValue);

function addQuery(root: Command): void {
  const command = root
    .command('query')
    .summary('filter, group, aggregate and sort the rows of .lpk files')
    .description('Read .lpk files as one table. The steps are: where, group and aggregate, sort, limit, fields.')
    .argument('<inputs...>', '.lpk files, or - for standard input')
    .option('-w, --where <condition>', "such as 'delay > 60'; repeat it to require several", appendValue)
    .option('-g, --group <keys>', 'fields, each with an optional bucket width, such as host,time:5m', appendValue)
    .option('-a, --aggregate <list>', "such as 'count,total=sum(bytes)'", appendValue)
    .addOption(createSortOption())
    .option('-n, --limit <count>', 'only the first rows', parseCount)
    .addHelpText('after', QUERY_HELP);
  const outputHelp = 'default: standard output, as CSV if the files came from CSV and otherwise NDJSON';
  addWriteOptions(addOutputOptions(command, outputHelp)).action(async (inputs, options) =>
    (await import('./query.ts')).runQuery(inputs, options),
  );
}

function addMerge(root: Command): void {
  const command = root
    .command('merge')
    .summary('combine .lpk files into one with full row groups, optionally sorted')
    .description('Combine .lpk files into one, in bounded memory. With --force, the output may be one of the inputs.')
    .argument('<inputs...>', '.lpk files, or - for standard input')
    .addOption(createSortOption());
  addOutputOptions(command, 'a file, or - for standard output (required)');
  addCompressorOptions(command, 'that of the inputs')
    .addOption(createMaxBytesOption())
    .action(async (inputs, options) => (await import('./merge.ts')).runMerge(inputs, options));
}

function addDiagnosticCommands(root: Command): void {
  root
    .command('inspect')
    .description('show the type, size and encodings of each field')
    .argument('<input>', 'a .lpk file, or - for standard input')
    .option('--json', 'print JSON')
    .addOption(createMaxBytesOption())
    .action(async (input, options) => (await import('./inspect.ts')).runInspect(input, options));
  root
    .command('verify')
    .description('check every checksum and decode every value')
    .argument('<inputs...>', '.lpk files, or - for standard input')
    .option('-q, --quiet', 'print only errors')
    .addOption(createMaxBytesOption())
    .action(async (inputs, options) => (await import('./verify.ts')).runVerify(inputs, options));
  const bench = root
    .command('bench')
    .description('time your own data on each instruction set of this CPU')
    .argument('<input>', 'a .lpk file, or anything that compress takes')
    .option('--json', 'print JSON');
  addReadOptions(bench).action(async (input, options) => (await import('./bench.ts')).runBench(input, options));
  root
    .command('time-sample', { hidden: true })
    .action(async () => (await import('./measure-sample.ts')).measureSample());
}

export function createProgram(): Command {
  const root = new Command('lanepack')
    .description('Compress tables and columns of numbers, and read them back whole or in part.')
    .version(LANEPACK_VERSION)
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'lanepack:')) })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', EXAMPLES)
    .exitOverride();
  for (const add of [addCompress, addDecompress, addQuery, addMerge, addDiagnosticCommands]) add(root);
  return root;
}
