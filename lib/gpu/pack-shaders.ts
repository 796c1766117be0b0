import { countBlocks } from '../arrays/physical-array.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { type NumberType, NumericKind } from '../types/numbers.ts';
import { createCommonShader, RAW_BIT_WIDTH } from './common-shader.ts';

/** Both shaders read the number of bound rows from the first u32 of the batch. The fields of the blocks follow it. */
export const ENCODER_HEADER_LENGTH = 1;

/** The u32 fields that the statistics shader writes for each block. `min` and `max` take two each, for every type. */
export const StatisticsField = { min: 0, max: 2, bitWidth: 4, patchCount: 5 } as const;
export const STATISTICS_STRIDE = 6;

/** The u32 fields that the pack shader reads for each block. The last three are indices in the batch, for its output. */
export const PackParamField = { reference: 0, bitWidth: 2, data: 3, patchRows: 4, patchValues: 5 } as const;
export const PACK_PARAM_STRIDE = 6;

export const BLOCKS_PER_ROW_GROUP = countBlocks(ROW_GROUP_ROWS);

/** In both shaders, workgroup (x, y) processes block x of row group y of the bound values. */
const createEncoderPrelude = ({ byteWidth }: NumberType): string => /* wgsl */ `${createCommonShader(byteWidth)}
const BLOCKS_PER_ROW_GROUP = ${BLOCKS_PER_ROW_GROUP}u;

@group(0) @binding(1) var<storage, read> values: array<u32>;

fn readValue(block: u32, row: u32) -> Uint64 {
  let i = block * BLOCK_ROWS + row;
  if (U32_PER_VALUE == 2) { return Uint64(values[2 * i], values[2 * i + 1]); }
  return Uint64(extractBits(values[i / VALUES_PER_U32], i % VALUES_PER_U32 * VALUE_BITS, min(VALUE_BITS, 32)), 0);
}

fn countRows(block: u32) -> u32 {
  return clamp(batch[0], block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS) - block * BLOCK_ROWS;
}

fn subtractWrapping(a: Uint64, b: Uint64) -> Uint64 {
  return truncateValue(Uint64(a.x - b.x, a.y - b.y - u32(a.x < b.x)), VALUE_BITS);
}

fn getBitWidth(value: Uint64) -> u32 {
  return select(32 - countLeadingZeros(value.x), 64 - countLeadingZeros(value.y), value.y != 0);
}

fn writeToBatch(index: u32, value: Uint64) {
  for (var i = 0u; i < U32_PER_VALUE; i++) { batch[index + i] = value[i]; }
}
`;

/** Finds each block's minimum and maximum, and the bit width that minimizes its size, patches included. */
export const createStatisticsShader = (type: NumberType): string => /* wgsl */ `${createEncoderPrelude(type)}
// Flipping the sign bit makes signed values compare as unsigned ones.
const SIGN_BIT = Uint64(u32(U32_PER_VALUE == 1), u32(U32_PER_VALUE == 2)) *
  (${type.numericKind === NumericKind.signed ? 1 : 0}u << ((VALUE_BITS - 1) % 32));
const PATCH_ROW_BITS = 32u;

// Workgroup memory starts as zeros, so the minimum is computed as the maximum of the complements.
var<workgroup> highMaximums: array<atomic<u32>, 2>;
var<workgroup> lowMaximums: array<atomic<u32>, 2>;
var<workgroup> bitWidthHistogram: array<atomic<u32>, 65>;

fn getMax(a: Uint64, b: Uint64) -> Uint64 {
  return select(a, b, b.y > a.y || (b.y == a.y && b.x > a.x));
}

// The maximum of value over the workgroup. Each call needs its own slot.
fn reduceMax(slot: u32, value: Uint64) -> Uint64 {
  atomicMax(&highMaximums[slot], value.y);
  workgroupBarrier();
  let high = atomicLoad(&highMaximums[slot]);
  if (value.y == high) { atomicMax(&lowMaximums[slot], value.x); }
  workgroupBarrier();
  return Uint64(atomicLoad(&lowMaximums[slot]), high);
}

// Returns the bit width and its patch count.
fn chooseBitWidth(maxBitWidth: u32) -> vec2u {
  let costs = vec2u(BLOCK_ROWS, PATCH_ROW_BITS + maxBitWidth);
  var best = vec2u(maxBitWidth, 0);
  var patchCount = 0u;
  for (var bitWidth = maxBitWidth; bitWidth > 0; bitWidth--) {
    patchCount += atomicLoad(&bitWidthHistogram[bitWidth]);
    let candidate = vec2u(bitWidth - 1, patchCount);
    if (dot(candidate, costs) < dot(best, costs)) { best = candidate; }
  }
  return best;
}

@compute @workgroup_size(THREAD_COUNT)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let block = id.y * BLOCKS_PER_ROW_GROUP + id.x;
  let rowCount = countRows(block);
  var maxKey = Uint64();
  var maxComplement = Uint64();
  for (var row = thread; row < rowCount; row += THREAD_COUNT) {
    let key = readValue(block, row) ^ SIGN_BIT;
    maxKey = getMax(maxKey, key);
    maxComplement = getMax(maxComplement, ~key);
  }
  let minimum = ~reduceMax(0, maxComplement) ^ SIGN_BIT;
  let maximum = reduceMax(1, maxKey) ^ SIGN_BIT;
  for (var row = thread; row < rowCount; row += THREAD_COUNT) {
    atomicAdd(&bitWidthHistogram[getBitWidth(subtractWrapping(readValue(block, row), minimum))], 1);
  }
  workgroupBarrier();
  if (thread != 0 || rowCount == 0) { return; }
  let index = ${ENCODER_HEADER_LENGTH} + block * ${STATISTICS_STRIDE};
  let best = chooseBitWidth(getBitWidth(subtractWrapping(maximum, minimum)));
  writeToBatch(index + ${StatisticsField.min}, minimum);
  writeToBatch(index + ${StatisticsField.max}, maximum);
  batch[index + ${StatisticsField.bitWidth}] = best.x;
  batch[index + ${StatisticsField.patchCount}] = best.y;
}
`;

