/** The command-line tool: startup time compared with an empty Node script, and throughput on text files. */
import { ok, strictEqual } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compress, open } from 'lanepack';
import { ROOT } from '../cache.ts';
import { loadFlightRows } from '../data/flights.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { mapValues } from '../harness/metrics.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createTask, measureTimes } from '../harness/timing.ts';

const ROW_COUNT = 600_000;

const runNode = (...args: string[]): string => execFileSync(process.execPath, args, { encoding: 'utf8' });
const runLanepack = (...args: string[]): string => runNode(join(ROOT, 'dist/cli.cjs'), ...args);

async function measureStartup(bench: Bench, directory: string): Promise<void> {
  const [emptyScriptPath, smallFilePath] = [join(directory, 'empty.cjs'), join(directory, 'small.lpk')];
  writeFileSync(emptyScriptPath, '');
  writeFileSync(smallFilePath, compress([{ a: 1 }]));
  const createCommandTask = (pattern: RegExp, ...args: string[]) =>
    createTask(
      () => runLanepack(...args),
      (text) => ok(pattern.test(text)),
    );
  const seconds = await measureTimes(
    {
      node: createTask(
        () => runNode(emptyScriptPath),
        (text) => strictEqual(text, ''),
      ),
      '--help': createCommandTask(/Usage/, '--help'),
      inspect: createCommandTask(/1 row/, 'inspect', smallFilePath),
      decompress: createCommandTask(/"a":1/, 'decompress', smallFilePath),
    },
    0.6,
  );
  bench.addRow(
    'Process wall time, ms',
    'a file of one row',
    mapValues(seconds, (time) => 1000 * time),
  );
  for (const name of ['--help', 'inspect'] as const) {
    bench.checkTarget(`${name}: time relative to an empty script`, seconds[name] / seconds.node, '<=', 2);
  }
}

async function measureTextFormat(bench: Bench, directory: string, format: string): Promise<void> {
  const [rowsPath, text, compressedPath, outputPath] = ['rows.lpk', `in.${format}`, 'out.lpk', `out.${format}`].map(
    (name) => join(directory, name),
  );
  writeFileSync(rowsPath, compress(await loadFlightRows(ROW_COUNT)));
  runLanepack('decompress', rowsPath, text, '-fq');
  const bytes = readFileSync(text);
  const seconds = await measureTimes({
    compress: createTask(
      () => runLanepack('compress', text, compressedPath, '-fq'),
      () => strictEqual(open(readFileSync(compressedPath)).length, ROW_COUNT),
    ),
    decompress: createTask(
      () => runLanepack('decompress', compressedPath, outputPath, '-fq'),
      () => ok(readFileSync(outputPath).equals(bytes)),
    ),
  });
  bench.addRow(
    '600,000 flights, MB/s of text',
    format,
    mapValues(seconds, (time) => bytes.length / time / 1e6),
  );
}

export default (async (bench) => {
  using directory = createTempDirectory();
  await bench.runCase('start', () => measureStartup(bench, directory.path));
  for (const format of ['csv', 'ndjson', 'json'])
    await bench.runCase(format, () => measureTextFormat(bench, directory.path, format));
}) satisfies Suite;
