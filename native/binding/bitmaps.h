// Operations for bitmaps and nulls.
#pragma once

#include "binding/call.h"

namespace {
namespace op {

void countSetBits(Call& call) {
  const size_t count = call.readInteger();
  const auto bitmap = call.readInput<uint8_t>(ceilDiv(count, 8));
  if (!call.failed) call.setResult(call.kernels.countSetBits(bitmap, count));
}

void copyBits(Call& call) {
  const size_t skip = call.readInteger(7), count = call.readInteger();
  const auto from = call.readInput<uint8_t>(ceilDiv(skip + count, 8)), to = call.readArray<uint8_t>(ceilDiv(count, 8));
  if (!call.failed) call.kernels.copyBits(from, unsigned(skip), count, to);
}

template <typename UInt>
void forwardFillNulls(Call& call) {
  const size_t count = call.readInteger();
  const auto validity = call.readInput<uint8_t>(ceilDiv(count, 8));
  const auto values = call.readInput<UInt>(count), out = call.readOutput<UInt>(count);
  if (!call.failed) call.kernels.forwardFillNulls(values, validity, count, out);
}

template <typename UInt>
void fillNullsWithValue(Call& call) {
  const size_t count = call.readInteger();
  const auto validity = call.readInput<uint8_t>(ceilDiv(count, 8));
  const auto fill = call.readInput<UInt>(1), values = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.fillNullsWithValue(fill[0], validity, count, values);
}

}  // namespace op
}  // namespace
