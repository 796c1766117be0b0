import { execFileSync } from 'node:child_process';
import { listAvailableIsas } from '../addon/load.ts';
import { Column } from '../column/column.ts';
import { checkDecodedSize } from '../column/decoded-size.ts';
import { type LanepackFile, openFile } from '../io/file.ts';
import { formatCount } from '../types/format-count.ts';
import { resolveMaxBytes } from '../types/max-bytes.ts';
import { TemporaryFile } from './disk-file.ts';
import { escapeControls, withFileName } from './errors.ts';
import { Input } from './input.ts';
import type { Timings } from './measure-sample.ts';
import { openCompressed } from './open.ts';
import { compressInput, getExplicitFormat, resolveInputFormat } from './read/formats.ts';
import type { ReadOptions } from './read/types.ts';
import { formatSize, formatTable } from './terminal.ts';

/** Row groups from the start of the file are timed, until they reach this many rows or compressed bytes. */
const SAMPLE_ROWS = 1 << 20;
const SAMPLE_BYTES = 16 << 20;

async function openOrCompress(input: Input, options: ReadOptions): Promise<LanepackFile> {
  if (!getExplicitFormat(input, options)) return openCompressed(input, options.maxBytes);
  const temporaryFile = new TemporaryFile();
  await compressInput(
    input,
    resolveInputFormat(input, options),
    options,
    async (bytes) => void temporaryFile.append(bytes),
  );
  return openFile(temporaryFile, { maxBytes: options.maxBytes });
}

async function readSample(file: LanepackFile, maxBytes: number | undefined): Promise<Column> {
  if (file.length === 0) throw new Error('there are no rows to time');
  const batches: Column[] = [];
  let rowCount = 0;
  for await (const batch of file.batches()) {
    batches.push(batch);
    rowCount += batch.length;
    if (rowCount >= SAMPLE_ROWS || (rowCount / file.length) * file.byteLength >= SAMPLE_BYTES) break;
  }
  const sample = Column.concat(batches);
  checkDecodedSize(sample.type, Column.getData(sample).slices, resolveMaxBytes(maxBytes, file.byteLength));
  return sample;
}

function measureOnIsa(isa: string, sample: Uint8Array): Timings {
  const env = { ...process.env, LANEPACK_ISA: isa };
  const command = [import.meta.filename, 'time-sample'];
  return JSON.parse(execFileSync(process.execPath, command, { env, input: sample, encoding: 'utf8' }));
}

function formatSpeedTable(rowCount: number, timings: readonly (Timings & { isa: string })[]): string {
  const lines = timings.map(({ isa, flatBytes, compressSeconds, decodeSeconds, valuesSeconds }) => [
    isa,
    `${formatSize(Math.round(flatBytes / compressSeconds))}/s`,
    `${formatSize(Math.round(flatBytes / decodeSeconds))}/s`,
    `${(rowCount / valuesSeconds / 1e6).toFixed(2)} M rows/s`,
  ]);
  return formatTable([['instructions', 'compress', 'decode', 'as JS values'], ...lines], 'lrrr');
}

export async function runBench(path: string, options: ReadOptions & { json?: boolean }): Promise<void> {
  const input = new Input(path);
  const sample = await withFileName(input.name, async () =>
    readSample(await openOrCompress(input, options), options.maxBytes),
  );
  const bytes = sample.toBytes();
  const timings = listAvailableIsas().map((isa) => ({ isa, ...measureOnIsa(isa, bytes) }));
  const { flatBytes } = timings[0];
  const sizes = `${formatSize(flatBytes)} uncompressed and ${formatSize(bytes.length)} compressed`;
  const text = `${input.name}: ${formatCount(sample.length, 'row')} timed, ${sizes}\n\n${formatSpeedTable(sample.length, timings)}`;
  const report = { rows: sample.length, compressedBytes: bytes.length, timings };
  console.log(options.json ? JSON.stringify(report, null, 2) : escapeControls(text));
}
