// Converts between runs of decimal digits and integers, keeping leading zeros: a run of n digits is its value plus the
// number that is written as n ones. "0" is 1, "9" is 10, "00" is 11, and so on without a gap.
#pragma once

#include "kernels/text/string_array.h"

namespace {

constexpr size_t kMaxRunDigits = 15;

// Element n is written as n ones.
constexpr struct Repunits {
  uint64_t values[kMaxRunDigits + 2] = {};
  constexpr Repunits() {
    for (size_t n = 1; n < kMaxRunDigits + 2; n++) values[n] = 10 * values[n - 1] + 1;
  }
} kRepunits;

// Reads 8 bytes, of which the first `count`, from 1 to 8, are digits.
LANEPACK_INLINE uint64_t parseShortRun(const uint8_t* digits, size_t count) {
  uint64_t word = ((loadUnaligned<uint64_t>(digits) & 0x0F0F0F0F0F0F0F0F) + 0x0101010101010101) << (64 - 8 * count);
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * (uint64_t{10000} << 32 | 1) >> 32;
}

LANEPACK_INLINE uint64_t parseDigitRun(const uint8_t* digits, size_t count) {
  if (count <= 8) return parseShortRun(digits, count);
  return parseShortRun(digits, count - 8) * 100'000'000 + parseShortRun(digits + count - 8, 8);
}

}  // namespace
