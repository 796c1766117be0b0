// Operations for the dictionary of tuples.
#pragma once

#include "binding/packing.h"

namespace {

// Reads the base-2 logarithm of the number of values in a tuple, and returns that number.
size_t readTupleSize(Call& call) { return size_t{1} << maxOf<size_t>(1, call.readPositive(3)); }

namespace op {

template <typename UInt>
void packTuples(Call& call) {
  const size_t tupleSize = readTupleSize(call), count = call.readPositive();
  const auto min = call.readInput<UInt>(1), values = call.readInput<UInt>(count);
  const auto keys = call.readOutput<uint64_t>(ceilDiv(count, tupleSize));
  if (!call.failed) call.kernels.packTuples(values, count, tupleSize, min[0], keys);
}

template <typename UInt>
void unpackTuples(Call& call) {
  const size_t tupleSize = readTupleSize(call), keyCount = call.readInteger(kMaxEntries);
  const auto min = call.readInput<UInt>(1);
  const auto keys = call.readInput<uint64_t>(keyCount);
  const auto out = call.readOutput<UInt>(keyCount * tupleSize);
  if (!call.failed) call.kernels.unpackTuples(keys, keyCount, tupleSize, min[0], out);
}

void takeTuples(Call& call) {
  const size_t byteWidth = call.readPositive(8), tupleSize = readTupleSize(call), tupleBytes = byteWidth * tupleSize;
  call.check(std::has_single_bit(tupleBytes) && tupleBytes <= kMaxTupleBytes,
             "a tuple has %zu bytes, expected a power of two up to %zu", tupleBytes, kMaxTupleBytes);
  const auto rows = readRange(call);
  const size_t entryCount = call.readPositive(), firstTuple = call.readInteger(rows.start / tupleSize);
  const auto entries = call.readInput<uint8_t>(entryCount * tupleBytes);
  const auto codes = call.readInput<uint16_t>(ceilDiv(rows.end, tupleSize) - firstTuple);
  const auto out = call.readOutput<uint8_t>(rows.count() * byteWidth);
  if (call.failed) return;
  call.setResult(call.kernels.takeTuples(entries, entryCount, tupleBytes, codes + (rows.start / tupleSize - firstTuple),
                                         rows.start % tupleSize * byteWidth, rows.count() * byteWidth, out));
}

}  // namespace op
}  // namespace
