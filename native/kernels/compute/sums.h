// Exact sums of integers, and sums of floats in one fixed order.
#pragma once

#include "kernels/alp.h"
#include "kernels/compute/take_encoded.h"

namespace {

// A signed 128-bit integer, in two's complement.
__extension__ typedef unsigned __int128 Int128;

// No lane overflows with this many rows.
constexpr size_t kMaxSummedRows = 65536;

// Flipping the top bit maps signed integers to unsigned ones that are larger by that bias, so all sums are unsigned.
template <typename UInt>
LANEPACK_INLINE UInt getSignBias(bool isSigned) {
  return UInt(UInt(isSigned) << (kBits<UInt> - 1));
}

template <typename UInt>
class LaneSums {
 public:
  LANEPACK_INLINE void add(Vec<UInt> values) {
    auto lanes = std::bit_cast<Vec<Lane>>(values);
    if constexpr (sizeof(UInt) == 1) lanes = (lanes & 0x00FF00FF) + (lanes >> 8 & 0x00FF00FF);
    wrapped += lanes;
    highs += lanes >> kHalf;
  }

  LANEPACK_INLINE Int128 total() const {
    const Vec<Lane> lows = wrapped - (highs << kHalf);
    uint64_t low = 0, high = 0;
    for (size_t lane = 0; lane < kLanes<Lane>; lane++) low += lows[lane], high += highs[lane];
    // With narrow integers, the high half of a lane holds separate values.
    return low + (Int128(high) << (sizeof(UInt) < 4 ? 0 : kHalf));
  }

