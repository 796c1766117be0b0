// Lexicographic comparisons of byte strings.
#pragma once

#include "kernels/compute/bitmap_ops.h"
#include "kernels/text/string_array.h"

namespace {

// Compares strings with a constant. Its first 8 bytes, as a big-endian integer, decide most comparisons.
class StringComparator {
 public:
  explicit StringComparator(ByteSpan text) : text(text), prefix(loadPrefix(text, text.bytes + text.size)) {}

  // Negative if the row is less than the constant. Memory may be read up to `dataEnd`.
  LANEPACK_INLINE int compare(ByteSpan row, const uint8_t* dataEnd) const {
    const uint64_t rowPrefix = loadPrefix(row, dataEnd);
    if (rowPrefix != prefix) return int(rowPrefix > prefix) - int(rowPrefix < prefix);
    const size_t commonSize = minOf(row.size, text.size);
    const int order = commonSize > 8 ? memcmp(row.bytes + 8, text.bytes + 8, commonSize - 8) : 0;
    return order != 0 ? order : int(row.size > text.size) - int(row.size < text.size);
  }

 private:
  static LANEPACK_INLINE uint64_t loadPrefix(ByteSpan row, const uint8_t* dataEnd) {
    uint64_t word = 0;
    if (dataEnd - row.bytes >= 8)
      word = loadUnaligned<uint64_t>(row.bytes) & makeLowMask<uint64_t>(8 * unsigned(minOf<size_t>(row.size, 8)));
    else
      memcpy(&word, row.bytes, minOf<size_t>(row.size, 8));
    return std::byteswap(word);
  }

  const ByteSpan text;
  const uint64_t prefix;
};

// Bit 0 of `accepted` selects the rows less than `constant`, bit 1 those equal to it, and bit 2 those greater.
void matchStrings(StringArray strings, ByteSpan constant, unsigned accepted, UnalignedPtr<uint8_t> out) {
  const StringComparator comparator(constant);
  for (size_t first = 0; first < strings.count; first += 64) {
    uint64_t bits = 0;
    for (size_t i = 0; i < minOf<size_t>(64, strings.count - first); i++) {
      const int order = comparator.compare(strings[first + i], strings.data + strings.dataBytes);
      bits |= uint64_t(accepted >> (int(order >= 0) + int(order > 0)) & 1) << i;
    }
    storeAlignedBits(out, first, strings.count, bits);
  }
}

}  // namespace
