// Expands the layouts in which a bit per row says whether the row stores a value.
#pragma once

#include "kernels/take.h"

namespace {

// Calls step(i, rows, bits) for the rows of [start, end) in each word of the bitmap, until it returns false.
template <typename Step>
LANEPACK_INLINE bool forEachWordOfRows(UnalignedPtr<uint64_t> bitmap, size_t start, size_t end, Step step) {
  for (size_t row = start; row < end;) {
    const size_t rows = minOf(64 - row % 64, end - row);
    if (!step(row - start, rows, bitmap[row / 64] >> row % 64 & makeLowMask<uint64_t>(unsigned(rows)))) return false;
    row += rows;
  }
  return true;
}

// Returns false if there are too few values.
template <typename UInt>
bool expandRepeats(UnalignedPtr<uint64_t> bitmap, size_t start, size_t end, UnalignedPtr<UInt> values, size_t count,
                   UnalignedPtr<UInt> out) {
  constexpr size_t kFewRuns = 64 / kLanes<UInt> > 8 ? 3 : 6;
  size_t valueIndex = 0;
  return forEachWordOfRows(bitmap, start, end, [&](size_t first, size_t rows, uint64_t bits) {
    if (first == 0) bits &= ~uint64_t{1};
    const size_t changes = std::popcount(bits);
    if (valueIndex + changes >= count) return false;
    if (changes > kFewRuns || first + rows + kLanes<UInt> > end - start) {
      for (size_t i = 0; i < rows; i++) out.set(first + i, values[valueIndex += bits >> i & 1]);
      return true;
    }
    // A run is written in whole vectors, and the next run overwrites the excess.
    for (size_t i = 0;; bits &= bits - 1, valueIndex++) {
      const size_t stop = bits ? __builtin_ctzll(bits) : rows;
      const auto run = splat(values[valueIndex]);
      for (; i < stop; i += kLanes<UInt>) out.store(first + i, run);
      if (!bits) return true;
      i = stop;
    }
  });
}

// Returns false if a distance points before the first value, or if there are too few values or distances.
template <typename UInt>
bool expandLookbacks(UnalignedPtr<uint64_t> bitmap, size_t start, size_t end, UnalignedPtr<UInt> values, size_t count,
                     size_t storedCount, UnalignedPtr<uint8_t> distances, size_t distanceCount,
                     UnalignedPtr<UInt> out) {
  size_t distanceIndex = 0;
  return forEachWordOfRows(bitmap, start, end, [&](size_t first, size_t rows, uint64_t bits) {
    const size_t newCount = std::popcount(bits), repeatCount = rows - newCount;
    if (storedCount + newCount > count || distanceIndex + repeatCount > distanceCount) return false;
    StackBuffer<uint8_t, 128> distanceBuffer;
    const UnalignedPtr<uint8_t> localDistances = distanceBuffer.data();
    const UnalignedPtr<UInt> to = out + first;
    if (repeatCount == 64 && storedCount > 0) {
      // Converts the distances to indices into the last 256 values, and checks them, a vector at a time.
      const size_t windowSize = minOf<size_t>(storedCount, 256);
      const auto last = splat(uint8_t(windowSize - 1));
      uint64_t outOfRange = 0;
      for (size_t i = 0; i < 64; i += kLanes<uint8_t>) {
        const auto vector = distances.load(distanceIndex + i);
        outOfRange |= moveMask(vector > last);
        localDistances.store(i, last - vector);
      }
      if (outOfRange) return false;
      takeUnchecked(values + (storedCount - windowSize), localDistances, 64, to);
    } else {
      memcpy(localDistances.bytes, distances.bytes + distanceIndex, repeatCount);
      localDistances.set(repeatCount, 0);
      for (size_t i = 0, next = 0; i < rows; i++) {
        const size_t isNew = bits >> i & 1, distance = localDistances[next] & (isNew - 1);
        storedCount += isNew;
        next += 1 - isNew;
        if (distance >= storedCount) return false;
        to.set(i, values[storedCount - 1 - distance]);
      }
    }
    distanceIndex += repeatCount;
    return true;
  });
}

void computeVariantIndices(UnalignedPtr<uint8_t> tags, size_t count, size_t variantCount,
                           UnalignedPtr<uint32_t> valueIndices) {
  if (variantCount <= 2) {
    // One count in a register serves both, where counts in memory would wait for each other's stores.
    uint32_t ones = 0;
    LANEPACK_UNROLL(4)
    for (uint32_t row = 0; row < count; row++) {
      const uint32_t tag = tags[row], mask = tag - 1;
      valueIndices.set(row, (ones & ~mask) | ((row - ones) & mask));
      ones += tag;
    }
    return;
  }
  uint32_t next[256] = {};
  for (size_t row = 0; row < count; row++) valueIndices.set(row, next[tags[row]]++);
}

void matchTags(UnalignedPtr<uint8_t> tags, size_t count, uint8_t tag, UnalignedPtr<uint8_t> bitmap) {
  size_t row = 0;
  for (; row + kLanes<uint8_t> <= count; row += kLanes<uint8_t>) {
    const uint64_t bits = moveMask(tags.load(row) == splat(tag));
    memcpy(bitmap.bytes + row / 8, &bits, kLanes<uint8_t> / 8);
  }
  for (; row < count; row++)
    bitmap.set(row / 8, uint8_t((row % 8 ? bitmap[row / 8] : 0) | (tags[row] == tag) << row % 8));
}

}  // namespace
