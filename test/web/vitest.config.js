export default {
  test: {
    include: ['test/web/*.test.js'],
    globalSetup: 'test/web/setup.js',
    maxWorkers: 2,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
};
