/**
 * Decodes f32 ALP with integer arithmetic. WGSL lets a float conversion or product round in either direction, and lets
 * the compiler reassociate products, so its floats would not give the same bits on every GPU. Every nonzero result lies
 * between 1e-10 and 3e19, so none is subnormal or infinite.
 */
export const ALP_SHADER = /* wgsl */ `
// The bits of the f32 nearest to significand * 2^(exponent - 158), with ties to even. significand is not 0.
fn roundToFloat(significand: u32, exponent: u32) -> u32 {
  let shift = countLeadingZeros(significand);
  let normalized = significand << shift;
  let truncated = normalized >> 8;
  let roundsUp = (normalized & 0xff) + (truncated & 1) > 0x80;
  // The leading bit of truncated adds 1 to the exponent, and so does a carry out of the rounding.
  return ((exponent - shift - 1) << 23) + truncated + u32(roundsUp);
}

// The high and the low 12 bits of the significand.
fn splitSignificand(floatBits: u32) -> vec2u {
  return vec2u(extractBits(floatBits, 12, 11) | 0x800, floatBits & 0xfff);
}

// Multiplies two positive normal floats, given as their bits.
fn multiplyFloats(left: u32, right: u32) -> u32 {
  let a = splitSignificand(left);
  let b = splitSignificand(right);
  let middle = a.x * b.y + a.y * b.x;
  let low = a.y * b.y + ((middle & 0xfff) << 12);
  let high = a.x * b.x + (middle >> 12);
  // The top 32 bits of the 48-bit product. The lowest is also set if any discarded bit is, so that no tie is false.
  let product = ((high << 8) + (low >> 16)) | u32((low & 0xffff) != 0);
  return roundToFloat(product, (left >> 23) + (right >> 23) - 126);
}

fn decodeAlp(integer: u32, multiplier: u32, inverse: u32) -> u32 {
  if (integer == 0) { return 0; }
  let signBit = integer & 0x80000000u;
  let magnitude = roundToFloat(select(integer, 0 - integer, signBit != 0), 158);
  return signBit | multiplyFloats(multiplyFloats(magnitude, multiplier), inverse);
}
`;
