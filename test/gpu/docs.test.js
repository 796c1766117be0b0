import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { installDawn } from '../../bench/gpu/device.ts';

test('the example in docs/gpu.md prints the value in its comment', async () => {
  const [, example] = readFileSync('docs/gpu.md', 'utf8').match(/```ts\n(.*?)```/s);
  mkdirSync('.cache', { recursive: true });
  writeFileSync('.cache/gpu-example.js', example.replace("'webgpu'", JSON.stringify(installDawn())));
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  await import(`${process.cwd()}/.cache/gpu-example.js`);
  expect(log.mock.calls).toEqual([[Number(example.match(/console\.log.* \/\/ (\d+)/)[1])]]);
  log.mockRestore();
});
