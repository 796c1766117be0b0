// Turns streams of digit runs into text, a vector at a time.
#pragma once

#include "kernels/text/digit_runs.h"

namespace {

// At most kMaxRunDigits + 1, which like 0 means that `run` is invalid.
LANEPACK_INLINE size_t countRunDigits(uint64_t run) {
  run = minOf(run, kRepunits.values[kMaxRunDigits + 1]);
  // The count is the floor of log10(9 * run + 1), and 1233 / 4096 approximates log10(2).
  const size_t maxCount = getBitWidth(9 * run + 1) * 1233 >> 12;
  return maxCount - (run < kRepunits.values[maxCount]);
}

// For WebAssembly the compiler would divide each lane by itself. `Shift` must make the result exact for these values.
template <uint32_t Divisor, unsigned Shift, typename Vector>
LANEPACK_INLINE Vector divideLanes(Vector values) {
#if defined(__wasm__)
  using Lane = std::decay_t<decltype(values[0])>;
  using Wide = std::conditional_t<sizeof(Lane) == 2, uint32_t, uint64_t>;
  const auto multipliers = hideValue(splat(Lane((uint64_t{1} << Shift) / Divisor + 1)));
  return convert<Lane>(convert<Wide>(values) * convert<Wide>(multipliers) >> Shift);
#else
  return values / Divisor;
#endif
}

// Writes two digits for each byte of `pairs`.
LANEPACK_INLINE void formatDigitPairs(Vec<uint16_t, kLanes<uint32_t>> pairs, uint8_t* out) {
  const Vec<uint16_t> wide = convert<uint16_t>(std::bit_cast<Vec<uint8_t, kLanes<uint16_t>>>(pairs));
  const Vec<uint16_t> tens = divideLanes<10, 19>(wide);
  storeUnaligned(out, tens | (wide - tens * 10) << 8 | 0x3030);
}

// Writes eight digits for each lane, which is below 10^8.
LANEPACK_INLINE void formatEightDigits(Vec<uint32_t> values, uint8_t* out) {
  const Vec<uint32_t> high = divideLanes<10000, 45>(values);
  const auto quads = std::bit_cast<Vec<uint16_t>>(high | (values - high * 10000) << 16);
  const Vec<uint16_t> hundreds = divideLanes<100, 19>(quads), pairs = hundreds | (quads - hundreds * 100) << 8;
  formatDigitPairs(extractHalf<0>(pairs), out);
  formatDigitPairs(extractHalf<1>(pairs), out + kVectorBytes);
}

// How the runs of a stream are stored and written. Each zero byte of the suffix takes one of a run's last digits.
struct RunFormat {
  uint8_t byteWidth, suffixLength, suffix[kMaxRunDigits - 1];
};

// A formatted run: its length in the first byte, and its text in the last bytes.
constexpr size_t kRunSlotBytes = kMaxRunDigits + 1;
using RunSlot = Vec<uint8_t, kRunSlotBytes>;
// The bytes that kernels may read past the last slot.
constexpr size_t kRunPaddingBytes = 64;

// Runs as two halves of eight decimal digits, which end with the digits of the run, and the number of those.
struct DecimalRuns {
  static constexpr size_t kMaxCount = 64;
  static constexpr uint32_t kHalf = 100'000'000;

  StackBuffer<uint32_t, kMaxCount> highs, lows, digitCounts;

  LANEPACK_INLINE void load(UnalignedPtr<uint64_t> runs, size_t count) {
    for (size_t i = 0; i < ceilDiv(count, kLanes<uint32_t>) * kLanes<uint32_t>; i++) {
      const uint64_t run = i < count ? runs[i] : 0;
      const size_t digitCount = countRunDigits(run);
      const uint64_t value = run - kRepunits.values[digitCount];
      highs.data().set(i, uint32_t(value / kHalf));
      lows.data().set(i, uint32_t(value % kHalf));
      digitCounts.data().set(i, uint32_t(digitCount));
    }
  }

