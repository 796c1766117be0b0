// Finds the distinct strings of an array.
#pragma once

#include "kernels/text/string_array.h"

namespace {

// A hash set of rows with open addressing. It aborts when its memory is exhausted, or after too many probes, so that no
// input takes quadratic time.
class StringSet {
 public:
  struct Slot {
    // The bytes and size of a row shorter than 8 bytes, or else a hash, so that most probes never read the string.
    uint64_t key;
    uint32_t row;
    // One more than the row's code, and zero in a free slot.
    uint32_t ordinal;
  };

  // The table starts small, so that few distinct rows stay in cache. Each larger table follows the previous one in
  // `memory`.
  StringSet(const StringArray& strings, size_t rows, UnalignedPtr<Slot> memory, size_t slotCount)
      : strings(strings), slotsLeft(slotCount), probesLeft(32 * rows), maxBits(getBitWidth(2 * rows - 1)) {
    allocateSlots(memory, minOf(maxBits, kInitialBits));
  }

  // The code of a row: how many distinct rows came before its first appearance.
  LANEPACK_INLINE uint32_t add(size_t row) {
    const ByteSpan text = strings[row];
    const uint64_t key = computeKey(text);
    for (size_t i = getHomeSlot(key);; i = (i + 1) & mask) {
      const Slot slot = slots[i];
      if (slot.key == key && slot.ordinal != 0 && (text.size < 8 || isEqual(strings[slot.row], text))) {
        return slot.ordinal - 1;
      }
      if (slot.ordinal == 0) {
        slots.set(i, {key, uint32_t(row), uint32_t(++size)});
        if (4 * size > mask && bits < maxBits) grow();
        return uint32_t(size - 1);
      }
      if (--probesLeft < 0) return 0;
    }
  }

  bool isAborted() const { return probesLeft < 0; }

  size_t size = 0;

 private:
  static constexpr unsigned kInitialBits = 11;

  static bool isEqual(ByteSpan a, ByteSpan b) { return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0; }

  LANEPACK_INLINE uint64_t computeKey(ByteSpan text) const {
    if (text.size < 8) return strings.loadWord(text, 0) | uint64_t{text.size} << 56;
    const auto mix = [](uint64_t state, uint64_t word) {
      state = (state ^ word) * 0x9E3779B97F4A7C15;
      return state ^ state >> 29;
    };
    uint64_t even = text.size, odd = 0;
    size_t byteOffset = 0;
    for (; byteOffset + 16 < text.size; byteOffset += 16) {
      even = mix(even, loadUnaligned<uint64_t>(text.bytes + byteOffset));
      odd = mix(odd, loadUnaligned<uint64_t>(text.bytes + byteOffset + 8));
    }
    even = mix(even, loadUnaligned<uint64_t>(text.bytes + minOf(byteOffset, text.size - 8)));
    odd = mix(odd, loadUnaligned<uint64_t>(text.bytes + text.size - 8));
    return (hashInteger(even) + odd) | uint64_t{1} << 63;
  }

  LANEPACK_INLINE size_t getHomeSlot(uint64_t key) const { return hashInteger(key) >> (64 - bits); }

  void allocateSlots(UnalignedPtr<Slot> memory, unsigned slotBits) {
    if (slotsLeft >> slotBits == 0) {
      probesLeft = -1;
      return;
    }
    slots = memory, bits = slotBits, mask = (size_t{1} << bits) - 1, slotsLeft -= mask + 1;
    memset(slots.bytes, 0, (mask + 1) * sizeof(Slot));
  }

  void grow() {
    const UnalignedPtr<Slot> old = slots;
    const size_t oldCount = mask + 1;
    allocateSlots(old + oldCount, minOf(bits + 3, maxBits));
    for (size_t from = 0; from < oldCount && !isAborted(); from++) {
      const Slot slot = old[from];
      if (slot.ordinal == 0) continue;
      size_t i = getHomeSlot(slot.key);
      for (; slots[i].ordinal != 0; probesLeft--) i = (i + 1) & mask;
      slots.set(i, slot);
    }
  }

  const StringArray strings;
  UnalignedPtr<Slot> slots{};
  unsigned bits = 0;
  size_t mask = 0, slotsLeft;
  int64_t probesLeft;
  const unsigned maxBits;
};

// Writes each row's code and each code's first row, and returns how many codes there are.
ptrdiff_t findDistinctStrings(const StringArray strings, UnalignedPtr<StringSet::Slot> memory, size_t slots,
                              UnalignedPtr<uint32_t> codes, UnalignedPtr<uint32_t> firstRows) {
  StringSet set(strings, strings.count, memory, slots);
  for (size_t row = 0; row < strings.count && !set.isAborted(); row++) {
    firstRows.set(set.size, uint32_t(row));
    codes.set(row, set.add(row));
  }
  return set.isAborted() ? kFailure : ptrdiff_t(set.size);
}

// Counts up to `maxDuplicates` duplicates among `pairCount` pairs of adjacent rows, one pair at a random position in
// each stride. Adjacent rows reveal runs, and random positions reveal periodic data. Empty rows cost nothing, so they
// are not counted.
size_t sampleDuplicateStrings(const StringArray& strings, size_t pairCount, size_t maxDuplicates,
                              UnalignedPtr<StringSet::Slot> memory, size_t slots) {
  StringSet set(strings, 2 * pairCount, memory, slots);
  const size_t stride = strings.count / pairCount;
  size_t added = 0;
  for (size_t i = 0; i < 2 * pairCount && added - set.size < maxDuplicates && !set.isAborted(); i++) {
    const size_t row = i / 2 * stride + uint32_t(hashInteger(i / 2) >> 32) % uint32_t(stride - 1) + i % 2;
    if (strings[row].size != 0) set.add(row), added++;
  }
  return added - set.size;
}

}  // namespace
