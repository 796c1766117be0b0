// Operations that compare rows, and that work on the resulting bitmaps.
#pragma once

#include "binding/packing.h"
#include "binding/text.h"

namespace {

UnalignedPtr<uint8_t> readBitmap(Call& call, size_t count) { return call.readInput<uint8_t>(ceilDiv(count, 8)); }

UnalignedPtr<uint8_t> readWritableBitmap(Call& call, size_t count) {
  return call.readArray<uint8_t>(ceilDiv(count, 8));
}

// The blocks of the first `rows` rows of a packed array.
template <typename UInt>
struct PackedBlocks {
  const size_t bytes;
  const Widths<UInt> widths;
  const References<UInt> references;
  const UnalignedPtr<uint8_t> packed;

  PackedBlocks(Call& call, size_t rows)
      : bytes(call.readInteger()),
        widths(readWidths<UInt>(call, rows, bytes)),
        references(readReferences<UInt>(call, rows)),
        packed(call.readInput<uint8_t>(bytes)) {}
};

// The values from the first limit to the second, or with `negated` all others.
template <typename UInt>
struct RangeArguments {
  const bool isFloat;
  const uint64_t flip;
  const UnalignedPtr<UInt> limits;

  explicit RangeArguments(Call& call)
      : isFloat(call.readInteger(sizeof(UInt) >= 2)),
        flip(call.readFlag() ? 0 : ~uint64_t{0}),
        limits(call.readInput<UInt>(2)) {}

  IntegerRange<UInt> toIntegerRange() const { return {limits[0], UInt(limits[1] - limits[0])}; }

  auto withPredicate(auto visit) const {
    if constexpr (sizeof(UInt) >= 4) {
      if (isFloat)
        return visit(FloatRange<UInt>{std::bit_cast<Float<UInt>>(limits[0]), std::bit_cast<Float<UInt>>(limits[1])});
    }
    if constexpr (sizeof(UInt) == 2) {
      if (isFloat) return visit(HalfRange{limits[0], limits[1]});
    }
    return visit(toIntegerRange());
  }
};

namespace op {

template <typename UInt>
void matchRange(Call& call) {
  const size_t count = call.readInteger();
  const RangeArguments<UInt> range(call);
  const auto values = call.readInput<UInt>(count);
  const auto out = readWritableBitmap(call, count);
  if (!call.failed)
    range.withPredicate([&](auto predicate) { call.kernels.matchRange(values, count, predicate, range.flip, out); });
}

template <typename UInt>
void matchPacked(Call& call) {
  const auto blocks = readRange(call);
  const RangeArguments<UInt> range(call);
  const PackedBlocks<UInt> from(call, blocks.end * kBlockSize);
  const auto out = readWritableBitmap(call, blocks.count() * kBlockSize);
  if (call.failed) return;
  call.setResult(call.kernels.matchPacked(from.packed, from.widths, from.references, blocks.start, blocks.end,
                                          range.toIntegerRange(), range.flip, out));
}

template <typename UInt>
void matchDeltas(Call& call) {
  const size_t blocks = call.readInteger();
  const RangeArguments<UInt> range(call);
  const auto bases = call.readInput<UInt>(blocks), deltas = call.readInput<UInt>(blocks * kBlockSize);
  const auto out = readWritableBitmap(call, blocks * kBlockSize);
  if (!call.failed) call.kernels.matchDeltas(deltas, blocks, bases, range.toIntegerRange(), range.flip, out);
}

template <typename UInt>
void matchPatches(Call& call) {
  const auto rows = readRange(call);
  const RangeArguments<UInt> range(call);
  const auto references = readReferences<UInt>(call, rows.end);
  const size_t count = call.readInteger();
  const auto patchRows = call.readInput<uint32_t>(count);
  const auto patches = call.readInput<UInt>(count);
  const auto out = readWritableBitmap(call, rows.count());
  if (call.failed) return;
  call.setResult(range.withPredicate([&](auto predicate) {
    return call.kernels.matchPatches(patchRows, patches, count, references, rows.start, rows.end, predicate, range.flip,
                                     out);
  }));
}

template <typename UInt>
void matchMembers(Call& call) {
  const size_t count = call.readInteger(), size = call.readPositive();
  const auto members = call.readInput<UInt>(size), values = call.readInput<UInt>(count);
  const auto out = readWritableBitmap(call, count);
  if (!call.failed) call.kernels.matchMembers(values, count, members, size, out);
}

void matchStrings(Call& call) {
  const StringArray strings = readStringArray(call);
  const ByteSpan constant = readByteSpan(call);
  const auto accepted = unsigned(call.readInteger(7));
  const auto out = readWritableBitmap(call, strings.count);
  if (!call.failed) call.kernels.matchStrings(strings, constant, accepted, out);
}

void expandRunBits(Call& call) {
  const auto rows = readRange(call);
  const size_t runCount = call.readPositive();
  const auto ends = call.readInput<uint32_t>(runCount);
  const auto runBits = readBitmap(call, runCount), out = readWritableBitmap(call, rows.count());
  if (!call.failed) call.setResult(call.kernels.expandRunBits(ends, runBits, runCount, rows.start, rows.end, out));
}

void combineBits(Call& call) {
  const auto logic = BitwiseOp(call.readInteger(2));
  const size_t count = call.readInteger();
  const auto a = readBitmap(call, count), b = readBitmap(call, count), out = readWritableBitmap(call, count);
  if (!call.failed) call.kernels.combineBits(logic, a, b, ceilDiv(count, 8), out);
}

void copyBitRange(Call& call) {
  const auto bits = readRange(call);
  const size_t position = call.readInteger();
  const auto from = readBitmap(call, bits.end), to = readWritableBitmap(call, position + bits.count());
  if (!call.failed) call.kernels.copyBitRange(from, bits.start, bits.end, to, position);
}

void depositBits(Call& call) {
  const size_t count = call.readInteger(), selectedCount = call.readInteger();
  const auto selector = readBitmap(call, count), from = readBitmap(call, selectedCount),
             out = readWritableBitmap(call, count);
  if (!call.failed) call.kernels.depositBits(selector, count, from, selectedCount, out);
}

void extractBits(Call& call) {
  const size_t count = call.readInteger(), selectedCount = call.readInteger();
  const auto selector = readBitmap(call, count), from = readBitmap(call, count),
             out = readWritableBitmap(call, selectedCount);
  if (!call.failed) call.kernels.extractBits(selector, count, from, selectedCount, out);
}

}  // namespace op
}  // namespace
