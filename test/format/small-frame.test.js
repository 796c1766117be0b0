import { Column, compress, compressAsync, decompress, estimate, LanepackError, open, t } from 'lanepack';
import { createWriter } from 'lanepack/io';
import { defaultSchemes } from 'lanepack/schemes';
import { toVortex } from 'lanepack/vortex';
import { expect, test } from 'vitest';
import { computeDigest } from '../support/digest.js';
import { encodeVarint, getOutcome, recomputeChecksums, replaceBytes } from '../support/frames.js';
import { createRandom, generateArray, NUMBER_ARRAYS, randomInt } from '../support/numbers.js';
import { expectRows, forRandomRows } from '../support/rows.js';
import { createSamples } from '../support/samples.js';
import { SHAPES } from '../support/shapes.js';
import { decodeFile } from './reference-decoder/file.js';

const isSmall = (bytes) => bytes[5] === 5;
const createFlight = (i) => ({ at: new Date(1e12 + 60_000 * i), delay: i % 7 ? i % 40 : null, origin: `ORD${i % 9}` });

test('short records and arrays are small frames, up to the limits', () => {
  const repeat = (length, value) => compress(new Array(length).fill(value));
  const isSmallAt = (limit, write) => [isSmall(write(limit)), isSmall(write(limit + 1))];
  const writers = [
    [1024, (length) => repeat(length, { a: 1 })],
    [1024, (length) => repeat(length, [1])],
    [128, (length) => repeat(length, 'a')],
    [65_536, (length) => repeat(1, new Array(length).fill(0))],
    [65_533, (length) => compress([{ a: new Array(length).fill(0), b: new Array(65_536).fill(0) }])],
    [1 << 19, (length) => repeat(1, 'a'.repeat(length))],
    [4095, (length) => compress([new Array(length).fill(0)], { type: t.tuple(new Array(length).fill(t.u8)) })],
  ];
  for (const [limit, write] of writers) {
    expect(isSmallAt(limit, write), `limit ${limit}`).toEqual([true, false]);
    expect(computeDigest(decompress(write(limit)))).toBe(computeDigest(open(write(limit)).toArray()));
  }
});

test('the level fast, the other editions and a list of schemes write column chunks', () => {
  for (const options of [{ level: 'fast' }, { edition: 'core' }, { edition: 'gpu' }, { schemes: defaultSchemes }])
    expect(isSmall(compress(Int32Array.of(1, 2, 3), options))).toBe(false);
});

test('the level compact writes the smaller of the two layouts', () => {
  forRandomRows(60, (type, rows) => {
    const { length } = compress(rows, { type, level: 'compact' });
    expect(length).toBeLessThanOrEqual(compress(rows, { type, level: 'compact', schemes: defaultSchemes }).length);
    if (isSmall(compress(rows, { type }))) expect(length).toBeLessThanOrEqual(compress(rows, { type }).length);
  });
});

test('one record takes little more than its names and values', () => {
  expect(compress([{ at: new Date(1.7e12), delay: 5, origin: 'ORD' }]).length).toBeLessThanOrEqual(56);
});

test.each(NUMBER_ARRAYS)(
  'every distribution of %o round-trips bit for bit, also in the reference decoder',
  (ArrayType) => {
    const random = createRandom(ArrayType.name.length);
    for (const generate of Object.values(SHAPES)) {
      for (const length of [1, 2, 3, 9, 17, 128]) {
        const values = generate(ArrayType, length, random);
        const bytes = compress(values);
        for (const actual of [decompress(bytes), open(bytes).decode(), decodeFile(bytes).values])
          expect(computeDigest(actual)).toBe(computeDigest(values));
      }
      const rows = [{ items: [...generate(ArrayType, 2000, random)] }];
      expectRows(decompress(compress(rows)), rows);
    }
  },
);

test('text with runs, long matches and skewed bytes round-trips', () => {
  const random = createRandom(3);
  const randomByte = () => Math.floor(-Math.log2(random() ** 2 + 2 ** -60));
  for (const length of [0, 31, 32, 33, 500, 40_000]) {
    const skewed = Uint8Array.from({ length }, randomByte);
    const rows = [{ skewed, copy: skewed, run: 'ab'.repeat(length), text: '😀\uD800é'.repeat(length >> 4) }];
    expectRows(decompress(compress(rows)), rows);
    expectRows(decodeFile(compress(rows)).values, rows);
  }
});

