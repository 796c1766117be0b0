/** Columns of text: real ones from vega-datasets and TypeScript's own files, and seeded ones of any length. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { installNpmData } from './npm.ts';
import { createRandomUint32 } from './synthetic.ts';
import { readEarthquakeField, readFlightField, readJsonField, readVegaCsvField } from './vega.ts';

/** This version is a data set, not a tool: another version has other text, and TypeScript 7 has no `typescript.js`. */
const readTypeScriptFile = (file: string): Promise<string> =>
  readFile(join(installNpmData('typescript', '5.9.3'), 'lib', file), 'utf8');

const readMatches = async (file: string, pattern: RegExp): Promise<string[]> =>
  (await readTypeScriptFile(file)).match(pattern) ?? [];

const readMessages = async (language: string): Promise<string[]> =>
  Object.values(JSON.parse(await readTypeScriptFile(`${language}/diagnosticMessages.generated.json`)));

const toHex = (randomWord: number): string => randomWord.toString(16).padStart(8, '0');

function generateUuids(rowCount: number): string[] {
  const nextRandom = createRandomUint32();
  const generateHexDigits = () => toHex(nextRandom()) + toHex(nextRandom()) + toHex(nextRandom()) + toHex(nextRandom());
  return Array.from({ length: rowCount }, () =>
    generateHexDigits().replace(/^(.{8})(.{4}).(.{3})(.{4})/, '$1-$2-4$3-$4-'),
  );
}

const readWords = (): Promise<string[]> => readMatches('lib.dom.d.ts', /\b[a-z]{3,}\b/g);

async function generateUrls(rowCount: number): Promise<string[]> {
  const [nextRandom, vocabulary] = [createRandomUint32(), await readWords()];
  const randomWord = () => vocabulary[nextRandom() % vocabulary.length];
  return Array.from(
    { length: rowCount },
    () =>
      `https://www.${randomWord()}.example/${randomWord()}/${randomWord()}-${randomWord()}?id=${nextRandom() % 1e6}`,
  );
}

export async function generateLogLines(rowCount: number): Promise<string[]> {
  const [nextRandom, vocabulary] = [createRandomUint32(), await readWords()];
  const randomElement = <T>(choices: T[]): T => choices[nextRandom() % choices.length];
  let time = Date.UTC(2026, 0, 1);
  return Array.from({ length: rowCount }, () => {
    time += nextRandom() % 40;
    const request = `${randomElement(['GET', 'GET', 'POST', 'PUT'])} /api/v2/${randomElement(vocabulary)}/${nextRandom() % 10_000}`;
    const outcome = `status=${randomElement([200, 200, 200, 304, 404])} took=${nextRandom() % 900}ms client=10.0.${nextRandom() % 16}.${nextRandom() % 256}`;
    return `${new Date(time).toISOString()} ${randomElement(['INFO', 'INFO', 'WARN'])} http: ${request} ${outcome}`;
  });
}

const COLUMNS: Record<string, () => Promise<unknown[]>> = {
  'airports, 200k': () => readFlightField('origin', 200_000),
  'cities, 42k': () => readVegaCsvField('zipcodes.csv', 'city'),
  'film titles, 3k': () => readJsonField('movies.json', 'Title'),
  'quake titles, 1.7k': () => readEarthquakeField('title'),
  'quake urls, 1.7k': () => readEarthquakeField('url'),
  'quake ids, 1.7k': () => readEarthquakeField('ids'),
  'manual urls, 7k': () => readMatches('lib.dom.d.ts', /https:[^\s)]+/g),
  'prose, 5k': () => readMatches('lib.dom.d.ts', /(?<=\* )The .+/g),
  'source lines, 190k': () => readMatches('typescript.js', /.+/g),
  'Russian, 2k': () => readMessages('ru'),
  'Japanese, 2k': () => readMessages('ja'),
  'German, 2k': () => readMessages('de'),
  'seeded uuids, 100k': async () => generateUuids(100_000),
  'seeded urls, 10': () => generateUrls(10),
  'seeded urls, 1k': () => generateUrls(1000),
  'seeded urls, 100k': () => generateUrls(100_000),
  'seeded logs, 1k': () => generateLogLines(1000),
  'seeded logs, 100k': () => generateLogLines(100_000),
  'seeded logs, 2M': () => generateLogLines(2_000_000),
};

export const STRING_COLUMNS = Object.keys(COLUMNS);

/** Loads a column through JSON, so that each string is a separate flat allocation, as in parsed input. */
export const loadStringColumn = async (name: string): Promise<string[]> =>
  JSON.parse(JSON.stringify((await COLUMNS[name]()).map(String)));
