import type { ByteWidth } from '../addon/span.ts';
import { BLOCK_ROWS } from '../arrays/physical-array.ts';
import { LANE_ROW_BYTES } from '../encodings/packed-reader.ts';

/** The bit width of a block that is not packed. */
export const RAW_BIT_WIDTH = 255;

/** The u32 elements that hold one value in a shader. */
export const countU32PerValue = (byteWidth: ByteWidth): number => Math.ceil(byteWidth / 4);

/** The FastLanes layout in WGSL. A workgroup processes one block, and each of its threads every 128th row. */
export const createCommonShader = (byteWidth: ByteWidth): string => /* wgsl */ `
const THREAD_COUNT = 128u;
const BLOCK_ROWS = ${BLOCK_ROWS}u;

// WGSL has no 64-bit integers: x is the low component and y the high one. A narrower value is zero-extended.
alias Uint64 = vec2u;
const VALUE_BITS = ${8 * byteWidth}u;
const U32_PER_VALUE = ${countU32PerValue(byteWidth)}u;
const VALUES_PER_U32 = ${Math.ceil(4 / byteWidth)}u;
// A packed block has this many u32 elements for each bit of its width.
const U32_PER_BIT = ${LANE_ROW_BYTES / 4}u;

@group(0) @binding(0) var<storage, read_write> batch: array<u32>;

// Element i of the buffer that starts at batch[start].
fn readElement(start: u32, i: u32, elementBits: u32) -> Uint64 {
  let index = start + i * elementBits / 32;
  if (U32_PER_VALUE == 2 && elementBits == 64) { return Uint64(batch[index], batch[index + 1]); }
  return Uint64(extractBits(batch[index], i * elementBits % 32, elementBits), 0);
}

fn truncateValue(value: Uint64, elementBits: u32) -> Uint64 {
  if (U32_PER_VALUE == 2 && elementBits == 64) { return value; }
  return Uint64(extractBits(value.x, 0, elementBits), 0);
}

// At most 32 consecutive bits of a lane. The first headWidth of them are at the bit offset head of the packed block,
// within one u32, and the others at the bit offset tail.
struct BitField { head: u32, headWidth: u32, tail: u32, bitWidth: u32 }

fn getBlockBitOffset(lane: u32, laneBitOffset: u32, elementBits: u32) -> u32 {
  let vectorIndex = laneBitOffset >> firstTrailingBit(elementBits);
  return vectorIndex * 32 * U32_PER_BIT + lane * elementBits + (laneBitOffset & (elementBits - 1));
}

// Locates one component of a row's packed value. FastLanes orders a lane's values by reversing three bits of the row.
fn getBitField(row: u32, bitWidth: u32, component: u32, elementBits: u32) -> BitField {
  let lane = row & ((BLOCK_ROWS >> firstTrailingBit(elementBits)) - 1);
  let slot = 8 * (reverseBits((row % 128 - lane) / 16) >> 29) + row / 128 % 8;
  let laneBitOffset = slot * bitWidth + 32 * component;
  let fieldWidth = min(bitWidth - 32 * component, 32);
  let unitBits = min(elementBits, 32);
  let headWidth = min(fieldWidth, unitBits - (laneBitOffset & (unitBits - 1)));
  let head = getBlockBitOffset(lane, laneBitOffset, elementBits);
  return BitField(head, headWidth, getBlockBitOffset(lane, laneBitOffset + headWidth, elementBits), fieldWidth);
}
`;
