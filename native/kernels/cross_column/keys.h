// Numbers the distinct values of a column, and groups its rows by those numbers, which are called keys.
#pragma once

namespace {

// A key and a row index each fit 16 bits.
constexpr size_t kMaxKeyedRows = 65536;

constexpr size_t getKeySlotCount(size_t count) { return size_t{2} << std::bit_width(count - 1); }

// Numbers values in order of first appearance. A slot holds a key, or all ones if it is free.
template <typename UInt>
struct KeyAssigner {
  const UnalignedPtr<UInt> values;
  const size_t count;
  const UnalignedPtr<uint32_t> slots;
  const UnalignedPtr<UInt> distinct;
  const UnalignedPtr<uint16_t> keys;
  size_t row = 0, keyCount = 0;

  // Continues for as long as the values lie near the first one, and so can index the slots.
  LANEPACK_INLINE void assignDirectly(size_t slotCount) {
    const UInt base = UInt(values[0] - slotCount / 2);
    memset(slots.bytes, 0xFF, slotCount * sizeof(uint32_t));
    for (; row < count; row++) {
      const UInt value = values[row];
      const size_t slot = UInt(value - base);
      if (slot >= slotCount) return;
      assign(slot, slots[slot], value);
    }
  }

  // Continues until there are `maxKeyCount` keys. `slotCount` is a power of 2.
  LANEPACK_INLINE void assignByHash(size_t slotCount, size_t maxKeyCount, uint64_t multiplier) {
    const unsigned shift = 64 - std::countr_zero(slotCount);
    const auto findSlot = [&](UInt value, size_t& key) {
      const uint64_t product = value * multiplier;
      size_t slot = (product ^ product >> 32) * 0xD6E8FEB86659FD93 >> shift;
      key = slots[slot];
      // The probe count is bounded, because another thread could fill the table.
      for (size_t probe = 0; key < keyCount && distinct[key] != value && probe < slotCount; probe++)
        key = slots[slot = (slot + 1) & (slotCount - 1)];
      return slot;
    };
    memset(slots.bytes, 0xFF, slotCount * sizeof(uint32_t));
    for (size_t key = 0, found; key < keyCount; key++) slots.set(findSlot(distinct[key], found), uint32_t(key));
    for (size_t key; row < count && keyCount < maxKeyCount; row++) {
      const UInt value = values[row];
      const size_t slot = findSlot(value, key);
      assign(slot, key, value);
    }
  }

 private:
  LANEPACK_INLINE void assign(size_t slot, size_t key, UInt value) {
    if (key >= keyCount) [[unlikely]] {
      key = keyCount++;
      slots.set(slot, uint32_t(key));
      distinct.set(key, value);
    }
    keys.set(row, uint16_t(key));
  }
};

// Writes each row's key, in order of first appearance, and each key's value. Returns the number of keys, which like
// the keys does not depend on `seed`. `count` is at least 1, and `slots` has getKeySlotCount(count) elements.
template <typename UInt>
size_t assignKeys(UnalignedPtr<UInt> values, size_t count, uint32_t seed, UnalignedPtr<uint32_t> slots,
                  UnalignedPtr<UInt> distinct, UnalignedPtr<uint16_t> keys) {
  // A small table stays in the cache, and a sparse one has few collisions.
  constexpr size_t kMaxDirectSlots = 65536, kMinHashedSlots = 8192, kMinSlotsPerKey = 8;
  const size_t maxSlotCount = getKeySlotCount(count);
  KeyAssigner<UInt> assigner{values, count, slots, distinct, keys};
  assigner.assignDirectly(minOf(maxSlotCount, sizeof(UInt) == 1 ? 256 : kMaxDirectSlots));
  for (size_t slotCount = kMinHashedSlots; assigner.row < count; slotCount *= 4) {
    const size_t maxKeyCount = slotCount < maxSlotCount ? slotCount / kMinSlotsPerKey : count;
    if (assigner.keyCount < maxKeyCount)
      assigner.assignByHash(minOf(slotCount, maxSlotCount), maxKeyCount, 0x9E3779B97F4A7C15 * (2 * uint64_t{seed} + 1));
  }
  return assigner.keyCount;
}

// A stable counting sort: the rows of key k are rows[ends[k - 1], ends[k]). Returns false for a key out of range.
bool groupRows(UnalignedPtr<uint16_t> keys, size_t count, size_t keyCount, UnalignedPtr<uint32_t> ends,
               UnalignedPtr<uint16_t> rows) {
  memset(ends.bytes, 0, keyCount * sizeof(uint32_t));
  for (size_t row = 0; row < count; row++) {
    const size_t key = keys[row];
    if (key >= keyCount) return false;
    ends.set(key, ends[key] + 1);
  }
  for (uint32_t key = 0, start = 0; key < keyCount; key++) {
    const uint32_t size = ends[key];
    ends.set(key, start);
    start += size;
  }
  for (size_t row = 0; row < count; row++) {
    const size_t key = keys[row], index = key < keyCount ? ends[key] : count;
    if (index >= count) return false;
    rows.set(index, uint16_t(row));
    ends.set(key, uint32_t(index + 1));
  }
  return true;
}

// Gives the next value to each row whose bit is set, and all ones to the others. `valueCount` is at least 1.
template <typename UInt>
void expandPresent(UnalignedPtr<uint8_t> bitmap, size_t count, UnalignedPtr<UInt> values, size_t valueCount,
                   UnalignedPtr<UInt> out) {
  for (size_t row = 0, next = 0; row < count; row++) {
    const uint64_t bit = bitmap[row / 8] >> row % 8 & 1;
    out.set(row, UInt(values[minOf(next, valueCount - 1)] | (bit - 1)));
    next += bit;
  }
}

}  // namespace
