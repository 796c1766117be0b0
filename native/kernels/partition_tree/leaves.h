// The offsets in a leaf are consecutive bit fields, lowest bit first, so that any range of them can be unpacked.
#pragma once

#include "kernels/partition_tree/layout.h"

namespace {

// How far past their last byte packing may write and unpacking may read.
constexpr size_t kLeafPaddingBytes = 48;

class BitAppender {
 public:
  explicit BitAppender(UnalignedPtr<uint8_t> out) : out(out) {}

  LANEPACK_INLINE void append(uint64_t bits, unsigned width) {
    if (width > 56) appendShort(uint32_t(bits), 32), bits >>= 32, width -= 32;
    appendShort(bits, width);
  }

 private:
  LANEPACK_INLINE void appendShort(uint64_t bits, unsigned width) {
    pending |= bits << pendingWidth;
    pendingWidth += width;
    out.store(0, pending);
    out = out + pendingWidth / 8;
    pending >>= pendingWidth & 56;
    pendingWidth %= 8;
  }

  UnalignedPtr<uint8_t> out;
  uint64_t pending = 0;
  unsigned pendingWidth = 0;
};

// Overwrites `values`: the fields within each 64-bit word are first joined in place, with SIMD.
template <typename Lane>
void packLeaf(UnalignedPtr<Lane> values, size_t count, Lane base, unsigned width, UnalignedPtr<uint8_t> out) {
  constexpr size_t kPerWord = 8 / sizeof(Lane);
  const UnalignedPtr<uint64_t> words{values.bytes};
  const uint64_t bases = UINT64_MAX / makeLowMask<uint64_t>(kBits<Lane>) * base;
  forEachVector<uint64_t>(count / kPerWord, [=](size_t i, auto lanes) {
    auto fields = words.load<lanes>(i) - bases;
    if constexpr (kPerWord == 4) fields = (fields & 0x0000FFFF0000FFFF) | (fields >> 16 & 0x0000FFFF0000FFFF) << width;
    if constexpr (kPerWord >= 2) fields = (fields & 0xFFFFFFFF) | fields >> 32 << kPerWord / 2 * width;
    words.store(i, fields);
  });
  // Eight fields take `width` bytes, so the position of a pair of words does not depend on the pair before.
  const size_t pairCount = kPerWord == 4 ? count / 8 : 0;
  for (size_t pair = 0; pair < pairCount; pair++, out = out + width) {
    const uint64_t first = words[2 * pair], second = words[2 * pair + 1];
    out.store(0, first | second << 1 << (4 * width - 1));
    out.store(8, second >> (64 - 4 * width));
  }
  BitAppender appender(out);
  for (size_t i = 2 * pairCount; i < count / kPerWord; i++) appender.append(words[i], kPerWord * width);
  for (size_t i = count - count % kPerWord; i < count; i++) appender.append(Lane(values[i] - base), width);
}

// Eight fields take `width` bytes, so every group of eight has the same byte and bit positions. Each function below
// may write up to 15 extra values.
LANEPACK_INLINE void unpackFieldsInto16Bits(UnalignedPtr<uint8_t> packed, unsigned firstBit, unsigned width,
                                            size_t count, uint16_t base, UnalignedPtr<uint16_t> out) {
  using Lanes = Vec<uint16_t, 8>;
  const Lanes bits = Lanes{0, 1, 2, 3, 4, 5, 6, 7} * uint16_t(width) + uint16_t(firstBit);
  const auto byteIndices = std::bit_cast<Vec<uint8_t, 16>>((bits >> 3) * 0x0101 + 0x0100);
  // x86 cannot shift 16-bit lanes by different amounts, so a multiplication aligns the fields at bit 7.
  const auto powersOfTwo = std::bit_cast<Vec<uint8_t, 16>>(Vec<uint64_t, 2>{0x0102040810204080, 0});
  const auto multipliers =
      std::bit_cast<Lanes>(shuffleBytes(powersOfTwo, std::bit_cast<Vec<uint8_t, 16>>((bits & 7) | 0x8000)));
  using Wide = Vec<uint16_t, 8 * kShuffleGroups>;
  const auto allIndices = joinGroups([=](size_t) { return byteIndices; });
  const auto allMultipliers =
      std::bit_cast<Wide>(joinGroups([=](size_t) { return std::bit_cast<Vec<uint8_t, 16>>(multipliers); }));
  const uint16_t mask = makeLowMask<uint16_t>(width);
  LANEPACK_UNROLL(2)
  for (size_t i = 0; i < count; i += 8 * kShuffleGroups, packed = packed + kShuffleGroups * width) {
    const auto bytes = joinGroups([=](size_t group) { return packed.load<16>(group * width); });
    out.store(i, ((std::bit_cast<Wide>(shuffleBytes(bytes, allIndices)) * allMultipliers) >> 7 & mask) + base);
  }
}

template <typename Lane>
void unpackFieldsInto32Bits(UnalignedPtr<uint8_t> packed, unsigned firstBit, unsigned width, size_t count, Lane base,
                            UnalignedPtr<Lane> out) {
  using Half = Vec<uint32_t, 4>;
  const unsigned middleBit = firstBit + 4 * width;
  const Half lowBits = Half{0, 1, 2, 3} * width + firstBit, highBits = Half{0, 1, 2, 3} * width + middleBit % 8;
  const auto loadWindows = [](UnalignedPtr<uint8_t> bytes, Half bits) {
    const auto byteIndices = std::bit_cast<Vec<uint8_t, 16>>((bits >> 3) * 0x01010101 + 0x03020100);
    return std::bit_cast<Half>(shuffleBytes(bytes.load<16>(0), byteIndices));
  };
  const auto join = [](Half low, Half high) { return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7); };
  // WebAssembly cannot shift lanes by different amounts, so with narrow vectors a multiplication aligns them at bit 7.
  const auto getMultipliers = [](Half bits) { return hideValue(splat<uint32_t, 4>(128) >> (bits & 7)); };
  const auto shifts = join(lowBits, highBits) & 7,
             multipliers = join(getMultipliers(lowBits), getMultipliers(highBits));
  const uint32_t mask = makeLowMask<uint32_t>(width);
  for (size_t i = 0; i < count; i += 8, packed = packed + width) {
    const auto windows = join(loadWindows(packed, lowBits), loadWindows(packed + middleBit / 8, highBits));
    out.store(i, convert<Lane>((kVectorBytes == 16 ? windows * multipliers >> 7 : windows >> shifts) & mask) + base);
  }
}

// `firstBit` is less than 8.
template <typename Lane>
void unpackLeaf(UnalignedPtr<uint8_t> packed, unsigned firstBit, unsigned width, size_t count, Lane base,
                UnalignedPtr<Lane> out) {
  if (width == 0) {
    for (size_t i = 0; i < count; i += kLanes<Lane>) out.store(i, splat(base));
    return;
  }
  if constexpr (kShufflesBytes && sizeof(Lane) == 2) {
    if (width <= 9) return unpackFieldsInto16Bits(packed, firstBit, width, count, base, out);
  }
  if (kShufflesBytes && width <= 25) return unpackFieldsInto32Bits(packed, firstBit, width, count, base, out);
  const uint64_t mask = makeLowMask<uint64_t>(width);
  for (size_t i = 0, bit = firstBit; i < count; i++, bit += width) {
    const UnalignedPtr<uint64_t> words{(packed + bit / 8).bytes};
    uint64_t field = words[0] >> bit % 8;
    if constexpr (sizeof(Lane) == 8) field |= words[1] << 1 << (63 - bit % 8);
    out.set(i, Lane(base + (field & mask)));
  }
}

}  // namespace
