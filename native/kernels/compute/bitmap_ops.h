// Operations on the bitmaps that comparisons produce. Bits past the last row are unspecified.
#pragma once

#include "kernels/bitmaps.h"

namespace {

// The inverse of loadAlignedBits. It writes no byte past the one that holds the last row.
LANEPACK_INLINE void storeAlignedBits(UnalignedPtr<uint8_t> bitmap, size_t first, size_t count, uint64_t bits) {
  if (first + 64 <= count) return UnalignedPtr<uint64_t>{bitmap.bytes}.set(first / 64, bits);
  for (size_t bit = first; bit < count; bit += 8) bitmap.set(bit / 8, uint8_t(bits >> (bit - first)));
}

// The 64 bits from any position, with zeros from `count` on.
LANEPACK_INLINE uint64_t loadUnalignedBits(UnalignedPtr<uint8_t> bitmap, size_t position, size_t count) {
  if (position >= count) return 0;
  const size_t skip = position % 64, first = position - skip;
  const uint64_t next = first + 64 < count ? loadAlignedBits(bitmap, first + 64, count) : 0;
  return loadAlignedBits(bitmap, first, count) >> skip | next << 1 << (63 - skip);
}

// Writes bits [start, end) of a bitmap in order, and keeps those before them. Bits past `end` are dropped.
class BitWriter {
 public:
  BitWriter(UnalignedPtr<uint8_t> bitmap, size_t start, size_t end)
      : bitmap(bitmap),
        end(end),
        first(start - start % 64),
        pendingCount(start % 64),
        pendingBits(loadAlignedBits(bitmap, first, start)) {}

  // Bits above the low `count` must be clear.
  LANEPACK_INLINE void append(uint64_t bits, unsigned count) {
    pendingBits |= bits << pendingCount;
    if (pendingCount + count >= 64) {
      flush();
      first += 64;
      pendingBits = bits >> 1 >> (63 - pendingCount);
    }
    pendingCount = (pendingCount + count) % 64;
  }

  void flush() { storeAlignedBits(bitmap, first, end, pendingBits); }

 private:
  const UnalignedPtr<uint8_t> bitmap;
  const size_t end;
  size_t first;
  unsigned pendingCount;
  uint64_t pendingBits;
};

void copyBitRange(UnalignedPtr<uint8_t> from, size_t start, size_t end, UnalignedPtr<uint8_t> to, size_t position) {
  BitWriter writer(to, position, position + end - start);
  for (size_t bit = start; bit < end; bit += 64) {
    writer.append(loadUnalignedBits(from, bit, end), unsigned(minOf<size_t>(64, end - bit)));
  }
  writer.flush();
}

enum class BitwiseOp { kAnd, kOr, kNot };

// It may work in place.
void combineBits(BitwiseOp logic, UnalignedPtr<uint8_t> a, UnalignedPtr<uint8_t> b, size_t bytes,
                 UnalignedPtr<uint8_t> out) {
  forEachVector<uint8_t>(bytes, [=](size_t i, auto lanes) {
    const auto x = a.load<lanes>(i), y = b.load<lanes>(i);
    out.store(i, logic == BitwiseOp::kAnd ? x & y : logic == BitwiseOp::kOr ? x | y : ~x);
  });
}

// These two loop over the set or the clear bits of the selector, whichever are fewer.
LANEPACK_INLINE uint64_t depositWord(uint64_t bits, uint64_t selector) {
  const uint64_t usedBits = makeLowMask<uint64_t>(std::popcount(selector));
  bits &= usedBits;
  if (bits == 0 || bits == usedBits) return bits == 0 ? 0 : selector;
  if (std::popcount(selector) > 32) {
    for (uint64_t clearBits = ~selector; clearBits != 0; clearBits &= clearBits - 1)
      bits += bits & (clearBits | -clearBits);
    return bits;
  }
  uint64_t deposited = 0;
  for (; selector != 0; selector &= selector - 1, bits >>= 1) deposited |= selector & -selector & -(bits & 1);
  return deposited;
}

LANEPACK_INLINE uint64_t extractWord(uint64_t bits, uint64_t selector) {
  const unsigned count = std::popcount(selector);
  bits &= selector;
  const bool inverted = unsigned(std::popcount(bits)) > count / 2;
  uint64_t packed = 0;
  for (uint64_t remaining = inverted ? bits ^ selector : bits; remaining != 0; remaining &= remaining - 1) {
    packed |= uint64_t{1} << std::popcount(selector & ((remaining & -remaining) - 1));
  }
  return inverted ? packed ^ makeLowMask<uint64_t>(count) : packed;
}

// Uses the CPU's instructions for those two, where it has fast ones.
class BitDepositor {
 public:
  LANEPACK_INLINE uint64_t deposit(uint64_t bits, uint64_t selector) const {
#if defined(LANEPACK_DEPOSITS_BITS)
    if (hasInstructions) return depositByInstruction(bits, selector);
#endif
    return depositWord(bits, selector);
  }

