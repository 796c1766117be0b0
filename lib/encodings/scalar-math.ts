// Wrapping arithmetic on single elements. An 8-byte operand or result is split as `HighBits` describes.
import type { HighBits, Span } from '../addon/span.ts';

/** `value + addends[index]`. */
export function addElement(value: number, addends: Span, index: number, high: HighBits): number {
  const { view, byteWidth } = addends;
  const byteOffset = addends.byteOffset + index * byteWidth;
  if (byteWidth === 4) return (value + view.getInt32(byteOffset, true)) | 0;
  if (byteWidth === 2) return (value + view.getUint16(byteOffset, true)) & 0xffff;
  if (byteWidth === 1) return (value + view.getUint8(byteOffset)) & 0xff;
  const sum = (value + view.getInt32(byteOffset, true)) | 0;
  high[1] += view.getInt32(byteOffset + 4, true) + Number(sum >>> 0 < value >>> 0);
  return sum;
}

/** The high half of the product of two unsigned 32-bit integers. */
function multiplyHigh(a: number, b: number): number {
  const low = (a >>> 0) * (b & 0xffff);
  return Math.floor(((a >>> 0) * (b >>> 16) + Math.floor(low / 0x10000)) / 0x10000);
}

/** `terms[0] + terms[1] * factor`. */
export function multiplyAdd(terms: Span, factorLow: number, factorHigh: number, high: HighBits): number {
  const step = terms.get(1, high);
  if (terms.byteWidth === 8) {
    high[1] = multiplyHigh(step, factorLow) + Math.imul(high[1], factorLow) + Math.imul(step, factorHigh);
  }
  return addElement(Math.imul(step, factorLow), terms, 0, high);
}

const maskLowBits = (value: number, bitWidth: number): number => value & (-1 >>> (32 - bitWidth));

/** Up to 32 bits from a lane of 64-bit elements. */
function readHalf(view: DataView, laneOffset: number, stride: number, bit: number, bitWidth: number): number {
  const lastBit = bit + bitWidth - 1;
  const low = view.getInt32(laneOffset + (bit >>> 6) * stride + ((bit >>> 3) & 4), true);
  const high = view.getInt32(laneOffset + (lastBit >>> 6) * stride + ((lastBit >>> 3) & 4), true);
  return maskLowBits((low >>> bit) | (high << -bit), bitWidth);
}

/** The value that starts `bit` bits into a lane, whose elements lie `stride` bytes apart from `laneOffset` of `packed`. */
export function readPackedValue(
  packed: Span,
  laneOffset: number,
  stride: number,
  bit: number,
  bitWidth: number,
  high: HighBits,
): number {
  const { view, byteWidth } = packed;
  const lane = packed.byteOffset + laneOffset;
  if (byteWidth === 8) high[1] = bitWidth > 32 ? readHalf(view, lane, stride, bit + 32, bitWidth - 32) : 0;
  if (bitWidth === 0) return 0;
  const lastBit = bit + bitWidth - 1;
  // A value within one element reads it twice, and the second copy is masked off. JS takes shift counts modulo 32.
  if (byteWidth === 4) {
    const low = view.getInt32(lane + (bit >>> 5) * stride, true);
    return maskLowBits((low >>> bit) | (view.getInt32(lane + (lastBit >>> 5) * stride, true) << -bit), bitWidth);
  }
  if (byteWidth === 8) return readHalf(view, lane, stride, bit, Math.min(bitWidth, 32));
  if (byteWidth === 2) {
    const low = view.getUint16(lane + (bit >>> 4) * stride, true);
    return maskLowBits((low | (view.getUint16(lane + (lastBit >>> 4) * stride, true) << 16)) >>> (bit & 15), bitWidth);
  }
  const low = view.getUint8(lane + (bit >>> 3) * stride);
  return maskLowBits((low | (view.getUint8(lane + (lastBit >>> 3) * stride) << 8)) >>> (bit & 7), bitWidth);
}
