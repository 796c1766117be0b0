// Sorted dictionaries of fixed-width values, with 16-bit codes.
#pragma once

#include "kernels/frequencies.h"
#include "kernels/take.h"
#include "kernels/sampling.h"
#include "kernels/statistics.h"

namespace {

constexpr size_t kMaxEntries = kMaxSortedCount;
constexpr size_t kTableSlots = 65536;

// Assigns a code to each distinct value. A slot holds a code plus one.
template <typename UInt>
class Interner {
 public:
  static constexpr size_t kBatchSize = 1024;

  // `slots` has min(kTableSlots, 8 * capacity) elements, and `entries` has capacity + kBatchSize.
  Interner(UnalignedPtr<uint16_t> slots, UnalignedPtr<UInt> entries, size_t capacity)
      : slots(slots),
        entries(entries),
        capacity(capacity),
        slotBits(getBitWidth(minOf(kTableSlots, 8 * capacity)) - 1) {
    memset(slots.bytes, 0, sizeof(uint16_t) << slotBits);
  }

  // Returns false when the entries are full, or when there are too many collisions for linear time.
  bool internAll(UnalignedPtr<UInt> values, size_t count, UnalignedPtr<uint16_t> codes) {
    size_t probesLeft = 9 * (count + capacity);
    for (size_t first = 0; first < count; first += kBatchSize) {
      uint16_t pending[kBatchSize + 8];
      size_t pendingCount = findKnown(values + first, minOf(kBatchSize, count - first), codes + first, pending);
      for (size_t distance = 0; pendingCount > 0; distance++) {
        if (pendingCount > probesLeft) return false;
        probesLeft -= pendingCount;
        pendingCount = probe(values + first, pendingCount, distance, codes + first, pending);
      }
      if (size > capacity) return false;
    }
    return true;
  }

  size_t size = 0;

 private:
  // The first slot of each value of a vector. Its hash has 32 bits, which every instruction set can multiply.
  template <typename Vector>
  static LANEPACK_INLINE auto getFirstSlots(Vector values, unsigned slotBits) {
    auto hashes = convert<uint32_t>(values) * 0x9E3779B1;
    if constexpr (sizeof(UInt) == 8) hashes += convert<uint32_t>(values >> 32) * 0x85EBCA6B;
    return hashes >> (32 - slotBits);
  }

  static LANEPACK_INLINE size_t getSlot(UInt value, size_t distance, unsigned slotBits) {
    if (distance == 0) return getFirstSlots(Vec<UInt, 1>{value}, slotBits)[0];
    // Without the distance, 0 would probe the same slot every time.
    const uint64_t folded = (uint64_t(value) ^ uint64_t(value) >> 32) + distance;
    return folded * (0x9E3779B97F4A7C15 + distance * 0xC2B2AE3D27D4EB4E) >> (64 - slotBits);
  }

  // Writes the code of each row whose value is in its first slot, and lists the other rows. Separate passes are faster
  // than one, in which each load would depend on the one before.
  size_t findKnown(UnalignedPtr<UInt> values, size_t count, UnalignedPtr<uint16_t> out, uint16_t* pending) const {
    if (size == 0) {
      for (size_t row = 0; row < count; row++) pending[row] = uint16_t(row);
      return count;
    }
    StackBuffer<uint16_t, kBatchSize> codeBuffer;
    StackBuffer<UInt, kBatchSize> found;
    const UnalignedPtr<uint16_t> codes = codeBuffer.data();
    forEachVector<std::conditional_t<sizeof(UInt) == 8, UInt, uint32_t>>(
        count, [=, bits = slotBits](size_t i, auto lanes) {
          codes.store(i, convert<uint16_t>(getFirstSlots(values.template load<lanes>(i), bits)));
        });
    takeUnchecked(slots, codes, count, codes);
    forEachVector<uint16_t>(count, [=, lastCode = uint16_t(size - 1)](size_t i, auto lanes) {
      const auto checked = minOf(codes.load<lanes>(i) - 1, splat<uint16_t, lanes>(lastCode));
      codes.store(i, checked), out.store(i, checked);
    });
    takeUnchecked(entries, codes, count, found.data());
    return emitMatches<UInt>(
        count, 0, count,
        [&](size_t i, auto lanes) { return found.data().template load<lanes>(i) != values.template load<lanes>(i); },
        [=](size_t index, size_t row) { pending[index] = uint16_t(row); });
  }

