// The minimum and the maximum of an array.
#pragma once

#include "kernels/vectors.h"

namespace {

// Extends `bounds`, a minimum and a maximum, to cover the values. Floats compare in IEEE total order.
template <typename UInt>
void findMinMax(UnalignedPtr<UInt> values, size_t count, bool isSigned, bool isFloat, UnalignedPtr<UInt> bounds) {
  using Key = Signed<UInt>;
  constexpr UInt kSign = UInt(1) << (kBits<UInt> - 1);
  const Key signFlip = Key(isSigned || isFloat ? 0 : kSign), negativeFlip = Key(isFloat ? UInt(~kSign) : 0);
  // This mapping is its own inverse. Keys are signed because AVX2 has only signed comparisons.
  const auto toKeys = [=](Vec<Key> elements) { return elements ^ signFlip ^ ((elements < 0) & negativeFlip); };
  const UnalignedPtr<Key> elements{values.bytes};
  auto minKeys = toKeys(splat(Key(bounds[0]))), maxKeys = toKeys(splat(Key(bounds[1])));
  const auto updateBounds = [&](Vec<Key> keys) { minKeys = minOf(minKeys, keys), maxKeys = maxOf(maxKeys, keys); };
  size_t i = 0;
  LANEPACK_UNROLL(4)
  for (; i + kLanes<Key> <= count; i += kLanes<Key>) updateBounds(toKeys(elements.load(i)));
  for (; i < count; i++) updateBounds(toKeys(splat(elements[i])));
  bounds.set(0, UInt(toKeys(splat(reduceLanes(minKeys, [](auto a, auto b) { return minOf(a, b); })))[0]));
  bounds.set(1, UInt(toKeys(splat(reduceLanes(maxKeys, [](auto a, auto b) { return maxOf(a, b); })))[0]));
}

}  // namespace
