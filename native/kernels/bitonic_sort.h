// Sorts a sample of up to a few thousand keys, with no branch or address that depends on them.
#pragma once

#include "kernels/vectors.h"

namespace {

// Puts lane i and lane i ^ Gap in order, for each Gap in turn. A Gap is one bit, or all the bits up to one.
template <typename Key, size_t Gap>
LANEPACK_INLINE Vec<Key> orderLanePairs(Vec<Key> keys) {
  const Vec<Key> partners = shuffle<LaneXor<Key, Gap>>(keys, keys);
  return shuffle<SecondWhereBit<Key, Gap & ~(Gap >> 1)>>(minOf(keys, partners), maxOf(keys, partners));
}

// Sorts each bitonic run of 2 * Gap lanes.
template <typename Key, size_t Gap>
LANEPACK_INLINE Vec<Key> mergeLanes(Vec<Key> keys) {
  if constexpr (Gap == 0)
    return keys;
  else
    return mergeLanes<Key, Gap / 2>(orderLanePairs<Key, Gap>(keys));
}

// Sorts each run of RunLength lanes.
template <typename Key, size_t RunLength>
LANEPACK_INLINE Vec<Key> sortLanes(Vec<Key> keys) {
  if constexpr (RunLength == 1)
    return keys;
  else
    return mergeLanes<Key, RunLength / 4>(orderLanePairs<Key, RunLength - 1>(sortLanes<Key, RunLength / 2>(keys)));
}

// `keys` has capacity for the next power of two, and for at least one vector.
template <typename Key>
void sortSample(UnalignedPtr<Key> keys, size_t count) {
  constexpr size_t kWidth = kLanes<Key>;
  const size_t size = maxOf(kWidth, size_t{1} << getBitWidth(count - 1));
  for (size_t i = count; i < size; i++) keys.set(i, Key(-1));
  for (size_t i = 0; i < size; i += kWidth) keys.store(i, sortLanes<Key, kWidth>(keys.load(i)));
  const auto reverse = [](Vec<Key> vector) { return shuffle<LaneXor<Key, kWidth - 1>>(vector, vector); };
  for (size_t half = kWidth; half < size; half *= 2) {
    // The upper half stays reversed within its vectors, which leaves each of them bitonic.
    for (size_t pair = 0; pair < size / 2; pair += kWidth) {
      const size_t low = pair + (pair & -half), high = low ^ (2 * half - kWidth);
      const Vec<Key> a = keys.load(low), b = reverse(keys.load(high));
      keys.store(low, minOf(a, b));
      keys.store(high, maxOf(a, b));
    }
    for (size_t gap = half / 2; gap >= kWidth; gap /= 2) {
      for (size_t pair = 0; pair < size / 2; pair += kWidth) {
        const size_t low = pair + (pair & -gap);
        const Vec<Key> a = keys.load(low), b = keys.load(low + gap);
        keys.store(low, minOf(a, b));
        keys.store(low + gap, maxOf(a, b));
      }
    }
    for (size_t i = 0; i < size; i += kWidth) keys.store(i, mergeLanes<Key, kWidth / 2>(keys.load(i)));
  }
}

}  // namespace
