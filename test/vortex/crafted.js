// Arrays that Vortex's writer produces rarely or never, assembled node by node. The interop suite checks that Vortex
// reads the same rows.

import { Span } from '../../lib/addon/span.ts';
import { BitPacked } from '../../lib/encodings.ts';
import { Column, t } from '../../lib/index.ts';
import { encodeMessage } from '../../lib/interop/vortex/format/protobuf.ts';
import { encodeInteger, NULL_SCALAR } from '../../lib/interop/vortex/format/scalar.ts';
import { VortexFileWriter } from '../../lib/interop/vortex/write/file.ts';
import { createBuffer, createConstantNode, createNode } from '../../lib/interop/vortex/write/node.ts';
import { createBitmap, generateArray } from '../support/numbers.js';

const [U8, U16, U32, U64, I8, I16] = [0, 1, 2, 3, 4, 5];
const _ = undefined;

export const createPrimitive = (array, validity) => createNode('vortex.primitive', [], [Span.of(array)], validity);
export const createU8 = (...values) => createPrimitive(Uint8Array.from(values));
const createU16 = (...values) => createPrimitive(Uint16Array.from(values));
const createBools = (...bits) => createNode('vortex.bool', [], [Span.of(createBitmap(bits.length, (i) => bits[i]))]);
const encodeUtf8 = (text) => [...Buffer.from(text)];

function createVarBin(...values) {
  const ends = values.map((_, i) => encodeUtf8(values.slice(0, i + 1).join('')).length);
  return createNode(
    'vortex.varbin',
    [],
    [createBuffer(encodeUtf8(values.join('')))],
    createU8(0, ...ends),
    values.includes(null) ? createBools(...values.map((value) => value !== null)) : _,
  );
}

export function buildFile(type, length, root) {
  const file = new VortexFileWriter();
  return file.finish(type, file.appendSegment(root, length));
}

const getPhysicalArray = (column) => Column.getData(column).slices[0].view.array.physical;
const ascending = Uint16Array.from(generateArray(3000, (i) => i % (8 << (i >> 10))));
const blocked = getPhysicalArray(BitPacked.encodeBlocked(ascending));
const uniform = getPhysicalArray(BitPacked.encode(ascending.map((value) => value & 7)));

function createVarBinView() {
  const fields = new Uint32Array(12);
  const bytes = new Uint8Array(fields.buffer);
  fields.set([2, 0, 0, 0, 0, 0, 0, 0, 13, 0, 1, 2]);
  bytes.set(encodeUtf8('é'), 4);
  bytes.set(encodeUtf8('thir'), 36);
  const buffers = [createBuffer([0]), createBuffer(encodeUtf8('..thirteen long'))];
  return createNode('vortex.varbinview', [], [...buffers, new Span(bytes, 0, 16, 3)], createBools(1, 0, 1));
}

const listOfU8 = t.list(t.u8);
const lists = createNode('vortex.list', encodeMessage(4), [], createU8(9, 1, 2, 3), createU8(1, 3, 3, 4));
export const createChunked = (ends, ...children) =>
  createNode('vortex.chunked', [], [], createPrimitive(BigUint64Array.from([0, ...ends], BigInt)), ...children);

const LANE_ORDER = [0, 4, 2, 6, 1, 5, 3, 7];

/** Rows `[start, end)` of two blocks of `values`, with a null in the second row. */
function createDelta(values, start, end) {
  const runLength = 8 * values.BYTES_PER_ELEMENT;
  const laneCount = 1024 / runLength;
  const [bases, deltas] = [values.slice(0, 2 * laneCount), values.slice()];
  for (const block of [0, 1]) {
    for (let lane = 0; lane < laneCount; lane++) {
      const first = 1024 * block + 64 * (lane % 16) + 8 * LANE_ORDER[lane >> 4];
      bases[block * laneCount + lane] = values[first];
      for (let i = 0; i < runLength; i++)
        deltas[1024 * block + 128 * (i % 8) + 16 * LANE_ORDER[i >> 3] + lane] =
          values[first + i] - values[first + Math.max(i - 1, 0)];
    }
  }
  const validity = createBools(...generateArray(end - start, (i) => i !== 1));
  return createNode(
    'fastlanes.delta',
    encodeMessage(2048, start, 1),
    [],
    createPrimitive(bases),
    createPrimitive(deltas),
    validity,
  );
}

