// Comparisons that produce one bit per row.
#pragma once

#include "kernels/alp.h"
#include "kernels/compute/bitmap_ops.h"
#include "kernels/compute/take_encoded.h"
#include "kernels/delta.h"

namespace {

// A range maps a vector of values to a mask of the lanes outside it. The result is that mask xor `flip`.
template <typename UInt>
struct IntegerRange {
  // The values from `low` to `low + span`, with wraparound, which covers both signed and unsigned order.
  UInt low, span;

  template <typename Vector>
  LANEPACK_INLINE auto operator()(Vector values) const {
    return findOutOfRange(values, low, span);
  }
};

template <typename UInt>
struct FloatRange {
  Float<UInt> low, high;

  template <typename Vector>
  LANEPACK_INLINE auto operator()(Vector values) const {
    const auto floats = std::bit_cast<Vec<Float<UInt>, sizeof values / sizeof(UInt)>>(values);
    return ~((floats >= low) & (floats <= high));
  }
};

// f16 values compare as integers whose magnitude is their bits. That makes both zeros equal, and puts NaN past
// infinity.
struct HalfRange {
  uint16_t low, high;

  template <typename Bits>
  LANEPACK_INLINE static Bits toTwosComplement(Bits bits) {
    const Bits sign = bits >> 15;
    return ((bits & 0x7fff) ^ -sign) + sign;
  }

  template <typename Vector>
  LANEPACK_INLINE auto operator()(Vector values) const {
    const uint16_t first = toTwosComplement(low);
    return findOutOfRange(toTwosComplement(values), first, uint16_t(toTwosComplement(high) - first));
  }
};

template <typename UInt, typename Range>
void matchRange(UnalignedPtr<UInt> values, size_t count, Range range, uint64_t flip, UnalignedPtr<uint8_t> out) {
  const auto predicate = [=](size_t i, auto lanes) { return range(values.template load<lanes>(i)); };
  const size_t whole = count - count % 64;
  for (size_t first = 0; first < whole; first += 64) {
    UnalignedPtr<uint64_t>{out.bytes}.set(first / 64, matchBits<UInt>(first, 64, predicate) ^ flip);
  }
  storeAlignedBits(out, whole, count, matchBits<UInt>(whole, count % 64, predicate) ^ flip);
}

// Stores the results of consecutive vectors, from a multiple of 8 rows on, as soon as they fill a byte.
template <typename UInt>
struct LaneBitWriter {
  static constexpr size_t kBitsPerStore = kLanes<UInt> < 8 ? 8 : kLanes<UInt>;
  const UnalignedPtr<uint8_t> out;
  const uint64_t flip;
  uint64_t bits = 0;

