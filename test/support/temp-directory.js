import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** The directory is removed when the running test ends. */
export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'lanepack-test-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
