// Gives each distinct key an id that stays the same across calls. The caller owns the tables, and grows them. Id 0 is
// reserved for null.
#pragma once

#include "kernels/query/accumulate.h"
#include "kernels/text/string_array.h"

namespace {

// The key `base + n` has the id `1 + n`, for `n` below `width`. Doubles count as integers. Returns false if some value
// is none of those keys.
template <typename UInt>
bool assignDenseIds(UnalignedPtr<UInt> values, size_t count, bool isDouble, UInt base, uint32_t width,
                    UnalignedPtr<uint32_t> ids) {
  uint64_t outside = 0;
  if (sizeof(UInt) == 8 && isDouble) {
    // Adding this moves a small integer into the low bits of the mantissa.
    constexpr double kShift = 0x1p52;
    const double first = std::bit_cast<double>(uint64_t{base});
    for (size_t i = 0; i < count; i++) {
      const double value = UnalignedPtr<double>{values.bytes}[i], shifted = value - first + kShift;
      const int64_t offset = std::bit_cast<int64_t>(shifted) ^ std::bit_cast<int64_t>(kShift);
      outside |= uint64_t(shifted - kShift + first != value) | uint64_t(offset < 0) | uint64_t(offset >= width);
      ids.set(i, uint32_t(offset) + 1);
    }
    return outside == 0;
  }
  UInt isOutside = 0;
  for (size_t i = 0; i < count; i++) {
    const UInt offset = values[i] - base;
    isOutside |= offset > UInt(width - 1);
    ids.set(i, uint32_t(offset) + 1);
  }
  return isOutside == 0;
}

// The keys that have the ids from 1 to `width`.
template <typename UInt>
void listDenseKeys(bool isDouble, UInt base, uint32_t width, UnalignedPtr<UInt> keys) {
  const double first = std::bit_cast<double>(uint64_t{base});
  for (uint32_t n = 0; n < width; n++) keys.set(n, UInt(isDouble ? std::bit_cast<uint64_t>(first + n) : base + n));
}

void pairIds(UnalignedPtr<uint32_t> high, UnalignedPtr<uint32_t> low, size_t count, UnalignedPtr<uint64_t> words) {
  for (size_t i = 0; i < count; i++) words.set(i, uint64_t{high[i]} << 32 | low[i]);
}

LANEPACK_INLINE uint64_t foldProduct(uint64_t a, uint64_t b) {
  const Int128 product = Int128(a) * b;
  return uint64_t(product) ^ uint64_t(product >> 64);
}

// A slot has a whole word or short string, so that finding it takes one cache miss. Its id is 0 if it is free.
struct KeySlot {
  uint64_t word;
  uint32_t tag, id;
};

// What a slot must have to match a key.
struct KeyProbe {
  uint64_t hash, word;
  uint32_t tag;
};

// Open addressing. The hashes are seeded, so that keys cannot be chosen to collide; no id depends on them.
struct KeySlots {
  UnalignedPtr<KeySlot> slots;
  size_t slotCount;
  uint64_t seed;
  // The ids in use are below `size`, and the caller has memory for `capacity` keys.
  size_t size, capacity;

  LANEPACK_INLINE KeyProbe createProbe(uint64_t word, uint32_t tag) const {
    return {foldProduct(foldProduct(word ^ seed, 0x9E3779B97F4A7C15) ^ tag, 0xD6E8FEB86659FD93), word, tag};
  }

