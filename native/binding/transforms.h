// Operations for sequences, delta, divisors, runs and dictionaries.
#pragma once

#include "binding/packing.h"

namespace {

// Reads a flag, and calls `body` with a zero of the child array's type: 32 bits if the flag narrows 64-bit values.
template <typename UInt>
void withChildType(Call& call, auto body) {
  const bool narrow = call.readInteger(sizeof(UInt) == 8) == 1;
  if constexpr (sizeof(UInt) == 8) {
    if (narrow) return body(uint32_t{});
  }
  body(UInt{});
}

namespace op {

template <typename UInt>
void writeSequence(Call& call) {
  const auto rows = readRange(call);
  const bool hasStep = call.readFlag();
  const auto terms = call.readInput<UInt>(hasStep ? 2 : 1), out = call.readOutput<UInt>(rows.count());
  if (!call.failed) call.kernels.writeSequence(terms[0], hasStep ? terms[1] : UInt(0), rows.start, rows.count(), out);
}

template <typename UInt>
void encodeDelta(Call& call) {
  const size_t count = call.readInteger();
  const auto values = call.readInput<UInt>(count), bases = call.readArray<UInt>(ceilDiv(count, kBlockSize));
  const auto deltas = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.encodeDelta(values, count, bases, deltas);
}

template <typename UInt>
void decodeDelta(Call& call) {
  const auto rows = readRange(call);
  call.check(rows.start % kBlockSize == 0, "start is %zu, expected a multiple of %zu", rows.start, kBlockSize);
  const auto bases = call.readInput<UInt>(ceilDiv(rows.end, kBlockSize));
  const auto deltas = call.readInput<UInt>(rows.count()), out = call.readOutput<UInt>(rows.count());
  if (!call.failed) call.kernels.decodeDelta(deltas, rows.count(), bases + rows.start / kBlockSize, out);
}

template <typename UInt>
void findDivisor(Call& call) {
  const size_t count = call.readPositive();
  const auto values = call.readInput<UInt>(count);
  const auto bounds = call.readInput<uint64_t>(2);
  const auto terms = call.readArray<UInt>(2);
  if (call.failed) return;
  const UInt base = UInt(bounds[0]), range = UInt(bounds[1] - base);
  const UInt divisor = range == 0 ? 1 : call.kernels.findDivisor(values, count, base, range);
  terms.set(0, base);
  terms.set(1, divisor);
  call.setResult(divisor == 1 ? 0.0 : double(range / divisor));
}

template <typename UInt>
void divideValues(Call& call) {
  withChildType<UInt>(call, [&](auto child) {
    const size_t count = call.readInteger();
    const auto terms = call.readInput<UInt>(2), values = call.readInput<UInt>(count);
    const auto quotients = call.readOutput<decltype(child)>(count);
    if (call.failed) return;
    const UInt divisor = terms[1];
    if (call.check(divisor != 0, "divisor is 0"))
      call.kernels.divideValues(values, count, terms[0], divisor, quotients);
  });
}

template <typename UInt>
void multiplyValues(Call& call) {
  withChildType<UInt>(call, [&](auto child) {
    const size_t count = call.readInteger();
    const auto terms = call.readInput<UInt>(2);
    const auto quotients = call.readInput<decltype(child)>(count);
    const auto out = call.readOutput<UInt>(count);
    if (!call.failed) call.kernels.multiplyValues(quotients, count, terms[0], terms[1], out);
  });
}

template <typename UInt>
void findRuns(Call& call) {
  const size_t count = call.readPositive(), capacity = call.readPositive();
  const auto values = call.readInput<UInt>(count);
  const auto ends = call.readArray<uint32_t>(capacity);
  const auto runValues = call.readArray<UInt>(capacity);
  if (!call.failed) call.setResult(call.kernels.findRuns(values, count, capacity, ends, runValues));
}

template <typename UInt>
void expandRuns(Call& call) {
  const auto rows = readRange(call);
  const size_t runCount = call.readInteger();
  const auto ends = call.readInput<uint32_t>(runCount);
  const auto runValues = call.readInput<UInt>(runCount), out = call.readOutput<UInt>(rows.count());
  if (!call.failed) call.setResult(call.kernels.expandRuns(ends, runValues, runCount, rows.start, rows.end, out));
}

template <typename UInt>
void estimateDistinct(Call& call) {
  const size_t count = call.readPositive(), sampleSize = call.readPositive(minOf(count, kMaxDistinctSample));
  const auto values = call.readInput<UInt>(count);
  const bool measuresEntropy = call.readFlag();
  const auto entropy = call.readArray<double>(1);
  if (!call.failed) call.setResult(call.kernels.estimateDistinct(values, count, sampleSize, measuresEntropy, entropy));
}

void rankByFrequency(Call& call) {
  const size_t count = call.readPositive(), entryCount = call.readPositive(kMaxEntries);
  const auto codes = call.readArray<uint16_t>(count);
  const auto workspace = call.readWorkspace<uint32_t>(6 * entryCount);
  const auto order = call.readArray<uint16_t>(entryCount), ranks = call.readArray<uint16_t>(entryCount);
  if (!call.failed) call.setResult(call.kernels.rankByFrequency(codes, count, entryCount, workspace, order, ranks));
}

template <typename UInt>
void buildDictionary(Call& call) {
  const auto kind = NumericKind(call.readInteger(sizeof(UInt) >= 4 ? 2 : 1));
  const size_t count = call.readPositive(), capacity = call.readPositive(kMaxEntries);
  const auto values = call.readInput<UInt>(count);
  const auto bounds = call.readInput<uint64_t>(2);
  const auto workspace = call.readWorkspace<uint16_t>(getDictionaryWorkspaceBytes(capacity) / 2);
  const auto entries = call.readArray<UInt>(capacity);
  const auto codes = call.readArray<uint16_t>(count);
  if (call.failed) return;
  call.setResult(call.kernels.buildDictionary(values, count, kind, UInt(bounds[0]), UInt(bounds[1]), capacity,
                                              workspace, entries, codes));
}

template <typename UInt, typename Index>
void takeByIndexType(Call& call) {
  const size_t tableSize = call.readInteger(), count = call.readInteger();
  const auto table = call.readInput<UInt>(tableSize);
  const auto indices = call.readInput<Index>(count);
  const auto out = call.readOutput<UInt>(count);
  if (!call.failed) call.setResult(call.kernels.takeValues(table, tableSize, indices, count, out));
}

template <typename UInt>
void takeValues(Call& call) {
  dispatchByWidth<takeByIndexType<UInt, uint8_t>, takeByIndexType<UInt, uint16_t>, takeByIndexType<UInt, uint32_t>,
                  nullptr>(call);
}

}  // namespace op
}  // namespace