  LANEPACK_INLINE uint64_t extract(uint64_t bits, uint64_t selector) const {
#if defined(LANEPACK_DEPOSITS_BITS)
    if (hasInstructions) return extractByInstruction(bits, selector);
#endif
    return extractWord(bits, selector);
  }

#if defined(LANEPACK_DEPOSITS_BITS)
 private:
  const bool hasInstructions = lanepack::hasFastBitDeposit();
#endif
};

// The row of the nth set bit of `selector` receives the nth bit of `from`. The other rows are cleared.
void depositBits(UnalignedPtr<uint8_t> selector, size_t count, UnalignedPtr<uint8_t> from, size_t fromCount,
                 UnalignedPtr<uint8_t> out) {
  const BitDepositor depositor;
  for (size_t first = 0, position = 0; first < count; first += 64) {
    const uint64_t selection = loadAlignedBits(selector, first, count);
    storeAlignedBits(out, first, count, depositor.deposit(loadUnalignedBits(from, position, fromCount), selection));
    position += std::popcount(selection);
  }
}

// Writes consecutively the bits of `from` at the rows that `selector` sets.
void extractBits(UnalignedPtr<uint8_t> selector, size_t count, UnalignedPtr<uint8_t> from, size_t capacity,
                 UnalignedPtr<uint8_t> out) {
  BitWriter writer(out, 0, capacity);
  const BitDepositor depositor;
  for (size_t first = 0; first < count; first += 64) {
    const uint64_t selection = loadAlignedBits(selector, first, count);
    writer.append(depositor.extract(loadAlignedBits(from, first, count), selection), std::popcount(selection));
  }
  writer.flush();
}

// Writes the bit of its run for each of rows [start, end). The first run contains `start`. It marks only the run ends
// at which the bit changes, and a prefix xor fills the rows between the marks.
bool expandRunBits(UnalignedPtr<uint32_t> ends, UnalignedPtr<uint8_t> runBits, size_t runCount, size_t start,
                   size_t end, UnalignedPtr<uint8_t> out) {
  const size_t count = end - start;
  memset(out.bytes, 0, ceilDiv(count, 8));
  uint64_t last = 0;
  for (size_t first = 0; first < runCount; first += 64) {
    const uint64_t bits = loadAlignedBits(runBits, first, runCount);
    uint64_t changes =
        (bits ^ (bits << 1 | last)) & makeLowMask<uint64_t>(unsigned(minOf<size_t>(64, runCount - first)));
    for (; changes != 0; changes &= changes - 1) {
      const size_t run = first + __builtin_ctzll(changes), row = run == 0 ? 0 : ends[run - 1] - start;
      if (row >= count) return false;
      out.set(row / 8, out[row / 8] | 1 << row % 8);
    }
    last = bits >> 63;
  }
  last = 0;
  for (size_t first = 0; first < count; first += 64) {
    uint64_t bits = loadAlignedBits(out, first, count);
    for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    storeAlignedBits(out, first, count, bits ^ -last);
    last ^= bits >> 63;
  }
  return ends[runCount - 1] >= end;
}

}  // namespace
