// Crafted files with valid checksums, whose contents are invalid or decode to a huge size. See docs/format.md.
import { execFileSync } from 'node:child_process';
import { Column, compress, decompress, decompressAsync, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { encodeVarint, getOutcome, replaceBytes } from '../support/frames.js';

const encodeU32 = (value) => [...new Uint8Array(Uint32Array.of(value).buffer)];
const encodeConstant = (value) => [2, ...encodeU32(value)];
const encodeRaw = (...values) => [1, ...values.flatMap(encodeU32)];
const encodeSequence = (step) => [3, ...encodeU32(0), ...encodeU32(step)];
const encodeList = (count, offsets, items = []) => [33, ...encodeVarint(count), ...offsets, ...items];
/** Every row repeats the first. */
const encodeRepeats = (value) => [37, 1, 18, 13, 0, 1, ...encodeConstant(0), 2, 1, ...value];

function createFile(type, rows, array) {
  const empty = compress([], { type });
  const end = empty.length - 4;
  return replaceBytes(empty, [{ start: end - 1, end, bytes: [...encodeVarint(rows), ...array] }]);
}

test.each([
  ['a code', t.u32, (code) => [12, 1, 2, ...encodeConstant(5), ...encodeRaw(0, code)], 0, 1],
  ['a patch', t.u32, (row) => [13, ...encodeU32(5), 1, ...encodeRaw(row), ...encodeRaw(6)], 1, 2],
  ['the end of a run', t.u32, (end) => [11, 1, ...encodeRaw(end), ...encodeRaw(5)], 2, 1],
  ['a decreasing offset', t.list(t.u32), (middle) => encodeList(3, encodeRaw(0, middle, 3), encodeConstant(5)), 3, 4],
  ['an offset past the items', t.list(t.u32), (last) => encodeList(3, encodeRaw(0, 2, last), encodeConstant(5)), 3, 4],
  [
    'an item count above the last offset',
    t.list(t.u32),
    (count) => encodeList(count, encodeRaw(0, 1, 2), encodeConstant(5)),
    2,
    80e6,
  ],
  ['a count of items', t.list(t.u32), (count) => encodeList(count, encodeRaw(0, 1, 2), encodeConstant(5)), 2, 2 ** 32],
])('%s that is out of range is rejected, not clamped', (_, type, createArrayBytes, valid, invalid) => {
  const outcomes = [valid, invalid].map((value) =>
    getOutcome(() => decompress(createFile(type, 2, createArrayBytes(value)))),
  );
  expect(outcomes).toEqual(['no error', 'ERR_CORRUPT']);
});

test('a huge row count is rejected', () => {
  expect(decompress(createFile(t.u32, 65_536, encodeConstant(5))).length).toBe(65_536);
  expect(getOutcome(() => open(createFile(t.u32, 2 ** 40, encodeConstant(5))))).toBe('ERR_CORRUPT');
});

/** One row of zero bytes in LZ streams, as sequences of a literal and a match of 255 bytes. */
function encodeZeroRow(mebibytes) {
  const [size, sequenceCount] = [encodeVarint(mebibytes << 20), encodeVarint(mebibytes << 12)];
  return [70, ...size, 1, ...size, 0, ...sequenceCount, ...sequenceCount, 2, 1, 2, 255, ...encodeConstant(0), 2, 0];
}

test.each([
  ['templates', [68, 1, 1, ...encodeZeroRow(300), ...encodeConstant(0), 0], 4],
  ['entries', [69, 1, 1, 1, ...encodeZeroRow(300), ...encodeConstant(1), ...encodeConstant(0)], 1],
])('%s of 300 MiB for a row of one byte are rejected', (name, array, maxBytes) => {
  expect(() => decompress(createFile(t.string, 1, array))).toThrow(
    `1 ${name} have 314572800 bytes, expected 0 to ${maxBytes}`,
  );
});

test('measuring a row of 100 million words does not allocate its codes', () => {
  const count = encodeVarint(1e8);
  const entries = [64, 1, ...encodeConstant(1), 97];
  const file = createFile(t.string, 1, [
    69,
    ...encodeVarint(2e8),
    ...count,
    1,
    ...entries,
    ...encodeConstant(1e8),
    ...encodeConstant(0),
  ]);
  const before = process.resourceUsage().maxRSS;
  expect(() => decompress(file, { maxBytes: 1 << 20 })).toThrow(/maxBytes/);
  expect(process.resourceUsage().maxRSS - before).toBeLessThan(100_000);
});

/** Returns a file whose single row expands to `width ** depth` numbers. */
function createExpansionBomb(width, depth) {
  let [type, array] = [t.list(t.u32), encodeList(width, encodeSequence(width), encodeConstant(5))];
  for (let level = 1; level < depth; level++)
    [type, array] = [t.list(type), encodeList(width, encodeSequence(width), encodeRepeats(array))];
  return createFile(type, 1, array);
}

test('every reader rejects nested repeats that exceed the heap limit', async () => {
  expect(decompress(createExpansionBomb(9, 3)).flat(3)).toEqual(Array(729).fill(5));
  const bytes = createExpansionBomb(1000, 5);
  expect(bytes.length).toBeLessThan(200);
  const readers = [
    (column) => column.get(0),
    (column) => [...column],
    (column) => column.forEachBatch(() => {}),
    (column) => column.take([0]).toBytes(),
  ];
  for (const read of readers) expect(() => read(open(bytes))).toThrow(/more than the heap has/);
  expect(() => decompress(bytes)).toThrow(RangeError);
  await expect(decompressAsync(bytes)).rejects.toThrow(RangeError);
});

test('many small row groups that together exceed the heap limit are rejected, and a slice is readable', () => {
  const script = `
    import { Column, decompress, decompressAsync, open } from 'lanepack';
    const rows = Array(65_536).fill({ a: [], at: new Date(0) });
    const bytes = Column.concat(Array(30).fill(Column.from(rows))).toBytes();
    const same = Column.from(Array(1000).fill(new Uint8Array(10_000).fill(1)));
    const reads = [() => decompress(bytes), () => decompressAsync(bytes), () => Column.concat(Array(99).fill(same)).toArray()];
    for (const read of reads) await Promise.resolve().then(read).catch((error) => console.log(error.name));
    console.log(open(bytes).slice(0, 99_999).toArray().length);`;
  const output = execFileSync(process.execPath, ['--max-old-space-size=100', '--input-type=module', '-e', script]);
  expect(`${output}`).toBe(`${'RangeError\n'.repeat(3)}99999\n`);
});

test("maxBytes is checked before a row group is converted to its column's type", () => {
  const bytes = Column.from([{ a: Array(100_000).fill(1) }], { type: t.struct({ a: t.list(t.u8) }) }).toBytes();
  // Changes the column type in the footer to u8, and keeps the row group's type.
  const byteOffset = bytes.length - Buffer.from(bytes).readUInt32LE(bytes.length - 8) + 5;
  const type = [...bytes.subarray(byteOffset + 1, byteOffset + 7)];
  const corrupted = replaceBytes(bytes, [
    { start: byteOffset + 1, end: byteOffset + 11, bytes: [0, 1, ...type, 1, 1, 1] },
  ]);
  expect(open(corrupted).type).toBe(t.u8);
  expect(() => open(corrupted, { maxBytes: 1000 })).toThrow(/maxBytes is 1000/);
});
