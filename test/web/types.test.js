import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, inject, test } from 'vitest';
import { ENTRY_POINTS, runShell } from '../package/shell.js';

const { app } = inject('fixtures');

const USAGE = `import { createWriter } from 'lanepack/io';
await new ReadableStream().pipeTo(createWriter(new WritableStream()).rowStream());
// @ts-expect-error: only Node's streams have it
createWriter(new WritableStream()).rowStream().end();
// @ts-expect-error: not a stream
createWriter(7);`;

test('the declarations compile without the types of Node, and without skipLibCheck', () => {
  const names = ENTRY_POINTS.filter((name) => name !== 'lanepack/duckdb');
  writeFileSync(
    join(app, 'typed.ts'),
    [USAGE, ...names.map((name, i) => `export * as entry${i} from '${name}';`)].join('\n'),
  );
  const flags = '--noEmit --strict --module preserve --target esnext --lib esnext,dom';
  expect(runShell(`node ${resolve('node_modules/typescript/bin/tsc')} ${flags} typed.ts`, { cwd: app })).toBe('');
});