  // Tries one slot for each pending row, and keeps the rows whose slot has another value. Whether a value is new, or
  // collides, cannot be predicted, so there is no branch on that.
  size_t probe(UnalignedPtr<UInt> values, size_t count, size_t distance, UnalignedPtr<uint16_t> codes,
               uint16_t* pending) {
    const UnalignedPtr<uint16_t> slots = this->slots;
    const UnalignedPtr<UInt> entries = this->entries;
    const unsigned slotBits = this->slotBits;
    // Each row adds an entry at most once, unless the workspace changes.
    const size_t maxSize = capacity + kBatchSize - 1;
    size_t collidedCount = 0, entryCount = size;
    for (size_t i = 0; i < count; i++) {
      const size_t row = pending[i];
      const UInt value = values[row];
      const size_t slot = getSlot(value, distance, slotBits);
      size_t code = size_t(slots[slot]) - 1;
      const bool isNew = code >= entryCount;
      code = minOf(code, entryCount);
      entries.set(entryCount, value);
      slots.set(slot, uint16_t(code + 1));
      entryCount = minOf(maxSize, entryCount + isNew);
      codes.set(row, uint16_t(code));
    }
    // In the loop above, each of these loads would wait for the store before it.
    for (size_t i = 0; i < count; i++) {
      const size_t row = pending[i];
      pending[collidedCount] = uint16_t(row);
      collidedCount += entries[minOf<size_t>(codes[row], maxSize)] != values[row];
    }
    size = entryCount;
    return collidedCount;
  }

