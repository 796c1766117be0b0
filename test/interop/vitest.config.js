import base from '../../vitest.config.js';

export default {
  ...base,
  test: {
    ...base.test,
    include: ['test/interop/*.test.js'],
    exclude: [],
    globalSetup: ['test/interop/setup.js'],
    testTimeout: 300_000,
    passWithNoTests: true,
  },
};
