import * as fc from 'fast-check';
import { Column, compress, decompress, open, t } from 'lanepack';
import { describe, expect, test } from 'vitest';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';
import { expectRoundTrip, getTextEncodingIds, TEXT_GENERATORS } from './samples.js';

// streams.test.js has the encodings of the other levels.
const string = { type: t.string, level: 'fast' };
const binary = { type: t.binary, level: 'fast' };
const encodeUtf8 = (text) => new Uint8Array(Buffer.from(text));

describe.each(Object.entries(TEXT_GENERATORS))('%s text', (_, { ids, generate }) => {
  test.each([1, 2, 7, 1023, 1024, 1025, 2049])('round-trips at %i rows', (rows) => {
    expectRoundTrip(generate(createRandom(rows), rows), string);
  });

  test('selects the expected encodings, as strings and as binaries', () => {
    const values = generate(createRandom(1), 3000);
    expect(getTextEncodingIds(expectRoundTrip(values, string))).toEqual(ids);
    expect(getTextEncodingIds(expectRoundTrip(values.map(encodeUtf8), binary))).toEqual(ids);
  });

  test('has no LZ pages in the core edition', () => {
    expect(
      getTextEncodingIds(expectRoundTrip(generate(createRandom(2), 3000), { ...string, edition: 'core' })),
    ).not.toContain('lz');
  });
});

describe('strings', () => {
  test('keep a leading BOM, NULs and lone surrogates', () => {
    expectRoundTrip(['\ufeffid', 'a\0b', '', null, '😀', '\ud800']);
  });

  test.each(['é', '€', '😀', '\ud800'])('keep %j at either end of otherwise ASCII text', (character) => {
    const lines = Array.from({ length: 900 }, (_, i) => `a line of plain text, number ${i}`);
    for (const rows of [[`${lines[0]}${character}`], [...lines, character + lines[0], ...lines, lines[0] + character]])
      expectRoundTrip(rows);
  });

  test('do not pair surrogates across rows', () => {
    expectRoundTrip(generateArray(2000, (i) => `\udc00${i}\ud83d`));
  });

  test('keep every UTF-16 code unit', () => {
    expectRoundTrip(generateArray(4096, (i) => String.fromCharCode(...generateArray(16, (unit) => 16 * i + unit))));
  });

  test('keep a Latin-1 row that follows many ASCII rows', () => {
    expectRoundTrip([...generateArray(3000, (i) => `plain text, row ${i}`), 'café']);
  });

  test('that are short round-trip around one long row', () => {
    expectRoundTrip(generateArray(20_000, (i) => (i === 9000 ? 'é'.repeat(20_000) : ['', 'a', '😀', '\ud83d'][i % 4])));
    // Long rows of ASCII are read in larger chunks, until one has another character.
    expectRoundTrip(generateArray(900, (i) => `${i === 500 ? '語' : i}`.padEnd(i % 100 === 0 ? 140_000 : i, 'abc')));
  });

  test('of any code units round-trip', async () => {
    const unit = fc.oneof(fc.integer({ min: 0, max: 0xff }), fc.integer({ min: 0xd7fe, max: 0xe001 }), fc.nat(0xffff));
    const text = fc.array(unit, { maxLength: 40 }).map((units) => String.fromCharCode(...units));
    await fc.assert(
      fc.property(fc.array(text, { minLength: 1, maxLength: 30 }), (values) => void expectRoundTrip(values, string)),
      { seed: 1, numRuns: 60 },
    );
  });

  test('that are all empty, all null or all equal take under 300 bytes', () => {
    for (const [first, rest] of [
      ['', ''],
      [null, null],
      ['word', ''],
      ['the same', 'the same'],
    ]) {
      const values = generateArray(100_000, (i) => (i === 0 ? first : rest));
      expect(expectRoundTrip(values, { type: t.nullable(t.string) }).toBytes().length).toBeLessThan(300);
    }
  });

  test.each([63, 64, 4095, 4097, 8191, 8192, 8193, 16_383, 16_384, 16_385, 70_000])(
    'of %i code units round-trip',
    (length) => {
      const random = createRandom(length);
      const pool = TEXT_GENERATORS.digits.generate(random, 5000).join('').padEnd(length, 'x');
      for (const last of ['x', 'я'])
        expectRoundTrip([pool.slice(1, length) + last, '', last.repeat(length), 'end'], string);
    },
  );

  test('of 20 MB round-trip, beside rows that share no byte with them', () => {
    expectRoundTrip([
      ...TEXT_GENERATORS.digits.generate(createRandom(4), 2000),
      'ÿ語\udc00'.repeat(2_500_000),
      'after',
    ]);
  });
});

