// The entropy coder: a binary tree that partitions values by range. An inner node is a bitmap that sends each of its
// values left or right, and a leaf is a base and bit-packed offsets. docs/format.md has the bytes of a page.
#pragma once

#include "kernels/bitmaps.h"

namespace {

constexpr size_t kTreePageRows = 65536;
constexpr unsigned kMaxTreeDepth = 24;
constexpr size_t kMaxTreeNodes = 511;
// The first byte of an inner node. That of a leaf is its bit width.
constexpr uint8_t kInnerNodeMarker = 255;
constexpr size_t kInnerNodeHeaderBytes = 3;

// Values are processed in the narrowest lanes that hold their range. Bytes are no faster to shuffle than these.
template <typename UInt>
using TreeLane = std::conditional_t<sizeof(UInt) == 1, uint16_t, UInt>;

// How many groups of 16 bytes one shuffle rearranges.
constexpr size_t kShuffleGroups = kVectorBytes >= 32 ? 2 : 1;
using ShuffleBytes = Vec<uint8_t, 16 * kShuffleGroups>;

// The 16 bytes that getGroup(i) returns, for each group of a shuffle.
template <typename GetGroup>
LANEPACK_INLINE ShuffleBytes joinGroups(GetGroup getGroup) {
  if constexpr (sizeof getGroup(0) * kShuffleGroups == 16)
    return getGroup(0);
  else
    return joinHalves(getGroup(0), getGroup(1));
}

// Writes `values + addend`, converted to another width.
template <typename To, typename From>
LANEPACK_INLINE void convertAndAdd(UnalignedPtr<From> values, size_t count, To addend, UnalignedPtr<To> out) {
  using Wider = std::conditional_t<(sizeof(To) > sizeof(From)), To, From>;
  forEachVector<Wider>(
      count, [=](size_t i, auto lanes) { out.store(i, convert<To>(values.template load<lanes>(i)) + addend); });
}

}  // namespace
