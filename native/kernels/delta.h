// Delta encoding with a base for each block, and arithmetic sequences.
#pragma once

namespace {

// The first delta of a block is arbitrary. It repeats the second, so that it increases no bit width, and the base
// compensates for it.
template <typename UInt>
void encodeDelta(UnalignedPtr<UInt> values, size_t count, UnalignedPtr<UInt> bases, UnalignedPtr<UInt> deltas) {
  for (size_t first = 0; first < count; first += kBlockSize) {
    const size_t rows = minOf(kBlockSize, count - first);
    const UnalignedPtr<UInt> from = values + first, to = deltas + first;
    forEachVector<UInt>(rows - 1, [=](size_t i, auto lanes) {
      to.store(i + 1, from.template load<lanes>(i + 1) - from.template load<lanes>(i));
    });
    to.set(0, rows > 1 ? to[1] : first > 0 ? deltas[first - 1] : 0);
    bases.set(first / kBlockSize, from[0] - to[0]);
  }
}

// Within each 16 bytes, the lane `Distance` below, or else a lane of zeros.
template <typename UInt, size_t Distance>
struct LaneBelow {
  static constexpr UInt getSourceLane(size_t lane) {
    constexpr size_t kLanesPer128Bits = 16 / sizeof(UInt);
    return UInt(lane % kLanesPer128Bits >= Distance ? lane - Distance
                                                    : kLanes<UInt> + lane + kLanesPer128Bits - Distance);
  }
};

template <typename UInt>
struct LastLaneOf128Bits {
  static constexpr UInt getSourceLane(size_t lane) { return UInt(lane | (16 / sizeof(UInt) - 1)); }
};

// Replaces the lanes by their prefix sums, and returns their total in every lane. Shuffles are cheap only within 16
// bytes or by multiples of 16 bytes, so it sums within each 16 bytes first, and then merges adjacent groups.
template <typename UInt, size_t Distance = 1>
LANEPACK_INLINE Vec<UInt> computePrefixSums(Vec<UInt>& sums, Vec<UInt> totals = Vec<UInt>()) {
  constexpr size_t kLanesPer128Bits = 16 / sizeof(UInt);
  if constexpr (Distance == kLanesPer128Bits) totals = shuffle<LastLaneOf128Bits<UInt>>(sums, sums);
  if constexpr (Distance == kLanes<UInt>) {
    return totals;
  } else if constexpr (Distance < kLanesPer128Bits) {
    sums += shuffle<LaneBelow<UInt, Distance>>(sums, Vec<UInt>{});
    return computePrefixSums<UInt, 2 * Distance>(sums);
  } else {
    const auto neighbours = shuffle<LaneXor<UInt, Distance>>(totals, totals);
    sums += shuffle<SecondWhereBit<UInt, Distance>>(Vec<UInt>{}, neighbours);
    return computePrefixSums<UInt, 2 * Distance>(sums, totals + neighbours);
  }
}

// Undoes encodeDelta, from the start of a block.
template <typename UInt>
void decodeDelta(UnalignedPtr<UInt> deltas, size_t count, UnalignedPtr<UInt> bases, UnalignedPtr<UInt> out) {
  for (size_t first = 0; first < count; first += kBlockSize) {
    const size_t end = minOf(count, first + kBlockSize);
    auto carry = splat(bases[first / kBlockSize]);
    size_t i = first;
    LANEPACK_UNROLL(4)
    for (; i + kLanes<UInt> <= end; i += kLanes<UInt>) {
      auto sums = deltas.load(i);
      const auto total = computePrefixSums<UInt>(sums);
      out.store(i, sums + carry);
      carry += total;
    }
    for (UInt total = carry[0]; i < end; i++) out.set(i, total += deltas[i]);
  }
}

template <typename UInt>
void writeSequence(UInt base, UInt step, size_t start, size_t count, UnalignedPtr<UInt> out) {
  const auto computeValue = [=](size_t i) { return UInt(base + uint64_t(step) * (start + i)); };
  auto vector = splat(step);
  const auto stride = computePrefixSums<UInt>(vector);
  vector += UInt(computeValue(0) - step);
  size_t i = 0;
  LANEPACK_UNROLL(4)
  for (; i + kLanes<UInt> <= count; i += kLanes<UInt>, vector += stride) out.store(i, vector);
  for (; i < count; i++) out.set(i, computeValue(i));
}

}  // namespace
