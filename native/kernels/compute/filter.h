// Filters values by a selection bitmap, and converts a bitmap to row indices.
#pragma once

#include "kernels/bitmaps.h"

namespace {

// For each mask of kElements bits, the permutation that moves the selected elements to the front. x86 permutes 32-bit
// lanes across 32 bytes, and bytes only within 16.
template <typename UInt>
struct CompressTable {
  using Lane = std::conditional_t<sizeof(UInt) >= 4, uint32_t, uint8_t>;
  static constexpr unsigned kCount = sizeof(UInt) >= 4 ? 8 : 16, kLanesPerElement = sizeof(UInt) / sizeof(Lane);
  static constexpr unsigned kElements = sizeof(UInt) == 8 ? 4 : 8;
  alignas(32) Lane lanes[1 << kElements][kCount] = {};

  constexpr CompressTable() {
    for (unsigned mask = 0; mask < 1 << kElements; mask++) {
      for (unsigned lane = 0, outCount = 0; lane < kCount; lane++) {
        if (mask >> lane / kLanesPerElement & 1) lanes[mask][outCount++] = Lane(lane);
      }
    }
  }

  LANEPACK_INLINE auto getPermutation(unsigned mask) const {
    Vec<Lane, kCount> vector;
    memcpy(&vector, lanes[mask], sizeof vector);
    return vector;
  }
};

template <typename UInt>
constexpr CompressTable<UInt> kCompressTable;

template <typename Vector>
LANEPACK_INLINE Vector permuteLanes(Vector vector, Vector lanes) {
#if defined(__clang__)
  Vector permuted;
  for (size_t i = 0; i < sizeof vector / sizeof vector[0]; i++) permuted[i] = vector[lanes[i]];
  return permuted;
#else
  return __builtin_shuffle(vector, lanes);
#endif
}

// The number of elements that filterDense may read and write.
constexpr size_t kDenseFilterExtent = 72;

// Filters 64 values.
template <typename UInt>
LANEPACK_INLINE void filterDense(UnalignedPtr<UInt> values, uint64_t bits, UnalignedPtr<UInt> out) {
  if constexpr (kVectorBytes >= 32) {
    using Table = CompressTable<UInt>;
    LANEPACK_UNROLL(16)
    for (size_t i = 0; i < 64; i += Table::kElements) {
      const unsigned mask = bits >> i & makeLowMask<unsigned>(Table::kElements);
      const auto elements = UnalignedPtr<typename Table::Lane>{(values + i).bytes}.template load<Table::kCount>(0);
      out.store(0, permuteLanes(elements, kCompressTable<UInt>.getPermutation(mask)));
      out = out + std::popcount(mask);
    }
  } else {
    for (size_t outCount = 0; bits != 0;) {
      LANEPACK_UNROLL(8)
      for (int i = 0; i < 8; i++, bits &= bits - 1)
        out.set(outCount++, values[__builtin_ctzll(bits | uint64_t{1} << 63)]);
    }
  }
}

// Calls step(first, bits) for each 64 bits. They are loaded ahead, for the reason that forEachBatch gives.
template <typename Step>
LANEPACK_INLINE void forEachBitWord(UnalignedPtr<uint8_t> bitmap, size_t count, Step step) {
  forEachBatch<4>(count / 64, [&](size_t word, auto batch) {
    constexpr size_t kBatch = batch;
    uint64_t bits[kBatch];
LANEPACK_UNROLL(4)
    for (size_t i = 0; i < kBatch; i++) bits[i] = UnalignedPtr<uint64_t>{bitmap.bytes}[word + i];
LANEPACK_UNROLL(4)
    for (size_t i = 0; i < kBatch; i++) step(64 * (word + i), bits[i]);
    return true;
  });
  step(count - count % 64, loadAlignedBits(bitmap, count - count % 64, count));
}

// Returns the number of values written, and stops at `capacity`. The rest of `out` is unspecified.
template <typename UInt>
size_t filterValues(UnalignedPtr<UInt> values, UnalignedPtr<uint8_t> selection, size_t count, size_t capacity,
                    UnalignedPtr<UInt> out) {
  size_t outCount = 0;
  forEachBitWord(selection, count, [&](size_t first, uint64_t bits) __attribute__((always_inline)) {
    const size_t setCount = std::popcount(bits);
    if (setCount > 4 && first + kDenseFilterExtent <= count && outCount + kDenseFilterExtent <= capacity) {
      filterDense(values + first, bits, out + outCount);
      outCount += setCount;
    } else {
      for (; bits != 0 && outCount < capacity; bits &= bits - 1)
        out.set(outCount++, values[first + __builtin_ctzll(bits)]);
    }
  });
  return outCount;
}

// Lists the set bits of one 64-bit word, and may write all 64 elements.
LANEPACK_INLINE void listDense(uint64_t bits, uint32_t first, UnalignedPtr<uint32_t> out) {
  LANEPACK_UNROLL(8)
  for (uint32_t i = 0; i < 64; i += 8) {
    const unsigned mask = uint8_t(bits >> i);
    out.store(0, kCompressTable<uint32_t>.getPermutation(mask) + (first + i));
    out = out + std::popcount(mask);
  }
}

// Lists up to four set bits, and always writes four elements: a loop that ends at the last bit is mispredicted about
// once per word.
LANEPACK_INLINE void listSparse(uint64_t bits, uint32_t first, UnalignedPtr<uint32_t> out) {
  LANEPACK_UNROLL(4)
  for (int i = 0; i < 4; i++, bits &= bits - 1) out.set(i, first + __builtin_ctzll(bits | uint64_t{1} << 63));
}

// Writes `base` plus the position of each set bit, and stops at `capacity`.
void listSetBits(UnalignedPtr<uint8_t> bitmap, size_t count, uint32_t base, size_t capacity,
                 UnalignedPtr<uint32_t> out) {
  const bool isDense = capacity > count / 24, isVerySparse = capacity < count / 512;
  size_t outCount = 0;
  forEachBitWord(bitmap, count, [&](size_t first, uint64_t bits) __attribute__((always_inline)) {
    if (isVerySparse && bits == 0) return;
    const size_t setCount = std::popcount(bits);
    const uint32_t row = uint32_t(base + first);
    if (!isDense && setCount <= 4 && outCount + 4 <= capacity) {
      listSparse(bits, row, out + outCount);
      outCount += setCount;
    } else if (outCount + 64 <= capacity) {
      listDense(bits, row, out + outCount);
      outCount += setCount;
    } else {
      for (; bits != 0 && outCount < capacity; bits &= bits - 1) out.set(outCount++, row + __builtin_ctzll(bits));
    }
  });
}

}  // namespace
