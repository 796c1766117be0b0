// Differences from another column, and from the previous row of the same key.
#pragma once

namespace {

// `previous` is workspace. Writes each key's first value to `bases`. Returns false for a key out of range.
template <typename UInt>
bool encodeKeyedDelta(UnalignedPtr<uint16_t> keys, UnalignedPtr<UInt> values, size_t count, size_t keyCount,
                      UnalignedPtr<UInt> previous, UnalignedPtr<UInt> bases, UnalignedPtr<UInt> deltas) {
  for (size_t row = 0, seenCount = 0; row < count; row++) {
    const size_t key = keys[row];
    const UInt value = values[row];
    if (key >= seenCount) [[unlikely]] {
      if (key > seenCount || key >= keyCount) return false;
      bases.set(seenCount++, value);
      previous.set(key, value);
    }
    deltas.set(row, UInt(value - previous[key]));
    previous.set(key, value);
  }
  return true;
}

// Replaces the deltas in `values` by their running totals, which start from `totals`. Returns false as above.
template <typename UInt>
bool decodeKeyedDelta(UnalignedPtr<uint16_t> keys, size_t count, size_t keyCount, UnalignedPtr<UInt> totals,
                      UnalignedPtr<UInt> values) {
  for (size_t row = 0; row < count; row++) {
    const size_t key = keys[row];
    if (key >= keyCount) return false;
    const UInt total = UInt(totals[key] + values[row]);
    totals.set(key, total);
    values.set(row, total);
  }
  return true;
}

constexpr size_t kMaxOperandDigits = 18;

// Rounds `value * 10^digits` to the nearest integer, ties to even. It is 0 unless the magnitude is below 2^51.
template <typename Float>
LANEPACK_INLINE void roundFloats(UnalignedPtr<Float> values, size_t count, size_t digits, UnalignedPtr<uint64_t> out) {
  constexpr double kRoundingBias = 0x1.8p52;
  double scale = 1;
  for (size_t i = 0; i < digits; i++) scale *= 10;
  forEachVector<double>(count, [&](size_t i, auto lanes) {
    using Bits = Vec<uint64_t, lanes>;
    const auto scaled = __builtin_convertvector(values.template load<lanes>(i), Vec<double, lanes>) * scale;
    const Bits isInRange = std::bit_cast<Bits>((scaled < 0x1p51) & (scaled > -0x1p51));
    out.store(i, (std::bit_cast<Bits>(scaled + kRoundingBias) - std::bit_cast<uint64_t>(kRoundingBias)) & isInRange);
  });
}

// Converts numbers of any type to 64-bit integers. Only elements of 4 and 8 bytes can be floats.
template <typename UInt>
void convertToOperands(UnalignedPtr<UInt> values, size_t count, NumericKind kind, size_t digits,
                       UnalignedPtr<uint64_t> out) {
  if (kind == NumericKind::kFloat) {
    if constexpr (sizeof(UInt) >= 4)
      roundFloats(UnalignedPtr<std::conditional_t<sizeof(UInt) == 4, float, double>>{values.bytes}, count, digits, out);
    return;
  }
  const uint64_t signBit = kind == NumericKind::kSigned ? uint64_t{1} << (kBits<UInt> - 1) : 0;
  for (size_t i = 0; i < count; i++) out.set(i, (values[i] ^ signBit) - signBit);
}

// Adds each operand to its value, or subtracts it. It may work in place.
template <typename UInt>
void applyOperands(UnalignedPtr<UInt> values, UnalignedPtr<uint64_t> operands, size_t count, bool subtracts,
                   UnalignedPtr<UInt> out) {
  const uint64_t mask = subtracts ? ~uint64_t{0} : 0;
  for (size_t i = 0; i < count; i++) out.set(i, UInt(values[i] + ((operands[i] ^ mask) - mask)));
}

// Compares `values - operands` between the two rows of each pair. Writes the number of pairs that are equal, and the
// sum of the bit widths of the differences. `count` is at least 1.
void measurePairs(UnalignedPtr<uint64_t> values, UnalignedPtr<uint64_t> operands, size_t count, bool subtracts,
                  UnalignedPtr<uint16_t> pairs, size_t pairCount, UnalignedPtr<uint32_t> totals) {
  uint32_t equalCount = 0, widthSum = 0;
  for (size_t i = 0; i < pairCount; i++) {
    const size_t a = minOf<size_t>(pairs[2 * i], count - 1), b = minOf<size_t>(pairs[2 * i + 1], count - 1);
    const uint64_t difference = values[a] - values[b] - (subtracts ? operands[a] - operands[b] : 0);
    equalCount += difference == 0;
    widthSum += getBitWidth(difference << 1 ^ uint64_t(int64_t(difference) >> 63));
  }
  totals.set(0, equalCount);
  totals.set(1, widthSum);
}

}  // namespace
