// FastLanes blocks, fused with frame-of-reference.
#pragma once

#include "kernels/lanes.h"

namespace {

constexpr size_t kBlockRowBytes = kBlockSize / 8;

template <typename UInt>
using BlockLanes = Lanes<UInt, kBlockRowBytes>;

// The positions of a block's rows among its 1,024 values.
template <typename UInt>
struct RowOrder {
  uint16_t firstValue[kBits<UInt>] = {};
  uint8_t rowAtPosition[kBits<UInt>] = {};

  constexpr RowOrder() {
    constexpr unsigned kOrder[] = {0, 4, 2, 6, 1, 5, 3, 7};
    for (unsigned row = 0; row < kBits<UInt>; row++) {
      firstValue[row] = uint16_t(128 * (row % 8) + 16 * kOrder[row / 8]);
      rowAtPosition[firstValue[row] / BlockLanes<UInt>::kPerRow] = uint8_t(row);
    }
  }
};

template <typename UInt>
constexpr RowOrder<UInt> kRowOrder;

// One reference for all blocks, or one for each.
template <typename UInt>
struct References {
  UnalignedPtr<UInt> values;
  bool perBlock;
  LANEPACK_INLINE UInt get(size_t block) const { return values[perBlock ? block : 0]; }
};

struct BlockLocation {
  size_t offset;
  unsigned width;
};

// One bit width for all blocks, or the blocks' byte offsets, from which each block's width follows.
template <typename UInt>
struct Widths {
  UnalignedPtr<uint32_t> offsets;
  bool perBlock;
  unsigned sharedWidth;
  size_t packedBytes;

