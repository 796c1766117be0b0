// Reads arrays of strings and binaries. A row is a Uint8Array.
import { equal, ok } from 'node:assert/strict';
import { ByteReader, generateArray, sum } from './byte-reader.js';
import { getChecked, readNumbers, readPhysicalArray } from './physical-arrays.js';

const PAGE_BYTES = 8192;

/** The encodings that hold their bytes themselves. */
const CONTIGUOUS_TAGS = [64, 67];
const SIZED_TAGS = [...CONTIGUOUS_TAGS, 70];
const ENTRY_TAGS = [...SIZED_TAGS, 66, 68, 69];

export function readText(reader, n, tags = [...ENTRY_TAGS, 65]) {
  const tag = reader.readByte();
  ok(tags.includes(tag), `text cannot have the tag ${tag} here`);
  return READERS_BY_TAG[tag](reader, n);
}

function splitRows(bytes, lengths) {
  const data = new ByteReader(bytes);
  const rows = lengths.map((length) => data.readBytes(length));
  data.expectEnd();
  return rows;
}

function decodeFsstRow(codes, symbols) {
  const [reader, row] = [new ByteReader(codes), []];
  while (reader.remainingBytes > 0) {
    const code = reader.readByte();
    row.push(...(code === 255 ? reader.readBytes(1) : getChecked(symbols, code)));
  }
  return Uint8Array.from(row);
}

function unpackPage(packed, size) {
  const [reader, page] = [new ByteReader(packed), []];
  const steps = generateArray(Number(reader.readElement(2)), () => Number(reader.readElement(3)));
  ok(reader.remainingBytes > 0, 'a page has no literals');
  for (const step of steps) {
    const [count, length, distance] = [step & 31, (step >> 5) & 63, step >> 11];
    page.push(...reader.readBytes(length === 0 ? count + distance : count));
    if (length === 0) continue;
    ok(
      length <= distance && distance <= page.length,
      `a match distance is ${distance}, expected ${length} to ${page.length}`,
    );
    page.push(...page.slice(page.length - distance, page.length - distance + length));
  }
  reader.expectEnd();
  equal(page.length, size);
  return page;
}

function formatDigitRun(run) {
  let digitCount = 0;
  while (BigInt('1'.repeat(digitCount + 1)) <= run) digitCount++;
  ok(digitCount >= 1 && digitCount <= 15, `${run} is not a digit run`);
  return Buffer.from(String(run - BigInt('1'.repeat(digitCount))).padStart(digitCount, '0'));
}

function applySuffix(digits, suffix) {
  const leadingCount = digits.length - suffix.filter((byte) => byte === 0).length;
  ok(leadingCount >= 1 && leadingCount + suffix.length <= 15, 'a run has too few or too many digits');
  const remaining = digits.subarray(leadingCount).values();
  return [...digits.subarray(0, leadingCount), ...suffix.map((byte) => byte || remaining.next().value)];
}

function expandTemplate(template, streams) {
  const [remaining, row] = [[...template], []];
  while (remaining.length > 0) {
    const [length, low, high] = remaining.splice(-3);
    ok(high !== undefined && length <= remaining.length, 'a step is truncated');
    row.push(...remaining.splice(0, length));
    const stream = low + 256 * high;
    if (stream > 0) row.push(...getChecked(streams, stream - 1).next().value);
  }
  return Uint8Array.from(row);
}

function expandSequences(history, sequences, literals) {
  const page = [...history];
  let distance = 1;
  for (const [literalLength, matchLength, storedDistance] of sequences) {
    page.push(...literals.splice(0, literalLength));
    distance = storedDistance || distance;
    for (let i = 0; i < matchLength; i++) page.push(getChecked(page, page.length - distance));
  }
  equal(literals.length, 0);
  return page.slice(history.length);
}

function splitTerminatedRows(page) {
  const rows = [[]];
  for (let i = 0; i < page.length; i++) {
    if (page[i] === 255) rows.push([]);
    else if (page[i] < 254) rows.at(-1).push(page[i]);
    else rows.at(-1).push(getChecked([254, 255], page[++i]));
  }
  equal(rows.pop().length, 0);
  return rows.map((row) => Uint8Array.from(row));
}

function checkSize(rows, size) {
  equal(sum(rows.map((row) => row.length)), size);
  return rows;
}

