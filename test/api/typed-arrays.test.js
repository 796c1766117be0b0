import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import { Column, compress, decompress, isa, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { createRandom, createTypedArray, expectSameBits, NUMBER_ARRAYS, randomBits } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const detach = (array) => structuredClone(array.buffer, { transfer: [array.buffer] });

test.each([...NUMBER_ARRAYS, Uint8ClampedArray])(
  '%o round-trips with its constructor, in an unshared buffer',
  (ArrayType) => {
    for (const length of [0, 3, 20_000]) {
      const values = createTypedArray(ArrayType, length, (i) => i % 100);
      const bytes = compress(values);
      const decoded = decompress(bytes);
      expectSameBits(decoded, values);
      expect(bytes.constructor).toBe(Uint8Array);
      expect([bytes.buffer.byteLength, decoded.buffer.byteLength]).toEqual([bytes.length, values.byteLength]);
    }
  },
);

test('a Buffer round-trips as a Buffer', () => {
  expectSameBits(decompress(compress(Buffer.from('lanepack'))), Buffer.from('lanepack'));
});

test.each([ArrayBuffer, SharedArrayBuffer])('only the byte range of a view on %o is read or written', (BufferType) => {
  const values = SHAPES.narrow(Int32Array, 1025, createRandom(1));
  const backingArray = new Int32Array(new BufferType(4 * 1040)).fill(-7);
  const view = new Int32Array(backingArray.buffer, 12, 1025);
  expect(decompress(compress(values), { into: view })).toBe(view);
  expect([...backingArray]).toEqual([-7, -7, -7, ...values, ...Array(12).fill(-7)]);
  expectSameBits(compress(view), compress(values));
});

test('arrays from another realm are accepted', () => {
  const into = runInNewContext('new Int16Array(3)');
  decompress(
    runInNewContext('(bytes) => new Uint8Array(bytes)')(compress(runInNewContext('Int16Array.of(1, -2, 3)'))),
    { into },
  );
  expect([...into]).toEqual([1, -2, 3]);
});

test('a column aliases neither its input nor its outputs, even in the raw encoding', () => {
  const values = randomBits(Uint32Array, 500, createRandom(2));
  const original = values.slice();
  const column = Column.from(values);
  expect(column.encodings()).toEqual(['lanepack.raw']);
  for (const array of [values, column.decode(), column.toBytes()]) array.fill(0);
  expectSameBits(column.decode(), original);
});

test('invalid calls throw TypeError or RangeError', () => {
  const bytes = compress(Int32Array.of(1, 2, 3));
  for (const invalid of ['text', null, undefined, 5, {}, new DataView(new ArrayBuffer(8))]) {
    expect(() => compress(invalid)).toThrow(TypeError);
    expect(() => decompress(invalid)).toThrow(TypeError);
  }
  for (const into of [null, [], new Uint32Array(3), new Float32Array(3)]) {
    expect(() => decompress(bytes, { into })).toThrow(TypeError);
  }
  expect(() => decompress(bytes, { into: new Int32Array(2) })).toThrow(/into has a length of 2, but there are 3/);
  expect(() => decompress(bytes, { into: new Int32Array(bytes.buffer, 0, 3) })).toThrow(/overlaps/);
  expect(() => decompress(bytes, { type: t.u32 })).toThrow(/i32/);
  expect(() => decompress(bytes, { maxBytes: 11 })).toThrow(RangeError);
  expect(decompress(bytes, { type: t.i32, maxBytes: 12 })).toEqual(Int32Array.of(1, 2, 3));
  expect(() => compress(new Int32Array(9), { validity: new Uint8Array(1) })).toThrow(/9 rows need 2/);
  expect(() => compress(new Int32Array(9), 'core')).toThrow(TypeError);
});

test('an index out of range throws and does not wrap', () => {
  const column = Column.from(Int32Array.of(1, 2, 3));
  for (const index of [-1, 1.5, Number.NaN, 3, 2 ** 32]) expect(() => column.get(index)).toThrow(RangeError);
  expect(() => column.get('1')).toThrow(TypeError);
  expect(() => column.slice(2, 1)).toThrow(RangeError);
  expect(() => column.slice(0, 4)).toThrow(RangeError);
  expect(column.slice(3, 3).toArray()).toEqual([]);
});

test('a detached array is an error, and never an empty column', () => {
  const values = Int32Array.of(1, 2, 3);
  const bytes = compress(values);
  const options = {
    get edition() {
      detach(values);
      return 'latest';
    },
  };
  expect(() => compress(values, options)).toThrow(/detached/);
  expect(() => compress([values], { type: t.list(t.i32) })).toThrow(/Row 0: .*detached/);
  expect(() => decompress(bytes, { into: values })).toThrow(RangeError);
  const column = open(bytes);
  detach(bytes);
  expect(() => compress([{ bytes }])).toThrow(/Row 0, field bytes: .*detached/);
  expect(() => open(bytes)).toThrow(TypeError);
  expect(() => column.decode()).toThrow();
});

test('fill replaces the nulls of an Array, and the result is an Array', () => {
  expect(decompress(compress([1.5, null, undefined]), { fill: -1 })).toEqual([1.5, -1, -1]);
  expect(decompress(compress([null, 2n]), { fill: 0 })).toEqual([0n, 2n]);
  expect(decompress(compress([null, new Date(5)]), { fill: 9 })).toEqual([new Date(9), new Date(5)]);
  expect(() => decompress(compress([1, null], { type: t.nullable(t.u8) }), { fill: -1 })).toThrow(RangeError);
  expect(() => decompress(compress(['a', null]), { fill: 0 })).toThrow(/fill requires numbers/);
});

test('explain names each node and its size', () => {
  const text = Column.from(SHAPES.blocks(Int32Array, 70_000, createRandom(3))).explain();
  expect(text).toMatch(
    /^i32: 70,000 rows in 2 groups\n {2}values: fastlanes\.for\.v2 \([\d,]+ bytes for 70,000 values/,
  );
  expect(text).toMatch(/\n {4}references: /);
});

const runNode = (script, env) =>
  execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, ...env },
  }).trim();

test('LANEPACK_ISA selects the kernels, and an unsupported value throws', () => {
  const script = "import { isa } from 'lanepack'; console.log(isa())";
  expect(isa()).toBe(process.env.LANEPACK_ISA ?? runNode(script));
  expect(runNode(script, { LANEPACK_ISA: 'portable' })).toBe('portable');
  expect(() => runNode(script, { LANEPACK_ISA: process.arch === 'x64' ? 'neon' : 'avx2' })).toThrow(/can run only/);
});

test('RSS stays bounded in a synchronous loop of calls, including calls that throw', () => {
  const script = `
    import { compress, decompress } from 'lanepack';
    const values = Int32Array.from({ length: 500_000 }, (_, i) => (i * 7919) % 1000);
    const bytes = compress(values);
    const damaged = bytes.slice();
    damaged[bytes.length >> 1] ^= 1;
    const before = process.memoryUsage.rss();
    for (let i = 0; i < 500; i++) {
      decompress(i % 10 ? bytes : compress(values));
      try { decompress(damaged); } catch {}
    }
    console.log(process.memoryUsage.rss() - before);`;
  // The loop allocates 2 GB in all.
  expect(Number(runNode(script))).toBeLessThan(300e6);
});