  // Returns false unless the block has a valid bit width and lies inside the packed bytes.
  LANEPACK_INLINE bool locate(size_t block, BlockLocation& location) const {
    const size_t start = perBlock ? offsets[block] : block * sharedWidth * kBlockRowBytes;
    const size_t end = perBlock ? offsets[block + 1] : start + sharedWidth * kBlockRowBytes;
    location = {start, unsigned((end - start) / kBlockRowBytes)};
    return start <= end && end <= packedBytes && (end - start) % kBlockRowBytes == 0 && location.width <= kBits<UInt>;
  }
};

// Calls step(index, vector) for a whole block, in FastLanes' order of rows.
template <typename UInt, typename Step>
LANEPACK_INLINE void unpackBlock(UnalignedPtr<UInt> packed, unsigned width, Step step) {
  if (width == 0) {
    for (size_t i = 0; i < kBlockSize; i += kLanes<UInt>) step(i, Vec<UInt>{});
    return;
  }
  BlockLanes<UInt>::unpackRows(packed, width, [&](size_t row, size_t lane, auto vector) {
    step(kRowOrder<UInt>.firstValue[row] + lane, vector);
  });
}

template <typename UInt>
__attribute__((noinline)) void unpackBlockTo(UnalignedPtr<UInt> packed, unsigned width, UInt reference,
                                             UnalignedPtr<UInt> out) {
  const auto references = splat(reference);
  if (width == 0) return forEachVector<UInt>(kBlockSize, [=](size_t i, auto) { out.store(i, references); });
  BlockLanes<UInt>::unpackRows(packed, width, [=](size_t row, size_t lane, auto vector) {
    // These stores stride, which defeats the CPU's own prefetching.
    if (lane * sizeof(UInt) % 64 == 0) out.prefetch(kBlockSize + row * BlockLanes<UInt>::kPerRow + lane);
    out.store(kRowOrder<UInt>.firstValue[row] + lane, vector + references);
  });
}

// In address order, since streaming stores are slow unless each cache line is completed at once. The width is at least
// one.
template <typename UInt>
void streamBlockTo(UnalignedPtr<UInt> packed, unsigned width, UInt reference, UnalignedPtr<UInt> out) {
  constexpr size_t kPerRow = BlockLanes<UInt>::kPerRow;
  const auto references = splat(reference), mask = splat(makeLowMask<UInt>(width));
  const UnalignedPtr<uint8_t> nextBlock{packed.bytes + width * kBlockRowBytes};
  for (size_t position = 0; position < kBits<UInt>; position++) {
    // The input is out of the cache too, and its rows are not read in order.
    nextBlock.prefetch(64 * position);
    BlockLanes<UInt>::readRow(
        packed, kRowOrder<UInt>.rowAtPosition[position], width, mask,
        [=](size_t lane, auto part) { streamStore((out + (position * kPerRow + lane)).bytes, part + references); });
  }
}

// Writes rows [start, end) to `out`. Returns false for invalid block offsets.
template <typename UInt>
bool unpackBlocks(UnalignedPtr<uint8_t> packed, Widths<UInt> widths, References<UInt> references, size_t start,
                  size_t end, bool streaming, UnalignedPtr<UInt> out) {
  for (size_t row = start; row < end;) {
    const size_t block = row / kBlockSize, rows = minOf(end, (block + 1) * kBlockSize) - row;
    BlockLocation location;
    if (!widths.locate(block, location)) return false;
    const UnalignedPtr<UInt> from{packed.bytes + location.offset}, to = out + (row - start);
    if (rows < kBlockSize) {
      StackBuffer<UInt, kBlockSize> decoded;
      unpackBlockTo(from, location.width, references.get(block), decoded.data());
      memcpy(to.bytes, (decoded.data() + row % kBlockSize).bytes, rows * sizeof(UInt));
    } else if (streaming && location.width > 0 && reinterpret_cast<uintptr_t>(to.bytes) % 16 == 0) {
      streamBlockTo(from, location.width, references.get(block), to);
    } else {
      unpackBlockTo(from, location.width, references.get(block), to);
    }
    row += rows;
  }
  if (streaming) finishStreaming();
  return true;
}

// Packs the low bits of each value minus its reference. The last block is padded with zeros.
template <typename UInt>
bool packBlocks(UnalignedPtr<UInt> values, size_t count, Widths<UInt> widths, References<UInt> references,
                UnalignedPtr<uint8_t> packed) {
  StackBuffer<UInt, kBlockSize> padded;
  for (size_t first = 0; first < count; first += kBlockSize) {
    BlockLocation location;
    if (!widths.locate(first / kBlockSize, location)) return false;
    if (location.width == 0) continue;
    const UInt reference = references.get(first / kBlockSize);
    UnalignedPtr<UInt> from = values + first;
    if (const size_t rows = count - first; rows < kBlockSize) {
      memcpy(padded.bytes, from.bytes, rows * sizeof(UInt));
      from = padded.data();
      for (size_t i = rows; i < kBlockSize; i++) from.set(i, reference);
    }
    BlockLanes<UInt>::packRows(kBits<UInt>, location.width, {packed.bytes + location.offset},
                               [=](size_t row, size_t lane) {
                                 // These loads stride, which defeats the CPU's own prefetching.
                                 if (lane * sizeof(UInt) % 64 == 0)
                                   values.prefetch(first + kBlockSize + row * BlockLanes<UInt>::kPerRow + lane);
                                 return from.load(kRowOrder<UInt>.firstValue[row] + lane) - reference;
                               });
  }
  return true;
}

// Frame-of-reference alone: `in` and `out` hold rows [start, end), and may be the same memory.
template <typename UInt>
void applyReferences(UnalignedPtr<UInt> in, References<UInt> references, size_t start, size_t end, bool subtract,
                     UnalignedPtr<UInt> out) {
  for (size_t row = start; row < end;) {
    const size_t block = row / kBlockSize, rows = minOf(end, (block + 1) * kBlockSize) - row;
    const UInt addend = subtract ? UInt(-references.get(block)) : references.get(block);
    const UnalignedPtr<UInt> from = in + (row - start), to = out + (row - start);
    forEachVector<UInt>(rows, [=](size_t i, auto lanes) { to.store(i, from.template load<lanes>(i) + addend); });
    row += rows;
  }
}

}  // namespace
