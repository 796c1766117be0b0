// Checks the library's output with the reference decoder, which implements only docs/format*.md.
import { compress, open } from 'lanepack';
import { expect, test } from 'vitest';
import { computeDigest } from '../support/digest.js';
import { getOutcome, recomputeChecksums } from '../support/frames.js';
import { expectRows, forRandomRows } from '../support/rows.js';
import { createSamples } from '../support/samples.js';
import { decodeFile } from './reference-decoder/file.js';

test.each(createSamples())('the reference decoder reads $name', ({ bytes, values }) => {
  expect(computeDigest(decodeFile(bytes).values)).toBe(computeDigest(values));
});

test.each(['latest', 'core'])('the reference decoder reads rows of any type in the %s edition', (edition) => {
  const check = (type, rows) => {
    for (const level of edition === 'core' ? ['fast'] : ['fast', 'balanced'])
      expectRows(decodeFile(compress(rows, { type, edition, level })).values, rows);
  };
  forRandomRows(150, check, edition === 'core');
});

const createRestRow = (i) => ({ id: i, level: 'x', ...(i % 7 > 0 && { [`k${i % 100}`]: i % 2 ? i : 'y' }) });

test.each([
  ['a record', createRestRow],
  ['a nullable field', (i) => ({ inner: i % 9 ? createRestRow(i) : null })],
  ['list items', (i) => [createRestRow(i)]],
])('the reference decoder reads the rest fields of %s', (_, createRow) => {
  const rows = Array.from({ length: 2000 }, (_, i) => createRow(i));
  const bytes = compress(rows);
  expect(open(bytes).type.name).toContain('level: string, ...: union(');
  expectRows(decodeFile(bytes).values, rows);
});

test('the reference decoder reads vectors in pages, and their page index', () => {
  const createVector = (id) =>
    Array.from({ length: 128 }, (_, i) => Math.round(Math.sin((id * 128 + i) ** 2) * 1e5) / 1e5);
  const rows = Array.from({ length: 1030 }, (_, id) => ({ id, nested: { vector: createVector(id), last: id } }));
  const bytes = compress(rows);
  expect(open(bytes).encodings()).toContain('lanepack.pages');
  expectRows(decodeFile(bytes).values, rows);
});

test.each([
  ['checksum', (bytes) => bytes.with(-1, ~bytes.at(-1))],
  ['upper bound', (bytes) => recomputeChecksums(bytes.with(-9, 0))],
])('the reference decoder detects a corrupt %s', (_, corrupt) => {
  const bytes = compress([{ a: 'x' }, { a: 'y' }], { level: 'fast' });
  expect(() => decodeFile(corrupt(bytes))).toThrow(expect.objectContaining({ code: 'ERR_ASSERTION' }));
});

test('both decoders reject a container that is invalid for the type', () => {
  const bytes = recomputeChecksums(compress(['x']).with(10, 1));
  expect(() => decodeFile(bytes)).toThrow(/no typed array holds string/);
  expect(getOutcome(() => open(bytes))).toBe('ERR_CORRUPT');
});
