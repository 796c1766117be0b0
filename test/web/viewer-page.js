import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from '../../bench/harness/chromium.ts';

/** One page serves all tests, as it does a user who opens one file after another. */
export let page;

let server;
let browser;
const pageErrors = [];

beforeAll(async () => {
  server = spawn(process.execPath, ['examples/viewer/serve.ts'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const serverOutput = once(server.stdout, 'data');
  browser = await launchChromium();
  page = await browser.newPage({ viewport: { width: 1200, height: 600 } });
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => pageErrors.push(error));
  await page.goto(String(await serverOutput).match(/http:\/\/127\.0\.0\.1:\d+/)[0]);
});

afterEach(() => expect(pageErrors.splice(0)).toEqual([]));

afterAll(async () => {
  server.kill();
  await browser?.close();
});

/** Waits for the input to open or fail, and then for the chart and the visible cells. */
export const waitUntilIdle = () =>
  page.waitForFunction(
    () => !document.querySelector('#status:not(:empty), .grid:not([aria-busy=false]), .fields-panel > p:not(.failed)'),
  );

export async function chooseFile(name, contents) {
  await page.setInputFiles('#file-input', {
    name,
    mimeType: 'application/octet-stream',
    buffer: Buffer.from(contents),
  });
  await waitUntilIdle();
}

export async function submitForm(selector, value) {
  await page.$eval(
    selector,
    (form, text) => {
      form.querySelector('input').value = text;
      form.requestSubmit();
    },
    value,
  );
  await waitUntilIdle();
}

export async function pressKey(key) {
  await page.keyboard.press(key);
  await waitUntilIdle();
}

/** Runs `scroll`, and waits until the grid has come to rest. */
export async function scrollGrid(scroll) {
  await page.$eval('.grid', (grid) => {
    globalThis.scrollEnd = new Promise((resolve) => grid.addEventListener('scrollend', resolve, { once: true }));
  });
  await scroll();
  await page.evaluate(() => globalThis.scrollEnd.then(() => {}));
  await waitUntilIdle();
}

export const readTexts = (selector) => page.locator(selector).allTextContents();

/** The text of each visible row, starting with its index. */
export const readRows = () =>
  page.$$eval('[role=row]:has([role=rowheader])', (rows) =>
    rows.map((row) => Array.from(row.children, (cell) => cell.textContent)),
  );
