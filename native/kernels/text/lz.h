// LZ77 within one small page, so that reading a row costs only its page. docs/format-text.md gives the layout.
//
// Steps have a fixed size and are stored apart from the literals, and no match overlaps its destination. The decoder
// therefore makes two fixed-size moves per step, and its branches are all predictable.
#pragma once

#include "kernels/text/string_array.h"

namespace {

constexpr size_t kLzPageBytes = 8192;
// The bytes that compression or decompression may write past a whole page.
constexpr size_t kLzPaddingBytes = 128;

class LzCompressor {
 public:
  // `out` has kLzPageBytes + kLzPaddingBytes bytes. Returns the number of bytes used.
  size_t compressPage(ByteSpan page, uint8_t* out) {
    memcpy(text, page.bytes, page.size);
    memset(text + page.size, 0, sizeof text - kLzPageBytes);
    size_t steps = 0, literals = 0;
    const auto emit = [&](size_t from, size_t count, size_t length, size_t distance) {
      moveShort(literalBytes + literals, text + from);
      if (count > 31) memcpy(literalBytes + literals, text + from, count);
      literals += count;
      if (count > 31 || length == 0) {
        storeUnaligned(stepBytes + 3 * steps++, uint32_t(1 | (count - 1) << 11));
        count = 0;
      }
      if (length != 0) storeUnaligned(stepBytes + 3 * steps++, uint32_t(count | length << 5 | distance << 11));
    };
    const size_t matched = findMatches(page.size, emit);
    if (matched < page.size) emit(matched, page.size - matched, 0, 0);
    if (3 * steps + literals > page.size) {
      steps = literals = 0;
      emit(0, page.size, 0, 0);
    }
    storeUnaligned(out, uint16_t(steps));
    memcpy(out + 2, stepBytes, 3 * steps);
    memcpy(out + 2 + 3 * steps, literalBytes, literals);
    return 2 + 3 * steps + literals;
  }

 private:
  static constexpr size_t kMinMatch = 4, kMaxMatch = 63, kHashBits = 12;

  // Returns at most 64. The end of a match is unpredictable, so most are measured without a branch.
  LANEPACK_INLINE size_t getMatchLength(size_t a, size_t b) const {
    for (size_t i = 0; i < 64; i += kVectorBytes) {
      const uint64_t differing =
          moveMask(loadUnaligned<Vec<uint8_t>>(text + a + i) != loadUnaligned<Vec<uint8_t>>(text + b + i));
      if (differing != 0) return i + __builtin_ctzll(differing);
    }
    return 64;
  }

  // Records for every position the last one with the same hash, and whether their four bytes are equal. Skipping
  // positions inside a match would be less work, but takes an unpredictable branch for each.
  void findCandidates(size_t size) {
    uint16_t hashTable[1 << kHashBits] = {};
    uint8_t isMatch[kLzPageBytes + 64];
    LANEPACK_UNROLL(4)
    for (size_t position = 0; position < size; position++) {
      const uint32_t prefix = loadUnaligned<uint32_t>(text + position);
      uint16_t& last = hashTable[prefix * 0x9E3779B1 >> (32 - kHashBits)];
      const size_t candidate = candidates[position] = last;
      last = uint16_t(position);
      isMatch[position] = loadUnaligned<uint32_t>(text + candidate) == prefix;
    }
    memset(isMatch + size, 0, 64);
    memset(matches, 0, sizeof matches);
    for (size_t position = 0; position < size; position += kVectorBytes) {
      storeUnaligned(matches + position / 8, moveMask(loadUnaligned<Vec<uint8_t>>(isMatch + position) != 0));
    }
  }

  // Greedy. Returns where the last match ended.
  template <typename Emit>
  LANEPACK_INLINE size_t findMatches(size_t size, Emit emit) {
    findCandidates(size);
    size_t matched = 0;
    for (size_t position = 1; position < size;) {
      const uint64_t upcomingMatches = loadUnaligned<uint64_t>(matches + position / 8) >> position % 8;
      if (upcomingMatches == 0) {
        position += 56;
        continue;
      }
      position += __builtin_ctzll(upcomingMatches);
      if (position + kMinMatch > size) break;
      size_t from = candidates[position];
      // In a run the match is too near to be long, but any multiple of its distance may match too.
      if (const size_t distance = position - from; distance < kMinMatch)
        from = position - minOf(position, size_t{60}) / distance * distance;
      const size_t length =
          minOf(minOf(getMatchLength(from, position), kMaxMatch), minOf(position - from, size - position));
      if (length < kMinMatch) {
        position++;
        continue;
      }
      emit(matched, position - matched, length, position - from);
      matched = position += length;
    }
    return matched;
  }

  uint8_t text[kLzPageBytes + 64];
  uint16_t candidates[kLzPageBytes];
  // One bit for each position.
  uint8_t matches[kLzPageBytes / 8 + 8];
  uint8_t stepBytes[kLzPageBytes];
  uint8_t literalBytes[kLzPageBytes + 32];
};

size_t compressLzPage(ByteSpan page, uint8_t* out) {
  LzCompressor compressor;
  return compressor.compressPage(page, out);
}

// Writes at least the first `decodedSize` bytes of a page. `out` has kLzPaddingBytes more. Returns false for a corrupt
// page.
bool decompressLzPage(ByteSpan page, size_t decodedSize, uint8_t* out) {
  // Every page has a literal after its steps, so a step can be read as 4 bytes.
  if (page.size < 3) return false;
  const size_t stepBytes = 3 * size_t{loadUnaligned<uint16_t>(page.bytes)};
  if (stepBytes + 3 > page.size) return false;
  const uint8_t *step = page.bytes + 2, *const stepsEnd = step + stepBytes, *literal = stepsEnd;
  const uint8_t* const end = page.bytes + page.size;
  for (size_t written = 0; written < decodedSize; step += 3) {
    if (step == stepsEnd) return false;
    const uint32_t fields = loadUnaligned<uint32_t>(step);
    const size_t length = fields >> 5 & 63, distance = fields >> 11 & 8191;
    size_t count = fields & 31;
    if (__builtin_expect(length != 0 && end - literal >= 32, 1)) {
      moveShort(out + written, literal);
    } else {
      if (length == 0) count = minOf(count + distance, decodedSize - written);
      if (count > size_t(end - literal)) return false;
      memmove(out + written, literal, count);
    }
    literal += count, written += count;
    if (length == 0) continue;
    if (length > distance || distance > written) return false;
    uint8_t* const to = out + written;
    moveShort(to, to - distance);
    if (length > 32) moveShort(to + 32, to + 32 - distance);
    written += length;
  }
  return true;
}

}  // namespace
