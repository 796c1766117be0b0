// Deletes the declarations that no entry point's declarations import, which are most of those that tsc writes.
import { globSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const reachablePaths = new Set(globSync('dist/types/*.d.ts'));
for (const path of reachablePaths) {
  for (const [, specifier] of readFileSync(path, 'utf8').matchAll(/['"](\.[^'"]*)\.ts['"]/g))
    reachablePaths.add(join(dirname(path), `${specifier}.d.ts`));
}
for (const path of globSync('dist/types/**/*.d.ts')) if (!reachablePaths.has(path)) rmSync(path);