  template <typename Mask>
  LANEPACK_INLINE void write(size_t row, Mask isOutside) {
    bits = (row % kBitsPerStore == 0 ? flip : bits) ^ moveMask(isOutside) << row % kBitsPerStore;
    if ((row + kLanes<UInt>) % kBitsPerStore == 0)
      memcpy(out.bytes + row / kBitsPerStore * (kBitsPerStore / 8), &bits, kBitsPerStore / 8);
  }
};

// A row of a block holds consecutive values, so its result bits need no reordering.
template <typename UInt>
void matchBlock(UnalignedPtr<UInt> packed, unsigned width, IntegerRange<UInt> range, uint64_t flip,
                UnalignedPtr<uint8_t> out) {
  const auto mask = splat(makeLowMask<UInt>(width));
  LANEPACK_UNROLL(32)
  for (size_t row = 0; row < kBits<UInt>; row++) {
    // So little is done with each row that waiting for memory would take most of the time.
    packed.prefetch((4096 + row * width * kBlockRowBytes / kBits<UInt>) / sizeof(UInt));
    LaneBitWriter<UInt> writer{out + kRowOrder<UInt>.firstValue[row] / 8, flip};
    BlockLanes<UInt>::readRow(packed, row, width, mask,
                              [&](size_t lane, auto vector) { writer.write(lane, range(vector)); });
  }
}

// Writes 128 bytes for each of blocks [first, end). A block is not read if its reference and bit width determine the
// result.
template <typename UInt>
bool matchPacked(UnalignedPtr<uint8_t> packed, Widths<UInt> widths, References<UInt> references, size_t first,
                 size_t end, IntegerRange<UInt> range, uint64_t flip, UnalignedPtr<uint8_t> out) {
  for (size_t block = first; block < end; block++, out = out + kBlockRowBytes) {
    BlockLocation index;
    if (!widths.locate(block, index)) return false;
    const UInt blockMin = UInt(references.get(block) - range.low),
               blockMax = UInt(blockMin + makeLowMask<UInt>(index.width));
    if (blockMin <= blockMax && (blockMax <= range.span || blockMin > range.span)) {
      memset(out.bytes, uint8_t(blockMin > range.span ? ~flip : flip), kBlockRowBytes);
    } else {
      matchBlock<UInt>({packed.bytes + index.offset}, index.width, {UInt(-blockMin), range.span}, flip, out);
    }
  }
  return true;
}

// Matches whole blocks of prefix sums, without storing the sums.
template <typename UInt>
void matchDeltas(UnalignedPtr<UInt> differences, size_t blocks, UnalignedPtr<UInt> bases, IntegerRange<UInt> range,
                 uint64_t flip, UnalignedPtr<uint8_t> out) {
  for (size_t block = 0; block < blocks; block++) {
    auto carry = splat(UInt(bases[block] - range.low));
    for (size_t first = block * kBlockSize; first < (block + 1) * kBlockSize; first += 64) {
      LaneBitWriter<UInt> writer{out + first / 8, flip};
      LANEPACK_UNROLL(32)
      for (size_t i = 0; i < 64; i += kLanes<UInt>) {
        auto sums = differences.load(first + i);
        const auto total = computePrefixSums<UInt>(sums);
        writer.write(i, findOutOfRange(sums + carry, UInt(0), range.span));
        carry += total;
      }
    }
  }
}

// Corrects the bits of the patched rows in [start, end). Returns false for a patch outside that range.
template <typename UInt, typename Range>
bool matchPatches(UnalignedPtr<uint32_t> rows, UnalignedPtr<UInt> patches, size_t count, References<UInt> references,
                  size_t start, size_t end, Range range, uint64_t flip, UnalignedPtr<uint8_t> out) {
  return forEachBatch<8>(count, [=](size_t first, auto batch) {
    constexpr size_t kBatch = batch;
    constexpr size_t kVectorLanes = kBatch < kLanes<UInt> ? kBatch : kLanes<UInt>;
    size_t bits[kBatch];
    Vec<UInt, kVectorLanes> addends[kBatch / kVectorLanes] = {};
LANEPACK_UNROLL(8)
    for (size_t i = 0; i < kBatch; i++) {
      const size_t row = rows[first + i];
      if ((bits[i] = row - start) >= end - start) return false;
      addends[i / kVectorLanes][i % kVectorLanes] = references.get(row / kBlockSize);
    }
    Vec<Signed<UInt>, kVectorLanes> results[kBatch / kVectorLanes];
    for (size_t v = 0; v < kBatch / kVectorLanes; v++) {
      results[v] =
          range(patches.template load<kVectorLanes>(first + v * kVectorLanes) + addends[v]) ^ Signed<UInt>(flip);
    }
LANEPACK_UNROLL(8)
    for (size_t i = 0; i < kBatch; i++) {
      const uint8_t byte = out[bits[i] / 8];
      out.set(bits[i] / 8, uint8_t(byte ^ ((byte ^ results[i / kVectorLanes][i % kVectorLanes]) & 1 << bits[i] % 8)));
    }
    return true;
  });
}

// The size of the lookup table on the stack, which limits the range of members that it can serve.
constexpr size_t kMemberTableBytes = 16384;

// The shortest range that contains all members, which are sorted as unsigned integers: it excludes their widest gap.
template <typename UInt>
IntegerRange<UInt> findCoveringRange(UnalignedPtr<UInt> members, size_t size) {
  IntegerRange<UInt> range = {members[0], UInt(members[size - 1] - members[0])};
  for (size_t i = 1; i < size; i++) {
    if (const UInt span = UInt(members[i - 1] - members[i]); span < range.span) range = {members[i], span};
  }
  return range;
}

// Matches a multiple of 64 rows with a table that has a byte for each value of the range, and one for all other values.
template <typename UInt>
void matchByTable(UnalignedPtr<UInt> values, size_t count, UnalignedPtr<UInt> members, size_t size,
                  IntegerRange<UInt> range, UnalignedPtr<uint8_t> out) {
  const UInt sentinelIndex = UInt(minOf<uint64_t>(range.span + uint64_t{1}, UInt(-1)));
  uint8_t table[kMemberTableBytes];
  memset(table, 0, sentinelIndex + size_t{1});
  for (size_t i = 0; i < size; i++) table[minOf(UInt(members[i] - range.low), range.span)] = 1;
  for (size_t first = 0; first < count; first += 64) {
    StackBuffer<UInt, 64> indices;
    for (size_t i = 0; i < 64; i += kLanes<UInt>) {
      indices.data().store(i, minOf<Vec<UInt>>(values.load(first + i) - range.low, splat(sentinelIndex)));
    }
    uint64_t bits = 0;
    LANEPACK_UNROLL(64)
    for (size_t i = 0; i < 64; i++) bits |= uint64_t(table[indices.data()[i]]) << i;
    UnalignedPtr<uint64_t>{out.bytes}.set(first / 64, bits);
  }
}

// Tests whether each value is among the members, which are sorted as unsigned integers.
template <typename UInt>
void matchMembers(UnalignedPtr<UInt> values, size_t count, UnalignedPtr<UInt> members, size_t size,
                  UnalignedPtr<uint8_t> out) {
  const auto range = findCoveringRange(members, size);
  const size_t tableRowCount = range.span < kMemberTableBytes - 1 ? count - count % 64 : 0;
  if (tableRowCount > 0) matchByTable(values, tableRowCount, members, size, range, out);
  for (size_t first = tableRowCount; first < count; first += 64) {
    uint64_t bits = 0;
    binarySearchEach(values + first, minOf<size_t>(64, count - first), members, size,
                     [&](size_t i, size_t index) { bits |= uint64_t(members[index] == values[first + i]) << i; });
    storeAlignedBits(out, first, count, bits);
  }
}

}  // namespace
