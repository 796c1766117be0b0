import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const lib = fileURLToPath(new URL('lib', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^lanepack$/, replacement: `${lib}/index.ts` },
      { find: /^lanepack\/(\w+)$/, replacement: `${lib}/$1.ts` },
    ],
  },
  test: {
    include: ['test/**/*.test.{js,ts}'],
    exclude: ['test/gpu', 'test/interop', 'test/package', 'test/web'],
    isolate: false,
    testTimeout: 120_000,
  },
});