describe('dictionaries', () => {
  test.each([1, 256, 257, 5000])('of %i entries round-trip', (size) => {
    const getEntry = (i) => ['__proto__', 'constructor'][i] ?? `entry number ${i}`;
    const values = generateArray(4 * size + 20, (i) => getEntry(i % size));
    expect(getTextEncodingIds(expectRoundTrip(values, string))).toContain('textdict');
    expectRoundTrip([...values, null]);
  });

  test.each([65_536, 65_537])('of %i entries fit in the list of one row', (size) => {
    const items = generateArray(2 * size, (i) => `entry ${(i * 40_503) % size}`);
    const column = open(compress([items]));
    expect(getTextEncodingIds(column)).toContain('textdict');
    expect(column.get(0).join()).toBe(items.join());
  });

  test('distinguish rows that differ only in trailing zeros or in one byte', () => {
    const entries = generateArray(40, (i) => ['\0'.repeat(i), `${'a'.repeat(i)}b`.padEnd(40, 'a')]).flat();
    expect(getTextEncodingIds(expectRoundTrip(generateArray(2000, (i) => entries[i % 80])))).toContain('textdict');
  });
});

describe('binaries', () => {
  test('keep 0xFF, which FSST has to escape', () => {
    const random = createRandom(5);
    const randomByte = () => (random() < 0.05 ? 255 : randomInt(random, 4));
    const values = generateArray(2000, () => Uint8Array.from(generateArray(randomInt(random, 40), randomByte)));
    expect(getTextEncodingIds(expectRoundTrip([...values, new Uint8Array(100).fill(255)], binary))).toContain('fsst');
  });

  test('that are random are stored uncompressed', () => {
    const random = createRandom(6);
    const column = expectRoundTrip(
      generateArray(1000, () => Uint8Array.from(generateArray(32, () => randomInt(random, 256)))),
      binary,
    );
    expect(getTextEncodingIds(column)).toEqual(['varbin']);
    expect(column.toBytes().length).toBeLessThan(32_000 + 64);
  });

  test('each have their own buffer, even where they repeat', () => {
    const column = open(compress(generateArray(100, () => Uint8Array.of(1, 2, 3))));
    const [first, second] = column.toArray();
    first.fill(9);
    column.get(2).fill(9);
    expect([second, column.get(2), first.buffer.byteLength]).toEqual([
      Uint8Array.of(1, 2, 3),
      Uint8Array.of(1, 2, 3),
      3,
    ]);
  });
});

test('a builder rolls back the strings of a rejected row, among short, long and non-Latin-1 ones', () => {
  const type = t.struct({ words: t.list(t.string), count: t.u8 });
  const texts = ['ab', 'é', 'x'.repeat(40), '😀'.repeat(3000), ''];
  const rows = Array.from({ length: 1500 }, (_, i) => ({ words: [texts[i % 5], texts[(i >> 4) % 3]], count: 1 }));
  const builder = Column.builder(type);
  for (const [i, row] of rows.entries()) {
    if (i % 97 === 0) expect(() => builder.push({ words: texts, count: -1 })).toThrow(RangeError);
    builder.push(row);
  }
  const bytes = builder.finish().toBytes();
  expect(Buffer.compare(bytes, compress(rows, { type }))).toBe(0);
  expect(decompress(bytes)).toEqual(rows);
});
