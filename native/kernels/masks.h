// Converts comparison masks to bits, counts or positions, and back.
//
// A predicate is called as predicate(i, lanes), like the step of forEachVector, and returns a comparison's result.
#pragma once

namespace {

// Bit j tells whether row `first + j` matches, for up to 64 rows.
template <typename UInt, typename Predicate>
LANEPACK_INLINE uint64_t matchBits(size_t first, size_t count, Predicate predicate) {
  uint64_t bits = 0;
  size_t j = 0;
  LANEPACK_UNROLL(16)
  for (; j + kLanes<UInt> <= count; j += kLanes<UInt>) {
    bits |= moveMask(predicate(first + j, LaneCount<kLanes<UInt>>())) << j;
  }
  for (; j < count; j++) bits |= uint64_t(predicate(first + j, LaneCount<1>())[0] & 1) << j;
  return bits;
}

template <typename Visit>
LANEPACK_INLINE void forEachSetBit(uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(size_t(__builtin_ctzll(bits)));
}

// Appends `first` plus the position of each set bit, and may write up to three more. It goes four at a time, because
// a loop that ends at the last bit is mispredicted about once a word.
LANEPACK_INLINE uint16_t* appendPositions(uint16_t* out, size_t first, uint64_t bits) {
  uint16_t* const end = out + std::popcount(bits);
  do {
    LANEPACK_UNROLL(4)
    for (int i = 0; i < 4; i++, bits &= bits - 1) *out++ = uint16_t(first + __builtin_ctzll(bits | uint64_t{1} << 63));
  } while (out < end);
  return end;
}

struct BitPositions {
  alignas(16) uint16_t byByte[256][8] = {};

