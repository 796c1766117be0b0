// Operations on arrays of byte strings, and conversions to JavaScript strings.
#pragma once

#include "binding/call.h"

namespace {

// Reads a byte length, and then the array.
ByteSpan readByteSpan(Call& call, Access access = Access::kRead) {
  const size_t size = call.readInteger();
  return {call.readArray<uint8_t>(size, access).bytes, size};
}

StringArray readStringArray(Call& call, Access access = Access::kRead) {
  const size_t count = call.readInteger();
  const auto offsets = call.readArray<uint32_t>(count + 1, access);
  const ByteSpan data = readByteSpan(call, access);
  return {count, offsets, data.bytes, data.size};
}

// Returns a string to JavaScript, or undefined for invalid WTF-8. Text that is not all ASCII goes through `decode`,
// which gets a buffer of one UTF-16 unit per byte and returns the end of its output, or null.
LANEPACK_INLINE void setStringResult(Call& call, ByteSpan text, std::invocable<char16_t*> auto decode) {
  constexpr size_t kStackUnits = 4096;
  if (call.kernels.isAscii(text)) return call.setLatin1Result(text.bytes, text.size);
  char16_t stackUnits[kStackUnits];
  char16_t* units = text.size <= kStackUnits ? stackUnits : static_cast<char16_t*>(HostCall::allocate(2 * text.size));
  if (!call.check(units != nullptr, "cannot allocate %zu bytes to decode a string", 2 * text.size)) return;
  if (const char16_t* end = decode(units)) call.setUtf16Result(units, end - units);
  if (units != stackUnits) HostCall::release(units);
}

void setStringResult(Call& call, ByteSpan text) {
  setStringResult(call, text, [&](char16_t* units) { return call.kernels.decodeWtf8(text, units); });
}

namespace op {

void decodeString(Call& call) {
  const ByteSpan text = readByteSpan(call);
  if (!call.failed) setStringResult(call, text);
}

void decodeStringRows(Call& call) {
  const size_t count = call.readInteger();
  const auto offsets = call.readInput<uint32_t>(count + 1);
  const size_t dataBytes = call.readInteger();
  const HostBuffer data = call.readBuffer<uint8_t>(dataBytes);
  const auto ends = call.readArray<uint32_t>(count);
  if (call.failed) return;
  const size_t first = offsets[0], last = offsets[count];
  if (first > last || last > dataBytes) return;
  // The rows may be a small part of the data.
  const ByteSpan text = {data.slice(first, last - first).map(Access::kRead), last - first};
  setStringResult(call, text, [&](char16_t* units) {
    return call.kernels.decodeWtf8Rows(text, offsets, count, first, units, ends);
  });
}

void encodeWtf8(Call& call) {
  const size_t unitCount = call.readInteger();
  const auto units = call.readInput<uint16_t>(unitCount);
  const size_t rows = call.readInteger();
  const auto lengths = call.readArray<uint32_t>(rows);
  const size_t capacity = call.readInteger();
  const auto out = call.readArray<uint8_t>(capacity);
  if (!call.failed) call.setResult(call.kernels.encodeWtf8(units, unitCount, lengths, rows, out.bytes, capacity));
}

void convertLengthsToOffsets(Call& call) {
  const size_t count = call.readInteger();
  const auto slots = call.readArray<uint32_t>(count + 1);
  const size_t first = call.readInteger();
  if (!call.failed) call.setResult(call.kernels.convertLengthsToOffsets(slots, count, first));
}

void convertOffsetsToLengths(Call& call) {
  const size_t count = call.readInteger();
  const auto offsets = call.readInput<uint32_t>(count + 1);
  const auto lengths = call.readOutput<uint32_t>(count);
  if (!call.failed) call.kernels.convertOffsetsToLengths(offsets, count, lengths);
}

void sumTakenStringBytes(Call& call) {
  const StringArray strings = readStringArray(call);
  const size_t count = call.readInteger();
  const auto rows = call.readInput<uint32_t>(count);
  if (!call.failed) call.setResult(call.kernels.sumTakenStringBytes(strings, rows, count));
}

// Zeroes what the kernel leaves unwritten, since an output is written whole.
void takeStrings(Call& call) {
  const StringArray strings = readStringArray(call);
  const size_t count = call.readInteger();
  const auto rows = call.readInput<uint32_t>(count);
  const auto offsets = call.readOutput<uint32_t>(count + 1);
  const size_t capacity = call.readInteger();
  const auto out = call.readOutput<uint8_t>(capacity);
  if (call.failed) return;
  const ptrdiff_t result = call.kernels.takeStrings(strings, rows, count, offsets, out.bytes, capacity);
  if (result == kFailure) memset(offsets.bytes, 0, (count + 1) * sizeof(uint32_t));
  const size_t writtenBytes = result == kFailure ? 0 : size_t(result);
  memset(out.bytes + writtenBytes, 0, capacity - writtenBytes);
  call.setResult(result);
}

void findStringBounds(Call& call) {
  const StringArray strings = readStringArray(call);
  const auto out = call.readArray<uint8_t>(2 * kBoundBytes);
  if (!call.failed) call.kernels.findStringBounds(strings, out.bytes);
}

void findDistinctStrings(Call& call) {
  const StringArray strings = readStringArray(call);
  const auto codes = call.readArray<uint32_t>(strings.count);
  const auto firstRows = call.readArray<uint32_t>(strings.count);
  const size_t slots = call.readInteger();
  const auto memory = call.readArray<StringSet::Slot>(slots);
  call.check(strings.count > 0, "rowCount is 0, expected at least 1");
  if (!call.failed) call.setResult(call.kernels.findDistinctStrings(strings, memory, slots, codes, firstRows));
}

void sampleDuplicateStrings(Call& call) {
  const StringArray strings = readStringArray(call);
  const size_t pairCount = call.readInteger(strings.count / 2);
  const size_t maxDuplicates = call.readInteger();
  const size_t slots = call.readInteger();
  const auto memory = call.readArray<StringSet::Slot>(slots);
  call.check(pairCount > 0, "pairCount is 0, expected at least 1");
  if (!call.failed)
    call.setResult(call.kernels.sampleDuplicateStrings(strings, pairCount, maxDuplicates, memory, slots));
}

void compressLzPage(Call& call) {
  const ByteSpan page = readByteSpan(call);
  const auto out = call.readArray<uint8_t>(kLzPageBytes + kLzPaddingBytes);
  call.check(page.size > 0 && page.size <= kLzPageBytes, "the page has %zu bytes, expected 1 to %zu", page.size,
             kLzPageBytes);
  if (!call.failed) call.setResult(call.kernels.compressLzPage(page, out.bytes));
}

void decompressLzPage(Call& call) {
  const ByteSpan page = readByteSpan(call);
  const size_t decodedSize = call.readInteger(kLzPageBytes);
  const auto out = call.readArray<uint8_t>(decodedSize + kLzPaddingBytes);
  if (!call.failed) call.setResult(call.kernels.decompressLzPage(page, decodedSize, out.bytes));
}

}  // namespace op
}  // namespace
