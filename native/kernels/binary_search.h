// Branchless searches in sorted integers. Those that are not sorted still give an index in bounds.
#pragma once

namespace {

// Calls onResult(i, index) for each key, with the index of the last of `sortedValues` that is not greater than it, or
// 0. The binary searches of a batch are interleaved.
template <typename UInt, typename OnResult>
LANEPACK_INLINE void binarySearchEach(UnalignedPtr<UInt> keys, size_t count, UnalignedPtr<UInt> sortedValues,
                                      size_t size, OnResult onResult) {
  forEachBatch<8>(count, [=](size_t first, auto batch) {
    constexpr size_t kBatch = batch;
    size_t indices[kBatch] = {};
    for (size_t remaining = size; remaining > 1; remaining -= remaining / 2) {
LANEPACK_UNROLL(8)
      for (size_t i = 0; i < kBatch; i++) {
        indices[i] += remaining / 2 & -size_t(sortedValues[indices[i] + remaining / 2] <= keys[first + i]);
      }
    }
LANEPACK_UNROLL(8)
    for (size_t i = 0; i < kBatch; i++) onResult(first + i, indices[i]);
    return true;
  });
}

// The index of the first entry that is at least `row`, or `count`.
inline size_t findFirstAtLeast(UnalignedPtr<uint32_t> entries, size_t count, size_t row) {
  if (row == 0 || count == 0) return 0;
  uint32_t previousRow = uint32_t(row - 1);
  size_t first = 0;
  binarySearchEach<uint32_t>({reinterpret_cast<uint8_t*>(&previousRow)}, 1, entries, count,
                             [&](size_t, size_t index) { first = index + (entries[index] < row); });
  return first;
}

}  // namespace
