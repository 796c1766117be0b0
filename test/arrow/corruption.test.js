import { readFileSync } from 'node:fs';
import { zstdCompressSync } from 'node:zlib';
import * as flechette from '@uwdata/flechette';
import { Column, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { expect, onTestFinished, test } from 'vitest';
import { FILE_MAGIC } from '../../lib/interop/arrow/messages.ts';
import { encodeMessageHeader } from '../../lib/interop/arrow/record-batch.ts';
import { builder, REF } from '../../lib/interop/flatbuffers/builder.ts';
import { viewAsBytes } from '../../lib/types/numbers.ts';
import { generateArray } from '../support/numbers.js';

const readFixture = (name) => readFileSync(new URL(name, import.meta.url));

/** A zstd stream of 100,000 zeros, whose buffer holds what `transform` returns for them. */
function encodeZstd(transform = (bytes) => bytes) {
  const codec = flechette.CompressionType.ZSTD;
  flechette.setCompressionCodec(codec, { encode: (bytes) => zstdCompressSync(transform(bytes)) });
  onTestFinished(() => flechette.setCompressionCodec(codec, null));
  return flechette.tableToIPC(flechette.tableFromArrays({ a: new Float64Array(100_000) }), { codec });
}

test.each(['stream', 'file'])('a count of 2e9 at any offset of a %s is rejected or harmless', (format) => {
  const table = flechette.tableFromArrays({ a: [[1], []], b: ['x', 'y'], c: [null, null] });
  const inputs = [flechette.tableToIPC(table, { format }), toArrow(Column.from([{ a: [1] }, { a: 'x' }]), { format })];
  let errorCount = 0;
  for (const bytes of inputs) {
    for (let offset = 0; offset + 4 <= bytes.length; offset += 4) {
      const corrupted = bytes.slice();
      new DataView(corrupted.buffer).setInt32(offset, 2e9, true);
      try {
        fromArrow(corrupted);
      } catch (error) {
        expect(error.message).toMatch(/^(Corrupt data|This version|Two Arrow fields)|maxBytes/);
        errorCount++;
      }
    }
  }
  expect(errorCount).toBeGreaterThan(100);
});

test("a huge count of a message's custom metadata is rejected", () => {
  expect(() => fromArrow(readFixture('huge-metadata.arrow'))).toThrow('expected a range within 136 bytes');
});

test('big-endian data is rejected before any batch is read', () => {
  const addBigEndianSchema = () => builder.addTable([2], 1);
  const invalidBatch = new Uint8Array(16).fill(0x7f);
  const footer = viewAsBytes(builder.build(() => builder.addTable([2, REF], 4, addBigEndianSchema())));
  const stream = [encodeMessageHeader(1, addBigEndianSchema), invalidBatch];
  for (const parts of [stream, [FILE_MAGIC, invalidBatch, footer, Uint8Array.of(footer.length, 0, 0, 0), FILE_MAGIC]]) {
    expect(() => fromArrow(Buffer.concat(parts))).toThrow(
      expect.objectContaining({ code: 'ERR_UNSUPPORTED', message: expect.stringContaining('big-endian') }),
    );
  }
});

test('a footer may not list the same bytes many times', () => {
  const short = Column.from([1], { type: t.f64 });
  const bytes = toArrow(Column.concat([Column.from(new Float64Array(1000)), short, short]), { format: 'file' });
  const int64s = new BigInt64Array(bytes.buffer, 0, bytes.length >> 3);
  const first = int64s.lastIndexOf(8000n) - 2;
  int64s.copyWithin(first + 3, first, first + 3);
  expect(() => fromArrow(bytes)).toThrow('Arrow messages overlap');
});

test('zstd output stops at the declared length', () => {
  expect(fromArrow(encodeZstd()).length).toBe(100_000);
  expect(() => fromArrow(encodeZstd(() => new Uint8Array(1 << 22)))).toThrow(
    /cannot be decompressed.*expected 800000 bytes, in field "a"/,
  );
  expect(() => fromArrow(encodeZstd((bytes) => bytes.subarray(8)))).toThrow(
    'decompresses to 799992 bytes, expected 800000',
  );
});

test('maxBytes limits decompressed buffers, by default too', () => {
  const bytes = encodeZstd();
  expect(fromArrow(bytes, { maxBytes: 800_000 }).length).toBe(100_000);
  expect(() => fromArrow(bytes, { maxBytes: 799_999 })).toThrow('maxBytes is 799999');
  const int64s = new BigInt64Array(bytes.buffer, 0, bytes.length >> 3);
  int64s[int64s.indexOf(800_000n)] = 2n ** 31n;
  expect(() => fromArrow(bytes)).toThrow(`maxBytes is ${2 ** 30}`);
});

test.each([
  ['a dictionary', flechette.dictionary(flechette.utf8())],
  ['runs', flechette.runEndEncoded(flechette.int32(), flechette.utf8())],
])('maxBytes limits the expansion of %s', (_, type) => {
  const table = flechette.tableFromArrays({ a: generateArray(1000, () => 'x'.repeat(1000)) }, { types: { a: type } });
  for (const input of [table, flechette.tableToIPC(table)]) {
    expect(fromArrow(input, { maxBytes: 1_010_000 }).length).toBe(1000);
    expect(() => fromArrow(input, { maxBytes: 1_000_000 })).toThrow('maxBytes is 1000000');
  }
});

test('the default maxBytes rejects two billion nulls in a few bytes', () => {
  const bytes = toArrow(Column.from(generateArray(12_345, () => null)));
  const int64s = new BigInt64Array(bytes.buffer, 0, bytes.length >> 3);
  int64s.set(int64s.map((value) => (value === 12_345n ? 2_000_000_000n : value)));
  expect(() => fromArrow(bytes)).toThrow(`maxBytes is ${2 ** 30}`);
});

test('maxBytes limits the IPC output, including the slots of null structs', () => {
  const column = Column.from(
    generateArray(1000, () => null),
    { type: t.nullable(t.struct({ a: t.f64, b: t.f64 })) },
  );
  const { length } = toArrow(column);
  expect(toArrow(column, { maxBytes: length }).length).toBe(length);
  expect(() => toArrow(column, { maxBytes: length - 1 })).toThrow(`maxBytes is ${length - 1}`);
});

test('the default maxBytes rejects an export of 1.6 GB from a constant column', () => {
  const column = Column.concat(Array(3000).fill(Column.from(new Float64Array(65_536))));
  expect(() => toArrow(column)).toThrow('maxBytes is');
});

test('unknown options are rejected', () => {
  const column = Column.from([1]);
  expect(() => toArrow(column, { fromat: 'file' })).toThrow(/toArrow has no option 'fromat'.*'format'/);
  expect(() => fromArrow(toArrow(column), { type: t.f64 })).toThrow("fromArrow has no option 'type'");
});
