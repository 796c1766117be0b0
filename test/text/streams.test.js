import * as fc from 'fast-check';
import { compress, decompress, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { describe, expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import { Span } from '../../lib/addon/span.ts';
import { BinaryArray } from '../../lib/arrays/canonical.ts';
import { PrimitiveArray } from '../../lib/arrays/physical-array.ts';
import { appendPage } from '../../lib/encodings/text/lz-pages.ts';
import { LzStreamsArray } from '../../lib/encodings/text/lz-streams.ts';
import { OffsetIndex } from '../../lib/encodings/text/offset-index.ts';
import { RunStreams } from '../../lib/encodings/text/run-streams.ts';
import { TemplateArray } from '../../lib/encodings/text/template.ts';
import { VarBinArray } from '../../lib/encodings/text/varbin.ts';
import { WordsArray } from '../../lib/encodings/text/words.ts';
import { getCompressor } from '../../lib/schemes/registry.ts';
import { encodeLzStreams } from '../../lib/schemes/text/lz-streams.ts';
import { encodeTemplates } from '../../lib/schemes/text/template.ts';
import { encodeWords } from '../../lib/schemes/text/words.ts';
import { viewAsBytes } from '../../lib/types/numbers.ts';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';
import { expectRoundTrip } from './samples.js';

const LEVELS = ['balanced', 'compact'];
const encodeLatin1 = (text) => new Uint8Array(Buffer.from(text, 'latin1'));
const randomText = (random, alphabet, length) =>
  generateArray(length, () => alphabet[randomInt(random, alphabet.length)]).join('');
const randomLetters = (random, length) => randomText(random, 'abcdefghijklmnopqrstuvwxyzé', length);
const pad = (number, width) => String(number).padStart(width, '0');

/** Each entry generates rows for which both levels select the encoding of its name. */
const GENERATORS = {
  'lanepack.template': (random, rowCount) =>
    generateArray(rowCount, (i) => {
      const time = `2027-01-07 ${pad((i >> 9) % 24, 2)}:${pad((i >> 3) % 60, 2)}.${pad(randomInt(random, 1000), 3)}`;
      if (i % 501 === 7) return ['', randomLetters(random, 30), '0'][i % 3];
      return random() < 0.7
        ? `${time} INFO request ${1e12 + 3 * i} to /v2/ítems took ${randomInt(random, 300)} ms`
        : `${time} WARN disk ${randomInt(random, 4)} is ${randomInt(random, 100)}% full`;
    }),
  'lanepack.words'(random, rowCount) {
    const words = generateArray(3000, () => randomLetters(random, 1 + randomInt(random, 7)));
    const randomWord = () => words[Math.floor(words.length ** random())];
    return generateArray(rowCount, () => generateArray(4 + randomInt(random, 12), randomWord).join(' '));
  },
  'lanepack.lzstreams'(random, rowCount) {
    const paths = generateArray(1 + (rowCount >> 4), () => randomLetters(random, 90));
    return generateArray(rowCount, (i) => `${paths[i >> 4]}/${randomLetters(random, 3)}`);
  },
};

describe.each(Object.entries(GENERATORS))('%s', (id, generate) => {
  const values = generate(createRandom(1), 13_000);

  test.each(LEVELS)('is selected at the level %s, and is smaller than the level fast', (level) => {
    const column = expectRoundTrip(values, { level });
    expect(column.explain()).toContain(`values: ${id} `);
    expect(column.toBytes().length).toBeLessThan(0.85 * compress(values, { level: 'fast' }).length);
  });

  test('holds binaries with bytes that are not UTF-8', () => {
    const rows = values.slice(0, 5000).map((value, i) => encodeLatin1(i % 2 ? `${value} \xff\xf8\0\xfe` : value));
    expect(expectRoundTrip(rows, { type: t.binary }).encodings()).toContain(id);
  });

  test('is not used at the level fast or in the core edition', () => {
    for (const options of [{ level: 'fast' }, { edition: 'core' }])
      expect(open(compress(values, options)).encodings()).not.toContain(id);
  });

  test('is filtered by a comparison', () => {
    const column = open(compress(values));
    const pivot = values[6000];
    expect(column.filter(column.compare('>', pivot)).toArray()).toEqual(values.filter((value) => value > pivot));
  });

  test('is exported to Arrow, whole and in part, with and without nulls', () => {
    for (const rows of [values, values.map((value, i) => (i % 7 === 3 ? null : value))]) {
      const column = open(compress(rows));
      expect(fromArrow(toArrow(column)).toArray()).toEqual(rows);
      expect(fromArrow(toArrow(column.slice(1031, 9000))).toArray()).toEqual(rows.slice(1031, 9000));
    }
  });

  test('counts its text against maxBytes', () => {
    const [bytes, byteLength] = [compress(values), Buffer.byteLength(values.join(''))];
    expect(() => decompress(bytes, { maxBytes: byteLength })).toThrow('maxBytes');
    expect(decompress(bytes, { maxBytes: 2 * byteLength })).toHaveLength(values.length);
  });
});

describe('templates', () => {
  test('keep digit runs of every length, with and without leading zeros', () => {
    const runs = generateArray(140, (length) => [
      '0'.repeat(length),
      '9'.repeat(length),
      '1'.padEnd(length, '0'),
    ]).flat();
    const values = generateArray(8 * runs.length, (i) => `a reading of ${runs[i % runs.length]} from sensor ${i}`);
    expect(expectRoundTrip(values).encodings()).toContain('lanepack.template');
  });

  test('join numbers of fixed width after any separator into one stream', () => {
    const field = fc.tuple(
      fc.constantFrom('.', ':', ' ', '\0', '\xff', ', '),
      fc.integer({ min: 1, max: 16 }),
      fc.nat(3),
    );
    const property = fc.property(fc.array(field, { minLength: 2, maxLength: 7 }), fc.nat(), (fields, seed) => {
      const random = createRandom(seed);
      const formatField = ([separator, width, variability]) =>
        separator +
        randomText(random, variability === 1 ? '7' : '0199', variability ? width : 1 + randomInt(random, width));
      const rows = generateArray(400, (i) =>
        encodeLatin1(`a sample of kind ${'ab'[i % 2]}${fields.map(formatField).join('')}`),
      );
      expectRoundTrip(rows, { type: t.binary });
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
    const times = generateArray(5000, (i) => `started at ${new Date(i * 7013).toISOString().slice(11, 23)}`);
    expect(expectRoundTrip(times).explain()).toMatch(/digit runs: \S+ \(.* for 5,000 values/);
  });

  test('hold rows with more distinct separators than there are suffixes', () => {
    const random = createRandom(3);
    const formatNumber = (index) =>
      `n=${randomInt(random, 9)}${String.fromCharCode(128 + index)}${randomInt(random, 9)}`;
    const rows = generateArray(200, () => encodeLatin1(generateArray(100, formatNumber).join(' and ')));
    expect(expectRoundTrip(rows, { type: t.binary }).encodings()).toContain('lanepack.template');
  });

  test('hold rows with more numbers than there are streams', () => {
    const random = createRandom(2);
    const values = generateArray(130, () => generateArray(2100, () => randomInt(random, 50)).join());
    expect(expectRoundTrip(values).encodings()).toContain('lanepack.template');
  });

  test('are not used for few distinct rows', () => {
    const values = generateArray(5000, (i) => `2027-01-${pad(1 + ((i * 7) % 31), 2)}`);
    expect(expectRoundTrip(values).explain()).toContain('values: lanepack.textdict');
  });
});

describe('LZ streams', () => {
  const random = createRandom(4);
  const phrases = generateArray(600, () => randomLetters(random, 100));
  const lines = generateArray(
    9000,
    (i) => `${phrases[i < 4000 ? i % 600 : randomInt(random, 600)]}${randomLetters(random, 2)}`,
  );
  const encode = (rows, level, visit) =>
    withScratch(() =>
      visit(
        encodeLzStreams(createVarBin(rows).decode(0, rows.length), false, getCompressor({ edition: 'latest', level })),
      ),
    );

  test.each(LEVELS)('store the phrases of the first page only once at the level %s', (level) => {
    encode(lines, level, ({ byteLength }) => expect(byteLength).toBeLessThan(600 * 100 + 5 * lines.length));
  });

  test.each([0, 1, 3000])('hold a row that is too long to share a page, at index %i', (index) => {
    const rows = lines.slice(0, 3000).toSpliced(index, 0, '\xff\xfeab'.repeat(200_000));
    encode(rows, 'balanced', (array) => {
      expect(decodeRows(array)).toEqual(rows);
      for (const row of [2999, index, 0, 1500, 1, index]) expect(decodeRows(array, row, row + 1)).toEqual([rows[row]]);
      for (const [start, end] of [
        [0, 2],
        [1, 3001],
        [1100, 2900],
      ])
        expect(Buffer.from(viewAsBytes(array.decode(start, end).data)).toString('latin1')).toBe(
          rows.slice(start, end).join(''),
        );
    });
  });
});

const createPrimitive = (ArrayType, values) => new PrimitiveArray(Span.of(ArrayType.from(values)));
const createIndex = (lengths) =>
  new OffsetIndex(
    createPrimitive(Uint32Array, lengths),
    lengths.reduce((a, b) => a + b),
  );
const createVarBin = (rows) =>
  new VarBinArray(createIndex(rows.map((row) => row.length)), Span.of(encodeLatin1(rows.join(''))), false);

function decodeRows(array, start = 0, end = array.length) {
  const rows = [];
  withScratch(() => array.readValues(start, end, rows, 0));
  return rows.map((row) => Buffer.from(row).toString('latin1'));
}

describe.each([
  ['templates', encodeTemplates],
  ['words', encodeWords],
  ['LZ streams', encodeLzStreams],
])('%s', (_, encode) => {
  const piece = fc
    .tuple(fc.constantFrom('0', '7', '19', ' ', 'a', 'word ', '\xff', '\xfe', '\0'), fc.nat(3), fc.nat(70))
    .map(([text, rarity, count]) => text.repeat(rarity === 0 ? count : 1));
  const row = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));

  test.each(LEVELS)('decode any range of any rows at the level %s', (level) => {
    let encodedCount = 0;
    const property = fc.property(fc.array(row, { minLength: 1, maxLength: 9 }), fc.nat(1099), (patterns, start) => {
      const rows = generateArray(1100, (i) => `${patterns[i % patterns.length]}${i % 13 ? ` item-${i % 10}` : ''}`);
      withScratch(() => {
        const { offsets, data } = createVarBin(rows).decode(0, rows.length);
        const array = encode(new BinaryArray(offsets, data), false, getCompressor({ edition: 'latest', level }));
        if (!array) return;
        encodedCount++;
        expect(decodeRows(array, start)).toEqual(rows.slice(start));
        expect(decodeRows(array)).toEqual(rows);
        expect(array.get(start)).toEqual(encodeLatin1(rows[start]));
      });
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
    expect(encodedCount).toBeGreaterThan(15);
  });
});

describe('corrupt arrays', () => {
  const createTemplate = ({
    size = 9,
    text = 'n=\x02\x01\0',
    codes = [0, 0],
    runs = [1, 11],
    suffix = '',
    ArrayType = Uint8Array,
  }) =>
    new TemplateArray(
      size,
      createVarBin([text]),
      createPrimitive(Uint32Array, codes),
      new RunStreams([Span.of(encodeLatin1(suffix))], () => [createPrimitive(ArrayType, runs)]),
      false,
    );
  const createWords = ({ size = 7, counts = [2, 1], codes = [0, 1, 1] }) =>
    new WordsArray(size, createVarBin(['to', 'be']), createIndex(counts), createPrimitive(Uint32Array, codes), false);
  const createLz = ({
    literals = 'ab\xff',
    matchLength = 3,
    distance = 2,
    rowCount = 1,
    textBytes = 5,
    maxLength = 5,
  }) => {
    const pages = [];
    appendPage(pages, rowCount, textBytes, 6, 2, literals.length);
    const streams = {
      literalLengths: createPrimitive(Uint8Array, [2, 1]),
      matchLengths: createPrimitive(Uint8Array, [matchLength, 0]),
      distances: createPrimitive(Uint32Array, [distance, 0]),
      literals: createPrimitive(Uint8Array, encodeLatin1(literals)),
    };
    return new LzStreamsArray(rowCount, { maxLength, pages, streams }, false);
  };

  test('differ in one field from valid ones', () => {
    const rows = [createTemplate, createWords, createLz].map((create) => decodeRows(create({})));
    expect(rows).toEqual([['n=0', 'n=00'], ['to be', 'be'], ['ababa']]);
  });

  test('are rejected if their batches together exceed their size', () => {
    const [counts, codes] = [1, 0].map((value) => generateArray(9000, () => value));
    expect(decodeRows(createWords({ size: 18_000, counts, codes }))).toHaveLength(9000);
    expect(() => decodeRows(createWords({ size: 9000, counts, codes }))).toThrow('expected at most 9000');
  });

  test.each([Uint8Array, Uint16Array, Uint32Array, BigUint64Array])('differ from a valid stream of %o', (ArrayType) => {
    const texts = generateArray(15, (length) => ['0'.repeat(length + 1), '9'.repeat(length + 1)]).flat();
    const toRun = (text) => BigInt(text) + BigInt('1'.repeat(text.length));
    const fitting = [...texts, '144', '54424', '3183856184', '88888888', '088888889'].filter(
      (text) => toRun(text) < 256 ** ArrayType.BYTES_PER_ELEMENT,
    );
    const runs = fitting.map((text) => (ArrayType === BigUint64Array ? toRun(text) : Number(toRun(text))));
    const rows = decodeRows(createTemplate({ size: 999, codes: runs.map(() => 0), runs, ArrayType }));
    expect(rows).toEqual(fitting.map((text) => `n=${text}`));
  });

  test.each([
    [createTemplate, { runs: [11, 10], suffix: '.\0' }, 'invalid digit run'],
    [createTemplate, { runs: [1, 11], suffix: '.'.repeat(14) }, 'invalid digit run'],
    [createTemplate, { runs: [1n, 1111111111111111n], ArrayType: BigUint64Array }, 'invalid digit run'],
    [createTemplate, { codes: [0, 1] }, 'is 1, expected less than 1'],
    [createTemplate, { text: 'n=\x03\x01\0' }, 'truncated step'],
    [createTemplate, { text: 'n=\x02\x01\0\0\0\0' }, 'empty or truncated step'],
    [createTemplate, { text: 'n=\x02\x02\0' }, 'one of 1 streams'],
    [createTemplate, { runs: [1] }, 'read 2 runs from stream 0, expected at most 1'],
    [createTemplate, { runs: [1, 0] }, 'invalid digit run'],
    [createTemplate, { size: 5 }, 'at least 6 bytes, expected at most 5'],
    [createTemplate, { size: 6 }, 'expected at most 6 bytes'],
    [createWords, { codes: [0, 2, 1] }, 'is 2, expected less than 2'],
    [createWords, { counts: [3, 0] }, 'is 0, expected at least 1'],
    [createWords, { size: 6 }, 'at least 7 bytes, expected at most 6'],
    [createLz, { distance: 3 }, 'do not expand'],
    [createLz, { matchLength: 4 }, 'do not expand'],
    [createLz, { matchLength: 2 }, 'do not expand'],
    [createLz, { literals: 'ab\xffc' }, 'do not expand'],
    [createLz, { literals: 'abc' }, 'has other rows'],
    [createLz, { literals: 'a\xff\xff' }, 'has other rows'],
    [createLz, { literals: '\xfe\0\xff', textBytes: 3 }, 'has other rows'],
    [createLz, { rowCount: 2, textBytes: 4 }, 'has other rows'],
    [createLz, { maxLength: 4 }, 'at most 4 each'],
  ])('are rejected: case %#', (create, fields, message) => {
    expect(() => decodeRows(create(fields))).toThrow(
      expect.objectContaining({ code: 'ERR_CORRUPT', message: expect.stringContaining(message) }),
    );
  });
});
