// Parses CSV cells as decimal numbers, and reports which number formats reproduce each cell.
#pragma once

#include "kernels/csv/cells.h"

namespace {

// The low byte of a cell's status. The high byte is its number of fraction digits. See NumberFlag in
// lib/addon/csv-kernels.ts. A status of 0 leaves the cell to the caller.
enum CsvNumberFlag : uint16_t { kCsvShortest = 1, kCsvPointed = 2, kCsvFixed = 4, kCsvInt32 = 8, kCsvThousands = 16 };

constexpr size_t kCsvMaxFractionDigits = 20;

template <typename T>
struct PowersOfTen {
  T values[kCsvMaxFractionDigits + 1] = {1};
  constexpr PowersOfTen() {
    for (size_t i = 1; i <= kCsvMaxFractionDigits; i++) values[i] = 10 * values[i - 1];
  }
};

constexpr PowersOfTen<double> kCsvDoublePowers;
constexpr PowersOfTen<__int128> kCsvIntegerPowers;

// The value significand / 10^fractionDigits.
struct Decimal {
  uint64_t significand = 0;
  size_t fractionDigits = 0;
};

// Accepts digits with at most one mark among them. `markIndex` is `length` if there is none.
LANEPACK_INLINE bool parseLongDigits(const uint8_t* bytes, size_t length, uint8_t decimalMark, uint64_t& significand,
                                     size_t& markIndex) {
  markIndex = length;
  for (size_t i = 0; i < length; i++) {
    const unsigned digit = bytes[i] - unsigned('0');
    if (digit <= 9 && significand < 100'000'000'000'000'000)
      significand = 10 * significand + digit;
    else if (bytes[i] == decimalMark && markIndex == length)
      markIndex = i;
    else
      return false;
  }
  return true;
}

// As parseLongDigits, for 1 to 8 bytes where 8 are readable. It has no branches, since lengths are unpredictable.
LANEPACK_INLINE bool parseShortDigits(const uint8_t* bytes, size_t length, uint8_t decimalMark, uint64_t& significand,
                                      size_t& markIndex) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  // The last digit is in the highest byte, and the bytes before the first are leading zeros.
  word = (word ^ '0' * kEachByte) << (64 - 8 * length);
  const uint64_t nonDigits = ((word + (0x7f - 9) * kEachByte) | word) >> 7 & kEachByte;
  const uint64_t markMask = 0xff * nonDigits, integerMask = nonDigits - (nonDigits != 0);
  const bool isValid = ((nonDigits & integerMask) == 0) & ((word & markMask) == (decimalMark ^ '0') * nonDigits);
  markIndex = length + std::countr_zero(nonDigits) / 8 - 8;
  word = (word & ~(integerMask | markMask)) | (word & integerMask) << 8;
  word = (10 * word + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (100 * word + (word >> 16)) & 0x0000ffff0000ffff;
  significand = uint32_t(10'000 * word + (word >> 32));
  return isValid;
}

// As parseLongDigits, for 9 to 16 bytes.
LANEPACK_INLINE bool parseMediumDigits(const uint8_t* bytes, size_t length, uint8_t decimalMark, uint64_t& significand,
                                       size_t& markIndex) {
  const size_t headLength = length - 8;
  uint64_t head, tail;
  size_t headMarkIndex, tailMarkIndex;
  const bool isHeadValid = parseShortDigits(bytes, headLength, decimalMark, head, headMarkIndex);
  const bool isTailValid = parseShortDigits(bytes + headLength, 8, decimalMark, tail, tailMarkIndex);
  const bool headHasMark = headMarkIndex != headLength, tailHasMark = tailMarkIndex != 8;
  significand = head * (tailHasMark ? 10'000'000 : 100'000'000) + tail;
  markIndex = headHasMark ? headMarkIndex : headLength + tailMarkIndex;
  return isHeadValid & isTailValid & !(headHasMark & tailHasMark);
}

// Accepts up to 18 significant digits, with no redundant leading zero and with digits on both sides of the mark.
LANEPACK_INLINE bool parseDecimal(const uint8_t* bytes, size_t length, size_t readableLength, uint8_t decimalMark,
                                  Decimal& decimal) {
  if (length == 0) return false;
  size_t markIndex;
  bool hasDigits;
  if (length > 16 || readableLength < 8)
    hasDigits = parseLongDigits(bytes, length, decimalMark, decimal.significand, markIndex);
  else if (length > 8)
    hasDigits = parseMediumDigits(bytes, length, decimalMark, decimal.significand, markIndex);
  else
    hasDigits = parseShortDigits(bytes, length, decimalMark, decimal.significand, markIndex);
  decimal.fractionDigits = length - markIndex - (markIndex != length);
  const bool isMalformed = (markIndex == 0) | (markIndex + 1 == length) | ((markIndex > 1) & (bytes[0] == '0'));
  return hasDigits & !isMalformed & (decimal.fractionDigits <= kCsvMaxFractionDigits);
}

// For 16 to 18 significant digits, where one division is not exact. Corrects `magnitude`, an estimate of at least 1e-4,
// to the nearest double by exact integer arithmetic, and returns the flags. Returns 0 for ties and at powers of two.
inline uint16_t roundLongDecimal(Decimal decimal, double& magnitude) {
  constexpr uint64_t kImplicitBit = uint64_t{1} << 52;
  const uint64_t bits = std::bit_cast<uint64_t>(magnitude), estimate = (bits & (kImplicitBit - 1)) | kImplicitBit;
  const int shift = 1075 - int(bits >> 52);
  const unsigned lastDigit = decimal.significand % 10;
  if (shift <= 0 || (lastDigit == 0 && decimal.fractionDigits == 1)) return 0;
  // All three are scaled by 2^shift * 10^fractionDigits. `error` is the decimal minus the double.
  const __int128 ulp = kCsvIntegerPowers.values[decimal.fractionDigits], lastDigitUnit = __int128{1} << shift;
  __int128 error = decimal.significand * lastDigitUnit - estimate * ulp;
  uint64_t mantissa = estimate;
  for (; 2 * error > ulp; mantissa++) error -= ulp;
  for (; 2 * error < -ulp; mantissa--) error += ulp;
  if (mantissa <= kImplicitBit || mantissa >= 2 * kImplicitBit) return 0;
  if (2 * maxOf(error, -error) >= minOf(ulp, lastDigitUnit)) return 0;
  magnitude = std::bit_cast<double>(bits + mantissa - estimate);
  // The distance from the double to the nearest decimal with one digit fewer.
  const __int128 below = error - lastDigit * lastDigitUnit, above = below + 10 * lastDigitUnit;
  const __int128 distance = minOf(maxOf(below, -below), above);
  if (2 * distance == ulp) return 0;
  return 2 * distance > ulp ? kCsvShortest | kCsvPointed | kCsvFixed : kCsvFixed;
}

// For up to 15 significant digits, which every double preserves.
LANEPACK_INLINE uint16_t classifyShortDecimal(Decimal decimal, double magnitude, bool isNegative) {
  const bool isInteger = decimal.fractionDigits == 0, endsInZero = decimal.significand % 10 == 0;
  const bool isShortest = isInteger | !endsInZero;
  const bool isPointed = (decimal.fractionDigits == 1) | (!isInteger & !endsInZero);
  const bool isInt32 = isInteger & (decimal.significand < (uint64_t{1} << 31) + isNegative);
  const bool isOneGroup = (magnitude < 1000) & (isInteger | ((decimal.fractionDigits == 3) & (magnitude >= 1)));
  return kCsvFixed | kCsvShortest * isShortest | kCsvPointed * isPointed | kCsvInt32 * isInt32 |
         kCsvThousands * isOneGroup;
}

// Returns the status.
LANEPACK_INLINE uint16_t parseCsvNumber(CsvCell cell, uint8_t decimalMark, double& value) {
  const bool isNegative = cell.byteLength > 0 && cell.bytes[0] == '-';
  Decimal decimal;
  if (!parseDecimal(cell.bytes + isNegative, cell.byteLength - isNegative, cell.readableLength - isNegative,
                    decimalMark, decimal))
    return 0;
  double magnitude = double(int64_t(decimal.significand)) / kCsvDoublePowers.values[decimal.fractionDigits];
  // The formats differ in how they write -0 and where they switch to an exponent.
  if ((magnitude < 1e-4) & ((decimal.significand > 0) | isNegative)) return 0;
  const uint64_t maxExactSignificand = decimal.fractionDigits == 0 ? (uint64_t{1} << 53) - 1 : 999'999'999'999'999;
  uint16_t flags = 0;
  if (decimal.significand <= maxExactSignificand)
    flags = classifyShortDecimal(decimal, magnitude, isNegative);
  else if (decimal.fractionDigits > 0)
    flags = roundLongDecimal(decimal, magnitude);
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(magnitude) | uint64_t{isNegative} << 63);
  return flags == 0 ? 0 : uint16_t(flags | decimal.fractionDigits << 8);
}

inline void parseCsvNumbers(CsvColumnCells cells, uint8_t decimalMark, UnalignedPtr<double> values,
                            UnalignedPtr<uint16_t> statuses) {
  for (size_t row = 0; row < cells.rowCount; row++) {
    double value = 0;
    statuses.set(row, parseCsvNumber(cells.getCell(row), decimalMark, value));
    values.set(row, value);
  }
}

}  // namespace
