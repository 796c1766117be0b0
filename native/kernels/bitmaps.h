// Bitmaps, least significant bit first, and the values in the null slots of a validity bitmap.
#pragma once

#include "kernels/masks.h"

namespace {

// The 64 bits from `first`, a multiple of 64, with zeros from `count` on.
LANEPACK_INLINE uint64_t loadAlignedBits(UnalignedPtr<uint8_t> bitmap, size_t first, size_t count) {
  if (first + 64 <= count) return UnalignedPtr<uint64_t>{bitmap.bytes}[first / 64];
  uint64_t bits = 0;
  for (size_t bit = first; bit < count; bit += 8) bits |= uint64_t(bitmap[bit / 8]) << (bit - first);
  return bits & makeLowMask<uint64_t>(unsigned(count - first));
}

size_t countSetBits(UnalignedPtr<uint8_t> bitmap, size_t count) {
  size_t total = 0;
  const size_t wordCount = count / 64;
  LANEPACK_UNROLL(4)
  for (size_t i = 0; i < wordCount; i++) total += std::popcount(UnalignedPtr<uint64_t>{bitmap.bytes}[i]);
  return total + std::popcount(loadAlignedBits(bitmap, wordCount * 64, count));
}

// Copies `count` bits from bit `skip`, below 8, and clears the rest of the last byte. It may work in place.
void copyBits(UnalignedPtr<uint8_t> from, unsigned skip, size_t count, UnalignedPtr<uint8_t> to) {
  if (count == 0) return;
  const size_t last = (count - 1) / 8;
  forEachVector<uint8_t>(last, [=](size_t i, auto lanes) {
    const auto low = from.load<lanes>(i);
    to.store(i, skip == 0 ? low : shiftRight(low, skip) | shiftLeft(from.load<lanes>(i + 1), 8 - skip));
  });
  const unsigned tail = from[last] | from[(skip + count - 1) / 8] << 8;
  to.set(last, uint8_t(tail >> skip) & makeLowMask<uint8_t>(unsigned(count - 8 * last)));
}

// The first set bit in [first, end), or `end`.
size_t findNextSetBit(UnalignedPtr<uint8_t> bitmap, size_t first, size_t end) {
  for (; first < end; first += 64) {
    if (const uint64_t bits = loadAlignedBits(bitmap, first, end)) return first + __builtin_ctzll(bits);
  }
  return end;
}

// Copies up to 64 values, replacing each null by the last valid value, or `previousValue` if there is none. Returns the
// last output.
template <typename UInt>
LANEPACK_INLINE UInt fillRowByRow(UnalignedPtr<UInt> values, uint64_t valid, size_t rows, UInt previousValue,
                                  UnalignedPtr<UInt> out) {
  for (size_t i = 0; i < rows; i++) out.set(i, previousValue = valid >> i & 1 ? values[i] : previousValue);
  return previousValue;
}

// The same for exactly 64 values. It also reads values[-1].
template <typename UInt>
LANEPACK_INLINE UInt fillByVectors(UnalignedPtr<UInt> values, uint64_t valid, UInt previousValue,
                                   UnalignedPtr<UInt> out) {
  if (valid == 0) {
    for (size_t i = 0; i < 64; i += kLanes<UInt>) out.store(i, splat(previousValue));
    return previousValue;
  }
  const size_t firstValid = __builtin_ctzll(valid);
  // The output for row i. It is branchless, because a branch would be mispredicted.
  const auto getFillValue = [=](size_t i) {
    const UInt last = values[63 - __builtin_clzll((valid & ~uint64_t{0} >> (63 - i)) | 1)];
    return UInt(last ^ ((last ^ previousValue) & -UInt(i < firstValid)));
  };
  // Shifting by one row fills every null that follows a valid value. The first two other nulls are fixed
  // unconditionally.
  const uint64_t otherNulls = ~valid & ~(valid << 1), laterNulls = otherNulls & (otherNulls - 1);
  const size_t first = __builtin_ctzll(otherNulls | uint64_t{1} << 63),
               second = __builtin_ctzll(laterNulls | uint64_t{1} << 63);
  const UInt firstValue = getFillValue(first), secondValue = getFillValue(second), last = getFillValue(63);
  const UnalignedPtr<UInt> previous{values.bytes - sizeof(UInt)};
  LANEPACK_UNROLL(16)
  for (size_t i = 0; i < 64; i += kLanes<UInt>) {
    if (i * sizeof(UInt) % 64 == 0) values.prefetch(i + 2048 / sizeof(UInt));
    out.store(i, expandBitsToMask<UInt>(valid, i) ? values.load(i) : previous.load(i));
  }
  out.set(first, firstValue);
  out.set(second, secondValue);
  forEachSetBit(laterNulls & (laterNulls - 1), [=](size_t i) { out.set(i, getFillValue(i)); });
  return last;
}

// Copies the values, replacing each null by the previous value, or at the start of a block by the block's first valid
// value. That discards the contents of null slots, and neither increases a bit width nor ends a run.
template <typename UInt>
void forwardFillNulls(UnalignedPtr<UInt> values, UnalignedPtr<uint8_t> validity, size_t count, UnalignedPtr<UInt> out) {
  const size_t firstValid = findNextSetBit(validity, 0, count);
  UInt previousValue = firstValid < count ? values[firstValid] : 0;
  uint64_t next = loadAlignedBits(validity, 0, count);
  for (size_t first = 0; first < count; first += 64) {
    if (first % kBlockSize == 0) {
      const size_t end = minOf(count, first + kBlockSize), row = findNextSetBit(validity, first, end);
      if (row < end) previousValue = values[row];
    }
    const uint64_t valid = next;
    if (first + 64 < count) next = loadAlignedBits(validity, first + 64, count);
    previousValue =
        first > 0 && first + 64 <= count
            ? fillByVectors(values + first, valid, previousValue, out + first)
            : fillRowByRow(values + first, valid, minOf<size_t>(64, count - first), previousValue, out + first);
  }
}

template <typename UInt>
void fillNullsWithValue(UInt fill, UnalignedPtr<uint8_t> validity, size_t count, UnalignedPtr<UInt> values) {
  for (size_t first = 0; first < count; first += 64) {
    const uint64_t valid = loadAlignedBits(validity, first, count);
    if (valid == ~uint64_t{0}) continue;
    const size_t rows = minOf<size_t>(64, count - first);
    size_t i = 0;
    for (; i + kLanes<UInt> <= rows; i += kLanes<UInt>) {
      values.store(first + i, expandBitsToMask<UInt>(valid >> i) ? values.load(first + i) : splat(fill));
    }
    for (; i < rows; i++) values.set(first + i, valid >> i & 1 ? values[first + i] : fill);
  }
}

}  // namespace
