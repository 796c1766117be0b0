import { withScratch } from '../addon/scratch.ts';
import { Column } from '../column/column.ts';
import type { LanepackFile } from '../io/file.ts';
import { formatCount } from '../types/format-count.ts';
import { ExitCode, escapeControls, formatError, withFileName } from './errors.ts';
import { getInputName, Input } from './input.ts';
import { openCompressed } from './open.ts';
import { progress } from './progress.ts';

/** Decodes each column chunk into canonical arrays, and discards them. */
export function decodeColumnChunks(column: Column): void {
  for (const { view } of Column.getData(column).slices)
    for (const chunk of view.chunks) withScratch(() => chunk.array.decode(0, chunk.length));
}

async function verifyRows(file: LanepackFile): Promise<number> {
  await file.footer.verifyUnlistedBytes?.(true);
  let rowCount = 0;
  for await (const batch of file.batches()) {
    batch.verify();
    decodeColumnChunks(batch);
    rowCount += batch.length;
    progress.update(rowCount, rowCount / file.length);
  }
  return rowCount;
}

async function verifyFile(path: string, maxBytes: number | undefined): Promise<number> {
  const input = new Input(path);
  try {
    return await withFileName(input.name, async () => verifyRows(await openCompressed(input, maxBytes)));
  } finally {
    input.close();
    progress.clear();
  }
}

/** Continues after a file that fails. */
export async function runVerify(
  paths: readonly string[],
  { quiet = false, maxBytes }: { quiet?: boolean; maxBytes?: number },
): Promise<void> {
  progress.isQuiet = quiet;
  for (const path of paths) {
    try {
      const rowCount = await verifyFile(path, maxBytes);
      if (!quiet) console.log(escapeControls(`${getInputName(path)}: ok, ${formatCount(rowCount, 'row')}`));
    } catch (error) {
      console.error(`lanepack: ${formatError(error)}`);
      process.exitCode = ExitCode.failed;
    }
  }
}
