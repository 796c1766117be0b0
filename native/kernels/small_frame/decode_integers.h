// Reads what encode_integers.h writes.
#pragma once

#include "kernels/small_frame/layout.h"
#include "kernels/small_frame/sequences.h"

namespace {

// Each method decodes into the first `count` of `workspace.values`, and returns false for an invalid stream.
class SmallIntegerDecoder {
 public:
  SmallIntegerDecoder(BitStreamReader& reader, SmallFrameWorkspace& workspace)
      : reader(reader), workspace(workspace), values(workspace.values) {}

  bool readIntegers(size_t count) {
    if (count <= kMaxPlainCount) return readIntegerSequence(reader, values, count);
    if (reader.readFlag()) {
      const uint64_t value = reader.readSigned();
      for (size_t i = 0; i < count; i++) values[i] = value;
      return true;
    }
    return readRuns(count, [&](size_t runCount) { return readMultiples(runCount); });
  }

  // `readValues` decodes a value for each run, or for each row if there are no runs.
  bool readRuns(size_t count, auto readValues) {
    if (!reader.readFlag()) return readValues(count);
    const uint64_t lastRun = reader.readUnsigned();
    uint64_t* const lengths = workspace.runLengths;
    if (lastRun >= count || !readIntegerSequence(reader, lengths, lastRun) || !readValues(lastRun + 1)) return false;
    uint64_t start = 0;
    for (size_t run = 0; run < lastRun; run++) start += minOf<uint64_t>(lengths[run], count);
    // From the end, so that no value is overwritten before it is read.
    for (size_t run = lastRun, end = count;; end = start, start -= lengths[--run]) {
      if (start >= end) return false;
      const uint64_t value = values[run];
      for (size_t i = start; i < end; i++) values[i] = value;
      if (run == 0) return true;
    }
  }

  // Decodes indices of entries. Returns the number of entries, or 0 for an invalid stream.
  size_t readCodes(size_t count) {
    values[0] = 0;
    if (!readIntegerSequence(reader, values + 1, count - 1)) return 0;
    size_t entryCount = 0;
    for (size_t i = 0; i < count; i++) {
      const uint64_t code = values[i];
      if (code > entryCount) return 0;
      values[i] = selectBranchless(code == 0, entryCount, code - 1), entryCount += code == 0;
    }
    return entryCount;
  }

 private:
  bool readMultiples(size_t count) {
    if (!reader.readFlag()) return readTransformed(count);
    const uint64_t base = reader.readSigned(), divisor = reader.readUnsigned();
    if (!readTransformed(count)) return false;
    for (size_t i = 0; i < count; i++) values[i] = base + divisor * values[i];
    return true;
  }

  bool readTransformed(size_t count) {
    const auto transform = IntegerTransform(reader.readField(2));
    if (transform == IntegerTransform::kNone) return readIntegerSequence(reader, values, count);
    return transform == IntegerTransform::kDelta ? readDeltas(count)
                                                 : transform == IntegerTransform::kDictionary && readDictionary(count);
  }

  bool readDeltas(size_t count) {
    uint64_t sum = values[0] = reader.readSigned();
    if (!readIntegerSequence(reader, values + 1, count - 1)) return false;
    for (size_t i = 1; i < count; i++) values[i] = sum += values[i];
    return true;
  }

  bool readDictionary(size_t count) {
    const size_t entryCount = readCodes(count);
    if (entryCount == 0 || !readIntegerSequence(reader, workspace.entries, entryCount)) return false;
    for (size_t i = 0; i < count; i++) values[i] = workspace.entries[values[i] % kMaxSmallArrayValues];
    return true;
  }

  BitStreamReader& reader;
  SmallFrameWorkspace& workspace;
  uint64_t* const values;
};

}  // namespace
