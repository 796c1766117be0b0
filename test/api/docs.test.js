import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const PAGES = ['README.md', 'CHANGELOG.md', 'bench/README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .map((path) => [path, readFileSync(path, 'utf8')]);

const EXAMPLES = PAGES.flatMap(([path, page]) =>
  [...page.matchAll(/^```js\n(.*?)^```/gms)].map(([, code], i) => [`${path}, example ${i + 1}`, code]),
);

/** Runs `code` as a module that can import the built package and its dev dependencies, and returns its stdout. */
async function runExample(code) {
  const directory = mkdtempSync(join(tmpdir(), 'lanepack-docs-'));
  try {
    mkdirSync(join(directory, 'example/node_modules'), { recursive: true });
    symlinkSync(resolve('.'), join(directory, 'example/node_modules/lanepack'), 'junction');
    symlinkSync(resolve('node_modules'), join(directory, 'node_modules'), 'junction');
    writeFileSync(join(directory, 'example/main.mjs'), code);
    return (await promisify(execFile)(process.execPath, ['main.mjs'], { cwd: join(directory, 'example') })).stdout;
  } finally {
    rmSync(directory, { recursive: true });
  }
}

/** A comment after `console.log` is the expected output, unless it starts with a lowercase word. */
const EXPECTED_OUTPUT = /console\.log\(.*\/\/ ((?:[^a-z]|true|false|null|\w+\().*)$/gm;
const normalizeOutput = (text) => text.replace(/\s|(?<=Array)\(\d+\)/g, '');

test.concurrent.for(EXAMPLES)('%s runs and prints its documented output', async ([, code], { expect }) => {
  const output = normalizeOutput(await runExample(code));
  for (const [, expectedOutput] of code.matchAll(EXPECTED_OUTPUT))
    expect(output).toContain(normalizeOutput(expectedOutput));
});

test.each(PAGES)('the relative links of %s resolve', (path, page) => {
  const targets = [...page.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(path), target));
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});

/** Returns the anchors that GitHub generates for the headings of the page at `path`. */
const listAnchors = (path) =>
  [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('the links of %s to headings resolve', (path, page) => {
  const brokenLinks = [...page.matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)/g)].filter(
    ([, target, anchor]) => !listAnchors(target ? join(dirname(path), target) : path).includes(anchor),
  );
  expect(brokenLinks.map(([link]) => link)).toEqual([]);
});

test('the README lists every page', () => {
  const [[, readme]] = PAGES;
  expect(readdirSync('docs').filter((name) => !readme.includes(`(docs/${name})`))).toEqual([]);
});
