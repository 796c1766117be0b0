// Exact quantiles of each group's sort words.
#pragma once

#include "kernels/compute/min_max.h"
#include "kernels/query/accumulate.h"

namespace {

// Moves each word to the position of its group in `out`, and advances that position.
void scatterByGroup(GroupedRows rows, UnalignedPtr<uint64_t> words, UnalignedPtr<uint32_t> positions,
                    UnalignedPtr<uint64_t> out, size_t outCount) {
  rows.updateCells(positions, [=](uint32_t& position, size_t row, size_t) {
    out.set(minOf<size_t>(position++, outCount - 1), words[row]);
  });
}

struct WordPair {
  uint64_t lower, upper;
};

// A word's rank is the number of those that precede it in sorted order. Counting them has no branch to mispredict.
LANEPACK_INLINE WordPair selectByCounting(UnalignedPtr<uint64_t> words, size_t count, size_t rank) {
  WordPair pair = {0, 0};
  for (size_t i = 0; i < count; i++) {
    const uint64_t word = words[i];
    size_t lessCount = 0;
    for (size_t j = 0; j < count; j++) lessCount += words[j] < word;
    pair = {maxOf(pair.lower, lessCount <= rank ? word : 0), maxOf(pair.upper, lessCount <= rank + 1 ? word : 0)};
  }
  return pair;
}

// The words of `rank` and of the next rank, if there is one. Each round keeps the words whose leading digit is that of
// the result, so the time is linear for any input. `workspace` has `count` elements.
WordPair selectRank(UnalignedPtr<uint64_t> words, size_t count, size_t rank, UnalignedPtr<uint64_t> workspace) {
  constexpr size_t kMaxCountedWords = 12, kMaxDigitWidth = 11, kMaxRounds = 32;
  uint32_t histogram[1 << kMaxDigitWidth];
  for (size_t round = 0; count > kMaxCountedWords && round < kMaxRounds; round++) {
    uint64_t bounds[2] = {words[0], words[0]};
    findMinMax(words, count, false, false, {reinterpret_cast<uint8_t*>(bounds)});
    const uint64_t min = bounds[0];
    if (min == bounds[1]) return {min, min};
    const unsigned rangeWidth = getBitWidth(bounds[1] - min);
    const unsigned digitWidth = minOf(rangeWidth, minOf<unsigned>(kMaxDigitWidth, getBitWidth(count)));
    const size_t digitMask = makeLowMask<size_t>(digitWidth);
    const auto getDigit = [=](uint64_t word) { return (word - min) >> (rangeWidth - digitWidth) & digitMask; };
    memset(histogram, 0, sizeof(uint32_t) << digitWidth);
    forEachBatch<8>(count, [&](size_t first, auto size) {
      size_t digits[size];
      for (size_t i = 0; i < size; i++) digits[i] = getDigit(words[first + i]);
      for (size_t i = 0; i < size; i++) histogram[digits[i]]++;
      return true;
    });
    size_t digit = 0;
    for (; digit < digitMask && histogram[digit] <= rank; digit++) rank -= histogram[digit];
    if (rank + 1 == histogram[digit]) {
      WordPair pair = {0, bounds[1]};
      for (size_t i = 0; i < count; i++) {
        const uint64_t word = words[i], aboveMask = -uint64_t(getDigit(word) > digit);
        pair = {maxOf(pair.lower, word & ~aboveMask), minOf(pair.upper, word | ~aboveMask)};
      }
      return pair;
    }
    size_t keptCount = 0;
    for (size_t i = 0; i < count; i++) {
      const uint64_t word = words[i];
      if (getDigit(word) == digit) workspace.set(keptCount++, word);
    }
    words = workspace, count = keptCount;
  }
  return selectByCounting(words, minOf(count, kMaxCountedWords), rank);
}

// Group `g` has the words up to `ends[g]`. Writes the two between which its quantile lies, or zeros if it has none.
// `workspace` has an element for each word.
void selectQuantiles(UnalignedPtr<uint64_t> words, size_t wordCount, UnalignedPtr<uint32_t> ends, size_t groupCount,
                     double fraction, UnalignedPtr<uint64_t> workspace, UnalignedPtr<WordPair> out) {
  for (size_t group = 0, start = 0; group < groupCount; group++) {
    const size_t end = maxOf(start, minOf<size_t>(ends[group], wordCount)), count = end - start;
    out.set(group,
            count > 0 ? selectRank(words + start, count, size_t(double(count - 1) * fraction), workspace) : WordPair{});
    start = end;
  }
}

}  // namespace
