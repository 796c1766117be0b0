// Reads physical arrays. An element is an unsigned bigint of `byteWidth` bytes.
import { ok } from 'node:assert/strict';
import { ByteReader, crc32c, generateArray } from './byte-reader.js';

import { readShortPacked, unpackBlock } from './lanes.js';

const countBlocks = (n) => Math.ceil(n / 1024);
const isIncreasing = (numbers) => numbers.every((number, i) => i === 0 || number > numbers[i - 1]);

export function getChecked(array, index) {
  ok(index >= 0 && index < array.length, `${index} points outside an array of ${array.length}`);
  return array[index];
}

export function readPhysicalArray(reader, n, byteWidth) {
  if (n === 0) return [];

  const tag = reader.readByte();
  ok(READERS_BY_TAG[tag], `no physical encoding has the tag ${tag}`);
  return READERS_BY_TAG[tag](reader, n, byteWidth).map((element) => BigInt.asUintN(8 * byteWidth, element));
}

export const readNumbers = (reader, n, byteWidth) => readPhysicalArray(reader, n, byteWidth).map(Number);

function applyPatches(reader, elements, byteWidth) {
  const count = reader.readVarint(0, elements.length);
  const rows = readNumbers(reader, count, 4);
  ok(
    isIncreasing(rows) && rows.every((row) => row < elements.length),
    'patch rows are not increasing, or are out of range',
  );
  for (const [j, value] of readPhysicalArray(reader, count, byteWidth).entries()) elements[rows[j]] = value;
  return elements;
}

function decodeAlpValue(integer, e, f, byteWidth) {
  if (byteWidth === 8) {
    const float = Number(integer) * Number(`1e${f}`) * Number(`1e-${e}`);
    return new BigUint64Array(Float64Array.of(float).buffer)[0];
  }
  const { fround } = Math;
  const float = fround(fround(Number(integer)) * fround(Number(`1e${f}`))) * fround(Number(`1e-${e}`));
  return BigInt(new Uint32Array(Float32Array.of(float).buffer)[0]);
}

function readAlp(reader, n, byteWidth, integerSize) {
  ok(byteWidth >= 4, `the byte width of a float is ${byteWidth}, expected 4 or 8`);
  const [e, f] = generateArray(2, () => reader.readVarint(0, byteWidth === 4 ? 10 : 23));
  const integers = readPhysicalArray(reader, n, integerSize).map((element) => BigInt.asIntN(8 * integerSize, element));
  const floats = integers.map((integer) => decodeAlpValue(integer, e, f, byteWidth));
  return applyPatches(reader, floats, byteWidth);
}

/** Reads `count` fields of `width` bits each, lowest bit first. */
function readBitFields(reader, count, width) {
  const bytes = reader.readBytes(Math.ceil((count * width) / 8));
  const getBit = (bit) => (bytes[bit >> 3] >> (bit & 7)) & 1;
  return generateArray(count, (i) =>
    BigInt(`0b0${generateArray(width, (bit) => getBit((i + 1) * width - 1 - bit)).join('')}`),
  );
}

function readTreeNode(reader, count, byteWidth, depth) {
  ok(depth <= 24, `the depth of a node is ${depth}, expected at most 24`);
  const width = reader.readByte();
  if (width !== 255) {
    ok(width <= 8 * byteWidth, `the width of a leaf is ${width}, expected at most ${8 * byteWidth}`);
    const base = reader.readElement(byteWidth);
    return readBitFields(reader, count, width).map((offset) => base + offset);
  }
  const rightCount = Number(reader.readElement(2));
  const bits = readBitFields(reader, count, 1);
  ok(rightCount > 0 && rightCount < count && bits.filter(Boolean).length === rightCount, 'the right count is wrong');
  const children = [count - rightCount, rightCount].map((size) =>
    readTreeNode(reader, size, byteWidth, depth + 1).values(),
  );
  return bits.map((bit) => children[bit].next().value);
}

function readPartitionTree(reader, n, byteWidth) {
  return generateArray(Math.ceil(n / 65_536), (pageIndex) => {
    const page = new ByteReader(reader.readSizedBytes());
    const elements = readTreeNode(page, Math.min(65_536, n - 65_536 * pageIndex), byteWidth, 0);
    page.expectEnd();
    return elements;
  }).flat();
}

function readPages(reader, n, byteWidth) {
  ok(!reader.isPage, 'a page has pages');
  const pageLength = reader.readVarint(1, 65_536);
  const table = generateArray(Math.ceil(n / pageLength), () => ({ end: reader.readU32(), checksum: reader.readU32() }));
  const data = reader.readSizedBytes();
  reader.pageRanges?.push([reader.byteOffset - data.length, reader.byteOffset]);
  ok(table.at(-1).end === data.length, 'the pages do not end with their data');
  return table.flatMap(({ end, checksum }, index) => {
    const page = Object.assign(new ByteReader(data.subarray(table[index - 1]?.end ?? 0, end)), { isPage: true });
    ok(crc32c(page.data) === checksum, `page ${index} has the wrong checksum`);
    const elements = readPhysicalArray(page, Math.min(pageLength, n - index * pageLength), byteWidth);
    page.expectEnd();
    return elements;
  });
}

