// Finds the strings that contain, start with or end with a constant.
#pragma once

#include "kernels/masks.h"
#include "kernels/text/string_array.h"

namespace {

enum class SearchMode { kContains, kStartsWith, kEndsWith };

LANEPACK_INLINE void setBit(UnalignedPtr<uint8_t> bitmap, size_t row) {
  bitmap.set(row / 8, bitmap[row / 8] | uint8_t(1 << row % 8));
}

// Scans the bytes of all rows at once for the first, the middle and the last byte of `needle`, which is not empty.
// Returns false once comparing the candidates has cost far more than the scan, as it can in repetitive text.
LANEPACK_INLINE bool findContainingRows(const StringArray strings, ByteSpan needle, UnalignedPtr<uint8_t> out) {
  const ByteSpan all = strings.sliceRows(0, strings.count);
  const UnalignedPtr<uint8_t> data{const_cast<uint8_t*>(strings.data)};
  const size_t start = size_t(all.bytes - strings.data), middle = needle.size / 2, last = needle.size - 1;
  const size_t end = start + all.size - minOf(all.size, last);
  const uint8_t firstByte = needle.bytes[0], middleByte = needle.bytes[middle], lastByte = needle.bytes[last];
  const auto isCandidate = [=](size_t i, auto lanes) {
    return (data.load<lanes>(i) == firstByte) & (data.load<lanes>(i + middle) == middleByte) &
           (data.load<lanes>(i + last) == lastByte);
  };
  size_t row = 0, comparedBytes = 0;
  for (size_t first = start; first < end;) {
    uint64_t bits = end - first >= 64 ? matchBits<uint8_t>(first, 64, isCandidate)
                                      : matchBits<uint8_t>(first, end - first, isCandidate);
    size_t next = first + 64;
    for (; bits != 0; bits &= bits - 1) {
      const size_t position = first + size_t(std::countr_zero(bits));
      if ((comparedBytes += needle.size) > 64 * all.size) return false;
      if (memcmp(strings.data + position, needle.bytes, needle.size) != 0) continue;
      while (row + 1 < strings.count && strings.offsets[row + 1] <= position) row++;
      const size_t rowEnd = strings.offsets[row + 1];
      if (position + needle.size > rowEnd) continue;
      setBit(out, row);
      next = rowEnd;
      break;
    }
    first = next;
  }
  return true;
}

// Returns false if the caller must search in another way; see above.
bool searchStrings(const StringArray strings, ByteSpan needle, SearchMode mode, UnalignedPtr<uint8_t> out) {
  memset(out.bytes, needle.size == 0 ? 0xFF : 0, ceilDiv(strings.count, 8));
  if (needle.size == 0 || strings.count == 0) return true;
  if (mode == SearchMode::kContains) return findContainingRows(strings, needle, out);
  for (size_t row = 0; row < strings.count; row++) {
    const ByteSpan text = strings[row];
    if (text.size < needle.size) continue;
    const uint8_t* const affix = mode == SearchMode::kStartsWith ? text.bytes : text.bytes + text.size - needle.size;
    if (affix[needle.size - 1] == needle.bytes[needle.size - 1] && memcmp(affix, needle.bytes, needle.size) == 0)
      setBit(out, row);
  }
  return true;
}

}  // namespace
