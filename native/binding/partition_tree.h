// Operations for the entropy coder.
#pragma once

#include "binding/matching.h"

namespace {

template <typename UInt>
struct TreeInput {
  size_t count;
  UnalignedPtr<UInt> values;
  UInt min, range;
  TreeSearch search;
};

template <typename UInt>
TreeInput<UInt> readTreeInput(Call& call, size_t maxCount) {
  const size_t count = call.readPositive(maxCount);
  const auto values = call.readInput<UInt>(count);
  const auto bounds = call.readInput<uint64_t>(2);
  const TreeSearch search{call.readPositive(kMaxTreeSample), call.readPositive(kMaxTreeBins),
                          uint32_t(call.readInteger(255)), uint32_t(call.readInteger(4096))};
  if (call.failed) return {};
  const UInt min = UInt(bounds[0]);
  return {count, values, min, UInt(bounds[1] - min), search};
}

// Some rows of a page of `count` rows.
struct TreeRows {
  const size_t count;
  const RowRange rows;
  const size_t byteLength;
  const UnalignedPtr<uint8_t> page, workspace;

  explicit TreeRows(Call& call)
      : count(call.readPositive(kTreePageRows)),
        rows(readRange(call)),
        byteLength(call.readInteger()),
        page(call.readInput<uint8_t>(byteLength)),
        workspace(call.readWorkspace<uint8_t>(kTreeDecoderWorkspaceBytes)) {
    call.check(rows.end <= count, "end %zu is greater than count %zu", rows.end, count);
  }
};

namespace op {

template <typename UInt>
void estimatePartitionTree(Call& call) {
  const auto [count, values, min, range, search] = readTreeInput<UInt>(call, Call::kMaxCount);
  if (!call.failed) call.setResult(call.kernels.estimatePartitionTree(values, count, min, range, search));
}

template <typename UInt>
void encodePartitionTree(Call& call) {
  const auto [count, values, min, range, search] = readTreeInput<UInt>(call, kTreePageRows);
  const auto workspace = call.readWorkspace<uint8_t>(getTreeEncoderWorkspaceBytes(count));
  const size_t capacity = call.readInteger();
  const auto out = call.readArray<uint8_t>(capacity);
  if (!call.failed)
    call.setResult(call.kernels.encodePartitionTree(values, count, min, range, search, workspace, out, capacity));
}

template <typename UInt>
void decodePartitionTree(Call& call) {
  const auto [count, rows, byteLength, page, workspace] = TreeRows(call);
  const auto out = call.readOutput<UInt>(rows.count());
  if (!call.failed)
    call.setResult(call.kernels.decodePartitionTree(page, byteLength, count, rows.start, rows.end, workspace, out));
}

template <typename UInt>
void matchPartitionTree(Call& call) {
  const auto [count, rows, byteLength, page, workspace] = TreeRows(call);
  const RangeArguments<UInt> range(call);
  const auto out = readWritableBitmap(call, rows.count());
  if (call.failed) return;
  call.setResult(call.kernels.matchPartitionTree(page, byteLength, count, rows.start, rows.end, range.toIntegerRange(),
                                                 range.flip, workspace, out));
}

template <typename UInt>
void sumPartitionTree(Call& call) {
  const auto [count, rows, byteLength, page, workspace] = TreeRows(call);
  const UInt bias = getSignBias<UInt>(call.readFlag());
  const auto total = call.readArray<Int128>(1);
  if (call.failed) return;
  Int128 sum = total[0];
  call.setResult(call.kernels.sumPartitionTree(page, byteLength, count, rows.start, rows.end, bias, workspace, sum));
  total.set(0, sum);
}

}  // namespace op

}  // namespace
