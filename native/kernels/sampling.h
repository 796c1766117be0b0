// Small samples of single values, for decisions that do not depend on their order.
#pragma once

#include "kernels/masks.h"

namespace {

// Row `i` of a sample of `size` rows out of `count`. The jitter avoids sampling only one phase of a periodic column.
LANEPACK_INLINE size_t getSampleRow(size_t i, size_t size, size_t count) {
  const uint64_t jitter = uint32_t(i * 0x9E3779B9u) * uint64_t(count / size) >> 32;
  return i * count / size + jitter;
}

constexpr size_t kSmallSampleSize = 32;

// One step of a bitonic sort: key i and key i ^ Gap are put in order. Gap is one bit, or all the bits up to one.
template <typename Key, size_t Gap>
LANEPACK_INLINE void compareExchange(Vec<Key> (&keys)[kSmallSampleSize / kLanes<Key>]) {
  constexpr size_t kLaneGap = Gap % kLanes<Key>, kVectorGap = Gap / kLanes<Key>;
  const auto swapPartners = [](Vec<Key> vector) { return shuffle<LaneXor<Key, kLaneGap>>(vector, vector); };
  LANEPACK_UNROLL(16)
  for (size_t v = 0; v < kSmallSampleSize / kLanes<Key>; v++) {
    if ((v ^ kVectorGap) < v) continue;
    const Vec<Key> other = swapPartners(keys[v ^ kVectorGap]);
    const Vec<Key> low = minOf(keys[v], other), high = maxOf(keys[v], other);
    if constexpr (kVectorGap == 0)
      keys[v] = shuffle<SecondWhereBit<Key, Gap & ~(Gap >> 1)>>(low, high);
    else
      keys[v] = low, keys[v ^ kVectorGap] = swapPartners(high);
  }
}

template <typename Key, auto... Gap>
LANEPACK_INLINE void runSortingNetwork(Vec<Key> (&keys)[kSmallSampleSize / kLanes<Key>]) {
  (compareExchange<Key, Gap>(keys), ...);
}

template <typename Key>
[[gnu::noinline]] void sortSmallSample(Vec<Key> (&keys)[kSmallSampleSize / kLanes<Key>],
                                       uint64_t (&sample)[kSmallSampleSize]) {
  runSortingNetwork<Key, 1, 3, 1, 7, 2, 1, 15, 4, 2, 1, 31, 8, 4, 2, 1>(keys);
  for (size_t v = 0; v < kSmallSampleSize / kLanes<Key>; v++) {
    const UnalignedPtr<uint64_t> to{reinterpret_cast<uint8_t*>(sample + v * kLanes<Key>)};
    to.store(0, convert<uint64_t>(keys[v]));
  }
}

// Takes a sample of `values - low`, each of which fits a Key, and sorts it without a branch.
template <typename Key, typename UInt>
void takeSortedSample(UnalignedPtr<UInt> values, size_t count, UInt low, uint64_t (&sample)[kSmallSampleSize]) {
  Vec<Key> keys[kSmallSampleSize / kLanes<Key>] = {};
  const auto loadSample = [&](auto rows) {
    LANEPACK_UNROLL(32)
    for (size_t i = 0; i < kSmallSampleSize; i++) {
      keys[i / kLanes<Key>][i % kLanes<Key>] = Key(UInt(values[getSampleRow(i, kSmallSampleSize, rows)] - low));
    }
  };
  count == kBlockSize ? loadSample(LaneCount<kBlockSize>()) : loadSample(count);
  sortSmallSample<Key>(keys, sample);
}

}  // namespace
