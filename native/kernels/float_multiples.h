// Floats as integer multiples of one base, with a correction to the bits of each product.
#pragma once

#include "kernels/alp.h"

namespace {

template <typename UInt, size_t Count>
LANEPACK_INLINE Vec<UInt, Count> getProductBits(Vec<int32_t, Count> multipliers, Float<UInt> base) {
  return std::bit_cast<Vec<UInt, Count>>(convert<Float<UInt>>(multipliers) * base);
}

// A value with no multiplier below 2^22 for floats, or 2^31 for doubles, gets 0. Its correction is then its bits.
template <typename UInt>
void encodeFloatMultiples(UnalignedPtr<UInt> values, size_t count, UInt baseBits, UnalignedPtr<int32_t> multipliers,
                          UnalignedPtr<UInt> corrections) {
  using Real = Float<UInt>;
  // Adding and subtracting this rounds to the nearest integer.
  constexpr Real kRounder = sizeof(UInt) == 4 ? 0x1.8p23 : 0x1.8p52, kLimit = sizeof(UInt) == 4 ? 0x1p22 : 0x1p31 - 1;
  const Real base = std::bit_cast<Real>(baseBits), inverse = 1 / base;
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    using Floats = Vec<Real, lanes>;
    const auto bits = values.template load<lanes>(i);
    const Floats quotients = std::bit_cast<Floats>(bits) * inverse;
    const Floats rounded = ((quotients > -kLimit) & (quotients < kLimit)) ? quotients + kRounder - kRounder : Floats{};
    const auto integers = convert<int32_t>(rounded);
    multipliers.store(i, integers);
    corrections.store(i, bits - getProductBits<UInt, lanes>(integers, base));
  });
}

// `values` holds the corrections on entry.
template <typename UInt>
void decodeFloatMultiples(UnalignedPtr<int32_t> multipliers, size_t count, UInt baseBits, UnalignedPtr<UInt> values) {
  const auto base = std::bit_cast<Float<UInt>>(baseBits);
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    values.store(i, values.template load<lanes>(i) + getProductBits<UInt, lanes>(multipliers.load<lanes>(i), base));
  });
}

}  // namespace
