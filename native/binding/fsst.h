// Operations for FSST. Its workspace is far larger than a small thread stack, so the caller provides it.
#pragma once

#include "binding/text.h"

namespace {

constexpr size_t kFsstWorkspaceBytes = sizeof(FsstTrainer) + 64;

SymbolTable readSymbolTable(Call& call, Access access = Access::kRead) {
  return {call.readArray<uint8_t>(SymbolTable::kBytes, access).bytes};
}

FsstTrainer* readFsstWorkspace(Call& call) {
  uint8_t* bytes = call.readArray<uint8_t>(kFsstWorkspaceBytes).bytes;
  return call.failed ? nullptr : reinterpret_cast<FsstTrainer*>(bytes + -reinterpret_cast<uintptr_t>(bytes) % 64);
}

namespace op {

void getFsstWorkspaceSize(Call& call) { call.setResult(kFsstWorkspaceBytes); }

void trainFsst(Call& call) {
  const StringArray strings = readStringArray(call);
  const size_t sampleBytes = call.readInteger(FsstTrainer::kMaxSampleBytes);
  const SymbolTable table = readSymbolTable(call, Access::kReadWrite);
  FsstTrainer* workspace = readFsstWorkspace(call);
  call.check(strings.count > 0, "rowCount is 0, expected at least 1");
  if (!call.failed) call.setResult(call.kernels.trainFsst(workspace, strings, sampleBytes, table));
}

void encodeFsst(Call& call) {
  const StringArray strings = readStringArray(call);
  const SymbolTable table = readSymbolTable(call);
  FsstTrainer* workspace = readFsstWorkspace(call);
  const auto lengths = call.readArray<uint32_t>(strings.count);
  const size_t capacity = call.readInteger();
  const auto out = call.readArray<uint8_t>(capacity);
  if (!call.failed) call.setResult(call.kernels.encodeFsst(workspace, table, strings, lengths, out.bytes, capacity));
}

void getFsstDecodedSize(Call& call) {
  const SymbolTable table = readSymbolTable(call);
  const ByteSpan codes = readByteSpan(call);
  if (!call.failed) call.setResult(call.kernels.getFsstDecodedSize(table, codes));
}

void decodeFsst(Call& call) {
  const SymbolTable table = readSymbolTable(call);
  const StringArray rows = readStringArray(call);
  const auto offsets = call.readArray<uint32_t>(rows.count + 1);
  const size_t capacity = call.readInteger();
  const auto out = call.readArray<uint8_t>(capacity);
  if (!call.failed) call.setResult(call.kernels.decodeFsst(table, rows, offsets, out.bytes, capacity));
}

void decodeFsstString(Call& call) {
  const SymbolTable table = readSymbolTable(call);
  const ByteSpan codes = readByteSpan(call);
  if (call.failed) return;
  uint8_t text[8192];
  const ptrdiff_t size = call.kernels.expandFsstRow(table, codes, text, sizeof text);
  if (size != kFailure) setStringResult(call, {text, size_t(size)});
}

}  // namespace op
}  // namespace
