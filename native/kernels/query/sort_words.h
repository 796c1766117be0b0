// A sort word is a number as an unsigned integer that has the same order. Groups, sorts and quantiles work on those.
#pragma once

#include "kernels/statistics.h"

namespace {

struct WordOrder {
  NumericKind kind;
  bool isDescending;
  // For a minimum or a maximum: a NaN is the least word in either direction, and -0 is below 0. Otherwise all NaNs are
  // one value above infinity, and both zeros are one value.
  bool isForExtremes;
};

template <typename UInt>
constexpr UInt kSignBit = UInt(1) << (kBits<UInt> - 1);

template <typename UInt>
constexpr UInt kInfinityBits = UInt(sizeof(UInt) == 8   ? 0x7FFull << 52
                                    : sizeof(UInt) == 4 ? 0xFFull << 23
                                                        : 0x1F << 10);

template <typename UInt>
void encodeSortWords(UnalignedPtr<UInt> values, size_t count, WordOrder order, UnalignedPtr<uint64_t> words) {
  using Int = Signed<UInt>;
  const Int flip = Int(order.isDescending ? ~kSignBit<UInt> : kSignBit<UInt>);
  const Int nanWord = order.isForExtremes || order.isDescending ? 0 : -1;
  const Int mergedZero = order.isForExtremes ? 0 : Int(kSignBit<UInt>);
  withNumericKind(order.kind, [&](auto kind) {
    const auto encode = [&](size_t i, auto lanes) {
      auto bits = UnalignedPtr<Int>{values.bytes}.template load<lanes>(i);
      if constexpr (kind == NumericKind::kFloat) bits &= bits != mergedZero;
      auto word = toSortKey<UInt, kind>(bits) ^ flip;
      if constexpr (kind == NumericKind::kFloat)
        word = (bits & Int(~kSignBit<UInt>)) > Int(kInfinityBits<UInt>) ? splat<Int, lanes>(nanWord) : word;
      words.store(i, convert<uint64_t>(std::bit_cast<Vec<UInt, lanes>>(word)));
    };
#ifdef LANEPACK_PREFERS_SMALL_CODE
    for (size_t i = 0; i < count; i++) encode(i, LaneCount<1>());
#else
    forEachVector<uint64_t>(count, encode);
#endif
  });
}

template <typename UInt>
void decodeSortWords(UnalignedPtr<uint64_t> words, size_t count, WordOrder order, UnalignedPtr<UInt> values) {
  const UInt flip = order.isDescending ? UInt(~kSignBit<UInt>) : kSignBit<UInt>;
  withNumericKind(order.kind, [&](auto kind) {
    for (size_t i = 0; i < count; i++) values.set(i, UInt(toSortKey<UInt, kind>(Signed<UInt>(words[i] ^ flip))));
  });
}

// The greatest product of a whole number and `length`, as a double, that is not above `value`.
LANEPACK_INLINE double floorToMultiple(double value, double length) {
  const double quotient = value / length;
  // The multiples are then at least as dense as the doubles. This also covers a quotient that overflows, and NaN.
  if (!(__builtin_fabs(quotient) < 0x1p53)) return value;
  // The baseline instruction set has no floor. The quotient is rounded, so it may be off by one in either direction.
  const double whole = double(int64_t(quotient)), start = whole * length, nextStart = (whole + 1) * length;
  return start > value ? (whole - 1) * length : nextStart <= value ? nextStart : start;
}

// Rounds each value down to a multiple of `interval`, which is positive. Floats must be doubles. An integer with no
// such multiple in its type becomes the least value of the type.
template <typename UInt>
void floorToMultiples(UnalignedPtr<UInt> values, size_t count, NumericKind kind, uint64_t interval,
                      UnalignedPtr<UInt> out) {
  if constexpr (sizeof(UInt) == 8) {
    if (kind == NumericKind::kFloat) {
      const double length = std::bit_cast<double>(interval);
      for (size_t i = 0; i < count; i++)
        out.set(i, std::bit_cast<UInt>(floorToMultiple(std::bit_cast<double>(values[i]), length)));
      return;
    }
  }
  // With the bias, the least value of the type is 0. Times mostly ascend, so most rows need no division.
  const uint64_t bias = kind == NumericKind::kSigned ? kSignBit<UInt> : 0, firstStart = bias % interval;
  uint64_t start = firstStart;
  for (size_t i = 0; i < count; i++) {
    const uint64_t biased = values[i] ^ bias;
    if (biased >= firstStart && (biased < start || biased - start >= interval))
      start = biased - (biased - firstStart) % interval;
    out.set(i, UInt((biased < firstStart ? 0 : start) ^ bias));
  }
}

}  // namespace
