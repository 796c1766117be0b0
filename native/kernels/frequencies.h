// Entropy, and the order of dictionary entries by frequency.
#pragma once

#include "kernels/radix_sort.h"

namespace {

// Within 0.001 for a positive argument, and unlike the C library's, the same on every platform.
LANEPACK_INLINE double estimateLog2(double value) {
  const uint64_t bits = std::bit_cast<uint64_t>(value);
  const double fraction = std::bit_cast<double>((bits & makeLowMask<uint64_t>(52)) | uint64_t{1023} << 52) - 1;
  return double(int(bits >> 52) - 1023) + fraction + fraction * (1 - fraction) * (0.4229 - 0.1592 * fraction);
}

// The bits that `total` symbols take under an ideal code.
template <typename GetCount>
LANEPACK_INLINE double sumEntropyBits(size_t symbolCount, size_t total, GetCount getCount) {
  double bits = double(total) * estimateLog2(double(total));
  for (size_t symbol = 0; symbol < symbolCount; symbol++) {
    const double count = double(getCount(symbol));
    if (count > 1) bits -= count * estimateLog2(count);
  }
  return bits;
}

// Lists the codes in `order`, most frequent first, and writes each code's index in that list to `ranks`. Returns the
// entropy of all codes, in bits. `workspace` has 6 * entryCount elements.
double rankByFrequency(UnalignedPtr<uint16_t> codes, size_t count, size_t entryCount, UnalignedPtr<uint32_t> workspace,
                       UnalignedPtr<uint16_t> order, UnalignedPtr<uint16_t> ranks) {
  // Two tables halve the stalls on repeated codes.
  const UnalignedPtr<uint32_t> counts = workspace;
  memset(counts.bytes, 0, 2 * entryCount * sizeof(uint32_t));
  for (size_t i = 0; i < count; i++) {
    const size_t slot = 2 * minOf<size_t>(codes[i], entryCount - 1) + i % 2;
    counts.set(slot, counts[slot] + 1);
  }
  const auto getCount = [=](size_t code) { return uint64_t(counts[2 * code]) + counts[2 * code + 1]; };
  const double bits = sumEntropyBits(entryCount, count, getCount);
  uint64_t maxCount = 0;
  for (size_t code = 0; code < entryCount; code++) maxCount = maxOf(maxCount, getCount(code));
  forEachInOrder(
      entryCount, {(counts + 2 * entryCount).bytes}, [=](size_t code) { return maxCount - getCount(code); },
      [=](size_t rank, size_t code) { order.set(rank, uint16_t(code)), ranks.set(code, uint16_t(rank)); });
  return bits;
}

}  // namespace
