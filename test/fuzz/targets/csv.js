// The CSV reader: random text against csv-parse, and then a table with corrupted bytes.
import { deepStrictEqual } from 'node:assert/strict';
import { createFormatter } from '../../../lib/interop/text/cell-formats.ts';
import { getValueType } from '../../../lib/types/type.ts';
import { getCellFormats, readCsv, tokenizeCsv } from '../../csv/read-csv.js';
import { checkRandomText } from '../../csv/tokenizer-model.js';

const CELL_GENERATORS = [
  ({ randomInt }) => randomInt(2 ** 33) - 2 ** 32,
  ({ random, randomInt }) => (random() / 3) * 10 ** (randomInt(24) - 6),
  ({ random }) => (1000 * random()).toFixed(14),
  ({ randomInt }) => new Date(randomInt(2 ** 44)).toISOString(),
  ({ randomInt }) => `${new Date(randomInt(2 ** 43)).toISOString().slice(0, -1)}123456`,
  ({ randomInt }) => new Date(randomInt(2 ** 44)).toISOString().slice(0, 10),
  ({ randomInt }) => new Date(randomInt(2 ** 44)).toISOString().slice(11, -1),
  ({ randomInt }) => (randomInt(2e6) - 1e6) / 10 ** randomInt(5),
  ({ pickRandom }) => pickRandom(['true', 'false', '']),
  ({ pickRandom }) => pickRandom(['""', '', '"a""\n"', 'a longer cell than 16 bytes', '"1"']),
];
const INPUT_ERROR = /^line \d+|^the text is not utf-8|^the input has no rows/;
let [validTextCount, validTableCount] = [0, 0];

/** For any inferred types, the file must reproduce the cells that the tokenizer finds. */
async function checkCorruptedTable(rng) {
  const generators = Array.from({ length: 2 + rng.randomInt(4) }, () => rng.pickRandom(CELL_GENERATORS));
  const lines = Array.from({ length: 1 + rng.randomInt(60) }, () => generators.map((generate) => generate(rng)));
  const bytes = Buffer.from(`${lines.join('\n')}\n`);
  for (let count = rng.randomInt(3); count > 0; count--)
    bytes[rng.randomInt(bytes.length)] = rng.pickRandom(Buffer.from('09.-e", \r'));
  if (rng.oneIn(4)) rng.mutateBytes(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
  const table = await readCsv(bytes, { header: false, delimiter: ',' }).catch((error) => {
    if (!INPUT_ERROR.test(error.message)) throw error;
  });
  if (!table) return;
  const { names, types } = table.type;
  const cellFormats = getCellFormats(table);
  const rows = tokenizeCsv(bytes, { delimiter: ',', allowsQuotes: true }).rows.filter(
    (row) => row.length === names.length,
  );
  for (const [i, name] of names.entries()) {
    const format = createFormatter(getValueType(types[i]), cellFormats.get(name));
    const cells = table
      .field(name)
      .toArray()
      .map((value) => (value === null ? '' : format(value)));
    deepStrictEqual(
      cells,
      rows.map((row) => row[i].text),
    );
  }
  validTableCount++;
}

export async function runCase(rng) {
  if (checkRandomText(rng.random)) validTextCount++;
  await checkCorruptedTable(rng);
}

export const finish = () => `${validTextCount} texts and ${validTableCount} tables were valid`;
