import { deepEqual, equal, ok } from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { ByteReader, crc32c } from './byte-reader.js';
import { getArrayType, getValueType } from './types.js';
import { joinLimbs } from './values.js';

/** Returns a bigint that sorts `element` as unsigned, as signed, or in the total order of floats. */
function getSortKey(element, ArrayType) {
  const T = 8 * ArrayType.BYTES_PER_ELEMENT;
  if (ArrayType.name.includes('Uint')) return element;
  const signed = BigInt.asIntN(T, element);
  return ArrayType.name.startsWith('Float') && signed < 0n ? -1n - BigInt.asUintN(T - 1, element) : signed;
}

function checkNumericBounds(bounds, elements, ArrayType) {
  const min = elements.reduce((best, element) =>
    getSortKey(element, ArrayType) < getSortKey(best, ArrayType) ? element : best,
  );
  const max = elements.reduce((best, element) =>
    getSortKey(element, ArrayType) > getSortKey(best, ArrayType) ? element : best,
  );
  for (const bound of bounds) equal(bound.length, ArrayType.BYTES_PER_ELEMENT);
  deepEqual(
    bounds.map((bound) => new ByteReader(bound).readElement(bound.length)),
    [min, max],
  );
}

function checkLimbBounds(bounds, rows) {
  const sorted = rows.map(joinLimbs).sort((a, b) => (a < b ? -1 : 1));
  const readLimbs = (reader) => rows[0].map(() => reader.readElement(8));
  for (const bound of bounds) equal(bound.length, 8 * rows[0].length);
  deepEqual(
    bounds.map((bound) => joinLimbs(readLimbs(new ByteReader(bound)))),
    [sorted[0], sorted.at(-1)],
  );
}

function checkTextBounds([lower, upper], rows, kind) {
  for (const bound of [lower, upper]) {
    ok(bound.length <= 16, 'a bound is too long');
    ok(kind === 'binary' || (isUtf8(bound) && bound.every((byte) => byte < 0xed)), 'a bound is not plain text');
  }
  for (const row of rows) {
    ok(Buffer.compare(row, lower) >= 0, 'a row is below the lower bound');
    ok(Buffer.compare(row.subarray(0, upper.length), upper) <= 0, 'a row is above the upper bound');
  }
}

function checkPageIndex(index, contents, pageRanges) {
  const reader = new ByteReader(index);
  let start = 0;
  for (const [pagesStart, pagesEnd] of [...pageRanges, [contents.length, contents.length]]) {
    if (start === contents.length) break;
    const expected = [pagesStart - start, crc32c(contents.subarray(start, pagesStart)), pagesEnd - pagesStart];
    deepEqual([reader.readVarint(), reader.readVarint(), reader.readVarint()], expected);
    start = pagesEnd;
  }
  reader.expectEnd();
}

export function checkStatistics(statistics, { rows, type, references, contents, pageRanges }) {
  const reader = new ByteReader(statistics);
  const [nullCount, ...bounds] = [reader.readVarint(), reader.readSizedBytes(), reader.readSizedBytes()];
  for (const index of [...references].sort((a, b) => a - b)) equal(reader.readVarint(), index);
  reader.expectEnd();
  const values = rows.filter((row) => row !== null && row !== undefined);
  equal(nullCount, rows.length - values.length);
  const valueType = getValueType(type);
  if (values.length > 0 && getArrayType(valueType)) checkNumericBounds(bounds, values, getArrayType(valueType));
  else if (values.length > 0 && valueType.scale !== undefined) checkLimbBounds(bounds, values);
  else if (values.length > 0 && valueType.jsClass === 'ZonedDateTime')
    checkLimbBounds(
      bounds,
      values.map(([instant]) => [instant]),
    );
  else if (values.length > 0 && ['string', 'binary'].includes(valueType.kind))
    checkTextBounds(bounds, values, valueType.kind);
  else if (pageRanges?.length > 0 && bounds[0].length > 0) checkPageIndex(bounds[0], contents, pageRanges);
  else equal(bounds[0].length + bounds[1].length, 0);
}
