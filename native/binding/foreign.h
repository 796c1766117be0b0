// Operations for reading other formats.
#pragma once

#include "binding/text.h"

namespace {
namespace op {

template <typename UInt>
void decodeZigzag(Call& call) {
  const size_t count = call.readInteger();
  const auto values = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.decodeZigzag(values, count);
}

template <typename UInt>
void addIntegers(Call& call) {
  const size_t count = call.readInteger();
  const auto addends = call.readInput<UInt>(count), sums = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.addIntegers(addends, count, sums);
}

template <typename Code>
void concatTokens(Call& call) {
  const StringArray tokens = readStringArray(call);
  const size_t count = call.readInteger(Call::kMaxCount / kTokenBytes);
  const auto codes = call.readInput<Code>(count);
  const auto offsets = call.readArray<uint32_t>(count + 1);
  const auto out = call.readArray<uint8_t>(count * kTokenBytes);
  if (!call.failed) call.setResult(call.kernels.concatTokens(tokens, codes, count, offsets, out.bytes));
}

}  // namespace op
}  // namespace
