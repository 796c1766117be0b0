// LZ77 in pages, whose sequences go to separate streams for an entropy coder. docs/format-text.md gives the layout.
#pragma once

#include "kernels/text/text_window.h"

namespace {

// A sequence appends literals and then a match. A distance of 0 repeats the previous one.
struct LzStreams {
  static constexpr size_t kMaxLength = 255;

  size_t sequenceCount;
  uint8_t *literalLengths, *matchLengths;
  UnalignedPtr<uint32_t> distances;
  size_t literalCount;
  // Followed by kTextPaddingBytes.
  uint8_t* literals;
};

// Finds matches through two hash tables: one of the next 12 bytes, and one of the next 5, optionally with chains.
struct LzMatcher {
  struct Match {
    size_t length, distance;
    // About the bits that the match saves.
    ptrdiff_t gain;
  };

  static constexpr size_t kMinLength = 4, kLookaheadBytes = 12;

  // The history, and then the page. It is followed by kTextPaddingBytes.
  ByteSpan text;
  size_t historyBytes;
  // The most links of a chain that are followed for one position.
  size_t chainDepth;
  unsigned hashBits;
  // The tables hold positions in the history, or 0. `chains` has an element for each position modulo `chainMask + 1`.
  UnalignedPtr<uint32_t> shortTable, longTable, chains;
  size_t chainMask;

  struct Candidates {
    size_t shortPosition, longPosition;
  };

  // Returns the previous positions with the same hashes. `position` is at least 1, and is followed by kLookaheadBytes.
  Candidates insert(size_t position) const {
    constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
    const uint64_t shortHash = (loadUnaligned<uint64_t>(text.bytes + position) << 24) * kMultiplier;
    const uint64_t longHash = (shortHash ^ loadUnaligned<uint64_t>(text.bytes + position + 4)) * kMultiplier;
    const auto exchange = [&](UnalignedPtr<uint32_t> table, size_t slot) {
      const size_t previous = minOf<size_t>(table[slot], position - 1);
      table.set(slot, uint32_t(position));
      return previous;
    };
    const Candidates previous{exchange(shortTable, shortHash >> (64 - hashBits)),
                              exchange(longTable, longHash >> (64 - hashBits))};
    if (chainDepth > 0) chains.set(position & chainMask, uint32_t(previous.shortPosition));
    return previous;
  }

  // Inserts `position`. The gain is 0 if no match is worth its cost.
  Match findMatch(size_t position, size_t lastDistance, bool skipsShort) const {
    Match best{0, 0, 0};
    const auto consider = [&](size_t from, size_t costBits) {
      const size_t length = getMatchLength(from, position);
      const ptrdiff_t gain = ptrdiff_t(5 * length) - ptrdiff_t(costBits);
      const bool isBetter = gain > best.gain;
      best = {selectBranchless(isBetter, length, best.length),
              selectBranchless(isBetter, position - from, best.distance), maxOf(gain, best.gain)};
    };
    // No cost is below that of the last distance, so no match that is shorter than kMinLength has a gain.
    const auto getCostBits = [&](size_t from) { return 12 + getBitWidth((position - from) | 7); };
    auto [candidate, longPosition] = insert(position);
    const uint32_t word = loadWord(position);
    const bool hasShort = !skipsShort && loadWord(candidate) == word;
    if (chainDepth == 0 && !hasShort && loadWord(position - lastDistance) != word && loadWord(longPosition) != word)
      return best;
    consider(position - lastDistance, 5 * (kMinLength - 1));
    consider(longPosition, getCostBits(longPosition));
    if (!skipsShort) consider(candidate, getCostBits(candidate));
    for (size_t depth = chainDepth; depth > 0 && best.length < LzStreams::kMaxLength; depth--) {
      const size_t next = chains[candidate & chainMask], lastWord = maxOf(best.length, kMinLength) - kMinLength;
      if (candidate == 0 || next >= candidate) break;
      candidate = next;
      if (loadWord(next + lastWord) == loadWord(position + lastWord)) consider(next, getCostBits(next));
    }
    return best;
  }

 private:
  LANEPACK_INLINE uint32_t loadWord(size_t position) const { return loadUnaligned<uint32_t>(text.bytes + position); }

