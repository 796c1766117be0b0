// Operations for the encodings that store text as streams of integers: templates, words and LZ sequences.
#pragma once

#include "binding/text.h"

namespace {

constexpr size_t kMaxHashBits = 24;

// Reads a byte length, and then an array that has kTextPaddingBytes more.
uint8_t* readPaddedBytes(Call& call, size_t& byteLength, Access access = Access::kReadWrite) {
  byteLength = call.readInteger();
  return call.readArray<uint8_t>(byteLength + kTextPaddingBytes, access).bytes;
}

StringOutput readStringOutput(Call& call, size_t rowCount) {
  StringOutput out;
  out.offsets = call.readArray<uint32_t>(rowCount + 1);
  out.data = readPaddedBytes(call, out.capacity);
  return out;
}

StringArray readPaddedStringArray(Call& call) {
  const size_t count = call.readInteger();
  const auto offsets = call.readInput<uint32_t>(count + 1);
  size_t dataBytes;
  uint8_t* data = readPaddedBytes(call, dataBytes, Access::kRead);
  return {count, offsets, data, dataBytes};
}

SlottedRuns readSlottedRuns(Call& call) {
  SlottedRuns input;
  input.rowCount = call.readInteger();
  input.codes = call.readInput<uint32_t>(input.rowCount);
  input.templateCount = call.readInteger();
  input.slotOffsets = call.readInput<uint32_t>(input.templateCount + 1);
  input.slotCount = call.readInteger();
  input.runCount = call.readInteger();
  input.runs = call.readInput<uint64_t>(input.runCount);
  return input;
}

RunStreams readRunStreams(Call& call) {
  RunStreams streams;
  streams.count = call.readInteger();
  streams.cursors = call.readArray<RunStreams::Cursor>(streams.count);
  streams.dataBytes = call.readInteger();
  streams.data = call.readArray<uint8_t>(streams.dataBytes).bytes;
  return streams;
}

LzStreams readLzStreams(Call& call, size_t sequenceCount, size_t literalCount, Access access) {
  LzStreams streams;
  streams.sequenceCount = sequenceCount;
  streams.literalLengths = call.readArray<uint8_t>(sequenceCount, access).bytes;
  streams.matchLengths = call.readArray<uint8_t>(sequenceCount, access).bytes;
  streams.distances = call.readArray<uint32_t>(sequenceCount, access);
  streams.literalCount = literalCount;
  streams.literals = call.readArray<uint8_t>(literalCount + kTextPaddingBytes, access).bytes;
  return streams;
}

namespace op {

void splitDigitRuns(Call& call) {
  const StringArray strings = readStringArray(call);
  const StringOutput skeletons = readStringOutput(call, strings.count);
  const size_t maxRunCount = call.readInteger();
  const auto runs = call.readArray<uint64_t>(maxRunCount);
  if (!call.failed) call.setResult(call.kernels.splitDigitRuns(strings, skeletons, runs, maxRunCount));
}

void summarizeSlots(Call& call) {
  const SlottedRuns input = readSlottedRuns(call);
  const auto rowCounts = call.readArray<uint32_t>(input.templateCount);
  const auto minRuns = call.readArray<int64_t>(input.slotCount);
  const auto maxRuns = call.readArray<int64_t>(input.slotCount);
  if (!call.failed) call.setResult(call.kernels.summarizeSlots(input, rowCounts, minRuns, maxRuns));
}

void scatterDigitRuns(Call& call) {
  const SlottedRuns input = readSlottedRuns(call);
  const auto actions = call.readInput<SlotAction>(input.slotCount);
  const RunStreams streams = readRunStreams(call);
  if (!call.failed) call.setResult(call.kernels.scatterDigitRuns(input, actions, streams));
}

void countTemplateRuns(Call& call) {
  const StringArray templates = readPaddedStringArray(call);
  const size_t rowCount = call.readInteger();
  const auto codes = call.readInput<uint32_t>(rowCount);
  const auto rowCounts = call.readArray<uint32_t>(templates.count);
  const size_t streamCount = call.readInteger();
  const auto runCounts = call.readArray<double>(streamCount);
  if (call.failed) return;
  call.setResult(call.kernels.countTemplateRuns(templates, codes, rowCount, rowCounts, runCounts, streamCount));
}

void formatDigitRuns(Call& call) {
  const size_t streamCount = call.readInteger();
  const auto offsets = call.readInput<uint32_t>(streamCount + 1);
  const size_t slotCount = call.readInteger();
  const auto slots = call.readArray<uint8_t>(slotCount * kRunSlotBytes + kRunPaddingBytes);
  const auto formats = call.readInput<RunFormat>(streamCount);
  if (!call.failed) call.setResult(call.kernels.formatDigitRuns(formats, streamCount, offsets, slots, slotCount));
}

void joinTemplates(Call& call) {
  const StringArray templates = readPaddedStringArray(call);
  const size_t rowCount = call.readInteger();
  const auto codes = call.readInput<uint32_t>(rowCount);
  FormattedRuns runs;
  runs.streamCount = call.readInteger();
  runs.cursors = call.readArray<uint32_t>(runs.streamCount);
  runs.slotCount = call.readInteger();
  runs.slots = call.readInput<uint8_t>(runs.slotCount * kRunSlotBytes + kRunPaddingBytes).bytes;
  const StringOutput out = readStringOutput(call, rowCount);
  if (!call.failed) call.setResult(call.kernels.joinTemplates(templates, codes, rowCount, runs, out));
}

void splitWords(Call& call) {
  const StringArray strings = readStringArray(call);
  WordDictionary dictionary;
  dictionary.maxCount = call.readPositive(size_t{1} << (kMaxHashBits - 1));
  dictionary.words = readStringOutput(call, dictionary.maxCount);

  dictionary.slotBits = getBitWidth(2 * maxOf<size_t>(dictionary.maxCount, 1) - 1);
  // For each word: its frequency, up to 4 slots, and a key of 4 elements.
  dictionary.frequencies = call.readArray<uint32_t>(9 * dictionary.maxCount);
  const auto codeOffsets = call.readArray<uint32_t>(strings.count + 1);
  const size_t maxCodeCount = call.readInteger();
  const auto codes = call.readArray<uint32_t>(maxCodeCount);
  if (call.failed) return;
  dictionary.slots = dictionary.frequencies + dictionary.maxCount;
  dictionary.keys = {(dictionary.slots + 4 * dictionary.maxCount).bytes};
  call.setResult(call.kernels.splitWords(strings, dictionary, codeOffsets, codes, maxCodeCount));
}

void joinWords(Call& call) {
  const StringArray words = readPaddedStringArray(call);
  const size_t rowCount = call.readInteger();
  const auto codeOffsets = call.readInput<uint32_t>(rowCount + 1);
  const size_t codeCount = call.readInteger();
  const auto codes = call.readInput<uint32_t>(codeCount);
  const StringOutput out = readStringOutput(call, rowCount);
  if (!call.failed) call.setResult(call.kernels.joinWords(words, codeOffsets, rowCount, codes, codeCount, out));
}

void terminateRows(Call& call) {
  const StringArray strings = readStringArray(call);
  size_t capacity;
  uint8_t* out = readPaddedBytes(call, capacity);
  if (!call.failed) call.setResult(call.kernels.terminateRows(strings, out, capacity));
}

void splitTerminatedRows(Call& call) {
  ByteSpan text;
  text.bytes = readPaddedBytes(call, text.size, Access::kRead);
  const size_t rowCount = call.readInteger(), maxLength = call.readInteger();
  const StringOutput out = readStringOutput(call, rowCount);
  if (!call.failed) call.setResult(call.kernels.splitTerminatedRows(text, rowCount, maxLength, out));
}

void findLzSequences(Call& call) {
  constexpr size_t kMaxChainDepth = 256;
  LzMatcher matcher;
  matcher.text.bytes = readPaddedBytes(call, matcher.text.size, Access::kRead);
  matcher.historyBytes = call.readInteger(matcher.text.size);
  matcher.chainDepth = call.readInteger(kMaxChainDepth);
  matcher.hashBits = unsigned(call.readPositive(kMaxHashBits));
  matcher.chainMask = (size_t{1} << call.readInteger(kMaxHashBits)) - 1;
  const size_t tableSize = size_t{1} << matcher.hashBits, pageBytes = matcher.text.size - matcher.historyBytes;
  matcher.shortTable = call.readArray<uint32_t>(2 * tableSize + matcher.chainMask + 1);
  const LzStreams out = readLzStreams(call, getMaxLzSequences(pageBytes), pageBytes, Access::kReadWrite);
  const auto counts = call.readArray<uint32_t>(2);
  if (call.failed) return;
  matcher.longTable = matcher.shortTable + tableSize;
  matcher.chains = matcher.longTable + tableSize;
  call.kernels.findLzSequences(matcher, out, counts);
}

void expandLzSequences(Call& call) {
  const size_t sequenceCount = call.readInteger(), literalCount = call.readInteger();
  const LzStreams streams = readLzStreams(call, sequenceCount, literalCount, Access::kRead);
  size_t size;
  uint8_t* out = readPaddedBytes(call, size);
  const size_t historyBytes = call.readInteger(size);
  if (!call.failed) call.setResult(call.kernels.expandLzSequences(streams, out, historyBytes, size));
}

}  // namespace op
}  // namespace
