// Vitest itself runs on the host, which transforms the sources at full speed and needs no arm64 build of its bundler.
// Only its workers, where the tests and the addon run, are arm64 processes.
import { fileURLToPath } from 'node:url';
import base from '../../vitest.config.js';

const resolveSibling = (file) => fileURLToPath(new URL(file, import.meta.url));

// What `child_process.fork` starts.
process.execPath = resolveSibling('node');

export default {
  resolve: base.resolve,
  test: {
    include: ['test/**/*.test.{js,ts}'],
    exclude: base.test.exclude,
    pool: 'forks',
    maxWorkers: '100%',
    isolate: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
    setupFiles: [resolveSibling('setup.js')],
  },
};
