// Operations for groups, sorts and searches.
#pragma once

#include "binding/bitmaps.h"
#include "binding/call.h"
#include "binding/text.h"

namespace {

WordOrder readWordOrder(Call& call) { return {NumericKind(call.readInteger(2)), call.readFlag(), call.readFlag()}; }

template <typename T>
T readElement(Call& call) {
  const auto element = call.readInput<T>(1);
  return call.failed ? T{} : element[0];
}

KeySlots readKeySlots(Call& call) {
  const size_t size = call.readPositive(), capacity = size_t{1} << call.readInteger(30), slotCount = 2 * capacity;
  call.check(size <= capacity, "the size is %zu, expected at most the capacity %zu", size, capacity);
  const auto slots = call.readArray<KeySlot>(slotCount);
  return {slots, slotCount, readElement<uint64_t>(call), size, capacity};
}

GroupedRows readGroupedRows(Call& call) {
  const size_t count = call.readInteger(), groupCount = call.readPositive();
  return {call.readInput<uint32_t>(count), count, groupCount};
}

namespace op {

template <typename UInt>
void encodeSortWords(Call& call) {
  const WordOrder order = readWordOrder(call);
  const size_t count = call.readInteger();
  const auto values = call.readInput<UInt>(count);
  const auto words = call.readOutput<uint64_t>(count);
  if (!call.failed) call.kernels.encodeSortWords(values, count, order, words);
}

template <typename UInt>
void decodeSortWords(Call& call) {
  const WordOrder order = readWordOrder(call);
  const size_t count = call.readInteger();
  const auto words = call.readInput<uint64_t>(count);
  const auto values = call.readOutput<UInt>(count);
  if (!call.failed) call.kernels.decodeSortWords(words, count, order, values);
}

template <typename UInt>
void floorToMultiples(Call& call) {
  const auto kind = NumericKind(call.readInteger(2));
  const size_t count = call.readInteger();
  const auto interval = readElement<uint64_t>(call);
  call.check(interval > 0, "the interval is %zu, expected at least 1", size_t(interval));
  const auto values = call.readInput<UInt>(count), out = call.readOutput<UInt>(count);
  if (!call.failed) call.kernels.floorToMultiples(values, count, kind, interval, out);
}

template <typename UInt>
void assignDenseIds(Call& call) {
  const bool isDouble = call.readFlag();
  const auto width = uint32_t(call.readPositive());
  const auto base = readElement<UInt>(call);
  const size_t count = call.readInteger();
  const auto values = call.readInput<UInt>(count);
  const auto ids = call.readArray<uint32_t>(count);
  if (!call.failed) call.setResult(call.kernels.assignDenseIds(values, count, isDouble, base, width, ids));
}

template <typename UInt>
void listDenseKeys(Call& call) {
  const bool isDouble = call.readFlag();
  const auto width = uint32_t(call.readPositive());
  const auto base = readElement<UInt>(call);
  const auto keys = call.readArray<UInt>(width);
  if (!call.failed) call.kernels.listDenseKeys(isDouble, base, width, keys);
}

void pairIds(Call& call) {
  const size_t count = call.readInteger();
  const auto high = call.readInput<uint32_t>(count), low = call.readInput<uint32_t>(count);
  const auto words = call.readOutput<uint64_t>(count);
  if (!call.failed) call.kernels.pairIds(high, low, count, words);
}

void assignWordIds(Call& call) {
  const KeySlots table = readKeySlots(call);
  const auto keys = call.readArray<uint64_t>(table.capacity);
  const size_t count = call.readInteger();
  const auto words = call.readInput<uint64_t>(count);
  const auto ids = call.readArray<uint32_t>(count);
  if (!call.failed) call.setResult(call.kernels.assignWordIds(words, count, table, keys, ids));
}

void assignStringIds(Call& call) {
  const KeySlots table = readKeySlots(call);
  const StringArray keys = readStringArray(call, Access::kReadWrite), strings = readStringArray(call);
  call.check(keys.count >= table.capacity, "there are %zu keys, expected at least %zu", keys.count, table.capacity);
  const auto ids = call.readArray<uint32_t>(strings.count);
  if (!call.failed) call.setResult(call.kernels.assignStringIds(strings, table, keys, ids));
}

void countGroupRows(Call& call) {
  const GroupedRows rows = readGroupedRows(call);
  const auto cells = call.readArray<GroupCell<double>>(rows.groupCount);
  if (!call.failed) call.kernels.countGroupRows(rows, cells);
}

void sumGroupDoubles(Call& call) {
  const GroupedRows rows = readGroupedRows(call);
  const auto values = call.readInput<double>(rows.count);
  const auto cells = call.readArray<GroupCell<double>>(rows.groupCount);
  if (!call.failed) call.kernels.sumGroupDoubles(rows, values, cells);
}

template <typename UInt>
void sumGroupIntegers(Call& call) {
  const bool isSigned = call.readFlag();
  const GroupedRows rows = readGroupedRows(call);
  const auto values = call.readInput<UInt>(rows.count);
  const auto cells = call.readArray<GroupCell<int64_t>>(rows.groupCount);
  const auto carries = call.readArray<double>(rows.groupCount);
  if (!call.failed) call.kernels.sumGroupIntegers(rows, isSigned, values, cells, carries);
}

void findGroupMinima(Call& call) {
  const GroupedRows rows = readGroupedRows(call);
  const auto words = call.readInput<uint64_t>(rows.count);
  const auto cells = call.readArray<GroupCell<uint64_t>>(rows.groupCount);
  if (!call.failed) call.kernels.findGroupMinima(rows, words, cells);
}

void scatterByGroup(Call& call) {
  const GroupedRows rows = readGroupedRows(call);
  const auto words = call.readInput<uint64_t>(rows.count);
  const auto positions = call.readArray<uint32_t>(rows.groupCount);
  const size_t outCount = call.readPositive();
  const auto out = call.readArray<uint64_t>(outCount);
  if (!call.failed) call.kernels.scatterByGroup(rows, words, positions, out, outCount);
}

void selectQuantiles(Call& call) {
  const size_t wordCount = call.readInteger(), groupCount = call.readInteger();
  const auto fraction = readElement<double>(call);
  call.check(fraction >= 0 && fraction <= 1, "the fraction of %zu words is outside 0 to 1", wordCount);
  const auto words = call.readArray<uint64_t>(wordCount);
  const auto ends = call.readInput<uint32_t>(groupCount);
  const auto workspace = call.readWorkspace<uint64_t>(wordCount);
  const auto out = call.readArray<WordPair>(groupCount);
  if (!call.failed) call.kernels.selectQuantiles(words, wordCount, ends, groupCount, fraction, workspace, out);
}

void sortRowsByWords(Call& call) {
  const size_t count = call.readPositive();
  const auto words = call.readArray<uint64_t>(count);
  const auto rows = call.readArray<uint32_t>(count);
  const auto workspace = call.readWorkspace<uint64_t>(2 * count);
  if (!call.failed) call.kernels.sortRowsByWords(words, count, rows, workspace);
}

void sortStrings(Call& call) {
  const StringArray strings = readStringArray(call);
  const bool isText = call.readFlag();
  const auto rows = call.readArray<uint32_t>(strings.count);
  const auto workspace = call.readWorkspace<uint64_t>(3 * strings.count);
  if (!call.failed) call.setResult(call.kernels.sortStrings(strings, isText, rows, workspace));
}

void searchStrings(Call& call) {
  const StringArray strings = readStringArray(call);
  const ByteSpan needle = readByteSpan(call);
  const auto mode = SearchMode(call.readInteger(2));
  const auto out = readWritableBitmap(call, strings.count);
  if (!call.failed) call.setResult(call.kernels.searchStrings(strings, needle, mode, out));
}

}  // namespace op
}  // namespace