  constexpr BitPositions() {
    for (unsigned byte = 0; byte < 256; byte++) {
      for (unsigned bit = 0, found = 0; bit < 8; bit++) {
        if (byte >> bit & 1) byByte[byte][found++] = uint16_t(bit);
      }
    }
  }
};

constexpr BitPositions kBitPositions;

// The same in constant time. It may write up to eight extra elements.
LANEPACK_INLINE uint16_t* appendDensePositions(uint16_t* out, size_t first, uint64_t bits) {
  auto base = splat<uint16_t, 8>(uint16_t(first));
  LANEPACK_UNROLL(8)
  for (int i = 0; i < 8; i++, bits >>= 8, base += 8) {
    Vec<uint16_t, 8> positions;
    memcpy(&positions, kBitPositions.byByte[uint8_t(bits)], sizeof positions);
    positions += base;
    memcpy(out, &positions, sizeof positions);
    out += std::popcount(uint8_t(bits));
  }
  return out;
}

// Lists the `setCount` set bits of the words. One copy serves every caller, each of which calls it once for a block.
[[gnu::noinline]] void listPositions(const uint64_t* words, size_t wordCount, size_t setCount, uint16_t* out) {
  constexpr size_t kDenseMatchesPerWord = 3;
  if (setCount >= kDenseMatchesPerWord * wordCount) {
    for (size_t i = 0; i < wordCount; i++) out = appendDensePositions(out, 64 * i, words[i]);
  } else {
    for (size_t i = 0; i < wordCount; i++) out = appendPositions(out, 64 * i, words[i]);
  }
}

// Calls emit(slot, row) for each matching row in order, with slots counting up from `nextSlot`, and returns the next
// free slot. A result above `capacity` means that it stopped early. The predicate is called once per row, up to a block
// ahead of `emit`.
template <typename UInt, typename Predicate, typename Emit>
LANEPACK_INLINE size_t emitMatches(size_t count, size_t nextSlot, size_t capacity, Predicate predicate, Emit emit) {
  uint64_t words[kBlockSize / 64];
  uint16_t positions[kBlockSize + 8];
  for (size_t block = 0; block < count; block += kBlockSize) {
    const size_t rows = minOf(kBlockSize, count - block), wordCount = ceilDiv(rows, 64);
    size_t matches = 0;
    for (size_t i = 0; i < rows / 64; i++) {
      matches += std::popcount(words[i] = matchBits<UInt>(block + 64 * i, 64, predicate));
    }
    if (rows % 64 > 0) {
      matches += std::popcount(words[rows / 64] = matchBits<UInt>(block + rows / 64 * 64, rows % 64, predicate));
    }
    if (nextSlot + matches > capacity) return capacity + 1;
    if (matches > 0) listPositions(words, wordCount, matches, positions);
    LANEPACK_UNROLL(4)
    for (size_t i = 0; i < matches; i++) emit(nextSlot + i, block + positions[i]);
    nextSlot += matches;
  }
  return nextSlot;
}

// Adds one to the lanes that match. AVX-512 compares into a mask register, and would have to make a vector of that.
template <typename Vector, typename Mask>
LANEPACK_INLINE Vector incrementMatches(Vector counts, Mask matches) {
  if constexpr (kVectorBytes == 64)
    return matches ? counts + 1 : counts;
  else
    return counts - std::bit_cast<Vector>(matches);
}

// Adds up lanes that each hold a count of at most 255.
template <typename Vector>
LANEPACK_INLINE size_t sumCounts(Vector counts) {
  auto sums = std::bit_cast<Vec<uint64_t>>(counts);
  if constexpr (sizeof counts[0] == 1) sums = (sums & 0x00FF00FF00FF00FF) + (sums >> 8 & 0x00FF00FF00FF00FF);
  return reduceLanes(sums, [](auto a, auto b) { return a + b; }) * 0x0001000100010001 >> 48;
}

template <typename UInt, typename Predicate>
LANEPACK_INLINE size_t countMatches(size_t count, Predicate predicate) {
  const size_t rest = count % kLanes<UInt>, whole = count - rest;
  size_t matches = 0;
  for (size_t i = 0; i < whole;) {
    const size_t end = minOf(whole, i + 128 * kLanes<UInt>);
    Vec<UInt> even = {}, odd = {};
    LANEPACK_UNROLL(4)
    for (; i + kLanes<UInt> < end; i += 2 * kLanes<UInt>) {
      even = incrementMatches(even, predicate(i, LaneCount<kLanes<UInt>>()));
      odd = incrementMatches(odd, predicate(i + kLanes<UInt>, LaneCount<kLanes<UInt>>()));
    }
    if (i < end) even = incrementMatches(even, predicate(i, LaneCount<kLanes<UInt>>())), i = end;
    matches += sumCounts(even + odd);
  }
  for (size_t i = 0; i < rest; i++) matches += predicate(whole + i, LaneCount<1>())[0] & 1;
  return matches;
}

// Whether `values - low`, wrapping, is above `span`. The comparison is signed because AVX2 has no other.
template <typename UInt, typename Vector>
LANEPACK_INLINE auto findOutOfRange(Vector values, UInt low, UInt span) {
  constexpr UInt kSign = UInt(1) << (kBits<UInt> - 1);
  using SignedVector = Vec<Signed<UInt>, sizeof values / sizeof(UInt)>;
  return std::bit_cast<SignedVector>(values - UInt(low ^ kSign)) > Signed<UInt>(span ^ kSign);
}

template <typename UInt>
struct LaneOfBit {
  static constexpr UInt getSourceLane(size_t lane) {
    return UInt(lane / (16 / sizeof(UInt)) * (16 / sizeof(UInt)) + lane / kBits<UInt>);
  }
};

template <typename UInt, auto... Lane>
LANEPACK_INLINE auto expandBitsToMask(uint64_t bits, size_t first, std::index_sequence<Lane...>) {
  const Vec<UInt> laneBits = {UInt(UInt(1) << Lane % kBits<UInt>)...};
  if constexpr (kLanes<UInt> <= kBits<UInt>) {
    // In an unrolled loop the splat is shared, and the shifted bits are constants.
    const Vec<UInt> shiftedBits = laneBits << first % kBits<UInt>;
    return (splat(UInt(bits >> (first - first % kBits<UInt>))) & shiftedBits) == shiftedBits;
  } else {
    const auto broadcast = std::bit_cast<Vec<UInt>>(splat(bits >> first));
    return (shuffle<LaneOfBit<UInt>>(broadcast, broadcast) & laneBits) == laneBits;
  }
}

// The inverse of moveMask, for the bits from `first`, a multiple of the lane count.
template <typename UInt>
LANEPACK_INLINE auto expandBitsToMask(uint64_t bits, size_t first = 0) {
  return expandBitsToMask<UInt>(bits, first, std::make_index_sequence<kLanes<UInt>>());
}

}  // namespace
