// Operations for Repeats, Lookbacks and variants.
#pragma once

#include "binding/call.h"

namespace {
namespace op {

template <typename UInt>
void expandRepeats(Call& call) {
  const size_t start = call.readInteger(), end = call.readInteger();
  call.check(start <= end, "start %zu is greater than end %zu", start, end);
  const auto bitmap = call.readInput<uint64_t>(ceilDiv(end, 64));
  const size_t count = call.readInteger();
  const auto values = call.readInput<UInt>(count), out = call.readArray<UInt>(end - start);
  if (!call.failed)
    call.check(call.kernels.expandRepeats(bitmap, start, end, values, count, out),
               "the bitmap refers to more than the %zu values given", count);
}

template <typename UInt>
void expandLookbacks(Call& call) {
  const size_t start = call.readInteger(), end = call.readInteger();
  call.check(start <= end, "start %zu is greater than end %zu", start, end);
  const auto bitmap = call.readInput<uint64_t>(ceilDiv(end, 64));
  const size_t count = call.readInteger();
  const auto values = call.readInput<UInt>(count);
  const size_t precedingCount = call.readInteger(count), distanceCount = call.readInteger();
  const auto distances = call.readInput<uint8_t>(distanceCount);
  const auto out = call.readArray<UInt>(end - start);
  if (call.failed) return;
  call.setResult(
      call.kernels.expandLookbacks(bitmap, start, end, values, count, precedingCount, distances, distanceCount, out));
}

void matchTags(Call& call) {
  const size_t count = call.readInteger(), tag = call.readInteger(255);
  const auto tags = call.readInput<uint8_t>(count), bitmap = call.readArray<uint8_t>(ceilDiv(count, 8));
  if (!call.failed) call.kernels.matchTags(tags, count, uint8_t(tag), bitmap);
}

void computeVariantIndices(Call& call) {
  const size_t count = call.readInteger(), variantCount = call.readInteger(256);
  const auto tags = call.readInput<uint8_t>(count);
  const auto valueIndices = call.readArray<uint32_t>(count);
  if (!call.failed) call.kernels.computeVariantIndices(tags, count, variantCount, valueIndices);
}

}  // namespace op
}  // namespace
