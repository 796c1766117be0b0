import { globSync, statSync } from 'node:fs';

const getModifiedTime = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Whether `outputPath` is missing, or older than a path that matches one of `sourcePatterns`. */
export const isOutdated = (outputPath: string, sourcePatterns: readonly string[]): boolean =>
  getModifiedTime(outputPath) < Math.max(...globSync(sourcePatterns).map(getModifiedTime));
