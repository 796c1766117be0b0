// Takes rows by index, without decoding their neighbours.
#pragma once

#include "kernels/binary_search.h"
#include "kernels/blocks.h"

namespace {

// Value `index` of a block.
template <typename UInt>
LANEPACK_INLINE UInt readPackedValue(UnalignedPtr<uint8_t> packed, BlockLocation location, size_t index) {
  constexpr size_t kPerRow = BlockLanes<UInt>::kPerRow;
  if (location.width == 0) return 0;
  const UnalignedPtr<UInt> lane = UnalignedPtr<UInt>{packed.bytes + location.offset} + index % kPerRow;
  const size_t bit = kRowOrder<UInt>.rowAtPosition[index / kPerRow] * location.width;
  const unsigned shift = bit % kBits<UInt>;
  // A field within one word reads it twice, and the second read is masked off.
  const UInt low = lane[bit / kBits<UInt> * kPerRow], high = lane[(bit + location.width - 1) / kBits<UInt> * kPerRow];
  return UInt(low >> shift | uint64_t(high) << 1 << (kBits<UInt> - 1 - shift)) &
         UInt(-1) >> (kBits<UInt> - location.width);
}

// Returns false for a row at or after `end`, and for invalid block offsets.
template <typename UInt>
bool takePacked(UnalignedPtr<uint8_t> packed, Widths<UInt> widths, References<UInt> references, size_t end,
                UnalignedPtr<uint32_t> rows, size_t count, UnalignedPtr<UInt> out) {
  return forEachBatch<8>(count, [=](size_t first, auto batch) {
    constexpr size_t kBatch = batch;
    UInt values[kBatch];
LANEPACK_UNROLL(8)
    for (size_t i = 0; i < kBatch; i++) {
      const size_t row = rows[first + i];
      BlockLocation location;
      if (row >= end || !widths.locate(row / kBlockSize, location)) return false;
      values[i] = UInt(readPackedValue<UInt>(packed, location, row % kBlockSize) + references.get(row / kBlockSize));
    }
    memcpy((out + first).bytes, values, sizeof values);
    return true;
  });
}

// Replaces the output values of those `rows` that are patched.
template <typename UInt>
void takePatches(UnalignedPtr<uint32_t> patchRows, UnalignedPtr<UInt> patches, size_t size, References<UInt> references,
                 size_t end, UnalignedPtr<uint32_t> rows, size_t count, UnalignedPtr<UInt> out) {
  binarySearchEach(rows, count, patchRows, size, [=](size_t i, size_t index) {
    const size_t row = rows[i];
    if (patchRows[index] == row && row < end) out.set(i, UInt(patches[index] + references.get(row / kBlockSize)));
  });
}

// Writes the run index of each of `rows`, or `runCount` for a row after the last run.
void findRunIndices(UnalignedPtr<uint32_t> ends, size_t runCount, UnalignedPtr<uint32_t> rows, size_t count,
                    UnalignedPtr<uint32_t> out) {
  binarySearchEach(rows, count, ends, runCount,
                   [=](size_t i, size_t index) { out.set(i, uint32_t(index + (ends[index] <= rows[i]))); });
}

}  // namespace