/** Packs each block with its parameters, and writes a patch for each value that exceeds the bit width. */
export const createPackShader = (type: NumberType): string => /* wgsl */ `${createEncoderPrelude(type)}
var<workgroup> packedBlock: array<atomic<u32>, VALUE_BITS * U32_PER_BIT>;
var<workgroup> patchBitmap: array<atomic<u32>, BLOCK_ROWS / 32>;

fn writeBitField(field: BitField, bits: u32) {
  atomicOr(&packedBlock[field.head / 32], extractBits(bits, 0, field.headWidth) << (field.head % 32));
  if (field.headWidth == field.bitWidth) { return; }
  atomicOr(&packedBlock[field.tail / 32], (bits >> field.headWidth) << (field.tail % 32));
}

fn packDifference(row: u32, bitWidth: u32, difference: Uint64) {
  if (getBitWidth(difference) > bitWidth) {
    atomicOr(&patchBitmap[row / 32], 1u << (row % 32));
    return;
  }
  for (var i = 0u; i < U32_PER_VALUE && 32 * i < bitWidth; i++) {
    writeBitField(getBitField(row, bitWidth, i, VALUE_BITS), difference[i]);
  }
}

fn countPatchesBefore(row: u32) -> u32 {
  var count = countOneBits(extractBits(atomicLoad(&patchBitmap[row / 32]), 0, row % 32));
  for (var i = 0u; i < row / 32; i++) { count += countOneBits(atomicLoad(&patchBitmap[i])); }
  return count;
}

@compute @workgroup_size(THREAD_COUNT)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let block = id.y * BLOCKS_PER_ROW_GROUP + id.x;
  let rowCount = countRows(block);
  let params = ${ENCODER_HEADER_LENGTH} + block * ${PACK_PARAM_STRIDE};
  let reference = readElement(params + ${PackParamField.reference}, 0, VALUE_BITS);
  let bitWidth = batch[params + ${PackParamField.bitWidth}];
  let data = batch[params + ${PackParamField.data}];
  if (bitWidth == ${RAW_BIT_WIDTH}) {
    let first = block * VALUE_BITS * U32_PER_BIT;
    for (var i = thread; 32 * i < rowCount * VALUE_BITS; i += THREAD_COUNT) { batch[data + i] = values[first + i]; }
  } else {
    for (var row = thread; row < rowCount; row += THREAD_COUNT) {
      packDifference(row, bitWidth, subtractWrapping(readValue(block, row), reference));
    }
  }
  workgroupBarrier();
  if (bitWidth == ${RAW_BIT_WIDTH} || rowCount == 0) { return; }
  for (var i = thread; i < bitWidth * U32_PER_BIT; i += THREAD_COUNT) { batch[data + i] = atomicLoad(&packedBlock[i]); }
  for (var row = thread; row < rowCount; row += THREAD_COUNT) {
    if (extractBits(atomicLoad(&patchBitmap[row / 32]), row % 32, 1) == 0) { continue; }
    let patchIndex = countPatchesBefore(row);
    batch[batch[params + ${PackParamField.patchRows}] + patchIndex] = id.x * BLOCK_ROWS + row;
    let difference = subtractWrapping(readValue(block, row), reference);
    writeToBatch(batch[params + ${PackParamField.patchValues}] + patchIndex * U32_PER_VALUE, difference);
  }
}
`;
