import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createWriter } from 'lanepack/io';
import { createTempDirectory } from '../support/temp-directory.js';

/** Writes a file for each Uint8Array. */
export function writeFiles(contents) {
  const directory = createTempDirectory();
  const paths = contents.map((_, i) => join(directory, `${i}.lpk`));
  for (const [i, bytes] of contents.entries()) writeFileSync(paths[i], bytes);
  return { directory, paths, output: join(directory, 'merged.lpk') };
}

export async function writeRows(path, rows, options) {
  const writer = createWriter(path, options);
  await writer.write(rows);
  await writer.close();
}

export const countDescriptors = () => (process.platform === 'win32' ? 0 : readdirSync('/dev/fd').length);

export const createRange = (length, createValue) => Array.from({ length }, (_, i) => createValue(i));

/** Files of every layout, whose rows have few distinct keys, nulls, and fields that only some files have. */
export async function writeRandomFiles(random, maxFileCount, maxRowCount) {
  const below = (limit) => Math.floor(random() * limit);
  const orNull = (value) => (random() < 0.1 ? null : value);
  const directory = createTempDirectory();
  const [paths, rows] = [[], []];
  for (let file = 0, fileCount = 1 + below(maxFileCount); file < fileCount; file++) {
    const [hasNote, scale] = [random() < 0.5, random() < 0.5 ? 1 : 0.25];
    const fileRows = createRange(file > 0 && random() < 0.1 ? 0 : 1 + below(maxRowCount), (i) => ({
      id: rows.length + i,
      host: orNull(`host-${below(7)}`),
      value: orNull(scale * below(50)),
      time: new Date(1e12 + 1000 * below(500)),
      tags: createRange(below(3), () => `tag${below(100)}`),
      ...(hasNote && { note: `note ${below(1e6)}` }),
    }));
    paths.push(join(directory, `${file}.lpk`));
    const layouts = [{}, { level: 'fast' }, { rowGroupSize: 50 + below(300) }, { append: true, rowGroupSize: 200 }];
    await writeRows(paths[file], fileRows, layouts[below(layouts.length)]);
    rows.push(...fileRows);
  }
  return { directory, paths, rows, output: join(directory, 'merged.lpk') };
}
