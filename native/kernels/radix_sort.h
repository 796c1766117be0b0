// A stable sort of indices by unsigned keys.
#pragma once

namespace {

// With 16-bit indices.
constexpr size_t kMaxSortedCount = 32768;

// An item has an Index in its low bits. While it is sorted, it has up to three digits of its key above them.
template <typename Index, typename GetKey>
class RadixSorter {
 public:
  explicit RadixSorter(GetKey getKey) : getKey(getKey) {}

  // `spare` has `count` elements.
  void sortItems(UnalignedPtr<uint64_t> items, UnalignedPtr<uint64_t> spare, size_t count,
                 unsigned keyWidth = 64) const {
    if (count <= kMaxInsertedCount) return sortByInsertion(items, count);
    uint64_t varyingBits = 0;
    for (size_t i = 0; i < count; i++) varyingBits |= getItemKey(items[i]) ^ getItemKey(items[0]);
    const unsigned width = minOf(keyWidth, getBitWidth(varyingBits));
    if (width == 0) return;
    const unsigned maxDigitWidth = minOf(kMaxDigitWidth, getBitWidth(count) + 1);
    const unsigned digitCount = unsigned(minOf<size_t>(3, ceilDiv(width, maxDigitWidth)));
    const unsigned digitWidth = unsigned(minOf<size_t>(maxDigitWidth, ceilDiv(width, digitCount)));
    const unsigned restWidth = width - minOf(width, minOf(digitCount * digitWidth, 64 - kIndexBits));
    for (size_t i = 0; i < count; i++) {
      const uint64_t item = items[i];
      items.set(i, (getItemKey(item) & makeLowMask<uint64_t>(width)) >> restWidth << kIndexBits | Index(item));
    }
    sortByDigits(items, spare, count, digitWidth, digitCount);
    for (size_t first = 0, end = 1; restWidth > 0 && first < count; first = end++) {
      while (end < count && items[end] >> kIndexBits == items[first] >> kIndexBits) end++;
      if (end - first > 1) sortItems(items + first, spare, end - first, restWidth);
    }
  }

 private:
  static constexpr size_t kMaxInsertedCount = 16;
  static constexpr unsigned kMaxDigitWidth = 11, kIndexBits = kBits<Index>;

  LANEPACK_INLINE uint64_t getItemKey(uint64_t item) const { return getKey(Index(item)); }

  void sortByInsertion(UnalignedPtr<uint64_t> items, size_t count) const {
    for (size_t i = 1; i < count; i++) {
      const uint64_t item = items[i], key = getItemKey(item);
      size_t to = i;
      for (; to > 0 && getItemKey(items[to - 1]) > key; to--) items.set(to, items[to - 1]);
      items.set(to, item);
    }
  }

  // Not inlined, so that its tables are not on the stack at each level of the recursion.
  [[gnu::noinline]] static void sortByDigits(UnalignedPtr<uint64_t> items, UnalignedPtr<uint64_t> spare, size_t count,
                                             unsigned digitWidth, unsigned digitCount) {
    const auto getDigit = [=](uint64_t item, unsigned digit) {
      return item >> (kIndexBits + digit * digitWidth) & makeLowMask<uint64_t>(digitWidth);
    };
    Index starts[3][1 << kMaxDigitWidth];
    for (auto& digitStarts : starts) memset(digitStarts, 0, sizeof(Index) << digitWidth);
    for (size_t i = 0; i < count; i++) {
      const uint64_t item = items[i];
      LANEPACK_UNROLL(3)
      for (unsigned digit = 0; digit < 3; digit++) {
        if (digit < digitCount) starts[digit][getDigit(item, digit)]++;
      }
    }
    for (unsigned digit = 0; digit < digitCount; digit++) {
      Index total = 0;
      for (size_t value = 0; value < size_t{1} << digitWidth; value++) {
        const Index size = starts[digit][value];
        starts[digit][value] = total;
        total += size;
      }
      const UnalignedPtr<uint64_t> from = digit % 2 ? spare : items, to = digit % 2 ? items : spare;
      for (size_t i = 0; i < count; i++) {
        const uint64_t item = from[i];
        to.set(minOf<size_t>(starts[digit][getDigit(item, digit)]++, count - 1), item);
      }
    }
    if (digitCount % 2) memcpy(items.bytes, spare.bytes, count * sizeof(uint64_t));
  }

  const GetKey getKey;
};

// Sorts `items`, whose low bits are indices below `keyCount`, by getKey(index). `spare` has `count` elements.
template <typename Index, typename GetKey>
LANEPACK_INLINE void sortIndices(UnalignedPtr<uint64_t> items, UnalignedPtr<uint64_t> spare, size_t count,
                                 size_t keyCount, GetKey getKey) {
  const auto getClampedKey = [=](Index index) -> uint64_t { return getKey(minOf<size_t>(index, keyCount - 1)); };
  RadixSorter<Index, decltype(getClampedKey)>(getClampedKey).sortItems(items, spare, count);
}

// Calls visit(rank, index) for each index below `count`, in the order of getKey(index). `workspace` has 2 * count
// elements.
template <typename GetKey, typename Visit>
LANEPACK_INLINE void forEachInOrder(size_t count, UnalignedPtr<uint64_t> workspace, GetKey getKey, Visit visit) {
  for (size_t i = 0; i < count; i++) workspace.set(i, i);
  sortIndices<uint16_t>(workspace, workspace + count, count, count, getKey);
  for (size_t rank = 0; rank < count; rank++) visit(rank, minOf<size_t>(uint16_t(workspace[rank]), count - 1));
}

}  // namespace