 private:
  using Lane = std::conditional_t<sizeof(UInt) == 8, uint64_t, uint32_t>;
  static constexpr unsigned kHalf = kBits<Lane> / 2;
  Vec<Lane> wrapped = {}, highs = {};
};

template <typename UInt>
Int128 sumIntegers(UnalignedPtr<UInt> values, size_t count, UInt bias) {
  LaneSums<UInt> sums;
  Int128 tailSum = 0;
  forEachVector<UInt>(count, [&](size_t i, auto lanes) {
    if constexpr (lanes == 1)
      tailSum += UInt(values[i] ^ bias);
    else
      sums.add(values.load(i) ^ bias);
  });
  return sums.total() + tailSum - Int128(bias) * count;
}

// The sums of a block's fields in each lane, which must not overflow. `width` is from 1 to half of a word.
//
// It adds several fields at once, and never separates them. A window is a power of two of consecutive fields of a lane.
// Its even and its odd fields are added in slots of twice their width, which hold the sum of all of a lane's windows.
template <typename UInt>
LANEPACK_INLINE Vec<UInt> sumNarrowFields(UnalignedPtr<UInt> packed, unsigned width) {
  constexpr size_t kPerRow = BlockLanes<UInt>::kPerRow, kVectors = BlockLanes<UInt>::kVectors;
  const unsigned windowBits = kBits<UInt> * width >> getBitWidth(width - 1), slotBits = 2 * width;
  UInt evenFields = 0;
  for (unsigned bit = 0; bit < windowBits; bit += slotBits) evenFields |= makeLowMask<UInt>(width) << bit;
  Vec<UInt> slots[kVectors] = {}, sums = {};
  for (unsigned bit = 0; bit < kBits<UInt> * width; bit += windowBits) {
    // A window within one word reads it twice, and the second read is masked off.
    const auto low = packed + bit / kBits<UInt> * kPerRow,
               high = packed + (bit + windowBits - 1) / kBits<UInt> * kPerRow;
    const unsigned shift = bit % kBits<UInt>, highShift = shift == 0 ? 0 : kBits<UInt> - shift;
    LANEPACK_UNROLL(8)
    for (size_t v = 0; v < kVectors; v++) {
      const auto window =
          shiftRight(low.load(v * kLanes<UInt>), shift) | shiftLeft(high.load(v * kLanes<UInt>), highShift);
      slots[v] += (window & evenFields) + (shiftRight(window, width) & evenFields);
    }
  }
  for (unsigned bit = 0; bit < windowBits; bit += slotBits) {
    LANEPACK_UNROLL(8)
    for (size_t v = 0; v < kVectors; v++) sums += shiftRight(slots[v], bit) & makeLowMask<UInt>(slotBits);
  }
  return sums;
}

// Adds blocks [first, end), without their patches.
template <typename UInt>
bool sumBlocks(UnalignedPtr<uint8_t> packed, Widths<UInt> widths, References<UInt> references, size_t first, size_t end,
               UInt bias, Int128& total) {
  LaneSums<UInt> sums;
  for (size_t block = first; block < end; block++) {
    BlockLocation location;
    if (!widths.locate(block, location)) return false;
    const UnalignedPtr<UInt> from{packed.bytes + location.offset};
    const UInt reference = references.get(block) ^ bias, maxField = makeLowMask<UInt>(location.width);
    if (maxField <= UInt(-1) / (kBlockSize / kLanes<UInt>) && maxField <= UInt(~reference)) {
      Vec<UInt> fields[2] = {};
      if (location.width > 0 && location.width <= kBits<UInt> / 2)
        fields[0] = sumNarrowFields(from, location.width);
      else
        unpackBlock(from, location.width, [&](size_t i, auto vector) { fields[i / kLanes<UInt> % 2] += vector; });
      sums.add(fields[0] + fields[1]);
      total += Int128(reference) * kBlockSize;
    } else {
      StackBuffer<UInt, kBlockSize> values;
      unpackBlockTo(from, location.width, reference, values.data());
      LANEPACK_UNROLL(4)
      for (size_t i = 0; i < kBlockSize; i += kLanes<UInt>) sums.add(values.data().load(i));
    }
  }
  total += sums.total() - Int128(bias) * kBlockSize * (end - first);
  return true;
}

// Adds the differences that the patches of blocks [first, end) make.
template <typename UInt>
bool sumPatches(UnalignedPtr<uint8_t> packed, Widths<UInt> widths, References<UInt> references, size_t first,
                size_t end, UnalignedPtr<uint32_t> rows, UnalignedPtr<UInt> patches, size_t count, UInt bias,
                Int128& total) {
  using Change = std::conditional_t<sizeof(UInt) == 8, Int128, int64_t>;
  Change change = 0;
  for (size_t i = 0; i < count;) {
    size_t row = rows[i];
    const size_t block = row / kBlockSize;
    BlockLocation location;
    if (block < first || block >= end || !widths.locate(block, location)) return false;
    const UInt reference = references.get(block) ^ bias;
    do {
      change += Change(UInt(patches[i] + reference)) -
                UInt(readPackedValue<UInt>(packed, location, row % kBlockSize) + reference);
    } while (++i < count && (row = rows[i]) / kBlockSize == block);
  }
  total += change;
  return true;
}

// Adds blocks [first, end), with their patches.
template <typename UInt>
bool sumPacked(UnalignedPtr<uint8_t> packed, Widths<UInt> widths, References<UInt> references, size_t first, size_t end,
               UnalignedPtr<uint32_t> rows, UnalignedPtr<UInt> patches, size_t count, UInt bias, Int128& total) {
  return sumBlocks(packed, widths, references, first, end, bias, total) &&
         sumPatches(packed, widths, references, first, end, rows, patches, count, bias, total);
}

// Adds rows [start, end). The first run contains `start`. Returns false unless the run ends increase and cover the
// rows.
template <typename UInt>
bool sumRuns(UnalignedPtr<uint32_t> ends, UnalignedPtr<UInt> values, size_t runCount, size_t start, size_t end,
             UInt bias, Int128& total) {
  Int128 sum = 0;
  size_t row = start;
  for (size_t run = 0; run < runCount && row < end; run++) {
    const size_t stop = minOf<size_t>(ends[run], end);
    if (stop <= row) return false;
    sum += Int128(UInt(values[run] ^ bias)) * (stop - row);
    row = stop;
  }
  total += sum - Int128(bias) * (end - start);
  return row == end;
}

// Enough to hide the latency of an addition on every instruction set. docs/compute.md makes it a contract.
constexpr size_t kPartialSums = 16;

// Adds value `i` to partial sum `(next + i) % kPartialSums`.
template <typename UInt>
void sumFloats(UnalignedPtr<Float<UInt>> values, size_t count, size_t next, UnalignedPtr<double> partials) {
  constexpr size_t kWide = kLanes<double>, kVectors = kPartialSums / kWide;
  size_t i = 0;
  for (; i < count && (next + i) % kPartialSums != 0; i++) partials.set(next + i, partials[next + i] + values[i]);
  Vec<double> sums[kVectors];
  for (size_t v = 0; v < kVectors; v++) sums[v] = partials.load(v * kWide);
  for (; i + kPartialSums <= count; i += kPartialSums) {
    LANEPACK_UNROLL(8)
    for (size_t v = 0; v < kVectors; v++) sums[v] += convert<double>(values.template load<kWide>(i + v * kWide));
  }
  for (size_t v = 0; v < kVectors; v++) partials.store(v * kWide, sums[v]);
  for (size_t lane = 0; i < count; i++, lane++) partials.set(lane, partials[lane] + values[i]);
}

}  // namespace
