import { Column, Mask } from 'lanepack';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAllReaders } from '../support/readers.js';
import { createSamples } from '../support/samples.js';

// The fuzzers and the package probe cover only the methods that these readers call.
test.each([Column, Mask])('test/support/readers.js calls every method of %o', async ({ prototype }) => {
  onTestFinished(() => vi.restoreAllMocks());
  const methods = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(
    ([name]) => name !== 'constructor',
  );
  const spies = methods.map(([name, { get }]) => [name, vi.spyOn(prototype, name, get && 'get')]);
  const { bytes } = createSamples().find(({ name }) => name === 'records');
  for (const read of Object.values(createAllReaders(bytes))) await read();
  expect(spies.filter(([, spy]) => spy.mock.calls.length === 0).map(([name]) => name)).toEqual([]);
});
