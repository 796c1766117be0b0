import type { ByteWidth } from '../addon/span.ts';
import { ALP_SHADER } from './alp-shader.ts';
import { HeaderField, SLICE_FIELD_COUNT, SliceField } from './batch-layout.ts';
import { createCommonShader, RAW_BIT_WIDTH } from './common-shader.ts';

const PATCH_FUNCTIONS = /* wgsl */ `
fn countPatches(patches: u32) -> u32 {
  return select(0, batch[patches], patches != 0);
}

fn getPatchRow(patches: u32, i: u32) -> u32 {
  return batch[patches + 1 + i];
}

fn getPatchValue(patches: u32, i: u32) -> Uint64 {
  return readElement(patches + 2 + batch[patches], i, slice.integerBits);
}

// The index of the first patch at or after this row.
fn findPatch(patches: u32, row: u32) -> u32 {
  var low = 0u;
  for (var high = countPatches(patches); low < high;) {
    let middle = (low + high) / 2;
    if (getPatchRow(patches, middle) < row) { low = middle + 1; } else { high = middle; }
  }
  return low;
}

// Both bounds are tested, because the rows may not have been validated yet.
fn isPatchInRange(patches: u32, i: u32, start: u32, end: u32) -> bool {
  return i < countPatches(patches) && getPatchRow(patches, i) >= start && getPatchRow(patches, i) < end;
}

// The rows must ascend up to the row count that follows them. The workgroups of a slice share them by first and step.
fn validatePatches(patches: u32, first: u32, step: u32) {
  for (var i = first; i < countPatches(patches); i += step) {
    if (getPatchRow(patches, i) >= getPatchRow(patches, i + 1)) { batch[${HeaderField.status}] = patches; }
  }
}
`;

/** Writes the integers of the workgroup's block to workgroup memory. */
const UNPACK_FUNCTIONS = /* wgsl */ `
var<workgroup> integers: array<u32, BLOCK_ROWS * U32_PER_VALUE>;

fn readBitField(blockStart: u32, field: BitField) -> u32 {
  let head = extractBits(batch[blockStart + field.head / 32], field.head % 32, field.headWidth);
  if (field.headWidth == field.bitWidth) { return head; }
  let tail = batch[blockStart + field.tail / 32] >> (field.tail % 32);
  return insertBits(head, tail, field.headWidth, field.bitWidth - field.headWidth);
}

// The index in the batch of a block of the slice, and its bit width.
fn locateBlock(block: u32) -> vec2u {
  if (slice.blockOffsets == 0) { return vec2u(slice.data + block * slice.bitWidth * U32_PER_BIT, slice.bitWidth); }
  let byteOffset = batch[slice.blockOffsets + block];
  let byteLength = batch[slice.blockOffsets + block + 1] - byteOffset;
  return vec2u(slice.data + (byteOffset - batch[slice.blockOffsets]) / 4, byteLength / (4 * U32_PER_BIT));
}

fn readDifference(row: u32, blockStart: u32, bitWidth: u32) -> Uint64 {
  if (bitWidth == ${RAW_BIT_WIDTH}) { return readElement(slice.data, row - slice.start, slice.integerBits); }
  var difference = Uint64();
  for (var i = 0u; i < U32_PER_VALUE && 32 * i < bitWidth; i++) {
    difference[i] = readBitField(blockStart, getBitField(row, bitWidth, i, slice.integerBits));
  }
  return difference;
}

fn storeInteger(row: u32, reference: Uint64, difference: Uint64) {
  let sum = reference + difference;
  let integer = truncateValue(Uint64(sum.x, sum.y + u32(sum.x < reference.x)), slice.integerBits);
  for (var i = 0u; i < U32_PER_VALUE; i++) { integers[i * BLOCK_ROWS + row % BLOCK_ROWS] = integer[i]; }
}

fn unpackRows(start: u32, end: u32, thread: u32) {
  var reference = Uint64();
  if (slice.references != 0) {
    reference = readElement(slice.references, start / BLOCK_ROWS * slice.referenceStride, slice.integerBits);
  }
  let block = locateBlock(start / BLOCK_ROWS - slice.start / BLOCK_ROWS);
  for (var row = start + thread; row < end; row += THREAD_COUNT) {
    storeInteger(row, reference, readDifference(row, block.x, block.y));
  }
  workgroupBarrier();
  for (var i = findPatch(slice.patches, start) + thread; isPatchInRange(slice.patches, i, start, end); i += THREAD_COUNT) {
    storeInteger(getPatchRow(slice.patches, i), reference, getPatchValue(slice.patches, i));
  }
  workgroupBarrier();
}
`;

