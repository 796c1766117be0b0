// Patches: the few values that exceed the bit width, stored separately with their row indices.
#pragma once

#include "kernels/blocks.h"
#include "kernels/bit_packing_params.h"
#include "kernels/binary_search.h"

namespace {

// Finds the values whose difference from the reference exceeds the bit width, and stores the difference or the value.
// Returns their count, or more than `capacity`.
template <typename UInt>
size_t findPatches(UnalignedPtr<UInt> values, size_t count, Widths<UInt> widths, References<UInt> references,
                   bool storeDifferences, size_t capacity, UnalignedPtr<uint32_t> rows, UnalignedPtr<UInt> patches) {
  size_t found = 0;
  for (size_t first = 0; first < count && found <= capacity; first += kBlockSize) {
    BlockLocation location;
    if (!widths.locate(first / kBlockSize, location)) return capacity + 1;
    const UnalignedPtr<UInt> block = values + first;
    const UInt reference = references.get(first / kBlockSize), span = makeLowMask<UInt>(location.width);
    const UInt subtrahend = storeDifferences ? reference : 0;
    found = emitMatches<UInt>(
        minOf(kBlockSize, count - first), found, capacity,
        [=](size_t i, auto lanes) { return findOutOfRange(block.template load<lanes>(i), reference, span); },
        [=](size_t slot, size_t i) {
          rows.set(slot, uint32_t(first + i));
          patches.set(slot, block[i] - subtrahend);
        });
  }
  return found;
}

// `out` holds rows [start, end) of `length`. Ranges that cover the array visit every patch between them, and one of
// them returns false if a patch is outside the array.
template <typename UInt>
bool applyPatches(UnalignedPtr<uint32_t> rows, UnalignedPtr<UInt> patches, size_t count, References<UInt> references,
                  size_t start, size_t end, size_t length, UnalignedPtr<UInt> out) {
  const size_t firstPatch = findFirstAtLeast(rows, count, start);
  const size_t endPatch = end == length ? count : findFirstAtLeast(rows, count, end);
  if (firstPatch > endPatch) return false;
  rows = rows + firstPatch, patches = patches + firstPatch;
  return forEachBatch<8>(endPatch - firstPatch, [=](size_t first, auto size) {
    size_t offsets[size];
    UInt values[size];
    for (size_t i = 0; i < size; i++) {
      const size_t row = rows[first + i];
      if (row - start >= end - start) return false;
      offsets[i] = row - start;
      values[i] = patches[first + i] + references.get(row / kBlockSize);
    }
    for (size_t i = 0; i < size; i++) out.set(offsets[i], values[i]);
    return true;
  });
}

// Finds the majority value, and returns the number of other rows, or `count` if a sample shows no majority.
template <typename UInt>
size_t findMajority(UnalignedPtr<UInt> values, size_t count, UInt& majority) {
  UInt sample[kSmallSampleSize];
  size_t margin = 0, votes = 0;
  for (size_t i = 0; i < kSmallSampleSize; i++) {
    sample[i] = values[getSampleRow(i, kSmallSampleSize, count)];
    majority = margin == 0 ? sample[i] : majority;
    margin += sample[i] == majority ? 1 : -1;
  }
  for (const UInt value : sample) votes += value == majority;
  return 2 * votes > kSmallSampleSize ? countOutliers(values, count, majority, 0) : count;
}

}  // namespace
