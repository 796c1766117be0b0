import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Returns the path of each file in `directory` whose name ends in `suffixPattern`, by its name without the suffix. */
export function listDataFiles(directory: string, suffixPattern: RegExp): Record<string, string> {
  const files = readdirSync(directory).filter((file) => suffixPattern.test(file));
  if (files.length === 0) throw new Error(`No file name in ${directory} matches ${suffixPattern}`);
  return Object.fromEntries(files.sort().map((file) => [file.replace(suffixPattern, ''), join(directory, file)]));
}
