// Operations that filter, take, sum and cast numbers.
#pragma once

#include "binding/matching.h"

namespace {

NumericType readNumericType(Call& call) {
  const size_t byteWidth = call.readPositive(8);
  const auto kind = NumericKind(call.readInteger(2));
  call.check(std::has_single_bit(byteWidth) && (kind != NumericKind::kFloat || byteWidth >= 2),
             "no numeric type has byteWidth %zu and kind %zu", byteWidth, size_t(kind));
  return {byteWidth, kind};
}

namespace op {

template <typename UInt>
void filterValues(Call& call) {
  const size_t count = call.readInteger(), capacity = call.readInteger();
  const auto selection = readBitmap(call, count);
  const auto values = call.readInput<UInt>(count), out = call.readArray<UInt>(capacity);
  if (!call.failed) call.setResult(call.kernels.filterValues(values, selection, count, capacity, out));
}

void listSetBits(Call& call) {
  const size_t count = call.readInteger(), capacity = call.readInteger(), base = call.readInteger(UINT32_MAX);
  const auto bitmap = readBitmap(call, count);
  const auto out = call.readArray<uint32_t>(capacity);
  if (!call.failed) call.kernels.listSetBits(bitmap, count, uint32_t(base), capacity, out);
}

template <typename UInt>
void takePacked(Call& call) {
  const size_t end = call.readInteger();
  const PackedBlocks<UInt> from(call, end);
  const size_t count = call.readInteger();
  const auto rows = call.readInput<uint32_t>(count);
  const auto out = call.readArray<UInt>(count);
  if (!call.failed)
    call.setResult(call.kernels.takePacked(from.packed, from.widths, from.references, end, rows, count, out));
}

template <typename UInt>
void takePatches(Call& call) {
  const size_t end = call.readInteger();
  const auto references = readReferences<UInt>(call, end);
  const size_t size = call.readPositive();
  const auto patchRows = call.readInput<uint32_t>(size);
  const auto patches = call.readInput<UInt>(size);
  const size_t count = call.readInteger();
  const auto rows = call.readInput<uint32_t>(count);
  const auto out = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.takePatches(patchRows, patches, size, references, end, rows, count, out);
}

void findRunIndices(Call& call) {
  const size_t runCount = call.readPositive();
  const auto ends = call.readInput<uint32_t>(runCount);
  const size_t count = call.readInteger();
  const auto rows = call.readInput<uint32_t>(count), out = call.readArray<uint32_t>(count);
  if (!call.failed) call.kernels.findRunIndices(ends, runCount, rows, count, out);
}

template <typename UInt>
void sumIntegers(Call& call) {
  const UInt bias = getSignBias<UInt>(call.readFlag());
  const size_t count = call.readInteger(kMaxSummedRows);
  const auto values = call.readInput<UInt>(count);
  const auto total = call.readArray<Int128>(1);
  if (!call.failed) total.set(0, total[0] + call.kernels.sumIntegers(values, count, bias));
}

template <typename UInt>
void sumPacked(Call& call) {
  const UInt bias = getSignBias<UInt>(call.readFlag());
  const auto blocks = readRange(call);
  call.check(blocks.count() * kBlockSize <= kMaxSummedRows, "cannot sum %zu rows in one call, the limit is %zu",
             blocks.count() * kBlockSize, kMaxSummedRows);
  const PackedBlocks<UInt> from(call, blocks.end * kBlockSize);
  const size_t count = call.readInteger();
  const auto rows = call.readInput<uint32_t>(count);
  const auto patches = call.readInput<UInt>(count);
  const auto total = call.readArray<Int128>(1);
  if (call.failed) return;
  Int128 sum = total[0];
  call.setResult(call.kernels.sumPacked(from.packed, from.widths, from.references, blocks.start, blocks.end, rows,
                                        patches, count, bias, sum));
  total.set(0, sum);
}

template <typename UInt>
void sumRuns(Call& call) {
  const UInt bias = getSignBias<UInt>(call.readFlag());
  const auto rows = readRange(call);
  const size_t runCount = call.readInteger();
  const auto ends = call.readInput<uint32_t>(runCount);
  const auto values = call.readInput<UInt>(runCount);
  const auto total = call.readArray<Int128>(1);
  if (call.failed) return;
  Int128 sum = total[0];
  call.setResult(call.kernels.sumRuns(ends, values, runCount, rows.start, rows.end, bias, sum));
  total.set(0, sum);
}

template <typename UInt>
void sumFloats(Call& call) {
  const size_t count = call.readInteger(), next = call.readInteger(kPartialSums - 1);
  const auto values = call.readInput<Float<UInt>>(count);
  const auto partials = call.readArray<double>(kPartialSums);
  if (!call.failed) call.kernels.sumFloats(values, count, next, partials);
}

void castNumbers(Call& call) {
  const NumericType from = readNumericType(call), to = readNumericType(call);
  const size_t count = call.readInteger();
  const auto values = call.readInput<uint8_t>(count * from.byteWidth),
             out = call.readArray<uint8_t>(count * to.byteWidth);
  if (!call.failed) call.setResult(call.kernels.castNumbers(from, values, count, to, out));
}

template <typename UInt>
void findMinMax(Call& call) {
  const auto order = NumericKind(call.readInteger(2));
  const bool reset = call.readFlag();
  const size_t count = call.readPositive();
  const auto values = call.readInput<UInt>(count), bounds = call.readArray<UInt>(2);
  if (call.failed) return;
  if (reset) bounds.set(0, values[0]), bounds.set(1, values[0]);
  call.kernels.findMinMax(values, count, order == NumericKind::kSigned, order == NumericKind::kFloat, bounds);
}

}  // namespace op
}  // namespace
