import { compress, decompress, decompressAsync, open } from 'lanepack';
import { openFiles } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { READERS, toSource } from '../append/support.js';
import { listFrames } from '../support/appended-files.js';
import { disableStackTraces, generateBitFlips, listPrefixes } from '../support/corruption.js';
import { createDescribedColumn } from '../support/described-column.js';
import { writeToBytes } from './support.js';

const ROW_GROUP_HEADER = 2;

/** These read every byte. */
const WHOLE_FILE_READERS = {
  decompress,
  decompressAsync,
  stream: READERS.stream,
  verify(bytes) {
    const column = open(bytes);
    column.verify();
    return column.toArray();
  },
};

/** These start from the footer, which repeats what the headers of the row groups hold. */
const RANDOM_ACCESS_READERS = {
  open: READERS.open,
  openFile: READERS.openFile,
  openFiles: async (bytes) => (await (await openFiles([toSource(bytes)])).read()).toArray(),
};

const numbers = Array.from({ length: 12 }, (_, i) => (i * i) / 4);
const records = numbers.map((value, i) => ({ value, name: i % 5 ? `n${i % 3}` : null }));

/** Returns the indices of the inputs that `read` accepts, and checks that it gives `rows` for those. */
async function listAcceptedInputs(read, inputs, rows) {
  const indices = [];
  let index = 0;
  for (const input of inputs) {
    const outcome = await Promise.try(read, input).then(JSON.stringify, (error) => error.code ?? error);
    if (outcome !== 'ERR_CORRUPT') {
      expect(outcome).toBe(JSON.stringify(rows));
      indices.push(index);
    }
    index++;
  }
  return indices;
}

describe.each(['fast', 'balanced', 'compact'])('at the level %s', (level) => {
  test.each([
    ['numbers', numbers, () => compress(numbers, { level })],
    ['records', records, () => compress(records, { level })],
    ['metadata', records, () => writeToBytes([createDescribedColumn(records)], { level })],
    ['row groups', records, () => writeToBytes([records], { level, rowGroupSize: 6 })],
  ])('each reader of %s rejects every cut, and every flip in the bytes that it reads', async (_, rows, write) => {
    disableStackTraces();
    const bytes = await write();
    const headers = listFrames(bytes).filter(({ kind }) => kind === ROW_GROUP_HEADER);
    const isInHeader = (bit) => headers.some(({ start, end }) => 8 * start <= bit && bit < 8 * end);
    for (const [name, read] of Object.entries({ ...WHOLE_FILE_READERS, ...RANDOM_ACCESS_READERS })) {
      expect(await listAcceptedInputs(read, [bytes, ...listPrefixes(bytes)], rows), name).toEqual([0]);
      const ignoredBits = await listAcceptedInputs(read, generateBitFlips(bytes), rows);
      expect(name in WHOLE_FILE_READERS ? ignoredBits : ignoredBits.filter((bit) => !isInHeader(bit)), name).toEqual(
        [],
      );
    }
  });
});
