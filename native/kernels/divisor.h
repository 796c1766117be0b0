// Values that are a base plus multiples of one divisor.
#pragma once

#include "kernels/masks.h"
#include "kernels/sampling.h"

namespace {

uint64_t computeGcd(uint64_t a, uint64_t b) {
  while (b != 0) {
    const uint64_t remainder = a % b;
    a = b;
    b = remainder;
  }
  return a;
}

// Divides multiples of a divisor with a shift and a multiplication by the inverse of its odd part.
template <typename UInt>
class ExactDivider {
 public:
  explicit ExactDivider(UInt divisor) : trailingZeros(__builtin_ctzll(divisor)), maxQuotient(UInt(-1) / divisor) {
    const uint64_t odd = divisor >> trailingZeros;
    uint64_t estimate = odd;
    // Newton's method doubles the correct low bits each time, from three.
    for (int i = 0; i < 5; i++) estimate *= 2 - odd * estimate;
    inverse = UInt(estimate);
  }

  template <typename Vector>
  LANEPACK_INLINE Vector computeQuotients(Vector values) const {
    return shiftRight(values, trailingZeros) * inverse;
  }

  // Multiplying by the inverse permutes the integers, and maps exactly the multiples to [0, maxQuotient].
  template <typename Vector>
  LANEPACK_INLINE auto findNonMultiples(Vector values) const {
    return ((values & makeLowMask<UInt>(trailingZeros)) != 0) |
           findOutOfRange(computeQuotients(values), UInt(0), maxQuotient);
  }

 private:
  const unsigned trailingZeros;
  const UInt maxQuotient;
  UInt inverse;
};

// The greatest common divisor of all `value - base`. `range` is one such difference, and is not 0.
template <typename UInt>
UInt findDivisor(UnalignedPtr<UInt> values, size_t count, UInt base, UInt range) {
  UInt divisor = range;
  const auto includeRow = [&](size_t i) { divisor = UInt(computeGcd(UInt(values[i] - base), divisor)); };
  // Most columns have no common divisor, which a few distant values show.
  for (size_t i = 0; i < 4 && divisor > 1; i++) includeRow(getSampleRow(i, 4, count));
  for (size_t first = 0; first < count && divisor > 1; first += kBlockSize) {
    const size_t rows = minOf(kBlockSize, count - first);
    const ExactDivider<UInt> divider(divisor);
    const auto hasRemainder = [&](size_t i, auto lanes) {
      return divider.findNonMultiples(values.template load<lanes>(first + i) - base);
    };
    if (countMatches<UInt>(rows, hasRemainder) == 0) continue;
    for (size_t i = first; i < first + rows && divisor > 1; i++) includeRow(i);
  }
  return divisor;
}

template <typename UInt, typename Quotient>
void divideValues(UnalignedPtr<UInt> values, size_t count, UInt base, UInt divisor, UnalignedPtr<Quotient> quotients) {
  const ExactDivider<UInt> divider(divisor);
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    quotients.store(i, convert<Quotient>(divider.computeQuotients(values.template load<lanes>(i) - base)));
  });
}

template <typename UInt, typename Quotient>
void multiplyValues(UnalignedPtr<Quotient> quotients, size_t count, UInt base, UInt divisor, UnalignedPtr<UInt> out) {
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    out.store(i, convert<UInt>(quotients.template load<lanes>(i)) * divisor + base);
  });
}

}  // namespace
