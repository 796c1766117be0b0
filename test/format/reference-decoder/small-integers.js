// The bit stream of a small frame, and its integers. All are unsigned 64-bit bigints.
import { equal, ok } from 'node:assert/strict';
import { generateArray, sum } from './byte-reader.js';

export const wrap = (value) => BigInt.asUintN(64, value);
const decodeZigzag = (value) => wrap((value >> 1n) ^ -(value & 1n));

export class BitReader {
  position = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  readFlag() {
    ok(this.position < 8 * this.bytes.length, 'the stream is truncated');
    return ((this.bytes[this.position >> 3] >> (this.position++ % 8)) & 1) === 1;
  }

  readField(width) {
    let value = 0n;
    for (let bit = 0; bit < width; bit++) if (this.readFlag()) value |= 1n << BigInt(bit);
    return value;
  }

  readSmallField(width) {
    return Number(this.readField(width));
  }

  readUnsigned() {
    let zeroCount = 0;
    while (!this.readFlag()) zeroCount++;
    const width = 8 * zeroCount + this.readSmallField(3);
    ok(width <= 64, `an unsigned has ${width} bits, expected at most 64`);
    return width === 0 ? 0n : (1n << BigInt(width - 1)) + this.readField(width - 1);
  }

  readCount() {
    return Number(this.readUnsigned());
  }

  readSigned() {
    return decodeZigzag(this.readUnsigned());
  }

  expectEnd() {
    equal(Math.ceil(this.position / 8), this.bytes.length);
  }
}

/** Returns a map from each code, with a set bit before it, to its symbol. */
function readHuffmanCode(reader) {
  let length = 0;
  const lengths = generateArray(reader.readSmallField(8) + 1, () => {
    if (reader.readFlag()) length = reader.readSmallField(4);
    return length;
  });
  ok(lengths.every((codeLength) => codeLength <= 11));
  const symbols = new Map();
  let code = 0;
  for (length = 1; length <= 11; length++, code *= 2)
    for (const symbol of lengths.keys()) if (lengths[symbol] === length) symbols.set(2 ** length + code++, symbol);
  equal(code, 2 ** 12, 'the code is not complete');
  return symbols;
}

function readHuffmanSequence(reader, n) {
  const isZigzag = reader.readFlag();
  const base = isZigzag ? 0n : reader.readSigned();
  const precision = reader.readSmallField(3);
  const symbols = readHuffmanCode(reader);
  return generateArray(n, () => {
    let code = 1;
    while (!symbols.has(code)) code = 2 * code + Number(reader.readFlag());
    const extraBits = Math.max((symbols.get(code) >> precision) - 1, 0);
    const value =
      (BigInt(symbols.get(code) - (extraBits << precision)) << BigInt(extraBits)) + reader.readField(extraBits);
    return isZigzag ? decodeZigzag(value) : wrap(base + value);
  });
}

export function readSequence(reader, n) {
  if (n <= 2) return generateArray(n, () => reader.readSigned());
  if (reader.readFlag()) return readHuffmanSequence(reader, n);
  const [base, width] = [reader.readSigned(), reader.readCount()];
  return generateArray(n, () => wrap(base + reader.readField(width)));
}

export function readRuns(reader, n, readValues) {
  if (!reader.readFlag()) return readValues(n);
  const lengths = readSequence(reader, reader.readCount()).map(Number);
  lengths.push(n - sum(lengths));
  ok(lengths.every((length) => length > 0));
  return readValues(lengths.length).flatMap((value, run) => new Array(lengths[run]).fill(value));
}

/** Returns indices of entries. */
export function readCodes(reader, n) {
  let entryCount = 0;
  return [0n, ...readSequence(reader, n - 1)].map((code) => {
    ok(code <= entryCount);
    return code === 0n ? entryCount++ : Number(code) - 1;
  });
}

export const countEntries = (codes) => new Set(codes).size;

function readTransformed(reader, n) {
  const transform = reader.readSmallField(2);
  if (transform === 0) return readSequence(reader, n);
  if (transform === 1) {
    let total = 0n;
    return [reader.readSigned(), ...readSequence(reader, n - 1)].map((delta) => {
      total = wrap(total + delta);
      return total;
    });
  }
  equal(transform, 2);
  const codes = readCodes(reader, n);
  const entries = readSequence(reader, countEntries(codes));
  return codes.map((code) => entries[code]);
}

export function readIntegers(reader, n) {
  if (n <= 2) return readSequence(reader, n);
  if (reader.readFlag()) return new Array(n).fill(reader.readSigned());
  return readRuns(reader, n, (count) => {
    const [base, divisor] = reader.readFlag() ? [reader.readSigned(), reader.readUnsigned()] : [0n, 1n];
    return readTransformed(reader, count).map((value) => wrap(base + divisor * value));
  });
}
