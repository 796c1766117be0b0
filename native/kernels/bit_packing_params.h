// Chooses the reference and the bit width for a group of values. Outliers on either side become patches.
#pragma once

#include "kernels/masks.h"
#include "kernels/sampling.h"

namespace {

// A patch costs its position, its value, and a little more for the time that it takes to apply.
constexpr size_t kPatchPositionBits = 14;
// The child arrays that hold patches have headers, and take time to set up. All groups of an array share that cost.
constexpr size_t kPatchHeaderBits = 384;

template <typename UInt>
struct BitPackingParams {
  UInt reference;
  unsigned width;
  size_t outliers;
};

template <typename UInt>
size_t countOutliers(UnalignedPtr<UInt> values, size_t count, UInt reference, unsigned width) {
  const UInt span = makeLowMask<UInt>(width);
  return countMatches<UInt>(
      count, [&](size_t i, auto lanes) { return findOutOfRange(values.template load<lanes>(i), reference, span); });
}

// The narrowest interval that contains all but `excluded` values of a sorted sample.
struct SampleInterval {
  size_t excluded;
  unsigned width;
  uint64_t middle;
};

LANEPACK_INLINE SampleInterval findNarrowestInterval(const uint64_t (&sample)[kSmallSampleSize], size_t excluded,
                                                     bool isReferenceFixed) {
  const size_t last = kSmallSampleSize - 1 - excluded;
  if (isReferenceFixed) return {excluded, getBitWidth(sample[last]), 0};
  size_t best = 0;
  uint64_t span = sample[last] - sample[0];
  for (size_t i = 1; i <= excluded; i++) {
    const uint64_t other = sample[last + i] - sample[i];
    best = other < span ? i : best;
    span = minOf(span, other);
  }
  return {excluded, getBitWidth(span), sample[best] + span / 2};
}

// A sample shows where the values cluster and which width to try first. Exact counts then find the cheapest width
// nearby.
template <typename UInt>
class BitPackingSearch {
 public:
  // The values lie in [low, high], and occupy `paddedCount` slots. With `isReferenceFixed`, the reference is `low`.
  BitPackingSearch(UnalignedPtr<UInt> values, size_t count, size_t paddedCount, UInt low, UInt high,
                   bool isReferenceFixed, size_t firstPatchBits)
      : values(values),
        count(count),
        paddedCount(paddedCount),
        firstPatchBits(firstPatchBits),
        low(low),
        range(high - low),
        isReferenceFixed(isReferenceFixed) {}

  BitPackingParams<UInt> findBest() {
    if (bestBits <= firstPatchBits + patchBits) return best;
    analyzeSample();
    const unsigned estimate = estimateWidth();
    const size_t estimateBits = tryWidth(estimate);
    unsigned width = estimate;
    for (size_t last = estimateBits, bits; width > 0 && (bits = tryWidth(width - 1)) < last; last = bits) width--;
    if (width < estimate) return best;
    for (size_t last = estimateBits; width < fullWidth && (width + 1) * paddedCount < bestBits; width++) {
      const size_t bits = tryWidth(width + 1);
      if (bits >= last && last == bestBits) break;
      last = bits;
    }
    return best;
  }

 private:
  static constexpr size_t kExcludedCounts[] = {0, 1, 2, 4, 8, 13};
  static constexpr size_t kIntervalCount = sizeof kExcludedCounts / sizeof kExcludedCounts[0];

  size_t computeCost(unsigned width, size_t outliers) const {
    return width * paddedCount + (outliers == 0 ? 0 : firstPatchBits + outliers * patchBits);
  }

  void analyzeSample() {
    uint64_t sample[kSmallSampleSize];
    if (sizeof(UInt) == 8 && fullWidth > 32)
      takeSortedSample<uint64_t>(values, count, low, sample);
    else
      takeSortedSample<uint32_t>(values, count, low, sample);
    LANEPACK_UNROLL(6)
    for (size_t i = 0; i < kIntervalCount; i++)
      intervals[i] = findNarrowestInterval(sample, kExcludedCounts[i], isReferenceFixed);
  }

  unsigned estimateWidth() const {
    unsigned width = fullWidth;
    size_t minBits = bestBits;
    for (const SampleInterval& interval : intervals) {
      const size_t bits = computeCost(interval.width, interval.excluded * count / kSmallSampleSize);
      width = bits < minBits ? interval.width : width;
      minBits = minOf(minBits, bits);
    }
    return width;
  }

  // Returns the cost in bits, or SIZE_MAX if the sample alone shows that the width is not the cheapest.
  size_t tryWidth(unsigned width) {
    if (width >= fullWidth) return fullWidth * paddedCount;
    size_t fitting = 0;
    while (fitting < kIntervalCount && intervals[fitting].width > width) fitting++;
    if (fitting == kIntervalCount) return SIZE_MAX;
    if (computeCost(width, kExcludedCounts[fitting] * count / kSmallSampleSize / 4) >= bestBits) return SIZE_MAX;
    const uint64_t span = makeLowMask<uint64_t>(width), middle = intervals[fitting].middle;
    const UInt reference = UInt(low + minOf<uint64_t>(middle - minOf(middle, span / 2), range - span));
    const size_t outliers = countOutliers(values, count, reference, width), bits = computeCost(width, outliers);
    if (bits < bestBits) best = {reference, width, outliers}, bestBits = bits;
    return bits;
  }

  const UnalignedPtr<UInt> values;
  const size_t count, paddedCount, firstPatchBits;
  const UInt low, range;
  const bool isReferenceFixed;
  const unsigned fullWidth = getBitWidth(range);
  const size_t patchBits = kPatchPositionBits + fullWidth;
  BitPackingParams<UInt> best = {low, fullWidth, 0};
  size_t bestBits = fullWidth * paddedCount;
  SampleInterval intervals[kIntervalCount];
};

// The bit-packing scheme in lib/schemes/ reads this layout.
struct BitPackingSummary {
  uint32_t outliers;
  uint32_t width;  // of the first group
  uint32_t packedBytes;
  uint8_t widthsDiffer, referencesDiffer;
};

// Chooses parameters for each group of `rowsPerGroup` rows. `bounds` has each group's minimum and maximum.
// `fixedReference`, unless null, is the reference of all groups.
template <typename UInt>
BitPackingSummary chooseBitPackingParams(UnalignedPtr<UInt> values, size_t count, size_t rowsPerGroup,
                                         size_t paddedCount, UnalignedPtr<UInt> bounds, size_t boundStride,
                                         const UInt* fixedReference, UnalignedPtr<UInt> references,
                                         UnalignedPtr<uint32_t> offsets) {
  BitPackingSummary summary = {};
  const size_t firstPatchBits = kPatchHeaderBits / ceilDiv(count, rowsPerGroup);
  offsets.set(0, 0);
  for (size_t i = 0, first = 0; first < count; i++, first += rowsPerGroup) {
    const UInt low = fixedReference ? *fixedReference : bounds[2 * i * boundStride],
               high = bounds[(2 * i + 1) * boundStride];
    const auto params = BitPackingSearch<UInt>(values + first, minOf(rowsPerGroup, count - first), paddedCount, low,
                                               high, fixedReference, firstPatchBits)
                            .findBest();
    if (i == 0) summary.width = params.width;
    summary.outliers += uint32_t(params.outliers);
    summary.packedBytes += uint32_t(params.width * paddedCount / 8);
    references.set(i, params.reference);
    offsets.set(i + 1, summary.packedBytes);
    summary.widthsDiffer |= params.width != summary.width;
    summary.referencesDiffer |= params.reference != references[0];
  }
  return summary;
}

}  // namespace