  const UnalignedPtr<uint16_t> slots;
  const UnalignedPtr<UInt> entries;
  const size_t capacity;
  const unsigned slotBits;
};

constexpr size_t kMaxDistinctSample = 1024;

// Estimates the distinct count from the numbers of values that occur once and twice in a sample (Chao's estimator).
// With `measuresEntropy`, it also writes an estimate of the bits per value to `entropy`.
double estimateDistinctInSample(UnalignedPtr<uint64_t> sample, size_t count, size_t sampleSize, bool measuresEntropy,
                                UnalignedPtr<double> entropy) {
  StackBuffer<uint16_t, 8 * kMaxDistinctSample> slots;
  StackBuffer<uint64_t, kMaxDistinctSample + Interner<uint64_t>::kBatchSize> entries;
  StackBuffer<uint16_t, kMaxDistinctSample> codes;
  uint16_t frequencies[kMaxDistinctSample];
  memset(frequencies, 0, sampleSize * sizeof frequencies[0]);
  Interner<uint64_t> interner(slots.data(), entries.data(), sampleSize);
  if (!interner.internAll(sample, sampleSize, codes.data())) return entropy.set(0, 64), double(count);
  for (size_t i = 0; i < sampleSize; i++) frequencies[codes.data()[i]]++;
  uint32_t singletons = 0, doubletons = 0;
  for (size_t code = 0; code < interner.size; code++)
    singletons += frequencies[code] == 1, doubletons += frequencies[code] == 2;
  const double unseen =
      singletons * (singletons - 1.0) / (2.0 * (doubletons + 1)) * (1 - double(sampleSize) / double(count));
  if (measuresEntropy) {
    // The sampled singletons stand for the unseen values too.
    const double unseenBits = singletons == 0 ? 0 : singletons * estimateLog2(1 + unseen / singletons);
    const double bits = sumEntropyBits(interner.size, sampleSize, [&](size_t code) { return frequencies[code]; });
    entropy.set(0, (bits + unseenBits) / double(sampleSize));
  }
  return double(interner.size) + unseen;
}

template <typename UInt>
double estimateDistinct(UnalignedPtr<UInt> values, size_t count, size_t sampleSize, bool measuresEntropy,
                        UnalignedPtr<double> entropy) {
  StackBuffer<uint64_t, kMaxDistinctSample> sample;
  const uint64_t stride = (uint64_t(count) << 16) / sampleSize;
  for (size_t i = 0; i < sampleSize; i++) {
    sample.data().set(i, values[(i * stride >> 16) + (uint16_t(i * 0x9E37) * (stride >> 16) >> 16)]);
  }
  return estimateDistinctInSample(sample.data(), count, sampleSize, measuresEntropy, entropy);
}

// Marks the `codes`, which are at most `range`, in `table`, and replaces each by its rank among the distinct ones.
// Lists those in `offsets`, and returns their number, or 0 if there are more than `capacity`.
[[gnu::noinline]] size_t rankOffsets(UnalignedPtr<uint16_t> codes, size_t count, size_t range, size_t capacity,
                                     UnalignedPtr<uint16_t> table, UnalignedPtr<uint16_t> offsets) {
  memset(table.bytes, 0, (range + 1) * sizeof(uint16_t));
  forEachBatch<16>(count, [=](size_t first, auto size) {
    uint64_t packedCodes[ceilDiv(size, 4)] = {};
    memcpy(packedCodes, (codes + first).bytes, size * sizeof(uint16_t));
    for (size_t i = 0; i < size; i++) table.set(uint16_t(packedCodes[i / 4] >> i % 4 * 16), 1);
    return true;
  });
  const size_t size = emitMatches<uint16_t>(
      range + 1, 0, capacity, [=](size_t i, auto lanes) { return table.load<lanes>(i) != 0; },
      [=](size_t code, size_t offset) { table.set(offset, uint16_t(code)), offsets.set(code, uint16_t(offset)); });
  if (size > capacity) return 0;
  takeUnchecked(table, codes, count, codes);
  return size;
}

// For integers in [min, min + range], with range below kTableSlots, which need no hash and no sort. Returns the number
// of entries, or 0 if there are more than `capacity`.
template <typename UInt>
size_t buildDenseDictionary(UnalignedPtr<UInt> values, size_t count, UInt min, size_t range, size_t capacity,
                            UnalignedPtr<uint16_t> table, UnalignedPtr<UInt> entries, UnalignedPtr<uint16_t> codes) {
  forEachVector<UInt>(
      count, [=](size_t i, auto lanes) { codes.store(i, convert<uint16_t>(values.template load<lanes>(i) - min)); });
  const UnalignedPtr<uint16_t> offsets = table + kTableSlots;
  const size_t size = rankOffsets(codes, count, range, capacity, table, offsets);
  for (size_t code = 0; code < size; code++) entries.set(code, UInt(min + offsets[code]));
  return size;
}

// A hash table, the entries in the order in which they were found, and the sort's items.
constexpr size_t getDictionaryWorkspaceBytes(size_t capacity) { return 2 * kTableSlots + 8 * (3 * capacity + 1024); }

// The same for any values.
template <typename UInt>
size_t buildHashedDictionary(UnalignedPtr<UInt> values, size_t count, NumericKind kind, size_t capacity,
                             UnalignedPtr<uint16_t> table, UnalignedPtr<UInt> entries, UnalignedPtr<uint16_t> codes) {
  const UnalignedPtr<uint64_t> items{(table + kTableSlots).bytes};
  const UnalignedPtr<UInt> unsorted{(items + 2 * capacity).bytes};
  Interner<UInt> interner(table, unsorted, capacity);
  if (!interner.internAll(values, count, codes)) return 0;
  constexpr UInt kSign = UInt(1) << (kBits<UInt> - 1);
  // These bits are inverted, so that unsigned order is that of the values.
  const UInt positiveFlip = kind == NumericKind::kUnsigned ? 0 : kSign;
  const UInt negativeFlip = kind == NumericKind::kFloat ? UInt(-1) : positiveFlip;
  forEachInOrder(
      interner.size, items,
      [=](size_t code) { return UInt(unsorted[code] ^ (unsorted[code] & kSign ? negativeFlip : positiveFlip)); },
      [=](size_t rank, size_t code) { entries.set(rank, unsorted[code]), table.set(code, uint16_t(rank)); });
  takeUnchecked(table, codes, count, codes);
  return interner.size;
}

// All values lie in [min, max]. Floats have at least 4 bytes.
template <typename UInt>
size_t buildDictionary(UnalignedPtr<UInt> values, size_t count, NumericKind kind, UInt min, UInt max, size_t capacity,
                       UnalignedPtr<uint16_t> workspace, UnalignedPtr<UInt> entries, UnalignedPtr<uint16_t> codes) {
  const UInt range = UInt(max - min);
  if constexpr (sizeof(UInt) >= 4) {
    if (kind == NumericKind::kFloat || range >= minOf(kTableSlots, 32 * count))
      return buildHashedDictionary(values, count, kind, capacity, workspace, entries, codes);
  }
  return buildDenseDictionary(values, count, min, range, capacity, workspace, entries, codes);
}

}  // namespace
