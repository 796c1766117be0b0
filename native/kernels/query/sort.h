// Stable sorts of row indices.
#pragma once

#include "kernels/compute/min_max.h"
#include "kernels/radix_sort.h"
#include "kernels/text/string_array.h"

namespace {

// Sorts `rows` by words[row]. Both have `count` elements, at least 1, and `workspace` twice as many.
void sortRowsByWords(UnalignedPtr<uint64_t> words, size_t count, UnalignedPtr<uint32_t> rows,
                     UnalignedPtr<uint64_t> workspace) {
  // Without the minimum, small numbers of either sign would differ in all of their bits.
  uint64_t bounds[2] = {words[0], words[0]};
  findMinMax(words, count, false, false, {reinterpret_cast<uint8_t*>(bounds)});
  for (size_t i = 0; i < count; i++) workspace.set(i, rows[i]);
  sortIndices<uint32_t>(workspace, workspace + count, count, count,
                        [=, min = bounds[0]](size_t row) { return words[row] - min; });
  for (size_t i = 0; i < count; i++) rows.set(i, uint32_t(workspace[i]));
}

// Sorts by 7 bytes at a time, and then sorts each range of rows that has the same ones by the next 7.
struct StringSorter {
  static constexpr size_t kPrefixBytes = 7;

  const StringArray strings;
  const bool isText;
  // For each row, the prefix by which it was last sorted.
  const UnalignedPtr<uint64_t> words;
  const UnalignedPtr<uint64_t> spare;

  // It recurses only into ranges of at most half the rows, which bounds the depth.
  void sortItems(UnalignedPtr<uint64_t> items, size_t count, size_t byteOffset) const {
    for (; count > 1 && byteOffset <= strings.dataBytes; byteOffset += kPrefixBytes) {
      for (size_t i = 0; i < count; i++) words.set(getRow(items[i]), loadPrefix(getRow(items[i]), byteOffset));
      sortIndices<uint32_t>(items, spare, count, strings.count, [words = words](size_t row) { return words[row]; });
      size_t largeStart = 0, largeCount = 0;
      for (size_t start = 0, end = 1; start < count; start = end++) {
        const uint64_t word = words[getRow(items[start])];
        while (end < count && words[getRow(items[end])] == word) end++;
        if (uint8_t(word) <= kPrefixBytes) continue;
        if (2 * (end - start) > count)
          largeStart = start, largeCount = end - start;
        else
          sortItems(items + start, end - start, byteOffset + kPrefixBytes);
      }
      items = items + largeStart, count = largeCount;
    }
  }

 private:
  LANEPACK_INLINE size_t getRow(uint64_t item) const { return minOf<size_t>(uint32_t(item), strings.count - 1); }

  // The low byte is the number of remaining bytes, up to 8.
  LANEPACK_INLINE uint64_t loadPrefix(size_t row, size_t byteOffset) const {
    const ByteSpan text = strings[row];
    uint64_t word = strings.loadWord(text, byteOffset);
    if (isText && (word & 0x8080808080808080) != 0) word = moveAboveSurrogates(word);
    return std::byteswap(word) >> 8 << 8 | minOf<size_t>(text.size - minOf(text.size, byteOffset), 8);
  }

  // In UTF-16, U+E000 to U+FFFF follow the characters that take two units. Their lead bytes are 0xEE and 0xEF.
  LANEPACK_INLINE static uint64_t moveAboveSurrogates(uint64_t word) {
    const auto bytes = std::bit_cast<Vec<uint8_t, 8>>(word);
    return std::bit_cast<uint64_t>((bytes | 1) == 0xEF ? bytes | 0x10 : bytes);
  }
};

LANEPACK_INLINE bool hasLoneSurrogate(ByteSpan text) {
  uint8_t found = 0;
  for (size_t i = 1; i < text.size; i++) found |= (text.bytes[i - 1] == 0xED) & (text.bytes[i] >= 0xA0);
  return found != 0;
}

// Writes the rows in the order of their bytes, or with `isText` of their UTF-16 units. Returns false for text with a
// lone surrogate, whose bytes do not give that order. `workspace` has 3 elements for each row.
bool sortStrings(const StringArray strings, bool isText, UnalignedPtr<uint32_t> rows,
                 UnalignedPtr<uint64_t> workspace) {
  const size_t count = strings.count;
  if (isText && hasLoneSurrogate(strings.sliceRows(0, count))) return false;
  for (size_t row = 0; row < count; row++) workspace.set(row, row);
  StringSorter{strings, isText, workspace + count, workspace + 2 * count}.sortItems(workspace, count, 0);
  for (size_t i = 0; i < count; i++) rows.set(i, uint32_t(workspace[i]));
  return true;
}

}  // namespace
