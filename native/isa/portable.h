// The baseline: no intrinsics, only the code that the compiler generates for 16-byte vectors on any CPU of the target.
#pragma once

constexpr unsigned kVectorBytes = 16;
// Whether one instruction converts a vector of 64-bit integers to doubles.
constexpr bool kConvertsInt64 = false;

// Whether shuffleBytes is one instruction.
constexpr bool kShufflesBytes = false;

#define LANEPACK_PREFERS_SMALL_CODE

#include "kernels/vectors.h"
#include "isa/baseline.h"

namespace {

// Bit i of the result is lane i of a comparison's result.
template <typename Mask>
LANEPACK_INLINE uint64_t moveMask(Mask mask) {
  constexpr unsigned kLaneBits = 8 * sizeof mask[0], kPerHalf = 64 / kLaneBits;
  // The multiplication moves the lowest bit of every lane to the top of the word.
  uint64_t lowestBits = 0, multiplier = 0;
  for (unsigned lane = 0; lane < kPerHalf; lane++) {
    lowestBits |= uint64_t{1} << lane * kLaneBits;
    multiplier |= uint64_t{1} << (64 - kPerHalf + lane - lane * kLaneBits);
  }
  const auto halves = std::bit_cast<Vec<uint64_t>>(mask) & lowestBits;
  return (halves[0] * multiplier >> (64 - kPerHalf)) | (halves[1] * multiplier >> (64 - kPerHalf)) << kPerHalf;
}

// Lane i of the result is bytes[indices[i]], or zero if the index has its top bit set. Any other index is below 16.
// Instruction sets with wider vectors also shuffle each half of 32 bytes, and have joinHalves(low, high).
LANEPACK_INLINE Vec<uint8_t, 16> shuffleBytes(Vec<uint8_t, 16> bytes, Vec<uint8_t, 16> indices) {
  Vec<uint8_t, 16> result;
  for (size_t lane = 0; lane < 16; lane++) result[lane] = indices[lane] & 0x80 ? 0 : bytes[indices[lane] & 15];
  return result;
}

}  // namespace