test.each([1, 10, 1000])('every writer gives the same bytes for %i records', async (length) => {
  const rows = generateArray(length, createFlight);
  const bytes = compress(rows);
  const { type } = open(bytes);
  const builder = Column.builder(type);
  const chunks = [];
  const writer = createWriter(new WritableStream({ write: (chunk) => void chunks.push(chunk.slice()) }));
  for (const row of rows) {
    builder.push(row);
    await writer.write([row]);
  }
  await writer.close();
  const slice = Column.from([...rows, ...rows], { type }).slice(0, length);
  const results = [await compressAsync(rows), builder.finish().toBytes(), Buffer.concat(chunks), slice.toBytes()];
  expect(results.map((result) => Buffer.compare(result, bytes))).toEqual([0, 0, 0, 0]);
  expect([isSmall(bytes), estimate(rows)]).toEqual([true, bytes.length]);
});

test('the rows of an iterator and of toArray share nothing, also after a seek', () => {
  const rows = generateArray(20, createFlight);
  const column = open(compress(rows));
  const iterator = column[Symbol.iterator]();
  const reads = [[...iterator], [...iterator.seek(0)], [...iterator.seek(0)], column.toArray(), column.toArray()];
  expect(reads).toEqual(reads.map(() => rows));
  expect(new Set(reads.flat()).size).toBe(5 * rows.length);
});

test('Vortex export compresses the fields of a small frame', () => {
  const rows = generateArray(1000, createFlight);
  expect(toVortex(Column.from(rows)).length).toBeLessThan(1.1 * toVortex(Column.from(rows, { level: 'fast' })).length);
});

test('decompress applies its options to a small frame', () => {
  const bytes = compress([1, null, 3]);
  expect(decompress(bytes, { fill: 0 })).toEqual([1, 0, 3]);
  expect(decompress(bytes, { fill: 0, into: new Float64Array(3) })).toEqual(Float64Array.of(1, 0, 3));
  expect(decompress(bytes, { type: t.nullable(t.f64) })).toEqual([1, null, 3]);
  expect(() => decompress(bytes, { type: t.string })).toThrow(/hold nullable\(f64\), not string/);
  expect(() => decompress(bytes, { maxBytes: 8 })).toThrow(/maxBytes/);
});

test('a type of more than 16 KiB is stored uncompressed, and is an error if it is compressed', () => {
  const rows = [{ ['k'.repeat(20_000)]: 1 }];
  const bytes = compress(rows);
  expect([isSmall(bytes), bytes.length > 20_000, decompress(bytes)]).toEqual([true, true, rows]);
  // After the flags, a frame of one binary row has the stream's size of 0, the type, the row count and its own stream.
  const stream = compress([new Uint8Array(20_000)]).subarray(14, -4);
  const crafted = replaceBytes(bytes, [{ start: 11, end: 12, bytes: [...encodeVarint(stream.length), ...stream] }]);
  expect(() => decompress(crafted)).toThrow('has 20000 bytes, expected at most 16384');
});

test('a row count that the limits do not allow is an error', () => {
  const bytes = compress(generateArray(100, () => ({ a: 1, b: 2 })));
  const start = bytes.indexOf(100);
  const withRowCount = (varint) => replaceBytes(bytes, [{ start, end: start + 1, bytes: varint }]);
  expect(decompress(withRowCount([127]))).toHaveLength(127);
  for (const varint of [[0], [255, 255, 3], [255, 255, 255, 127]])
    expect(getOutcome(() => decompress(withRowCount(varint)))).toBe('ERR_CORRUPT');
});

test('a mutated frame with a valid checksum is rejected, or gives the same values to both readers', () => {
  const random = createRandom(5);
  const readOrReject = (read) => {
    try {
      return computeDigest(Array.from(read()));
    } catch (error) {
      if (!(error instanceof LanepackError)) throw error;
    }
  };
  for (const { bytes } of createSamples().filter((sample) => isSmall(sample.bytes))) {
    for (let run = 0; run < 400; run++) {
      const mutated = recomputeChecksums(bytes.with(11 + randomInt(random, bytes.length - 15), randomInt(random, 256)));
      expect(readOrReject(() => decompress(mutated))).toBe(readOrReject(() => open(mutated).toArray()));
    }
  }
});
