// Operations for statistics, bit-packing and patches.
#pragma once

#include "binding/call.h"

namespace {

// The value of the width argument that means that each block's width follows from the offsets.
constexpr size_t kWidthPerBlock = 255;

struct RowRange {
  size_t start, end;
  size_t count() const { return end - start; }
};

RowRange readRange(Call& call) {
  const size_t start = call.readInteger(), end = call.readInteger();
  return call.check(start <= end, "start %zu is greater than end %zu", start, end) ? RowRange{start, end} : RowRange{};
}

template <typename UInt>
References<UInt> readReferences(Call& call, size_t rows) {
  const bool perBlock = call.readFlag();
  return {call.readInput<UInt>(perBlock ? ceilDiv(rows, kBlockSize) : 1), perBlock};
}

template <typename UInt>
Widths<UInt> readWidths(Call& call, size_t rows, size_t packedBytes) {
  const size_t width = call.readInteger(kWidthPerBlock);
  const bool perBlock = width == kWidthPerBlock;
  return {call.readInput<uint32_t>(perBlock ? ceilDiv(rows, kBlockSize) + 1 : 0), perBlock, unsigned(width),
          packedBytes};
}

// WebAssembly copies only the blocks of `rows`, which may be a tiny part of a list's items. A kernel that locates them
// in order stays inside the copy, since each block starts where the previous one ends.
template <typename UInt>
UnalignedPtr<uint8_t> mapBlocks([[maybe_unused]] Call& call, HostBuffer packed, [[maybe_unused]] RowRange rows,
                                [[maybe_unused]] Widths<UInt>& widths) {
#if defined(__wasm__)
  BlockLocation first, last;
  if (!call.failed && rows.count() > 0 && widths.locate(rows.start / kBlockSize, first) &&
      widths.locate((rows.end - 1) / kBlockSize, last) && first.offset <= last.offset) {
    widths.packedBytes = last.offset + last.width * kBlockRowBytes;
    return {packed.mapRange(first.offset, widths.packedBytes, Access::kReadOnce)};
  }
#endif
  return {packed.map(Access::kRead)};
}

namespace op {

template <typename UInt>
void computeStatistics(Call& call) {
  const auto kind = NumericKind(call.readInteger(sizeof(UInt) >= 4 ? 2 : 1));
  const size_t count = call.readPositive();
  const auto values = call.readInput<UInt>(count);
  const auto out = call.readArray<uint8_t>(sizeof(Statistics) + 2 * ceilDiv(count, kBlockSize) * sizeof(UInt));
  if (call.failed) return;
  const UnalignedPtr<UInt> blockBounds{out.bytes + sizeof(Statistics)};
  out.store(0, call.kernels.computeStatistics(values, count, kind, blockBounds));
}

// The output is a BitPackingSummary, then the byte offsets of the groups, then their references. `referenceMode` is 0
// to search for each reference, 1 to use zero, and 2 to use the minimum.
template <typename UInt>
void chooseBitPackingParams(Call& call) {
  const size_t count = call.readPositive(), paddedCount = call.readPositive();
  const bool perBlock = call.readFlag();
  const size_t referenceMode = call.readInteger(2), groupCount = perBlock ? ceilDiv(count, kBlockSize) : 1;
  const auto values = call.readInput<UInt>(count);
  const auto statistics = call.readInput<uint8_t>(sizeof(Statistics) + 2 * groupCount * sizeof(UInt));
  const auto out =
      call.readArray<uint8_t>(sizeof(BitPackingSummary) + 4 * (groupCount + 1) + groupCount * sizeof(UInt));
  if (call.failed) return;
  const UnalignedPtr<UInt> overall{statistics.bytes}, blockBounds{statistics.bytes + sizeof(Statistics)};
  const UInt fixedReference = referenceMode == 1 ? 0 : overall[0];
  const UnalignedPtr<uint32_t> offsets{out.bytes + sizeof(BitPackingSummary)};
  out.store(0, call.kernels.chooseBitPackingParams(values, count, perBlock ? kBlockSize : count, paddedCount,
                                                   perBlock ? blockBounds : overall, perBlock ? 1 : 8 / sizeof(UInt),
                                                   referenceMode ? &fixedReference : nullptr,
                                                   {(offsets + (groupCount + 1)).bytes}, offsets));
}

template <typename UInt>
void packBlocks(Call& call) {
  const size_t count = call.readInteger(), packedBytes = call.readInteger();
  const auto widths = readWidths<UInt>(call, count, packedBytes);
  const auto references = readReferences<UInt>(call, count);
  const auto values = call.readInput<UInt>(count);
  const auto packed = call.readArray<uint8_t>(packedBytes);
  if (!call.failed)
    call.check(call.kernels.packBlocks(values, count, widths, references, packed),
               "the bit widths of %zu values do not fit packedBytes %zu", count, packedBytes);
}

template <typename UInt>
void unpackBlocks(Call& call) {
  const auto rows = readRange(call);
  const bool streaming = call.readFlag();
  const size_t packedBytes = call.readInteger();
  auto widths = readWidths<UInt>(call, rows.end, packedBytes);
  const auto references = readReferences<UInt>(call, rows.end);
  const auto packed = mapBlocks(call, call.readBuffer<uint8_t>(packedBytes), rows, widths);
  const auto out = call.readOutput<UInt>(rows.count());
  if (!call.failed)
    call.setResult(call.kernels.unpackBlocks(packed, widths, references, rows.start, rows.end, streaming, out));
}

template <typename UInt>
void applyReferences(Call& call) {
  const auto rows = readRange(call);
  const bool subtract = call.readFlag();
  const auto references = readReferences<UInt>(call, rows.end);
  const auto in = call.readInput<UInt>(rows.count()), out = call.readOutput<UInt>(rows.count());
  if (!call.failed) call.kernels.applyReferences(in, references, rows.start, rows.end, subtract, out);
}

template <typename UInt>
void packShort(Call& call) {
  const size_t count = call.readInteger();
  const auto width = unsigned(call.readInteger(kBits<UInt>));
  const auto reference = call.readInput<UInt>(1), values = call.readInput<UInt>(count);
  const auto packed = call.readArray<UInt>(getShortPackedBytes<UInt>(count, width) / sizeof(UInt));
  if (!call.failed) call.kernels.packShort(values, count, width, reference[0], packed);
}

template <typename UInt>
void unpackShort(Call& call) {
  const auto rows = readRange(call);
  const auto width = unsigned(call.readInteger(kBits<UInt>));
  const size_t count = call.readInteger();
  call.check(rows.end <= count, "end %zu is greater than count %zu", rows.end, count);
  const auto body = call.readInput<UInt>(1 + getShortPackedBytes<UInt>(count, width) / sizeof(UInt));
  const auto out = call.readOutput<UInt>(rows.count());
  if (!call.failed) call.kernels.unpackShort(body + 1, count, width, body[0], rows.start, rows.end, out);
}

template <typename UInt>
void findPatches(Call& call) {
  const size_t count = call.readInteger(), capacity = call.readInteger();
  const bool storeDifferences = call.readFlag();
  const auto widths = readWidths<UInt>(call, count, SIZE_MAX);
  const auto references = readReferences<UInt>(call, count);
  const auto values = call.readInput<UInt>(count);
  const auto rows = call.readArray<uint32_t>(capacity);
  const auto patches = call.readArray<UInt>(capacity);
  if (call.failed) return;
  call.setResult(
      call.kernels.findPatches(values, count, widths, references, storeDifferences, capacity, rows, patches));
}

template <typename UInt>
void applyPatches(Call& call) {
  const auto range = readRange(call);
  const size_t length = call.readInteger(), count = call.readInteger();
  const auto references = readReferences<UInt>(call, range.end);
  const auto rows = call.readInput<uint32_t>(count);
  const auto patches = call.readInput<UInt>(count), out = call.readArray<UInt>(range.count());
  if (!call.failed)
    call.setResult(call.kernels.applyPatches(rows, patches, count, references, range.start, range.end, length, out));
}

template <typename UInt>
void findMajority(Call& call) {
  const size_t count = call.readPositive();
  const auto values = call.readInput<UInt>(count), out = call.readArray<UInt>(1);
  if (call.failed) return;
  UInt majority = 0;
  call.setResult(call.kernels.findMajority(values, count, majority));
  out.set(0, majority);
}

}  // namespace op
}  // namespace