const VALUE_FUNCTIONS = /* wgsl */ `${ALP_SHADER}
fn isNull(row: u32) -> bool {
  return slice.validity != 0 && readElement(slice.validity, row - slice.start, 1).x == 0;
}

fn lookUpEntry(code: u32) -> Uint64 {
  if (code < slice.entryCount) { return readElement(slice.entries, code, VALUE_BITS); }
  batch[${HeaderField.status}] = slice.entries;
  return Uint64();
}

fn getValue(row: u32) -> Uint64 {
  if (isNull(row)) { return Uint64(); }
  var integer = Uint64();
  for (var i = 0u; i < U32_PER_VALUE; i++) { integer[i] = integers[i * BLOCK_ROWS + row % BLOCK_ROWS]; }
  if (slice.entries != 0) { return lookUpEntry(integer.x); }
  if (VALUE_BITS != 32 || slice.alpMultiplier == 0) { return integer; }
  return Uint64(decodeAlp(integer.x, slice.alpMultiplier, slice.alpInverse), 0);
}
`;

const WIDE_OUTPUT_FUNCTIONS = /* wgsl */ `
@group(0) @binding(1) var<storage, read_write> values: array<u32>;

fn writeRows(start: u32, end: u32, thread: u32) {
  for (var row = start + thread; row < end; row += THREAD_COUNT) {
    let value = getValue(row);
    for (var i = 0u; i < U32_PER_VALUE; i++) { values[(slice.outputBase + row) * U32_PER_VALUE + i] = value[i]; }
  }
  if (VALUE_BITS != 32) { return; }
  storageBarrier();
  let patches = slice.alpPatches;
  for (var i = findPatch(patches, start) + thread; isPatchInRange(patches, i, start, end); i += THREAD_COUNT) {
    let row = getPatchRow(patches, i);
    if (!isNull(row)) { values[slice.outputBase + row] = getPatchValue(patches, i).x; }
  }
}
`;

/** The first and the last u32 of a block's values may be shared with another workgroup, or with the caller's bytes. */
const NARROW_OUTPUT_FUNCTIONS = /* wgsl */ `
@group(0) @binding(1) var<storage, read_write> values: array<atomic<u32>>;

fn writeRows(start: u32, end: u32, thread: u32) {
  let first = slice.outputBase + start;
  let last = slice.outputBase + max(start, end);
  for (var index = first / VALUES_PER_U32 + thread; index * VALUES_PER_U32 < last; index += THREAD_COUNT) {
    var bits = 0u;
    var keptBits = 0xffffffffu;
    for (var i = max(first, index * VALUES_PER_U32); i < min(last, (index + 1) * VALUES_PER_U32); i++) {
      bits |= getValue(i - slice.outputBase).x << (i % VALUES_PER_U32 * VALUE_BITS);
      keptBits = insertBits(keptBits, 0, i % VALUES_PER_U32 * VALUE_BITS, VALUE_BITS);
    }
    if (keptBits == 0) {
      atomicStore(&values[index], bits);
    } else if (start < end) {
      atomicAnd(&values[index], keptBits);
      atomicOr(&values[index], bits);
    }
  }
}
`;

/** Workgroup (x, y) decodes block x of slice y. */
const createUnpackShader = (byteWidth: ByteWidth): string => /* wgsl */ `${createCommonShader(byteWidth)}
struct SliceDescriptor { ${Object.keys(SliceField).map((name) => `${name}: u32`)} }

var<private> slice: SliceDescriptor;
${PATCH_FUNCTIONS}${UNPACK_FUNCTIONS}${VALUE_FUNCTIONS}${byteWidth < 4 ? NARROW_OUTPUT_FUNCTIONS : WIDE_OUTPUT_FUNCTIONS}
@compute @workgroup_size(THREAD_COUNT)
fn main(
  @builtin(workgroup_id) id: vec3u,
  @builtin(num_workgroups) counts: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let index = batch[${HeaderField.descriptors}] + id.y * ${SLICE_FIELD_COUNT};
  slice = SliceDescriptor(${Object.values(SliceField).map((field) => `batch[index + ${field}]`)});
  let block = slice.start / BLOCK_ROWS + id.x;
  let start = max(slice.start, block * BLOCK_ROWS);
  let end = min(slice.end, (block + 1) * BLOCK_ROWS);
  validatePatches(slice.patches, id.x * THREAD_COUNT + thread, counts.x * THREAD_COUNT);
  validatePatches(slice.alpPatches, id.x * THREAD_COUNT + thread, counts.x * THREAD_COUNT);
  unpackRows(start, end, thread);
  writeRows(start, end, thread);
}
`;

const unpackShaders = new Map<ByteWidth, string>();

/** Returns the same string for each call, whose hash the cache of pipelines then computes once. */
export const getUnpackShader = (byteWidth: ByteWidth): string =>
  unpackShaders.getOrInsertComputed(byteWidth, createUnpackShader);
