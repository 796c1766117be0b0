import { execFileSync } from 'node:child_process';
import { createReadStream, readdirSync } from 'node:fs';
import { tableFromIPC } from 'apache-arrow';
import { decompress, open } from 'lanepack';
import { toArrow } from 'lanepack/arrow';
import { openFile, readBatches } from 'lanepack/io';
import { expect, test } from 'vitest';
import { computeDigest } from '../support/digest.js';
import { FORMAT_VERSIONS, getFrozenDirectory, readFrozenFiles } from '../support/frozen-files.js';
import { decodeFile } from './reference-decoder/file.js';

const files = FORMAT_VERSIONS.flatMap(readFrozenFiles);

test.each(files)('the library reads $path', async ({ path, bytes, type, container, values }) => {
  const column = open(bytes);
  column.verify();
  const rows = column.toArray();
  const hasNulls = container !== 'Array' && column.nullCount > 0;
  const decoded = decompress(bytes, hasNulls ? { fill: rows.find((row) => row !== null) } : {});
  expect([column.type.name, decoded.constructor.name]).toEqual([type, container]);
  expect(computeDigest(hasNulls ? rows : decoded)).toBe(values);

  const sampleIndices = [...rows.keys()].filter((row) => row % 61 === 0 || row >= rows.length - 99);
  const expected = computeDigest(sampleIndices.map((row) => rows[row]));
  expect(computeDigest(sampleIndices.map((row) => column.get(row)))).toBe(expected);
  const streamed = [];
  for await (const batch of readBatches(createReadStream(path))) streamed.push(batch.toArray());
  const all = [].concat(...streamed);
  expect(all.length).toBe(rows.length);
  expect(computeDigest(sampleIndices.map((row) => all[row]))).toBe(expected);
  await using file = await openFile(path);
  expect(computeDigest((await file.take(sampleIndices)).toArray())).toBe(expected);
});

test.each(files)('the reference decoder reads $path', ({ bytes, edition, values }) => {
  const decoded = decodeFile(bytes);
  expect([decoded.edition, computeDigest(decoded.values)]).toEqual([edition, values]);
});

test.each(files.filter(({ csv }) => csv))('the key-value metadata of $path restores its CSV cells', ({ path, csv }) => {
  expect(execFileSync(process.execPath, ['dist/cli.cjs', 'decompress', path, '--quiet'], { encoding: 'utf8' })).toBe(
    csv,
  );
});

test.each(files.filter(({ arrow }) => arrow))('the column metadata of $path restores its Arrow schema', (file) => {
  const { schema } = tableFromIPC(toArrow(open(file.bytes)));
  const describeField = (field) => [String(field), field.type.isOrdered ?? false, [...field.metadata]];
  expect({ fields: schema.fields.map(describeField), metadata: [...schema.metadata] }).toEqual(file.arrow);
});

test.each(FORMAT_VERSIONS)('the manifest of version %i lists every file', (version) => {
  const names = readFrozenFiles(version).map(({ name }) => name);
  expect(readdirSync(getFrozenDirectory(version)).sort()).toEqual([...names, 'manifest.json'].sort());
});