  // Writes the id of each of `count` keys. isEqual(i, probe, word) compares key `i` with a slot that has its tag, and
  // append(i, slot) stores it. prefetchKey(probe) loads what isEqual reads, so that the cache misses of a batch
  // overlap. Returns the new size, or kFailure if the memory is full.
  LANEPACK_INLINE ptrdiff_t assignIds(size_t count, auto getProbe, auto prefetchKey, auto isEqual, auto append,
                                      UnalignedPtr<uint32_t> ids) const {
    constexpr size_t kBatchSize = 128, kMaxCachedKeys = 8192;
    const size_t mask = slotCount - 1;
    size_t nextId = size;
    for (size_t first = 0; first < count; first += kBatchSize) {
      const size_t batchSize = minOf(kBatchSize, count - first);
      KeyProbe probes[kBatchSize];
      for (size_t i = 0; i < batchSize; i++) slots.prefetch((probes[i] = getProbe(first + i)).hash & mask);
      if (nextId > kMaxCachedKeys)
        for (size_t i = 0; i < batchSize; i++) prefetchKey(probes[i]);
      for (size_t i = 0; i < batchSize; i++) {
        const KeyProbe probe = probes[i];
        for (size_t index = probe.hash & mask, probeCount = 0;; index = (index + 1) & mask) {
          KeySlot slot = slots[index];
          if (slot.id == 0) [[unlikely]] {
            slot = {probe.word, probe.tag, uint32_t(nextId)};
            if (nextId++ >= capacity || !append(first + i, slot)) return kFailure;
            slots.set(index, slot);
          } else if (slot.tag != probe.tag || !isEqual(first + i, probe, slot.word)) {
            if (++probeCount > mask) return kFailure;
            continue;
          }
          ids.set(first + i, slot.id);
          break;
        }
      }
    }
    return ptrdiff_t(nextId);
  }
};

// `keys` has the word of each id.
ptrdiff_t assignWordIds(UnalignedPtr<uint64_t> words, size_t count, const KeySlots table, UnalignedPtr<uint64_t> keys,
                        UnalignedPtr<uint32_t> ids) {
  return table.assignIds(
      count, [&](size_t i) { return table.createProbe(words[i], 0); }, [](const KeyProbe&) {},
      [](size_t, const KeyProbe& probe, uint64_t word) { return word == probe.word; },
      [&](size_t, KeySlot& slot) { return keys.set(slot.id, slot.word), true; }, ids);
}

// The word and the tag of a short string have its bytes, and then its size. For a longer one, the tag has
// kLongStringFlag and its size, and the word has 32 bits of its hash above its offset in the data of the keys.
constexpr size_t kMaxShortStringBytes = 11;
constexpr uint32_t kLongStringFlag = 1u << 31;

LANEPACK_INLINE KeyProbe createStringProbe(const StringArray& strings, ByteSpan text, const KeySlots& table) {
  if (text.size <= kMaxShortStringBytes) {
    if (size_t(text.bytes - strings.data) + 16 > strings.dataBytes) [[unlikely]]
      return table.createProbe(strings.loadWord(text, 0), uint32_t(strings.loadWord(text, 8) | text.size << 24));
    // A branch on the size would be mispredicted.
    static constexpr uint8_t kMasks[24] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t* const mask = kMasks + kMaxShortStringBytes - text.size;
    const uint32_t lastBytes = loadUnaligned<uint32_t>(text.bytes + 8) & loadUnaligned<uint32_t>(mask + 8);
    return table.createProbe(loadUnaligned<uint64_t>(text.bytes) & loadUnaligned<uint64_t>(mask),
                             lastBytes | uint32_t(text.size << 24));
  }
  uint64_t hash = table.seed * 0x9E3779B97F4A7C15 + text.size;
  const auto addWords = [&](size_t first, size_t second) {
    hash = foldProduct(loadUnaligned<uint64_t>(text.bytes + first) ^ table.seed,
                       loadUnaligned<uint64_t>(text.bytes + second) ^ hash);
  };
  for (size_t byteOffset = 0; byteOffset + 16 < text.size; byteOffset += 16) addWords(byteOffset, byteOffset + 8);
  addWords(text.size - minOf<size_t>(text.size, 16), text.size - 8);
  hash = foldProduct(hash, 0xD6E8FEB86659FD93);
  return {hash, hash >> 32 << 32, kLongStringFlag | uint32_t(text.size)};
}

// `keys` has the string of each id, and a row for each that the table has the capacity for.
ptrdiff_t assignStringIds(const StringArray strings, const KeySlots table, const StringArray keys,
                          UnalignedPtr<uint32_t> ids) {
  const auto prefetchKey = [&](const KeyProbe& probe) {
    if (probe.tag < kLongStringFlag) return;
    // Most keys are in their first slot or in the next.
    const size_t mask = table.slotCount - 1;
    const uint64_t first = table.slots[probe.hash & mask].word, next = table.slots[(probe.hash + 1) & mask].word;
    const size_t start = uint32_t(selectBranchless((first ^ probe.word) >> 32 == 0, uint32_t(first), uint32_t(next)));
    __builtin_prefetch(keys.data + minOf(start, keys.dataBytes));
    __builtin_prefetch(keys.data + minOf<uint64_t>(uint64_t{start} + (probe.tag - kLongStringFlag), keys.dataBytes));
  };
  const auto isEqual = [&](size_t i, const KeyProbe& probe, uint64_t word) {
    if (probe.tag < kLongStringFlag) return word == probe.word;
    const ByteSpan text = strings[i];
    const uint64_t start = word ^ probe.word;
    if (text.size < 8 || start > keys.dataBytes || text.size > keys.dataBytes - start) return false;
    const auto compareWords = [&](size_t byteOffset) {
      return loadUnaligned<uint64_t>(text.bytes + byteOffset) ^ loadUnaligned<uint64_t>(keys.data + start + byteOffset);
    };
    uint64_t differences = compareWords(0) | compareWords(text.size - 8);
    for (size_t byteOffset = 8; byteOffset + 8 < text.size && differences == 0; byteOffset += 8)
      differences = compareWords(byteOffset);
    return differences == 0;
  };
  const auto append = [&](size_t i, KeySlot& slot) {
    const ByteSpan text = strings[i];
    const size_t start = keys.offsets[slot.id];
    if (uint64_t{start} + text.size > keys.dataBytes) return false;
    memmove(const_cast<uint8_t*>(keys.data) + start, text.bytes, text.size);
    keys.offsets.set(slot.id + 1, uint32_t(start + text.size));
    if (slot.tag >= kLongStringFlag) slot.word |= start;
    return true;
  };
  return table.assignIds(
      strings.count, [&](size_t i) { return createStringProbe(strings, strings[i], table); }, prefetchKey, isEqual,
      append, ids);
}

}  // namespace
