// Parses CSV cells as dates and times in the layout of ISO 8601: YYYY-MM-DDThh:mm:ss.fffffffff, or a prefix of that
// or of its time.
#pragma once

#include "kernels/csv/cells.h"

namespace {

constexpr size_t kCsvMaxTimeBytes = 48;

// What is written for each cell. See TimeOutput in lib/addon/csv-kernels.ts.
enum class CsvTimeOutput { kTimestamp, kDoubleTimestamp, kDoubleDays, kTimeOfDay };

struct CsvTimeFormat {
  // '#' matches any digit, and every other byte matches itself. The limit is kCsvMaxTimeBytes.
  size_t patternLength;
  const uint8_t* pattern;
  // A time counts units of 10^-unitDigits seconds. The limit is 9.
  size_t unitDigits;
  CsvTimeOutput output;
};

// Checks all bytes of a cell in one loop of a fixed length, which compilers vectorize.
class TimePattern {
 public:
  explicit TimePattern(CsvTimeFormat format) : length(format.patternLength) {
    for (size_t i = 0; i < length; i++) {
      const uint8_t byte = format.pattern[i];
      minima[i] = byte == '#' ? '0' : byte;
      ranges[i] = byte == '#' ? 9 : 0;
      masks[i] = 0xff;
    }
  }

  // Writes the value of each digit to its index in `digits`, and 0 to the other indices.
  LANEPACK_INLINE bool match(CsvCell cell, uint8_t (&digits)[kCsvMaxTimeBytes]) const {
    if (cell.byteLength != length) return false;
    if (cell.readableLength >= kCsvMaxTimeBytes)
      memcpy(digits, cell.bytes, kCsvMaxTimeBytes);
    else
      memcpy(digits, cell.bytes, length);
    uint8_t mismatches = 0;
    for (size_t i = 0; i < kCsvMaxTimeBytes; i++) {
      digits[i] = uint8_t(digits[i] - minima[i]) & masks[i];
      mismatches |= digits[i] > ranges[i];
    }
    return mismatches == 0;
  }

 private:
  const size_t length;
  uint8_t minima[kCsvMaxTimeBytes] = {};
  uint8_t ranges[kCsvMaxTimeBytes] = {};
  uint8_t masks[kCsvMaxTimeBytes] = {};
};

LANEPACK_INLINE int64_t joinDigits(const uint8_t* digits, size_t count) {
  int64_t value = 0;
  for (size_t i = 0; i < count; i++) value = 10 * value + digits[i];
  return value;
}

// Days since 1970 in the proleptic Gregorian calendar. Returns false for a date that does not exist.
LANEPACK_INLINE bool countEpochDays(int64_t year, int64_t month, int64_t day, int64_t& epochDays) {
  static constexpr int kDaysBeforeMonth[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
  constexpr int64_t kDaysBefore1970 = 719'528;
  if (month < 1 || month > 12) return false;
  const bool isLeapYear = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const int64_t monthStart = kDaysBeforeMonth[month - 1] + (isLeapYear && month > 2);
  const int64_t monthEnd = kDaysBeforeMonth[month] + (isLeapYear && month > 1);
  const int64_t earlierLeapYears = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
  epochDays = 365 * year + earlierLeapYears + monthStart + day - 1 - kDaysBefore1970;
  return day >= 1 && monthStart + day <= monthEnd;
}

LANEPACK_INLINE bool computeTime(const uint8_t* digits, CsvTimeFormat format, int64_t unitsPerSecond, int64_t& time) {
  int64_t days = 0;
  if (format.output != CsvTimeOutput::kTimeOfDay) {
    if (!countEpochDays(joinDigits(digits, 4), joinDigits(digits + 5, 2), joinDigits(digits + 8, 2), days))
      return false;
    digits += 11;
  }
  const int64_t hour = joinDigits(digits, 2), minute = joinDigits(digits + 3, 2), second = joinDigits(digits + 6, 2);
  if (hour > 23 || minute > 59 || second > 59) return false;
  const int64_t seconds = 86'400 * days + 3600 * hour + 60 * minute + second;
  const __int128 units = __int128{seconds} * unitsPerSecond + joinDigits(digits + 9, format.unitDigits);
  time = format.output == CsvTimeOutput::kDoubleDays ? days : int64_t(units);
  return int64_t(units) == units;
}

// A status is 1 for a valid time that fits 64 bits, and otherwise 0.
inline void parseCsvTimes(CsvColumnCells cells, CsvTimeFormat format, UnalignedPtr<int64_t> values,
                          UnalignedPtr<uint16_t> statuses) {
  const TimePattern pattern(format);
  const bool isDouble = format.output == CsvTimeOutput::kDoubleTimestamp || format.output == CsvTimeOutput::kDoubleDays;
  uint8_t digits[kCsvMaxTimeBytes] = {};
  int64_t unitsPerSecond = 1;
  for (size_t i = 0; i < format.unitDigits; i++) unitsPerSecond *= 10;
  for (size_t row = 0; row < cells.rowCount; row++) {
    int64_t time = 0;
    statuses.set(row, pattern.match(cells.getCell(row), digits) && computeTime(digits, format, unitsPerSecond, time));
    values.set(row, isDouble ? std::bit_cast<int64_t>(double(time)) : time);
  }
}

}  // namespace
