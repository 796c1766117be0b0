import { compress, decompress, open } from 'lanepack';
import { generateArray, randomInt } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';

const LATIN = 'abcdefghijklmnopqrstuvwxyz';
const BOUNDARY_CHARACTERS = [
  '\0',
  '\x7f',
  '\x80',
  'ÿ',
  'я',
  '\u07ff',
  '\u0800',
  '語',
  '\ud7ff',
  '\ud800',
  '\udfff',
  '\ufeff',
  '\uffff',
  '😀',
];

const randomWord = (random, letters, length) =>
  generateArray(length, () => letters[randomInt(random, letters.length)]).join('');

/** Each entry generates `rowCount` strings, for which the compressor selects the encodings in `ids`. */
export const TEXT_GENERATORS = {
  digits: {
    ids: ['fsst', 'varbin'],
    generate: (random, rowCount) =>
      generateArray(rowCount, () => randomWord(random, '0123456789', 5 + randomInt(random, 20))),
  },
  boundaryCharacters: {
    ids: ['fsst', 'varbin'],
    generate: (random, rowCount) =>
      generateArray(rowCount, () => randomWord(random, BOUNDARY_CHARACTERS, 4 + randomInt(random, 5))),
  },
  paths: {
    ids: ['fsst', 'lz', 'varbin'],
    generate(random, rowCount) {
      const directories = generateArray(1 + (rowCount >> 3), () => randomWord(random, `${LATIN}é/`, 40));
      return generateArray(rowCount, (i) => `${directories[i >> 3]}/${i}`);
    },
  },
  repeated: {
    ids: ['textdict', 'varbin'],
    generate(random, rowCount) {
      const entries = generateArray(12, () => randomWord(random, BOUNDARY_CHARACTERS, randomInt(random, 4)));
      return generateArray(rowCount, () => entries[randomInt(random, 12)]);
    },
  },
  repeatedPaths: {
    ids: ['fsst', 'lz', 'textdict', 'varbin'],
    generate: (random, rowCount) =>
      TEXT_GENERATORS.paths.generate(random, rowCount).map((_, i, paths) => paths[i >> 2]),
  },
};

export const getTextEncodingIds = (column) =>
  column
    .encodings()
    .map((id) => id.replace('lanepack.', ''))
    .filter((id) => ['fsst', 'lz', 'textdict', 'varbin'].includes(id))
    .sort();

/** Checks that decompress, get, a cursor and a slice all return `values`, and returns the column. */
export function expectRoundTrip(values, options) {
  const bytes = compress(values, options);
  expectRows(decompress(bytes), values);
  const column = open(bytes);
  const { length } = values;
  const rows = [
    ...generateArray(Math.min(length, 300), (i) => (i * 7919) % length),
    ...generateArray(Math.min(length, 300), (i) => length - 1 - i),
  ];
  expectRows(
    rows.map((row) => column.get(row)),
    rows.map((row) => values[row]),
  );
  const [start, end] = [Math.floor(length / 3), Math.ceil(length * 0.7)];
  expectRows([...open(bytes).cursor(start, end)], values.slice(start, end));
  expectRows(decompress(column.slice(start, end).toBytes()), values.slice(start, end));
  return column;
}