const DELTA_CASES = [t.u8, t.i16, t.u32, t.i64].map((type) => {
  const toElement = (value) => (type.byteWidth === 8 ? BigInt.asIntN(64, value) : Number(BigInt.asUintN(32, value)));
  const values = type.array.from(generateArray(2048, (i) => toElement(BigInt(i) ** 7n)));
  const rows = Array.from(values.subarray(1000, 1300), (value, i) => (i === 1 ? null : value));
  return [`sliced deltas of ${type.name} that wrap around`, t.nullable(type), rows, createDelta(values, 1000, 1300)];
});

export const createDecimals = (byteWidth, validity, ...words) => ({
  ...createNode('vortex.decimal', encodeMessage(Math.log2(byteWidth)), [Span.of(BigInt64Array.from(words))], validity),
  alignment: 16,
});

// biome-ignore format: a case is a name, a type, its rows and its array
const CASES = [
  ['a bitmap that starts inside a byte', t.bool, [true, false, true], createNode('vortex.bool', encodeMessage(6), [createBuffer([64, 1])])],
  ['a byte for each boolean', t.bool, [true, false], createNode('vortex.bytebool', [], [createBuffer([1, 0])])],
  ['packed blocks that are sliced and patched', t.u16, generateArray(1500, (i) => (i === 3 ? 999 : (i + 1000) & 7)),
    createNode('fastlanes.bitpacked', encodeMessage(3, 1000, encodeMessage(1, 2000, U16)), [uniform.packed], createU16(2003), createU16(999))],
  ['sliced blocks with per-block bit widths and references', t.u16, generateArray(2000, (i) => ascending[i + 900] + 100 * ((i + 900) >> 10)),
    createNode('fastlanes.for.v2', encodeMessage(900), [],
      createNode('fastlanes.bitpacked.v2', encodeMessage(900, U16), [blocked.packed], createU16(...generateArray(4, (i) => 5 + blocked.blockOffsets.array.get(i)))),
      createU16(0, 100, 200))],
  ['per-block bit widths, with patches and nulls', t.nullable(t.u16), generateArray(3000, (i) => (i === 9 ? null : i === 2000 ? 999 : ascending[i])),
    createNode('fastlanes.bitpacked.v2', encodeMessage(0, U16, encodeMessage(1, 0, U16), 1), [blocked.packed],
      createU16(...generateArray(4, (i) => blocked.blockOffsets.array.get(i))), createU16(2000), createU16(999), createBools(...generateArray(3000, (i) => i !== 9)))],
  ['sliced runs of text', t.nullable(t.string), ['a', null, null, 'c'],
    createNode('vortex.runend', encodeMessage(U8, 3, 4), [], createU8(5, 7, 20), createVarBin('a', null, 'c'))],
  ['runs within blocks', t.nullable(t.f32), generateArray(30, (i) => (i === 5 ? null : i < 4 ? 1.5 : 2.5 + ((i + 1020) & 1))),
    createNode('fastlanes.rle', encodeMessage(4, 2048, U16, 2, U8, 1020), [], createPrimitive(Float32Array.of(0.5, 1.5, 2.5, 3.5)),
      createPrimitive(Uint16Array.from(generateArray(2048, (i) => (i < 1024 ? 1 : i & 1))), createBools(...generateArray(2048, (i) => i !== 1025))), createU8(7, 9))],
  ['an out-of-range code in the slot of a null', t.nullable(t.string), ['b', null, null, 'b'],
    createNode('vortex.dict', encodeMessage(2, U64, 1), [], createPrimitive(BigUint64Array.of(1n, 2n ** 40n, 0n, 1n), createBools(1, 0, 1, 1)), createVarBin(null, 'b'))],
  ['an empty dictionary', t.nullable(t.u8), [null, null], createNode('vortex.dict', encodeMessage(0, U8, 1), [], createConstantNode(NULL_SCALAR), createU8())],
  ['a dictionary of lists', listOfU8, [[3], [1, 2], [], [3]], createNode('vortex.dict', encodeMessage(3, U8), [], createU8(2, 0, 1, 2), lists)],
  ['sparse text', t.nullable(t.string), ['usual', 'odd', 'usual', null],
    createNode('vortex.sparse', encodeMessage(encodeMessage(2, 10)), [createBuffer(encodeMessage(_, _, _, _, _, _, encodeUtf8('usual')))], createU8(11, 13), createVarBin('odd', null))],
  ['negative zigzag integers', t.i8, [0, -1, 127, -128], createNode('vortex.zigzag', [], [], createU8(0, 1, 254, 255))],
  ['a descending sequence', t.i16, [5, 2, -1], createNode('vortex.sequence', encodeMessage(encodeInteger(5n, 1), encodeInteger(-3n, 1)), [])],
  ['negative datetime parts', t.timestamp('us'), [-86_401_000_002n, 3_000_004n],
    createNode('vortex.datetimeparts', encodeMessage(I8, I16, I8), [], createPrimitive(Int8Array.of(-1, 0)), createPrimitive(Int16Array.of(-1, 3)), createPrimitive(Int8Array.of(-2, 4)))],
  ['the legacy FSST layout', t.nullable(t.string), ['abab', null, 'c'],
    createNode('vortex.fsst', [], [Span.of(BigUint64Array.of(0x6261n)), createBuffer([2])],
      createNode('vortex.varbin', [], [createBuffer([0, 0, 255, 99])], createU8(0, 2, 2, 4), createBools(1, 0, 1)), createU8(4, 0, 1))],
  ['string views', t.nullable(t.string), ['é', null, 'thirteen long'], createVarBinView()],
  ['overlapping list views', listOfU8, [[2, 3], [], [1, 2, 3]],
    createNode('vortex.listview', encodeMessage(3, U32, U8), [], createU8(1, 2, 3), createPrimitive(Uint32Array.of(1, 3, 0)), createU8(2, 0, 3))],
  ...DELTA_CASES,
  ['narrow decimals in 128 bits, with any value in the slot of a null', t.nullable(t.decimal(3, 1)), ['-0.5', null],
    createDecimals(16, createBools(1, 0), -5n, -1n, 7n, 7n)],
  ['wide decimals in 64 bits', t.decimal(40, 0), ['-5', '7'], createDecimals(8, _, -5n, 7n)],
  ['a wide decimal as a constant', t.decimal(20, 0), [`${-(2n ** 64n)}`],
    createConstantNode(encodeMessage(_, _, _, _, _, _, _, [...Array(8).fill(0), ...Array(8).fill(255)]))],
  ['decimal parts with a narrow upper part', t.decimal(30, 0), [`${5n - 2n ** 64n}`, `${255n + 2n ** 65n}`],
    createNode('vortex.decimal_byte_parts.v2', encodeMessage(I8, [U64]), [], createPrimitive(Int8Array.of(-1, 2)), createPrimitive(BigUint64Array.of(5n, 255n)))],
  ['chunks of text', t.nullable(t.string), ['a', 'b', null], createChunked([1, 1, 3], createVarBin('a'), createVarBin(), createVarBin('b', null))],
  ['chunks of lists', listOfU8, [[1, 2], [], [3], [1, 2], [], [3]], createChunked([3, 6], lists, lists)],
];

export const craftedFiles = CASES.map(([name, type, rows, root]) => ({
  name,
  type,
  rows,
  bytes: buildFile(type, rows.length, root),
}));
