// The web's backend of `#platform`, against Node's. test/web runs the whole library on it.
import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import * as node from '../../lib/platform/node.ts';
import * as codecs from '../../lib/platform/web/codecs.ts';
import { startIdleTimer } from '../../lib/platform/web/event-loop.ts';
import { formatValue } from '../../lib/platform/web/format-value.ts';
import { concatBytes } from '../../lib/platform/web/memory.ts';
import { runtime } from '../../lib/platform/web/runtime.ts';
import * as text from '../../lib/platform/web/text.ts';
import * as values from '../../lib/platform/web/values.ts';
import { decompressZstd } from '../../lib/platform/web/zstd.ts';
import { readZstdModule } from '../../scripts/zstd-module.ts';

runtime.loadZstdModule = () => new WebAssembly.Module(readZstdModule());

const checkProperty = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 200 });
const toPlainBytes = (bytes) => new Uint8Array(bytes);

const anyText = fc.string({
  unit: fc.constantFrom('a', '\0', 'é', '東', '\u{1F600}', '\ud800', '\udc00'),
  size: 'medium',
});
const anyBytes = fc
  .oneof(fc.uint8Array({ size: 'medium' }), fc.uint8Array({ max: 127, size: 'medium' }), anyText.map(node.encodeUtf8))
  .map((bytes) => Uint8Array.of(255, ...bytes).subarray(1));

describe('text', () => {
  test('is encoded as in Node', () => {
    checkProperty(anyText, fc.nat(300), (input, maxBytes) => {
      const encode = (backend) => {
        const [utf8, utf16] = [new Uint8Array(310), new Uint8Array(2 * input.length)];
        const byteLength = backend.writeUtf8(input, utf8, 3, maxBytes);
        backend.writeUtf16(input, utf16);
        const written = utf8.subarray(0, 3 + byteLength);
        return [written, utf16, toPlainBytes(backend.encodeUtf8(input)), backend.getUtf8ByteLength(input)];
      };
      expect(encode(text)).toEqual(encode(node));
    });
  });

  test('is validated and decoded as in Node', () => {
    checkProperty(anyBytes, (bytes) => {
      const decode = (backend) => [backend.isAscii(bytes), backend.isUtf8(bytes), backend.decodeLatin1(bytes, 1)];
      expect(decode(text)).toEqual(decode(node));
      expect(text.encodeLatin1(text.decodeLatin1(bytes))).toEqual(bytes);
    });
  });

  test('may have a character across two chunks', () => {
    const bytes = text.encodeUtf8('東'.repeat(400_000));
    expect([text.isUtf8(bytes), text.isUtf8(bytes.subarray(0, -1))]).toEqual([true, false]);
    expect(text.decodeLatin1(bytes) === node.decodeLatin1(bytes)).toBe(true);
  });
});

describe('codecs', () => {
  test('agree with those of Node', () => {
    checkProperty(anyBytes, anyBytes, (first, second) => {
      const bytes = concatBytes([first, second, first]);
      expect(codecs.computeCrc32(bytes)).toBe(node.computeCrc32(bytes));
      expect(codecs.decompressGzip(node.compressGzip(bytes), bytes.length)).toEqual(bytes);
      expect(toPlainBytes(node.decompressGzip(codecs.compressGzip(bytes), bytes.length))).toEqual(bytes);
      expect(decompressZstd(node.compressZstd(bytes), bytes.length)).toEqual(bytes);
    });
  });

  test.each([
    ['gzip', node.compressGzip, codecs.decompressGzip],
    ['zstd', node.compressZstd, decompressZstd],
  ])('%s reads many blocks, and detects a wrong declared length', (_, compress, decompress) => {
    const bytes = text.encodeUtf8(Array.from({ length: 100_000 }, (_, i) => (i * i) % 5003).join());
    const compressed = compress(bytes);
    expect(Buffer.compare(decompress(compressed, bytes.length), bytes)).toBe(0);
    expect(() => decompress(compressed, bytes.length - 1)).toThrow();
    expect(decompress(compressed, bytes.length + 1).length).toBe(bytes.length);
  });

  test('zstd reads a buffer that exceeds the initial WebAssembly memory', () => {
    const bytes = new Uint8Array(20_000_000).fill(7);
    expect(Buffer.compare(decompressZstd(node.compressZstd(bytes), bytes.length), bytes)).toBe(0);
  });

  test('zstd rejects a block of 98,047 long matches that exceed the output, and stays usable', () => {
    const frame = Uint8Array.fromHex('28b52ffd20645d000000ffffff54000034ffff01');
    expect(() => decompressZstd(frame, 100)).toThrow(/^zstd error/);
    expect(() => decompressZstd(frame, 2 ** 31)).toThrow(/cannot allocate/);
    const frames = Buffer.concat([node.compressZstd(Uint8Array.of(1)), node.compressZstd(Uint8Array.of(2))]);
    expect(decompressZstd(frames, 2)).toEqual(Uint8Array.of(1, 2));
  });
});

test('type checks agree with those of Node, also on other realms and on forged tags', () => {
  const source = '[new Date(0), new ArrayBuffer(1), new SharedArrayBuffer(1), new Uint8Array(1), {}, null, 1]';
  const forged = ['Date', 'ArrayBuffer'].map((tag) => ({ [Symbol.toStringTag]: tag }));
  const inputs = [...runInNewContext(source), new Date(0), Object.create(Date.prototype), ...forged];
  const classify = (backend) =>
    [backend.isDateOfAnyRealm, backend.isAnyArrayBuffer, backend.isSharedArrayBuffer].map((check) => inputs.map(check));
  expect(classify(values)).toEqual(classify(node));
});

test('common values are formatted as in Node, and any value as one short line', () => {
  const common = [-0, 1.5, 7n, 'a\nb', null, undefined, true, new Date(0), [], [1, 'a'], { a: 1 }, Symbol('s')];
  expect(common.map(formatValue)).toEqual(common.map(node.formatValue));
  const options = { withBigInt: true, withDate: true, withMap: true, withNullPrototype: true, withTypedArray: true };
  checkProperty(fc.anything(options), (value) => /^.{1,100}$/.test(formatValue(value)));
});

describe('an idle timer', () => {
  afterEach(() => vi.useRealTimers());

  test('fires once after its last refresh, and not after it is closed', () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
    const callback = vi.fn();
    const countCallsAfter = (delayMs) => vi.advanceTimersByTime(delayMs) && callback.mock.calls.length;
    const timer = startIdleTimer(callback, 100);
    expect(countCallsAfter(60)).toBe(0);
    timer.refresh();
    expect([99, 1, 500].map(countCallsAfter)).toEqual([0, 1, 1]);
    timer.refresh();
    expect(countCallsAfter(100)).toBe(2);
    timer.refresh();
    timer.close();
    expect(countCallsAfter(500)).toBe(2);
  });
});
