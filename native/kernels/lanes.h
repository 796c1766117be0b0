// Bit-packing across lanes: each lane of a row of RowBytes is a stream of its own, lowest bit first.
//
// One loop serves every width. Code unrolled for each width is no faster once neighbouring blocks differ in width,
// since it no longer fits the instruction cache.
#pragma once

namespace {

// With narrow vectors a row is already many instructions.
[[maybe_unused]] constexpr int kUnrolledRows = kVectorBytes >= 32 ? 64 : 8;

template <typename UInt, size_t RowBytes>
struct Lanes {
  static constexpr size_t kPerRow = RowBytes / sizeof(UInt);
  static constexpr size_t kPerVector = kPerRow < kLanes<UInt> ? kPerRow : kLanes<UInt>;
  static constexpr size_t kVectors = kPerRow / kPerVector;
  static constexpr unsigned kWordBits = kBits<UInt>;
  using Vector = Vec<UInt, kPerVector>;

  // Packs the low `width` bits of source(row, lane), for each vector of each row. `width` is at least 1.
  template <typename Source>
  static LANEPACK_INLINE void packRows(size_t rows, unsigned width, UnalignedPtr<UInt> packed, Source source) {
    const Vector mask = splat<UInt, kPerVector>(makeLowMask<UInt>(width));
    Vector current[kVectors] = {}, fields[kVectors];
    unsigned bitOffset = 0;
    for (size_t row = 0; row < rows; row++) {
#pragma GCC unroll 8
      for (size_t v = 0; v < kVectors; v++) {
        fields[v] = source(row, v * kPerVector) & mask;
        current[v] |= shiftLeft(fields[v], bitOffset);
      }
      bitOffset += width;
      if (bitOffset < kWordBits) continue;
      bitOffset -= kWordBits;
#pragma GCC unroll 8
      for (size_t v = 0; v < kVectors; v++) {
        packed.store(v * kPerVector, current[v]);
        current[v] = bitOffset == 0 ? Vector{} : shiftRight(fields[v], width - bitOffset);
      }
      packed = packed + kPerRow;
    }
    for (size_t v = 0; v < kVectors && bitOffset > 0; v++) packed.store(v * kPerVector, current[v]);
  }

  // Calls step(row, lane, vector) for each vector of as many rows as a word has bits, loading each word once. The width
  // is at least one.
  template <typename Step>
  static LANEPACK_INLINE void unpackRows(UnalignedPtr<UInt> packed, unsigned width, Step step) {
    const Vector mask = splat<UInt, kPerVector>(makeLowMask<UInt>(width));
    Vector current[kVectors];
#pragma GCC unroll 8
    for (size_t v = 0; v < kVectors; v++) current[v] = packed.template load<kPerVector>(v * kPerVector);
    unsigned bitOffset = 0;
    LANEPACK_UNROLL(kUnrolledRows)
    for (size_t row = 0; row < kWordBits; row++) {
      const unsigned shift = bitOffset;
      bitOffset += width;
      if (bitOffset < kWordBits || row + 1 == kWordBits) {
#pragma GCC unroll 8
        for (size_t v = 0; v < kVectors; v++) step(row, v * kPerVector, shiftRight(current[v], shift) & mask);
        continue;
      }
      bitOffset -= kWordBits;
      packed = packed + kPerRow;
#pragma GCC unroll 8
      for (size_t v = 0; v < kVectors; v++) {
        const Vector lowPart = shiftRight(current[v], shift);
        current[v] = packed.template load<kPerVector>(v * kPerVector);
        // In two steps, because the whole shift may be as long as the word.
        step(row, v * kPerVector, (lowPart | shiftLeft(current[v] + current[v], kWordBits - 1 - shift)) & mask);
      }
    }
  }

  // Calls step(lane, vector) for each vector of one row. The width is at least one.
  template <typename Step>
  static LANEPACK_INLINE void readRow(UnalignedPtr<UInt> packed, size_t row, unsigned width, Vector mask, Step step) {
    const size_t bit = row * width;
    const UnalignedPtr<UInt> words = packed + bit / kWordBits * kPerRow;
    const unsigned shift = bit % kWordBits;
    const auto lowPart = [=](size_t lane) { return shiftRight(words.template load<kPerVector>(lane), shift); };
    // The branch follows a pattern set by the width, which CPUs learn. Always reading two words is a third slower.
    if (shift + width <= kWordBits) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kPerRow; lane += kPerVector) step(lane, lowPart(lane) & mask);
    } else {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kPerRow; lane += kPerVector) {
        const Vector highPart = shiftLeft(words.template load<kPerVector>(kPerRow + lane), kWordBits - shift);
        step(lane, (lowPart(lane) | highPart) & mask);
      }
    }
  }
};

}  // namespace
