// Interleaves the values of a node's two children, as its bitmap says.
#pragma once

#include "kernels/partition_tree/layout.h"

namespace {

// For each mask, the source of each byte of 16: in the left vector, or with the top bit set, in the right one.
template <typename Lane>
struct MergeTable {
  static constexpr unsigned kElements = 16 / sizeof(Lane);
  alignas(16) uint8_t sources[1 << kElements][16] = {};

  constexpr MergeTable() {
    for (unsigned mask = 0; mask < 1 << kElements; mask++) {
      unsigned nextBytes[2] = {0, 0x80};
      for (unsigned byte = 0; byte < 16; byte++)
        sources[mask][byte] = uint8_t(nextBytes[mask >> byte / sizeof(Lane) & 1]++);
    }
  }
};

template <typename Lane>
constexpr MergeTable<Lane> kMergeTable;

// Writes 64 values.
template <typename Lane>
LANEPACK_INLINE void mergeWord(uint64_t bits, UnalignedPtr<Lane> left, UnalignedPtr<Lane> right,
                               UnalignedPtr<Lane> out) {
  if constexpr (kShufflesBytes) {
    constexpr unsigned kElements = MergeTable<Lane>::kElements;
#pragma GCC unroll 32
    for (size_t i = 0; i < 64; i += kElements * kShuffleGroups) {
      const auto countRight = [=](size_t group) {
        return size_t(std::popcount(bits & makeLowMask<uint64_t>(i + group * kElements)));
      };
      const auto sources = joinGroups([=](size_t group) {
        Vec<uint8_t, 16> row;
        memcpy(&row, kMergeTable<Lane>.sources[bits >> (i + group * kElements) & makeLowMask<size_t>(kElements)], 16);
        return row;
      });
      const auto leftBytes = joinGroups([=](size_t group) {
        return UnalignedPtr<uint8_t>{(left + (i + group * kElements - countRight(group))).bytes}.load<16>(0);
      });
      const auto rightBytes = joinGroups(
          [=](size_t group) { return UnalignedPtr<uint8_t>{(right + countRight(group)).bytes}.load<16>(0); });
      out.store(i, shuffleBytes(leftBytes, sources) | shuffleBytes(rightBytes, sources ^ 0x80));
    }
  } else {
    for (size_t i = 0, rightCount = 0; i < 64; i++, rightCount += bits & 1, bits >>= 1) {
      const Lane leftValue = left[i - rightCount];
      out.set(i, Lane(leftValue ^ ((leftValue ^ right[rightCount]) & -(bits & 1))));
    }
  }
}

// Writes 64 values for each word, and may read that many past the end of either child.
template <typename Lane>
void mergeChildren(const uint64_t* words, size_t wordCount, bool isSkewed, UnalignedPtr<Lane> left,
                   UnalignedPtr<Lane> right, UnalignedPtr<Lane> out) {
#if defined(LANEPACK_EXPANDS_LANES)
  if (mergeByExpanding(words, wordCount, left, right, out)) return;
#endif
  for (size_t i = 0; i < wordCount; i++, out = out + 64) {
    const uint64_t bits = words[i];
    const size_t rightCount = std::popcount(bits);
    // Elsewhere this branch would be mispredicted.
    if (isSkewed && rightCount % 64 == 0)
      memcpy(out.bytes, (bits ? right : left).bytes, 64 * sizeof(Lane));
    else
      mergeWord(bits, left, right, out);
    left = left + (64 - rightCount), right = right + rightCount;
  }
}

}  // namespace
