// Operations for the cross-column encodings.
#pragma once

#include "binding/call.h"

namespace {
namespace op {

template <typename UInt>
void assignKeys(Call& call) {
  const size_t count = call.readPositive(kMaxKeyedRows), seed = call.readInteger();
  if (call.failed) return;
  const auto values = call.readInput<UInt>(count);
  const auto slots = call.readArray<uint32_t>(getKeySlotCount(count));
  const auto distinct = call.readArray<UInt>(count);
  const auto keys = call.readArray<uint16_t>(count);
  if (!call.failed) call.setResult(call.kernels.assignKeys(values, count, uint32_t(seed), slots, distinct, keys));
}

void groupRows(Call& call) {
  const size_t count = call.readInteger(kMaxKeyedRows), keyCount = call.readInteger(kMaxKeyedRows);
  const auto keys = call.readInput<uint16_t>(count);
  const auto ends = call.readArray<uint32_t>(keyCount);
  const auto rows = call.readArray<uint16_t>(count);
  if (!call.failed)
    call.check(call.kernels.groupRows(keys, count, keyCount, ends, rows), "a key is not below keyCount %zu", keyCount);
}

template <typename UInt>
void expandPresent(Call& call) {
  const size_t count = call.readInteger(), valueCount = call.readPositive();
  const auto bitmap = call.readInput<uint8_t>(ceilDiv(count, 8));
  const auto values = call.readInput<UInt>(valueCount), out = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.expandPresent(bitmap, count, values, valueCount, out);
}

void rankValues(Call& call) {
  const size_t count = call.readPositive(kMaxKeyedRows), keyCount = call.readInteger(kMaxKeyedRows);
  const size_t idCount = call.readInteger(kMaxKeyedRows);
  const auto rows = call.readInput<uint16_t>(count);
  const auto ends = call.readInput<uint32_t>(keyCount);
  const auto ids = call.readInput<uint16_t>(count);
  const auto workspace = call.readArray<uint32_t>(kRankWorkspaceLength),
             offsets = call.readArray<uint32_t>(keyCount + 1);
  const auto entryIds = call.readArray<uint16_t>(count), ranks = call.readArray<uint16_t>(count);
  if (call.failed) return;
  call.setResult(
      call.kernels.rankValues(rows, count, ends, keyCount, ids, idCount, workspace, offsets, entryIds, ranks));
}

void rankValuesDensely(Call& call) {
  const size_t count = call.readPositive(kMaxKeyedRows), keyCount = call.readPositive(kMaxKeyedRows);
  const size_t idCount = call.readPositive(kMaxKeyedRows);
  const auto keys = call.readInput<uint16_t>(count), ids = call.readInput<uint16_t>(count);
  const auto workspace = call.readArray<uint32_t>(keyCount * idCount + getItemCapacity(idCount));
  const auto offsets = call.readArray<uint32_t>(keyCount + 1);
  const auto entryIds = call.readArray<uint16_t>(count), ranks = call.readArray<uint16_t>(count);
  if (call.failed) return;
  call.setResult(
      call.kernels.rankValuesDensely(keys, count, keyCount, ids, idCount, workspace, offsets, entryIds, ranks));
}

template <typename UInt>
void decodeMapping(Call& call) {
  const size_t count = call.readInteger(), keyCount = call.readInteger(), entryCount = call.readInteger();
  const auto keys = call.readInput<uint16_t>(count), ranks = call.readInput<uint16_t>(count);
  const auto offsets = call.readInput<uint32_t>(keyCount);
  const auto entries = call.readInput<UInt>(entryCount), out = call.readOutput<UInt>(count);
  if (call.failed) return;
  const size_t rowCount = call.kernels.decodeMapping(keys, ranks, count, offsets, keyCount, entries, entryCount, out);
  // An output is written whole, unless the result is false.
  if (rowCount < count) memset(out.bytes, 0, count * sizeof(UInt));
  call.setResult(rowCount);
}

template <typename UInt>
void encodeKeyedDelta(Call& call) {
  const size_t count = call.readInteger(), keyCount = call.readInteger();
  const auto keys = call.readInput<uint16_t>(count);
  const auto values = call.readInput<UInt>(count), previous = call.readArray<UInt>(keyCount);
  const auto bases = call.readArray<UInt>(keyCount), deltas = call.readArray<UInt>(count);
  if (!call.failed)
    call.check(call.kernels.encodeKeyedDelta(keys, values, count, keyCount, previous, bases, deltas),
               "the keys are not in order of first appearance and below keyCount %zu", keyCount);
}

template <typename UInt>
void decodeKeyedDelta(Call& call) {
  const size_t count = call.readInteger(), keyCount = call.readInteger();
  const auto keys = call.readInput<uint16_t>(count);
  const auto totals = call.readArray<UInt>(keyCount), values = call.readArray<UInt>(count);
  if (!call.failed)
    call.check(call.kernels.decodeKeyedDelta(keys, count, keyCount, totals, values), "a key is not below keyCount %zu",
               keyCount);
}

template <typename UInt>
void convertToOperands(Call& call) {
  const auto kind = NumericKind(call.readInteger(sizeof(UInt) >= 4 ? 2 : 1));
  const size_t digits = call.readInteger(kMaxOperandDigits), count = call.readInteger();
  const auto values = call.readInput<UInt>(count);
  const auto out = call.readOutput<uint64_t>(count);
  if (!call.failed) call.kernels.convertToOperands(values, count, kind, digits, out);
}

template <typename UInt>
void applyOperands(Call& call) {
  const bool subtracts = call.readFlag();
  const size_t count = call.readInteger();
  const auto values = call.readInput<UInt>(count);
  const auto operands = call.readInput<uint64_t>(count);
  const auto out = call.readOutput<UInt>(count);
  if (!call.failed) call.kernels.applyOperands(values, operands, count, subtracts, out);
}

void measurePairs(Call& call) {
  const bool subtracts = call.readFlag();
  const size_t count = call.readPositive(), pairCount = call.readInteger(kMaxKeyedRows);
  const auto values = call.readInput<uint64_t>(count), operands = call.readInput<uint64_t>(count);
  const auto pairs = call.readInput<uint16_t>(2 * pairCount);
  const auto totals = call.readArray<uint32_t>(2);
  if (!call.failed) call.kernels.measurePairs(values, operands, count, subtracts, pairs, pairCount, totals);
}

}  // namespace op
}  // namespace
