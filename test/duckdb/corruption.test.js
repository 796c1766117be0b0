// DuckDB trusts the offsets, tags and pointers of a vector, so bytes with valid checksums must not reach it unchecked.
import { compress, open, t } from 'lanepack';
import { registerTable } from 'lanepack/duckdb';
import { expect } from 'vitest';
import { recomputeChecksums } from '../support/frames.js';
import { getSlices } from '../support/internals.js';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';
import { createValueGenerator } from '../support/rows.js';
import { toWellFormedValue } from '../support/well-formed.js';
import { connect, test } from './database.js';

const TYPE = t.struct({
  text: t.nullable(t.string),
  lists: t.list(t.nullable(t.list(t.binary))),
  pair: t.nullable(t.fixedSizeList(t.string, 2)),
  result: t.nullable(t.result(t.time('s'), t.map(t.decimal(5, 2)))),
  day: t.date32,
  amount: t.decimal(38, 10),
});

test('a changed byte in a column chunk gives rows or an error of the query', async () => {
  const connection = await connect();
  const random = createRandom(Number(process.env.SEED ?? 3));
  let errorCount = 0;
  for (let run = 0; run < 120 * Number(process.env.EFFORT ?? 1); run++) {
    const rows = generateArray(100, createValueGenerator(TYPE, random)).map(toWellFormedValue);
    const bytes = compress(rows, { type: TYPE, level: 'fast' });
    const fieldIndex = run % TYPE.names.length;
    const { byteOffset, byteLength } = getSlices(open(bytes))[0].view.chunks[fieldIndex].frame;
    bytes[byteOffset + 5 + randomInt(random, byteLength - 9)] = randomInt(random, 256);
    await registerTable(connection, 'rows', open(recomputeChecksums(bytes)));
    await connection.run(`SELECT max("${TYPE.names[fieldIndex]}"::VARCHAR) FROM rows`).catch(({ message }) => {
      expect(message).toMatch(/^(Invalid Input|Conversion) Error/);
      errorCount++;
    });
  }
  expect(errorCount).toBeGreaterThan(10);
});