/** cross-column.js adds its readers. */
export const READERS_BY_TAG = {
  23(reader, n, byteWidth) {
    const k = 2 ** reader.readVarint(1, byteWidth === 8 ? 2 : 3);
    const entries = readPhysicalArray(reader, k * reader.readVarint(1, Math.floor(n / k)), byteWidth);
    const codes = readNumbers(reader, Math.ceil(n / k), 2);
    return generateArray(n, (i) => getChecked(entries, k * codes[Math.floor(i / k)] + (i % k)));
  },
  22: readPages,
  20: readPartitionTree,
  21(reader, n, byteWidth) {
    ok(byteWidth >= 4, `the byte width of a float is ${byteWidth}, expected 4 or 8`);
    const floats = new (byteWidth === 4 ? Float32Array : Float64Array)(
      Uint8Array.from(reader.readBytes(byteWidth)).buffer,
    );
    const [base] = floats;
    ok(Number.isFinite(base), `the base is ${base}, expected a finite number`);
    const multipliers = readPhysicalArray(reader, n, 4).map((element) => Number(BigInt.asIntN(32, element)));
    return readPhysicalArray(reader, n, byteWidth).map((correction, i) => {
      floats[0] = (byteWidth === 4 ? Math.fround(multipliers[i]) : multipliers[i]) * base;
      return new ByteReader(new Uint8Array(floats.buffer)).readElement(byteWidth) + correction;
    });
  },
  1: (reader, n, byteWidth) => generateArray(n, () => reader.readElement(byteWidth)),
  2: (reader, n, byteWidth) => Array(n).fill(reader.readElement(byteWidth)),
  3(reader, n, byteWidth) {
    const [base, step] = [reader.readElement(byteWidth), reader.readElement(byteWidth)];
    return generateArray(n, (i) => base + BigInt(i) * step);
  },
  4(reader, n, byteWidth) {
    const [width, reference] = [reader.readVarint(0, 8 * byteWidth), reader.readElement(byteWidth)];
    return applyPatches(reader, readShortPacked(reader, n, byteWidth, width), byteWidth).map(
      (field) => reference + field,
    );
  },
  5(reader, n, byteWidth) {
    const width = reader.readVarint(0, 8 * byteWidth);
    const blocks = generateArray(countBlocks(n), () => unpackBlock(reader.readBytes(128 * width), byteWidth));
    return applyPatches(reader, blocks.flat().slice(0, n), byteWidth);
  },
  6(reader, n, byteWidth) {
    const bytes = reader.readBytes(128 * reader.readVarint());
    const offsets = readNumbers(reader, countBlocks(n) + 1, 4);
    ok(offsets[0] === 0 && offsets.at(-1) === bytes.length, 'offsets do not span the blocks');
    const blocks = generateArray(countBlocks(n), (b) =>
      unpackBlock(bytes.subarray(offsets[b], offsets[b + 1]), byteWidth),
    );
    return applyPatches(reader, blocks.flat().slice(0, n), byteWidth);
  },
  7(reader, n, byteWidth) {
    const reference = reader.readElement(byteWidth);
    return readPhysicalArray(reader, n, byteWidth).map((difference) => reference + difference);
  },
  8(reader, n, byteWidth) {
    const references = readPhysicalArray(reader, countBlocks(n), byteWidth);
    return readPhysicalArray(reader, n, byteWidth).map((difference, i) => references[i >> 10] + difference);
  },
  9(reader, n, byteWidth) {
    const totals = readPhysicalArray(reader, countBlocks(n), byteWidth);
    return readPhysicalArray(reader, n, byteWidth).map((difference, i) => (totals[i >> 10] += difference));
  },
  10(reader, n, byteWidth) {
    const [narrow, base, divisor] = [
      reader.readVarint(0, byteWidth === 8 ? 1 : 0),
      reader.readElement(byteWidth),
      reader.readElement(byteWidth),
    ];
    return readPhysicalArray(reader, n, narrow ? 4 : byteWidth).map((quotient) => base + divisor * quotient);
  },
  11(reader, n, byteWidth) {
    const runs = reader.readVarint(1, n);
    const [ends, values] = [readNumbers(reader, runs, 4), readPhysicalArray(reader, runs, byteWidth)];
    ok(isIncreasing([0, ...ends]) && ends.at(-1) >= n, 'run ends are not increasing, or do not cover the rows');
    return values.flatMap((value, r) => Array(Math.min(ends[r], n) - Math.min(ends[r - 1] ?? 0, n)).fill(value));
  },
  12(reader, n, byteWidth) {
    const [count, s] = [reader.readVarint(1, n), reader.readVarint(0, 2)];
    const entries = readPhysicalArray(reader, count, byteWidth);
    return readNumbers(reader, n, 2 ** s).map((code) => getChecked(entries, code));
  },
  13: (reader, n, byteWidth) => applyPatches(reader, Array(n).fill(reader.readElement(byteWidth)), byteWidth),
  14: (reader, n, byteWidth) => readAlp(reader, n, byteWidth, byteWidth),
  15: (reader, n, byteWidth) => readAlp(reader, n, byteWidth, 4),
  16(reader, n, byteWidth) {
    ok(byteWidth >= 4, `the byte width of a float is ${byteWidth}, expected 4 or 8`);
    const rightWidth = BigInt(reader.readVarint(8 * byteWidth - 16, 8 * byteWidth - 1));
    const parts = generateArray(reader.readVarint(1, 8), () => reader.readElement(2));
    const leftParts = readNumbers(reader, n, 2).map((code) => getChecked(parts, code));
    const right = readPhysicalArray(reader, n, byteWidth);
    return applyPatches(reader, leftParts, 2).map((part, i) => (part << rightWidth) | right[i]);
  },
};
