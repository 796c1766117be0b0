// The mapping encoding: each key has a list of values, and each row a rank in the list of its key.
#pragma once

#include "kernels/bitonic_sort.h"

namespace {

// Sorting pads the items of a key to a power of two, and to at least a vector.
constexpr size_t getItemCapacity(size_t idCount) { return 2 * idCount + 16; }

// `items` has the ids of one key, and `counters` their frequencies. Sorts them by descending frequency and then by id,
// copies them to `entryIds`, and replaces each frequency by a rank. Ids above `maxId` count as `maxId`.
LANEPACK_INLINE void rankItems(UnalignedPtr<uint32_t> items, size_t itemCount, UnalignedPtr<uint32_t> counters,
                               uint32_t maxId, UnalignedPtr<uint16_t> entryIds) {
  if (itemCount > 1) {
    for (size_t i = 0; i < itemCount; i++) items.set(i, items[i] | (65536 - counters[minOf(items[i], maxId)]) << 16);
    sortSample(items, itemCount);
  }
  for (size_t rank = 0; rank < itemCount; rank++) {
    const uint32_t id = minOf(items[rank] & 0xFFFF, maxId);
    entryIds.set(rank, uint16_t(id));
    counters.set(id, uint32_t(rank));
  }
}

// A counter for every 16-bit id, so that no id needs a bounds check, and then the ids of one key.
constexpr size_t kRankWorkspaceLength = 2 * 65536 + 1;

// Lists the `ids` of each key's rows by descending frequency, and writes each row's rank. `rows` and `ends` are from
// groupRows. Returns the number of entries, or 0 if an argument is inconsistent.
size_t rankValues(UnalignedPtr<uint16_t> rows, size_t count, UnalignedPtr<uint32_t> ends, size_t keyCount,
                  UnalignedPtr<uint16_t> ids, size_t idCount, UnalignedPtr<uint32_t> workspace,
                  UnalignedPtr<uint32_t> offsets, UnalignedPtr<uint16_t> entryIds, UnalignedPtr<uint16_t> ranks) {
  const UnalignedPtr<uint32_t> counters = workspace, items = workspace + 65536;
  memset(counters.bytes, 0, idCount * sizeof(uint32_t));
  size_t entryCount = 0;
  offsets.set(0, 0);
  for (size_t key = 0, start = 0; key < keyCount; key++) {
    const size_t end = ends[key];
    if (end < start || end > count) return 0;
    size_t itemCount = 0;
    for (size_t i = start; i < end; i++) {
      const uint32_t id = ids[minOf<size_t>(rows[i], count - 1)], frequency = counters[id];
      items.set(itemCount, id);
      itemCount += frequency == 0;
      counters.set(id, frequency + 1);
    }
    rankItems(items, itemCount, counters, 0xFFFF, entryIds + entryCount);
    entryCount += itemCount;
    for (size_t i = start; i < end; i++) {
      const size_t row = minOf<size_t>(rows[i], count - 1);
      ranks.set(row, uint16_t(counters[ids[row]]));
    }
    for (size_t i = 0; i < itemCount; i++) counters.set(uint16_t(items[i]), 0);
    offsets.set(key + 1, uint32_t(entryCount));
    start = end;
  }
  return entryCount;
}

// The result of rankValues, from a counter for every pair of a key and an id, so that the rows need not be grouped.
// `workspace` has keyCount * idCount + getItemCapacity(idCount) elements.
size_t rankValuesDensely(UnalignedPtr<uint16_t> keys, size_t count, size_t keyCount, UnalignedPtr<uint16_t> ids,
                         size_t idCount, UnalignedPtr<uint32_t> workspace, UnalignedPtr<uint32_t> offsets,
                         UnalignedPtr<uint16_t> entryIds, UnalignedPtr<uint16_t> ranks) {
  const size_t pairCount = keyCount * idCount;
  const UnalignedPtr<uint32_t> counters = workspace, items = workspace + pairCount;
  const auto getPair = [&](size_t row) { return minOf(keys[row] * idCount + ids[row], pairCount - 1); };
  memset(counters.bytes, 0, pairCount * sizeof(uint32_t));
  for (size_t row = 0; row < count; row++) {
    const size_t pair = getPair(row);
    counters.set(pair, counters[pair] + 1);
  }
  size_t entryCount = 0;
  offsets.set(0, 0);
  for (size_t key = 0; key < keyCount; key++) {
    const UnalignedPtr<uint32_t> keyCounters = counters + key * idCount;
    size_t itemCount = 0;
    for (uint32_t id = 0; id < idCount; id++) {
      items.set(itemCount, id);
      itemCount += keyCounters[id] != 0;
    }
    if (entryCount + itemCount > count) return 0;
    rankItems(items, itemCount, keyCounters, uint32_t(idCount - 1), entryIds + entryCount);
    entryCount += itemCount;
    offsets.set(key + 1, uint32_t(entryCount));
  }
  for (size_t row = 0; row < count; row++) ranks.set(row, uint16_t(counters[getPair(row)]));
  return entryCount;
}

// Returns the number of rows written, which is less than `count` if that row's key or entry is out of range.
template <typename UInt>
size_t decodeMapping(UnalignedPtr<uint16_t> keys, UnalignedPtr<uint16_t> ranks, size_t count,
                     UnalignedPtr<uint32_t> offsets, size_t keyCount, UnalignedPtr<UInt> entries, size_t entryCount,
                     UnalignedPtr<UInt> out) {
  size_t row = 0;
  forEachBatch<4>(count, [&](size_t first, auto size) {
    UInt values[size];
    for (size_t i = 0; i < size; i++) {
      const size_t key = keys[first + i], index = key < keyCount ? size_t{offsets[key]} + ranks[first + i] : entryCount;
      if (index >= entryCount) return row = first + i, false;
      values[i] = entries[index];
    }
    for (size_t i = 0; i < size; i++) out.set(first + i, values[i]);
    return row = first + size, true;
  });
  return row;
}

}  // namespace
