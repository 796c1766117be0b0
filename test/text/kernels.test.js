import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { compress, decompress, LanepackError, open, t } from 'lanepack';
import { describe, expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import {
  KERNEL_FAILURE,
  LZ_PADDING_BYTES,
  LZ_PAGE_BYTES,
  SYMBOL_TABLE_BYTES,
  textKernels,
} from '../../lib/addon/text-kernels.ts';
import { getBinaryArguments } from '../../lib/arrays/binary.ts';
import { encodeStrings } from '../../lib/arrays/text-encode.ts';
import { findTextBounds } from '../../lib/schemes/text/bounds.ts';
import { recomputeChecksums } from '../support/frames.js';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';
import { TEXT_GENERATORS } from './samples.js';

function encodeFsst(values) {
  return withScratch(() => {
    const texts = getBinaryArguments(encodeStrings(values));
    const [table, workspace] = [
      Buffer.alloc(SYMBOL_TABLE_BYTES),
      Buffer.alloc(textKernels.getFsstWorkspaceSize(), 0xa5),
    ];
    const [lengths, out] = [new Uint32Array(values.length), Buffer.alloc(2 * texts[3] + 2)];
    textKernels.trainFsst(...texts, 4096, table, 0, workspace, 0);
    const size = textKernels.encodeFsst(...texts, table, 0, workspace, 0, lengths, 0, out.length, out, 0);
    const symbols = generateArray(255, (code) => table.subarray(8 * code, 8 * code + table[2048 + code]));
    return { table, symbols: symbols.filter(({ length }) => length > 0), lengths, codes: out.subarray(0, size) };
  });
}

function packLz(page) {
  const out = Buffer.alloc(LZ_PAGE_BYTES + LZ_PADDING_BYTES);
  return out.subarray(0, textKernels.compressLzPage(page.length, page, 0, out, 0));
}

describe('FSST', () => {
  const values = TEXT_GENERATORS.paths.generate(createRandom(1), 200);

  test.each([
    ['short rows', values],
    ['long rows', [values.join('').repeat(2), 'ab'.repeat(1500), values.join('').slice(0, 2100)]],
  ])('encodes the longest matching symbol at each offset of %s', (_, rows) => {
    const { symbols, codes } = encodeFsst(rows);
    const longestFirst = [...symbols].sort((a, b) => b.length - a.length);
    const expected = [];
    for (const row of rows.map((value) => Buffer.from(value))) {
      for (let offset = 0; offset < row.length;) {
        const found = longestFirst.find((symbol) => symbol.every((byte, i) => row[offset + i] === byte));
        expected.push(...(found ? [symbols.indexOf(found)] : [255, row[offset]]));
        offset += found?.length ?? 1;
      }
    }
    expect(codes.equals(Buffer.from(expected))).toBe(true);
  });

  test('orders and hashes its symbols as Vortex requires', () => {
    const { symbols } = encodeFsst(values);
    const ranks = symbols.map(({ length }) => (length === 1 ? 9 : length));
    expect(ranks).toEqual([...ranks].sort());
    const starts = symbols.filter(({ length }) => length > 2).map((symbol) => BigInt(symbol.readUIntLE(0, 3)));
    expect(starts.length).toBeGreaterThan(20);
    expect(new Set(starts.map((start) => ((start * 2971215073n) ^ (start >> 15n)) % 2048n)).size).toBe(starts.length);
  });

  test('writes nothing past an output of the exact size, and rejects a smaller one', () => {
    const { table, codes } = encodeFsst(values);
    const expected = Buffer.from(values.join(''));
    const out = Buffer.alloc(expected.length + 16, 0xee);
    const expand = (capacity) =>
      textKernels.decodeFsst(
        table,
        0,
        1,
        Uint32Array.of(0, codes.length),
        0,
        codes.length,
        codes,
        0,
        new Uint32Array(2),
        0,
        capacity,
        out,
        0,
      );
    expect(expand(expected.length - 1)).toBe(KERNEL_FAILURE);
    expect(out[expected.length - 1]).toBe(0xee);
    expect(expand(expected.length)).toBe(expected.length);
    expect(out.equals(Buffer.concat([expected, Buffer.alloc(16, 0xee)]))).toBe(true);
  });
});

test('FSST and LZ produce the same bytes on every instruction set', () => {
  const hash = createHash('sha256');
  for (const { generate } of Object.values(TEXT_GENERATORS)) {
    const { table, lengths, codes } = encodeFsst(generate(createRandom(3), 1500));
    hash
      .update(table)
      .update(lengths)
      .update(codes)
      .update(packLz(codes.subarray(0, LZ_PAGE_BYTES)));
  }
  expect(hash.digest('hex').slice(0, 16)).toBe('bf2eaeba3f12dd7a');
});

/** Implements docs/format-text.md. */
function unpackLzReference(packed) {
  const steps = packed.readUInt16LE(0);
  const page = [];
  for (let step = 0, literal = 2 + 3 * steps; step < steps; step++) {
    const fields = packed.readUIntLE(2 + 3 * step, 3);
    const [count, length, distance] = [fields & 31, (fields >> 5) & 63, fields >> 11];
    for (let i = length === 0 ? count + distance : count; i > 0; i--) page.push(packed[literal++]);
    for (let i = 0; i < length; i++) page.push(page[page.length - distance]);
  }
  return Buffer.from(page);
}

test('LZ pages follow the format, and unpack to any length', () => {
  const random = createRandom(2);
  for (const size of [1, 3, 4, 5, 31, 32, 33, 64, 1000, LZ_PAGE_BYTES - 1, LZ_PAGE_BYTES]) {
    for (const [period, noiseRate] of [
      [1, 0],
      [3, 0.01],
      [50, 0.1],
      [700, 0.02],
      [1, 1],
    ]) {
      const page = Buffer.alloc(size);
      for (let i = 0; i < size; i++)
        page[i] = i < period || random() < noiseRate ? randomInt(random, 256) : page[i - period];
      const packed = packLz(page);
      expect(packed.length).toBeLessThanOrEqual(noiseRate === 0 && size >= 1000 ? size / 8 : size + 5);
      expect(unpackLzReference(packed).equals(page)).toBe(true);
      for (const decodedSize of [size, randomInt(random, size)]) {
        const out = Buffer.alloc(decodedSize + LZ_PADDING_BYTES);
        expect(textKernels.decompressLzPage(packed.length, packed, 0, decodedSize, out, 0)).toBe(true);
        expect(out.compare(page, 0, decodedSize, 0, decodedSize)).toBe(0);
      }
    }
  }
});

test('text above 2 GiB is rejected before it is copied', () => {
  expect(() => encodeStrings(Array(513).fill('x'.repeat(2 ** 22)))).toThrow(/at most 2147483647 bytes/);
});

test('invalid WTF-8 decodes to undefined', () => {
  for (const hex of ['80', 'c3', 'c080', 'c328', 'e08080', 'e282', 'f0808080', 'f4908080', 'f09f98', 'ff']) {
    for (const bytes of [Buffer.from(hex, 'hex'), Buffer.from(`${hex}${'41'.repeat(9)}`, 'hex')]) {
      expect(textKernels.decodeString(bytes.length, bytes, 0), hex).toBeUndefined();
    }
  }
});

describe('bounds', () => {
  const getBounds = (values) =>
    withScratch(() => {
      const { min, max } = findTextBounds(encodeStrings(values));
      return [min, max].map(({ array, byteOffset, length }) =>
        Buffer.from(array.subarray(byteOffset, byteOffset + length)).toString(),
      );
    });

  test('are the minimum and the maximum row, truncated to 16 bytes at a character boundary', () => {
    expect(getBounds(['m', '2024-01-01T10:20:30Z', `z${'я'.repeat(9)}`])).toEqual([
      '2024-01-01T10:20',
      `z${'я'.repeat(7)}`,
    ]);
  });

  test('are valid in UTF-16 order', async () => {
    const unit = fc.constantFrom('', '\0', 'a', 'aaaaaaa', 'я', '語', '\ud7ff', '\ud800', '\udc00', '\uff5e', '😀');
    const rows = fc.array(
      fc.array(unit, { maxLength: 6 }).map((units) => units.join('')),
      { minLength: 1, maxLength: 4 },
    );
    const areValidBounds = (values) => {
      const [lower, upper] = getBounds(values);
      return values.every((value) => value >= lower && (value < upper || value.startsWith(upper)));
    };
    await fc.assert(fc.property(rows, areValidBounds), { seed: 1, numRuns: 500 });
  });
});

test.each(Object.keys(TEXT_GENERATORS))(
  'corrupt %s text with a valid checksum returns strings or throws a LanepackError',
  (name) => {
    const random = createRandom(7);
    const bytes = compress(TEXT_GENERATORS[name].generate(random, 600), { type: t.string });
    let errorCount = 0;
    for (let round = 0; round < 150; round++) {
      const corrupted = Uint8Array.from(bytes);
      corrupted[16 + randomInt(random, (bytes.length - 20) * random())] = randomInt(random, 256);
      recomputeChecksums(corrupted);
      for (const read of [() => decompress(corrupted), () => generateArray(40, (i) => open(corrupted).get(15 * i))]) {
        try {
          expect(read().every((value) => typeof value === 'string')).toBe(true);
        } catch (error) {
          if (!(error instanceof LanepackError)) throw error;
          errorCount++;
        }
      }
    }
    expect(errorCount).toBeGreaterThan(0);
  },
);
