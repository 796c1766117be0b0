// One read-only pass that finds the bounds of every block and counts the runs.
#pragma once

#include "kernels/masks.h"
#include "kernels/sampling.h"

namespace {

// Maps values, or vectors of them, to keys that compare as signed integers, and back. Floats are in IEEE total order:
// -0 below 0, and NaNs beyond the infinities.
template <typename UInt, NumericKind kind, typename T>
LANEPACK_INLINE T toSortKey(T value) {
  constexpr Signed<UInt> kMagnitude = Signed<UInt>(UInt(-1) >> 1);
  if constexpr (kind == NumericKind::kUnsigned) return value ^ Signed<UInt>(~kMagnitude);
  if constexpr (kind == NumericKind::kSigned) return value;
  if constexpr (kind == NumericKind::kFloat) return value ^ ((value >> (kBits<UInt> - 1)) & kMagnitude);
}

// Calls body(kind) with the kind as a compile-time constant.
template <typename Operation>
LANEPACK_INLINE auto withNumericKind(NumericKind kind, Operation body) {
  if (kind == NumericKind::kUnsigned) return body(std::integral_constant<NumericKind, NumericKind::kUnsigned>());
  if (kind == NumericKind::kSigned) return body(std::integral_constant<NumericKind, NumericKind::kSigned>());
  return body(std::integral_constant<NumericKind, NumericKind::kFloat>());
}

// lib/schemes/statistics.ts reads this layout. The minimum and maximum of each block follow it.
struct Statistics {
  uint64_t min, max;
  uint64_t step;  // the second value minus the first
  uint32_t runCount;
  uint32_t isSequence;
  uint32_t rangeWidth;    // of max - min
  uint32_t blockWidths;   // the sum over the blocks of the same
  uint32_t lowestWidths;  // the sum over the blocks of the width of the minimum
  uint32_t highestWidths;
  uint64_t hasTrend;
};

template <typename Key>
struct BlockSummary {
  Key min, max;
  size_t repeats;  // the number of values equal to their predecessor
};

// Covers rows [first, end), and compares each but row 0 with the one before.
template <typename UInt, NumericKind kind>
LANEPACK_INLINE auto summarizeBlock(UnalignedPtr<Signed<UInt>> values, size_t first, size_t end) {
  using Key = Signed<UInt>;
  constexpr size_t kStep = kLanes<UInt>;
  const Key start = toSortKey<UInt, kind>(values[first]);
  auto mins = splat(start), maxes = mins;
  Vec<Key> evenRepeats = {}, oddRepeats = {};
  size_t i = maxOf<size_t>(first, 1);
  LANEPACK_UNROLL(2)
  for (; i + 2 * kStep <= end; i += 2 * kStep) {
    if constexpr (kVectorBytes >= 32) values.prefetch(i + 2048 / sizeof(UInt));
    const auto a = values.load(i), b = values.load(i + kStep);
    evenRepeats = incrementMatches(evenRepeats, a == values.load(i - 1));
    oddRepeats = incrementMatches(oddRepeats, b == values.load(i + kStep - 1));
    const auto keyA = toSortKey<UInt, kind>(a), keyB = toSortKey<UInt, kind>(b);
    mins = minOf(mins, minOf(keyB, keyA));
    maxes = maxOf(maxes, maxOf(keyB, keyA));
  }
  BlockSummary<Key> summary = {reduceLanes(mins, [](auto a, auto b) { return minOf(a, b); }),
                               reduceLanes(maxes, [](auto a, auto b) { return maxOf(a, b); }),
                               sumCounts(evenRepeats + oddRepeats)};
  for (; i < end; i++) {
    const Key key = toSortKey<UInt, kind>(values[i]);
    summary = {minOf(summary.min, key), maxOf(summary.max, key), summary.repeats + (values[i] == values[i - 1])};
  }
  return summary;
}

// Whether the values go from one end of their range to the other in equal steps, without wrapping.
template <typename UInt>
bool isSequence(UnalignedPtr<UInt> values, size_t count, UInt min, UInt max) {
  const UInt range = max - min, step = values[1] - values[0];
  const UInt size = values[0] == min ? step : UInt(-step);
  if ((values[0] != min && values[0] != max) || range % (count - 1) != 0 || range / (count - 1) != size) return false;
  return 0 == countMatches<UInt>(count - 1, [&](size_t i, auto lanes) {
           return values.template load<lanes>(i + 1) - values.template load<lanes>(i) != step;
         });
}

// Whether deltas between adjacent values are narrower than those between distant values of a block, by at least half a
// bit.
template <typename UInt>
bool hasTrend(UnalignedPtr<UInt> values, size_t count) {
  if (count < 4 * kSmallSampleSize) return true;
  const auto getDeltaWidth = [](UInt a, UInt b) { return int(getBitWidth(minOf(UInt(a - b), UInt(b - a)))); };
  const size_t distance = minOf(count, kBlockSize) / 3;
  int bitsSaved = 0;
  LANEPACK_UNROLL(32)
  for (size_t i = 0; i < kSmallSampleSize; i++) {
    const size_t row = getSampleRow(i, kSmallSampleSize, count - distance);
    bitsSaved += getDeltaWidth(values[row], values[row + distance - i]) - getDeltaWidth(values[row], values[row + 1]);
  }
  return 2 * bitsSaved >= int(kSmallSampleSize);
}

template <typename UInt, NumericKind kind>
Statistics computeStatisticsOfKind(UnalignedPtr<UInt> values, size_t count, UnalignedPtr<UInt> blockBounds) {
  using Key = Signed<UInt>;
  Statistics statistics = {};
  Key min = toSortKey<UInt, kind>(Key(values[0])), max = min;
  size_t repeats = 0;
  for (size_t first = 0; first < count; first += kBlockSize) {
    const auto block = summarizeBlock<UInt, kind>({values.bytes}, first, minOf(count, first + kBlockSize));
    const UInt low = toSortKey<UInt, kind>(block.min), high = toSortKey<UInt, kind>(block.max);
    blockBounds.set(first / kBlockSize * 2, low);
    blockBounds.set(first / kBlockSize * 2 + 1, high);
    statistics.blockWidths += getBitWidth(UInt(high - low));
    statistics.lowestWidths += getBitWidth(low);
    statistics.highestWidths += getBitWidth(high);
    min = minOf(min, block.min);
    max = maxOf(max, block.max);
    repeats += block.repeats;
  }
  statistics.min = UInt(toSortKey<UInt, kind>(min));
  statistics.max = UInt(toSortKey<UInt, kind>(max));
  statistics.runCount = uint32_t(count - repeats);
  statistics.rangeWidth = getBitWidth(UInt(statistics.max - statistics.min));
  if (kind != NumericKind::kFloat) statistics.hasTrend = hasTrend(values, count);
  if (kind != NumericKind::kFloat && repeats == 0 && count > 1) {
    statistics.step = UInt(values[1] - values[0]);
    statistics.isSequence = isSequence(values, count, UInt(statistics.min), UInt(statistics.max));
  }
  return statistics;
}

template <typename UInt>
Statistics computeStatistics(UnalignedPtr<UInt> values, size_t count, NumericKind kind,
                             UnalignedPtr<UInt> blockBounds) {
  // The bits of an f16 are compressed as signed integers.
  return withNumericKind(kind, [=](auto constant) {
    constexpr NumericKind kKind = constant == NumericKind::kFloat && sizeof(UInt) < 4 ? NumericKind::kSigned : constant;
    return computeStatisticsOfKind<UInt, kKind>(values, count, blockBounds);
  });
}

}  // namespace
