import { strictEqual } from 'node:assert/strict';
import { compress, type TypedArray } from 'lanepack';
import { type BrowserContext, startFileServer } from '../harness/chromium.ts';
import { type Metrics, mapValues } from '../harness/metrics.ts';
import { CHECKS_ONLY } from '../harness/timing.ts';
import { ISOLATION_HEADERS } from './task-page.ts';

const PAGE_COUNT = CHECKS_ONLY ? 1 : 7;

/** Runs in the page. The clock starts once both files have been downloaded. */
async function timeFirstResult() {
  const file = await (await fetch('/values.lpk')).bytes();
  const scriptUrl = URL.createObjectURL(await (await fetch('/core.js')).blob());
  const start = performance.now();
  const { decompress } = await import(scriptUrl);
  const imported = performance.now();
  const values = decompress(file);
  const end = performance.now();
  const milliseconds = { import: imported - start, 'first decompress': end - imported, total: end - start };
  return { milliseconds, lastValue: values.at(-1) };
}

/** Returns the median milliseconds of each step, over new pages. */
export async function measureFirstResult(
  context: BrowserContext,
  bundle: string,
  values: TypedArray,
): Promise<Metrics> {
  const files = { '/index.html': '', '/core.js': bundle, '/values.lpk': compress(values) };
  await using server = await startFileServer({ files, headers: ISOLATION_HEADERS });
  const samples: Metrics[] = [];
  while (samples.length < PAGE_COUNT) {
    await using page = await context.newPage();
    await page.goto(server.origin);
    const { milliseconds, lastValue } = await page.evaluate(timeFirstResult);
    strictEqual(lastValue, values.at(-1));
    samples.push(milliseconds);
  }
  return mapValues(
    samples[0],
    (_, step) => samples.map((sample) => sample[step]).sort((a, b) => a - b)[PAGE_COUNT >> 1],
  );
}