  size_t getMatchLength(size_t from, size_t position) const {
    const uint8_t *const a = text.bytes + from, *const b = text.bytes + position;
    const size_t maxLength = text.size - position;
    size_t length = 0;
    for (; length < maxLength; length += kVectorBytes) {
      const uint64_t differing =
          moveMask(loadUnaligned<Vec<uint8_t>>(a + length) != loadUnaligned<Vec<uint8_t>>(b + length));
      if (differing != 0) return minOf<size_t>(length + std::countr_zero(differing), maxLength);
    }
    return maxLength;
  }
};

// The capacity of the streams for a page. Every match has at least kMinLength bytes.
constexpr size_t getMaxLzSequences(size_t pageBytes) { return pageBytes / LzMatcher::kMinLength + 2; }

LANEPACK_INLINE void searchLzPage(const LzMatcher matcher, const LzStreams out, UnalignedPtr<uint32_t> counts) {
  constexpr size_t kMaxLength = LzStreams::kMaxLength;
  const auto [text, size] = matcher.text;
  size_t sequenceCount = 0, literalCount = 0, anchor = matcher.historyBytes, lastDistance = 1;
  const auto append = [&](size_t literalLength, size_t matchLength, size_t distance) {
    out.literalLengths[sequenceCount] = uint8_t(literalLength);
    out.matchLengths[sequenceCount] = uint8_t(matchLength);
    out.distances.set(sequenceCount++, uint32_t(distance));
  };
  const auto emit = [&](size_t position, size_t length, size_t distance) {
    size_t literalLength = position - anchor;
    copyPadded(out.literals + literalCount, text + anchor, literalLength);
    literalCount += literalLength;
    anchor = position + length;
    for (; literalLength > kMaxLength; literalLength -= kMaxLength) append(kMaxLength, 0, 0);
    append(literalLength, minOf(length, kMaxLength), distance == lastDistance ? 0 : distance);
    for (size_t i = kMaxLength; i < length; i += kMaxLength) append(0, minOf(length - i, kMaxLength), 0);
    lastDistance = distance;
  };
  const size_t searchEnd = size - minOf(size, LzMatcher::kLookaheadBytes);
  for (size_t position = maxOf<size_t>(anchor, 1); position < searchEnd;) {
    LzMatcher::Match match = matcher.findMatch(position, lastDistance, false);
    if (match.gain == 0) {
      // The step grows in text that has no matches.
      position += 1 + (position - anchor) / 64;
      continue;
    }
    size_t indexed = position + 1;
    while (indexed < searchEnd) {
      const LzMatcher::Match next = matcher.findMatch(indexed++, lastDistance, matcher.chainDepth == 0);
      if (next.gain <= match.gain + 2) break;
      match = next, position++;
    }
    const size_t end = position + match.length;
    while (position > maxOf(anchor, match.distance) && text[position - 1] == text[position - 1 - match.distance])
      position--;
    emit(position, end - position, match.distance);
    // Later matches can start near the start and the end of this one, and a deeper search takes more of its end.
    if (indexed < minOf(end, searchEnd)) matcher.insert(indexed++);
    for (indexed = maxOf(indexed, end - minOf(end, 2 + 4 * matcher.chainDepth)); indexed < minOf(end, searchEnd);)
      matcher.insert(indexed++);
    position = end;
  }
  if (anchor < size) emit(size, 0, lastDistance);
  counts.set(0, uint32_t(sequenceCount));
  counts.set(1, uint32_t(literalCount));
}

// Writes the number of sequences and the number of literals to `counts`.
#ifdef LANEPACK_PREFERS_SMALL_CODE
void findLzSequences(const LzMatcher matcher, const LzStreams out, UnalignedPtr<uint32_t> counts) {
  searchLzPage(matcher, out, counts);
}
#else
[[gnu::flatten]] void findLzSequences(const LzMatcher matcher, const LzStreams out, UnalignedPtr<uint32_t> counts) {
  if (matcher.chainDepth > 0) return searchLzPage(matcher, out, counts);
  // With a constant depth, the loop needs fewer registers.
  LzMatcher chainless = matcher;
  chainless.chainDepth = 0;
  searchLzPage(chainless, out, counts);
}
#endif

// `out` starts with the history, and has kTextPaddingBytes more than `size`. Returns false unless the sequences use
// every literal and fill the page.
bool expandLzSequences(const LzStreams streams, uint8_t* out, size_t historyBytes, size_t size) {
  size_t written = historyBytes, literalIndex = 0, distance = 1;
  for (size_t i = 0; i < streams.sequenceCount; i++) {
    const size_t literalLength = streams.literalLengths[i], length = streams.matchLengths[i];
    const size_t storedDistance = streams.distances[i];
    distance = selectBranchless(storedDistance == 0, distance, storedDistance);
    if (literalIndex + literalLength > streams.literalCount || written + literalLength + length > size) return false;
    copyPadded(out + written, streams.literals + literalIndex, literalLength);
    literalIndex += literalLength, written += literalLength;
    if (distance > written) return false;
    uint8_t* const to = out + written;
    const uint8_t* const from = to - distance;
    if (distance >= minOf(length, kShortBytes)) [[likely]] {
      for (size_t byte = 0; byte == 0 || byte < length; byte += 2 * kShortBytes) {
        moveShort(to + byte, from + byte);
        moveShort(to + byte + kShortBytes, from + byte + kShortBytes);
      }
    } else {
      for (size_t byte = 0; byte < length; byte++) to[byte] = from[byte];
    }
    written += length;
  }
  return written == size && literalIndex == streams.literalCount;
}

}  // namespace