  // Reads whole vectors. Subtracting any longer row of ones, modulo a power of 10, gives the same last digits.
  template <typename UInt>
  LANEPACK_INLINE void load(UnalignedPtr<UInt> runs, size_t count) {
    for (size_t i = 0; i < count; i += kLanes<uint32_t>) {
      const Vec<uint32_t> values = convert<uint32_t>(runs.template load<kLanes<uint32_t>>(i));
      Vec<uint32_t> digitCount{}, low = values + (kHalf - 11'111'111);
      for (size_t n = 1; kRepunits.values[n] <= UInt(-1); n++)
        digitCount -= std::bit_cast<Vec<uint32_t>>(values >= uint32_t(kRepunits.values[n]));
      if constexpr (sizeof(UInt) == 4) {
        const Vec<uint32_t> high = divideLanes<kHalf, 57>(values);
        low -= high * kHalf;
        const auto carry = std::bit_cast<Vec<uint32_t>>(low >= kHalf);
        low -= carry & kHalf;
        highs.data().store(i, high - carry + 88'888'888);
      }
      lows.data().store(i, low);
      digitCounts.data().store(i, digitCount);
    }
  }
};

class RunFormatter {
 public:
  explicit RunFormatter(const RunFormat& format) {
    const size_t suffixLength = minOf<size_t>(format.suffixLength, sizeof format.suffix);
    for (size_t fromEnd = 1; suffixLength != 0 && fromEnd < kRunSlotBytes; fromEnd++) {
      const uint8_t separator = fromEnd <= suffixLength ? format.suffix[suffixLength - fromEnd] : 0;
      separators[kRunSlotBytes - fromEnd] = separator;
      digitIndices[kRunSlotBytes - fromEnd] = separator ? 0x80 : uint8_t(kRunSlotBytes - fromEnd + separatorCount);
      separatorCount += separator != 0;
    }
    minDigits = uint32_t(suffixLength) + 1 - separatorCount;
  }

  // Replaces the `count` runs at the end of `slots` by their text, and may read kRunPaddingBytes past them. Returns
  // false if a run is invalid.
  template <typename UInt>
  bool formatInPlace(UnalignedPtr<RunSlot> slots, size_t count) const {
    const UnalignedPtr<UInt> runs{(slots + count).bytes - count * sizeof(UInt)};
    for (size_t i = 0; i < count; i += DecimalRuns::kMaxCount) {
      const size_t batchCount = minOf(count - i, DecimalRuns::kMaxCount);
      DecimalRuns batch;
      batch.load(runs + i, batchCount);
      if (!areValid(batch.digitCounts.data(), batchCount)) return false;
      if (sizeof(UInt) >= 4) writeHalves(batch.highs.data(), batchCount, (slots + i).bytes);
      writeHalves(batch.lows.data(), batchCount, (slots + i).bytes + 8);
      finishSlots(batch.digitCounts.data(), batchCount, slots + i);
    }
    return true;
  }

 private:
  bool areValid(UnalignedPtr<uint32_t> digitCounts, size_t count) const {
    uint32_t maxExcess = 0;
    for (size_t i = 0; i < count; i++) maxExcess = maxOf(maxExcess, digitCounts[i] - minDigits);
    return maxExcess <= kMaxRunDigits - separatorCount - minDigits;
  }

  static void writeHalves(UnalignedPtr<uint32_t> halves, size_t count, uint8_t* out) {
    StackBuffer<uint64_t, DecimalRuns::kMaxCount> digits;
    for (size_t i = 0; i < count; i += kLanes<uint32_t>) formatEightDigits(halves.load(i), digits.bytes + 8 * i);
    LANEPACK_UNROLL(4)
    for (size_t i = 0; i < count; i++) storeUnaligned(out + i * kRunSlotBytes, digits.data()[i]);
  }

  void finishSlots(UnalignedPtr<uint32_t> digitCounts, size_t count, UnalignedPtr<RunSlot> slots) const {
    // A copy, which the stores cannot alias.
    const RunFormatter format = *this;
    for (size_t i = 0; format.separatorCount != 0 && i < count; i++)
      slots.set(i, shuffleBytes(slots[i], format.digitIndices) | format.separators);
    LANEPACK_UNROLL(4)
    for (size_t i = 0; i < count; i++) *(slots + i).bytes = uint8_t(digitCounts[i] + format.separatorCount);
  }

  RunSlot digitIndices{}, separators{};
  uint32_t separatorCount = 0, minDigits;
};

// Stream i has slots [offsets[i], offsets[i + 1]), and its runs lie at their end. Replaces the runs by their text.
// Returns false if a run is invalid.
bool formatDigitRuns(UnalignedPtr<RunFormat> formats, size_t streamCount, UnalignedPtr<uint32_t> offsets,
                     UnalignedPtr<uint8_t> slotBytes, size_t slotCount) {
  for (size_t stream = 0; stream < streamCount; stream++) {
    const size_t start = offsets[stream], end = offsets[stream + 1];
    if (start > end || end > slotCount) return false;
    if (start == end) continue;
    const RunFormat format = formats[stream];
    const RunFormatter formatter(format);
    const UnalignedPtr<RunSlot> slots{slotBytes.bytes + start * kRunSlotBytes};
    const bool isValid = format.byteWidth == 1   ? formatter.formatInPlace<uint8_t>(slots, end - start)
                         : format.byteWidth == 2 ? formatter.formatInPlace<uint16_t>(slots, end - start)
                         : format.byteWidth == 4 ? formatter.formatInPlace<uint32_t>(slots, end - start)
                                                 : formatter.formatInPlace<uint64_t>(slots, end - start);
    if (!isValid) return false;
  }
  return true;
}

}  // namespace
