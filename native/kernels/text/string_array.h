// Arrays of byte strings: offsets into one data buffer.
#pragma once

#include "kernels/vectors.h"

namespace {

// What a kernel returns instead of a size when its input is malformed or its output is full.
constexpr ptrdiff_t kFailure = -1;

template <typename T>
LANEPACK_INLINE T loadUnaligned(const uint8_t* from) {
  T value;
  memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
LANEPACK_INLINE void storeUnaligned(uint8_t* to, T value) {
  memcpy(to, &value, sizeof value);
}

// For an unpredictable condition. The empty asm statements keep the compiler from generating a branch.
LANEPACK_INLINE size_t selectBranchless(bool condition, size_t ifTrue, size_t ifFalse) {
  asm("" : "+r"(ifTrue), "+r"(ifFalse));
  size_t selected = condition ? ifTrue : ifFalse;
  asm("" : "+r"(selected));
  return selected;
}

constexpr size_t kShortBytes = 32;

// Moves kShortBytes, which may overlap, without the call that compilers make of a memmove this long.
LANEPACK_INLINE void moveShort(uint8_t* to, const uint8_t* from) {
  if constexpr (kVectorBytes >= kShortBytes) {
    storeUnaligned(to, loadUnaligned<Vec<uint8_t, kVectorBytes >= kShortBytes ? kShortBytes : 16>>(from));
  } else {
    const auto low = loadUnaligned<Vec<uint8_t, 16>>(from), high = loadUnaligned<Vec<uint8_t, 16>>(from + 16);
    storeUnaligned(to, low);
    storeUnaligned(to + 16, high);
  }
}

// The first `count` bytes of a word, from 1 to 8.
LANEPACK_INLINE uint64_t truncateToBytes(uint64_t word, size_t count) {
  return word & (~uint64_t{0} >> (64 - 8 * count));
}

struct ByteSpan {
  const uint8_t* bytes;
  size_t size;
};

struct StringArray {
  size_t count;
  UnalignedPtr<uint32_t> offsets;
  const uint8_t* data;
  size_t dataBytes;

  // The result lies inside `data`, even if the offsets are corrupt.
  LANEPACK_INLINE ByteSpan sliceRows(size_t first, size_t end) const {
    const size_t to = minOf<size_t>(offsets[end], dataBytes), from = minOf<size_t>(offsets[first], to);
    return {data + from, to - from};
  }

  LANEPACK_INLINE ByteSpan operator[](size_t row) const { return sliceRows(row, row + 1); }

  // Up to 8 bytes of a row from `byteOffset`, padded with zeros.
  LANEPACK_INLINE uint64_t loadWord(ByteSpan text, size_t byteOffset) const {
    if (byteOffset >= text.size) return 0;
    const size_t size = minOf<size_t>(text.size - byteOffset, 8);
    if (size_t(text.bytes - data) + byteOffset + 8 <= dataBytes)
      return truncateToBytes(loadUnaligned<uint64_t>(text.bytes + byteOffset), size);
    uint64_t padded = 0;
    for (size_t i = 0; i < size; i++) padded |= uint64_t{text.bytes[byteOffset + i]} << 8 * i;
    return padded;
  }

  // Copies a row to `out`, whose `capacity` is at least the row's size. Short rows take one fixed-size move.
  LANEPACK_INLINE void copyRow(ByteSpan text, uint8_t* out, size_t capacity) const {
    if (text.size <= kShortBytes && capacity >= kShortBytes && size_t(text.bytes - data) + kShortBytes <= dataBytes) {
      moveShort(out, text.bytes);
    } else {
      memmove(out, text.bytes, text.size);
    }
  }
};

// Turns `count` lengths, which follow one free slot, into offsets from `first`. Returns the last, before it wraps.
uint64_t convertLengthsToOffsets(UnalignedPtr<uint32_t> slots, size_t count, uint64_t first) {
  slots.set(0, uint32_t(first));
  for (size_t i = 1; i <= count; i++) slots.set(i, uint32_t(first += slots[i]));
  return first;
}

void convertOffsetsToLengths(UnalignedPtr<uint32_t> offsets, size_t count, UnalignedPtr<uint32_t> lengths) {
  forEachVector<uint32_t>(
      count, [&](size_t i, auto lanes) { lengths.store(i, offsets.load<lanes>(i + 1) - offsets.load<lanes>(i)); });
}

constexpr size_t kBoundBytes = 16;

// Writes the minimum and the maximum of the rows' first kBoundBytes, each padded with zeros.
void findStringBounds(const StringArray strings, uint8_t* out) {
  struct Key {
    uint64_t high, low;
  } min{~uint64_t{0}, ~uint64_t{0}}, max{0, 0};
  for (size_t row = 0; row < strings.count; row++) {
    const ByteSpan text = strings[row];
    const uint64_t high = std::byteswap(strings.loadWord(text, 0));
    if (high > min.high && high < max.high) continue;
    const uint64_t low = std::byteswap(strings.loadWord(text, 8));
    if (high < min.high || (high == min.high && low < min.low)) min = {high, low};
    if (high > max.high || (high == max.high && low > max.low)) max = {high, low};
  }
  const uint64_t words[] = {min.high, min.low, max.high, max.low};
  for (size_t i = 0; i < 4; i++) storeUnaligned(out + 8 * i, std::byteswap(words[i]));
}

// An integer hash that is the same on every platform.
LANEPACK_INLINE uint64_t hashInteger(uint64_t value) {
  value *= 0x9E3779B97F4A7C15;
  return (value ^ value >> 32) * 0xD6E8FEB86659FD93;
}

}  // namespace
