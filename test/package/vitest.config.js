export default {
  test: {
    include: ['test/package/*.test.js'],
    globalSetup: 'test/package/setup.js',
    maxWorkers: 2,
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
};