const READERS_BY_TAG = {
  64(reader, n) {
    const [size, lengths] = [reader.readVarint(), readNumbers(reader, n, 4)];
    return splitRows(reader.readBytes(size), lengths);
  },
  65(reader, n) {
    const entries = readText(reader, reader.readVarint(1, n), ENTRY_TAGS);
    return readNumbers(reader, n, 4).map((code) => getChecked(entries, code));
  },
  66(reader, n) {
    const symbols = [2, 3, 4, 5, 6, 7, 8, 1].flatMap((length) =>
      generateArray(reader.readVarint(), () => reader.readBytes(length)),
    );
    ok(symbols.length <= 255, 'too many symbols');
    return readText(reader, n, CONTIGUOUS_TAGS).map((codes) => decodeFsstRow(codes, symbols));
  },
  67(reader, n) {
    const [size, lengths] = [reader.readVarint(1), readNumbers(reader, n, 4)];
    const pages = readText(reader, Math.ceil(size / PAGE_BYTES), [64]);
    return splitRows(
      Uint8Array.from(pages.flatMap((page, p) => unpackPage(page, Math.min(PAGE_BYTES, size - p * PAGE_BYTES)))),
      lengths,
    );
  },
  68(reader, n) {
    const size = reader.readVarint(1);
    const templates = readText(reader, reader.readVarint(1, n), SIZED_TAGS);
    const codes = readNumbers(reader, n, 4);
    const suffixes = generateArray(reader.readVarint(0, 2048), () => [...reader.readBytes(reader.readVarint(0, 14))]);
    const streamReader = new ByteReader(reader.readSizedBytes());
    const streams = suffixes.map((suffix) => {
      const shape = streamReader.readVarint(4);
      const runs = readPhysicalArray(streamReader, Math.floor(shape / 4), 2 ** (shape % 4));
      return Array.from(runs, (run) => applySuffix(formatDigitRun(run), suffix)).values();
    });
    streamReader.expectEnd();
    const rows = codes.map((code) => expandTemplate(getChecked(templates, code), streams));
    ok(
      streams.every((stream) => stream.next().done),
      'a stream has unused runs',
    );
    return checkSize(rows, size);
  },
  69(reader, n) {
    const [size, total] = [reader.readVarint(1), reader.readVarint(n)];
    const entries = readText(reader, reader.readVarint(1, total), SIZED_TAGS);
    const counts = readNumbers(reader, n, 4);
    const words = readNumbers(reader, total, 4)
      .map((code) => getChecked(entries, code))
      .values();
    equal(sum(counts), total);
    const joinWords = (count) =>
      generateArray(count, () => [32, ...words.next().value])
        .flat()
        .slice(1);
    return checkSize(
      counts.map((count) => Uint8Array.from(joinWords(count))),
      size,
    );
  },
  70(reader, n) {
    const [maxLength, pages] = [reader.readVarint(), []];
    for (let row = 0; row < n; row += pages.at(-1).rowCount) {
      const [rowCount, size, escapeCount] = [reader.readVarint(1, n - row), reader.readVarint(), reader.readVarint()];
      const expandedSize = size + rowCount + escapeCount;
      ok(rowCount === 1 || expandedSize <= 2 ** 20, 'a page of several rows is too long');
      const sequenceCount = reader.readVarint(1, Math.floor(expandedSize / 4) + 2);
      pages.push({ rowCount, size, expandedSize, sequenceCount, literalCount: reader.readVarint() });
    }
    const readStream = (key, byteWidth) => readNumbers(reader, sum(pages.map((page) => page[key])), byteWidth);
    const columns = [1, 1, 4].map((byteWidth) => readStream('sequenceCount', byteWidth));
    const literals = readStream('literalCount', 1);
    const sequences = columns[0].map((_, i) => columns.map((column) => column[i]));
    let history = [];
    return pages.flatMap(({ rowCount, size, expandedSize, sequenceCount, literalCount }, index) => {
      const page = expandSequences(history, sequences.splice(0, sequenceCount), literals.splice(0, literalCount));
      equal(page.length, expandedSize);
      if (index === 0 && expandedSize <= 2 ** 20) history = page;
      const rows = splitTerminatedRows(page);
      equal(rows.length, rowCount);
      ok(
        rows.every((row) => row.length <= maxLength),
        'a row is too long',
      );
      return checkSize(rows, size);
    });
  },
};
