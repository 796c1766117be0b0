// Operations for small frames.
#pragma once

#include "binding/call.h"

namespace {
namespace op {

SmallFrameWorkspace* readSmallFrameWorkspace(Call& call) {
  constexpr size_t kAlignment = alignof(SmallFrameWorkspace);
  const auto address =
      reinterpret_cast<uintptr_t>(call.readWorkspace<uint8_t>(sizeof(SmallFrameWorkspace) + kAlignment).bytes);
  return reinterpret_cast<SmallFrameWorkspace*>(address + -address % kAlignment);
}

void encodeSmallFrame(Call& call) {
  const size_t tapeBytes = call.readInteger(kTapeBytes);
  const auto tape = call.readArray<uint8_t>(tapeBytes + kSmallTextPadding);
  SmallFrameWorkspace* const workspace = readSmallFrameWorkspace(call);
  const size_t capacity = call.readInteger() + 8;
  const auto out = call.readArray<uint8_t>(capacity);
  if (!call.failed)
    call.setResult(call.kernels.encodeSmallFrame(ByteSpan{tape.bytes, tapeBytes}, *workspace, out.bytes, capacity));
}

void decodeSmallFrame(Call& call) {
  const size_t inputBytes = call.readInteger();
  const auto input = call.readInput<uint8_t>(inputBytes);
  const size_t commandCount = call.readInteger(kMaxSmallFrameArrays);
  const auto commands = call.readInput<SmallFrameCommand>(commandCount);
  const size_t rowCount = call.readInteger(kMaxSmallArrayValues);
  SmallFrameWorkspace* const workspace = readSmallFrameWorkspace(call);
  const auto tape = call.readArray<uint8_t>(kTapeBytes);
  if (call.failed) return;
  call.setResult(call.kernels.decodeSmallFrame(ByteSpan{input.bytes, inputBytes}, commands, commandCount, rowCount,
                                               *workspace, tape.bytes));
}

}  // namespace op
}  // namespace
