import { generateRows, randomLetters, randomPhrase, randomWord, withChunks, withOptions } from './sample-generators.js';

const fast = withOptions({ level: 'fast' });

/** The strings and binaries among the entries of samples.js. */
export const TEXT_SAMPLE_SPECS = [
  ['strings', () => ['\uFEFFid', 'a\0b', '', '😀', '\uD800', 'é'], fast],
  ['binaries', generateRows(20, (randomInt) => Uint8Array.from({ length: randomInt(9) }, () => randomInt(256))), fast],
  ['repeated strings', generateRows(1100, randomWord)],
  ['phrases', generateRows(200, randomPhrase), fast],
  [
    'one LZ page',
    generateRows(
      30,
      (randomInt, i) => `${'a long and repeated opening, '.repeat(2)}${i}${randomLetters(randomInt, 2)}`,
    ),
    fast,
  ],
  ['many LZ pages', generateRows(150, (randomInt, i) => randomLetters(randomInt, 24).repeat(5 + (i % 3))), fast],
  ['LZ streams', generateRows(30, (randomInt, i) => randomLetters(randomInt, 1 + (i % 20)).repeat(40)), withChunks()],
  [
    'LZ streams in several pages, with escapes',
    generateRows(14, (_, i) => new Uint8Array(20_000).fill(250 + (i % 5)).fill(i, 0, 3)),
    withChunks(),
  ],
  [
    'log lines',
    generateRows(130, (randomInt, i) =>
      randomInt(3)
        ? `12:${String(i % 60).padStart(2, '0')} GET /v1/items/${randomInt(999)} took ${randomInt(9)} ms`
        : `worker ${randomInt(4)} in Zürich resumed at ${17e11 + i * 999}`,
    ),
  ],
  [
    'prose',
    generateRows(80, (randomInt) => Array.from({ length: 10 }, () => randomWord(randomInt)).join(' ')),
    withChunks({ level: 'compact' }),
  ],
];
