import { Column, compress, open, t } from 'lanepack';
import { expect, test, vi } from 'vitest';
import { ChunkParser } from '../../lib/serde/chunk-parser.ts';
import { expectMask } from '../compute/model.js';
import { createRandom, pickRandom, randomInt } from '../support/numbers.js';
import { forEachSeed } from '../support/rows.js';

const METHODS = { contains: 'includes', startsWith: 'startsWith', endsWith: 'endsWith' };

function expectSearches(column, rows, text) {
  for (const [name, method] of Object.entries(METHODS))
    expectMask(
      column[name](text),
      rows.map((row) => typeof row === 'string' && row[method](text)),
      `${name}(${text})`,
    );
}

function pickSubstring(random, text) {
  const start = random() < 0.3 ? 0 : randomInt(random, text.length);
  return text.slice(start, random() < 0.3 ? undefined : start + randomInt(random, 12));
}

test('searches agree with JS, also across the ends of rows and within surrogate pairs', () => {
  forEachSeed(100, 3, (random) => {
    const alphabet = pickRandom(random, [
      ['a', 'b'],
      ['a', '1', 'é', '😀', '\ud83d', '\uffff'],
    ]);
    const maxLength = pickRandom(random, [3, 20, 150]);
    const generate = () =>
      Array.from({ length: randomInt(random, maxLength) }, () => pickRandom(random, alphabet)).join('');
    const prefix = pickRandom(random, ['', '', 'ab']);
    const rows = Array.from({ length: pickRandom(random, [1, 70, 400]) }, () =>
      random() < 0.1 ? null : prefix + generate(),
    );
    const records = Column.from(
      rows.map((line) => ({ line })),
      { type: t.struct({ line: t.nullable(t.string) }), level: 'fast' },
    );
    const start = randomInt(random, 2);
    for (let i = 0; i < 4; i++)
      expectSearches(
        records.field('line').slice(start),
        rows.slice(start),
        pickSubstring(random, pickRandom(random, rows) ?? 'b'),
      );
  });
});

test('a search of log templates agrees with JS, with and without digits', () => {
  const random = createRandom(1);
  const generators = [
    () => `GET /users/${randomInt(random, 9000)} took ${randomInt(random, 90)}ms`,
    () => `${randomInt(random, 24)}:${10 + randomInt(random, 50)} timeout on disk7 after ${randomInt(random, 5)} tries`,
    () => `retry ${randomInt(random, 1e6)}.${randomInt(random, 10)}`,
  ];
  const rows = Array.from({ length: 5000 }, () => pickRandom(random, generators)());
  const column = Column.from(rows);
  expect(column.encodings()).toContain('lanepack.template');
  for (const text of [
    'timeout',
    ':',
    'ms',
    'absent 1',
    '',
    ...rows.slice(0, 40).map((row) => pickSubstring(random, row)),
  ])
    expectSearches(column.slice(7), rows.slice(7), text);
});

test('a search with digits agrees with JS where slots share streams and runs have suffixes', () => {
  forEachSeed(12, 5, (random) => {
    const pad = (limit) => String(randomInt(random, limit)).padStart(2, '0');
    const slots = [
      () => randomInt(random, 30),
      () => `${pad(3)}:${pad(3)}:${pad(60)}`,
      () => `${randomInt(random, 9)}.${pad(99)}`,
      () => 17,
    ];
    const literals = ['', ' ', 'a=', 'a=', ' é ', ', b ', 'x'.repeat(300)];
    const templates = Array.from({ length: 1 + randomInt(random, 5) }, () =>
      Array.from({ length: 2 + randomInt(random, 6) }, () => [pickRandom(random, literals), pickRandom(random, slots)]),
    );
    const rows = Array.from({ length: 1000 }, () =>
      pickRandom(random, templates).reduce((row, [literal, slot]) => row + literal + slot(), ''),
    );
    const column = Column.from(rows);
    const start = randomInt(random, 9);
    for (const row of rows.slice(0, 15)) {
      const digitIndex = row.search(/\d/) + randomInt(random, 3);
      expectSearches(column.slice(start), rows.slice(start), row.slice(Math.max(digitIndex - 2, 0), digitIndex + 3));
      expectSearches(column.slice(start), rows.slice(start), pickSubstring(random, row));
    }
  });
});

test('a search without digits does not parse the streams of a template', () => {
  const random = createRandom(2);
  const bytes = compress(
    Array.from({ length: 2000 }, (_, i) => `${i % 2 ? 'GET' : 'PUT'} ${randomInt(random, 1e6)} ms`),
  );
  using readPhysicalArray = vi.spyOn(ChunkParser.prototype, 'readPhysicalArray');
  const hasParsedStreams = () => readPhysicalArray.mock.calls.some(([name]) => name === 'digit runs');
  const column = open(bytes);
  expect([column.contains('GET').count(), column.contains('POST 1').count()]).toEqual([1000, 0]);
  expect(hasParsedStreams()).toBe(false);
  column.contains('GET 1');
  expect(hasParsedStreams()).toBe(true);
});

test('statistics decide a substring of the prefix that all rows share', () => {
  const lines = Array.from({ length: 5000 }, (_, i) => `{"level":"${i % 3 ? 'info' : 'warn'}","id":${i}}`);
  const bytes = compress(lines.map((line) => ({ line })));
  using readArray = vi.spyOn(ChunkParser.prototype, 'readArray');
  expect(open(bytes).field('line').contains('level').count()).toBe(5000);
  expect(readArray).not.toHaveBeenCalled();
  for (const text of ['":"', '":"i', 'info', 'warn']) expectSearches(open(bytes).field('line'), lines, text);
});

test('a long constant is found in repetitive text', () => {
  const rows = ['a'.repeat(20_000), `${'a'.repeat(20_000)}ba${'a'.repeat(3000)}`, 'b'];
  expectSearches(Column.from(rows), rows, `${'a'.repeat(1000)}b${'a'.repeat(2000)}`);
});

test('binaries and the strings of a union are searched', () => {
  const binaries = Column.from([Uint8Array.of(0, 255, 1), Uint8Array.of(255), Uint8Array.of(1)]);
  expectMask(binaries.contains(Uint8Array.of(255)), [true, true, false]);
  expectSearches(Column.from(['a1', 1, null, '1']), ['a1', 1, null, '1'], '1');
  expect(() => binaries.contains('a')).toThrow("contains cannot search a column of binary for 'a'");
  expect(() => Column.from([1]).startsWith('1')).toThrow(TypeError);
  expect(() => Column.from(['1.0'], { type: t.decimal(2, 1) }).endsWith('0')).toThrow(TypeError);
});
