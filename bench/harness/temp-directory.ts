import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Creates an empty directory that is removed, with its contents, at the end of the `using` scope. */
export const createTempDirectory = () => mkdtempDisposableSync(join(tmpdir(), 'lanepack-bench-'));
