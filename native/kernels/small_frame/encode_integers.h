// Writes arrays of integers, through runs, a common divisor, and deltas or a dictionary.
#pragma once

#include "kernels/small_frame/layout.h"
#include "kernels/small_frame/sequences.h"

namespace {

// Numbers distinct values from 0, in order of first appearance.
class SmallHashTable {
 public:
  // `maxEntryCount` is from 1 to kMaxSmallArrayValues.
  SmallHashTable(uint32_t* slots, size_t maxEntryCount)
      : slots(slots), shift(64 - minOf(getBitWidth(maxEntryCount) + 1, 17u)) {
    memset(slots, 0, sizeof *slots << (64 - shift));
  }

  // Returns the index of the entry for which `isEqual` holds, or that of a new entry. A long probe also gives a new
  // entry, which bounds the time for colliding values.
  LANEPACK_INLINE size_t findOrInsert(uint64_t hash, auto isEqual) {
    size_t slot = hash * 0x9E3779B97F4A7C15 >> shift;
    for (size_t probe = 0; probe < kMaxProbes; probe++, slot = keepLowBits(slot + 1, 64 - shift)) {
      const size_t index = size_t{slots[slot]} - 1;
      if (index >= entryCount) break;
      if (isEqual(index)) return index;
    }
    slots[slot] = uint32_t(++entryCount);
    return entryCount - 1;
  }

  size_t entryCount = 0;

 private:
  static constexpr size_t kMaxProbes = 16;
  uint32_t* slots;
  unsigned shift;
};

// Each method encodes, and overwrites, the first `count` of `workspace.values`.
class SmallIntegerEncoder {
 public:
  SmallIntegerEncoder(BitStreamWriter& writer, SmallFrameWorkspace& workspace)
      : writer(writer), workspace(workspace), values(workspace.values) {}

  void writeIntegers(size_t count) {
    if (count <= kMaxPlainCount) return writeIntegerSequence(writer, values, count);
    const IntegerBounds bounds = findIntegerBounds(values, count);
    if (writer.writeFlag(bounds.getRange() == 0)) return writer.writeSigned(bounds.min);
    count = writeRuns(count, getBitWidth(bounds.getRange()));
    const uint64_t min = writeDivisor(count, bounds.min) ? 0 : bounds.min;
    size_t plainBits = getBitWidth(values[0] - min), deltaBits = plainBits + count / 4;
    for (size_t i = 1; i < count; i++)
      plainBits += getBitWidth(values[i] - min), deltaBits += getBitWidth(encodeZigzag(values[i] - values[i - 1]));
    if (tryDictionary(count, minOf(plainBits, deltaBits))) return;
    if (deltaBits < plainBits) return writeDeltas(count);
    writer.writeField(uint64_t(IntegerTransform::kNone), 2);
    writeIntegerSequence(writer, values, count);
  }

  // Writes the run lengths if that pays for values of `width` bits. Returns the number of values that remain.
  size_t writeRuns(size_t count, unsigned width) {
    size_t runCount = 1;
    for (size_t i = 1; i < count; i++) runCount += values[i] != values[i - 1];
    if (!writer.writeFlag(5 * (runCount + 2) * (width + 3) <= 3 * count * width)) return count;
    uint64_t* const lengths = workspace.runLengths;
    size_t run = 0;
    for (size_t i = 1, start = 0; i < count; i++) {
      const bool isNew = values[i] != values[run];
      lengths[run] = i - start;
      run += isNew, start = selectBranchless(isNew, i, start);
      values[run] = values[i];
    }
    writer.writeUnsigned(run);
    writeIntegerSequence(writer, lengths, run);
    return run + 1;
  }

  // The values are indices of entries, in order of first appearance. The first use of each is stored as 0.
  void writeCodes(size_t count) {
    for (size_t i = 0, entryCount = 0; i < count; i++) {
      const bool isNew = values[i] == entryCount;
      values[i] = (values[i] + 1) * !isNew, entryCount += isNew;
    }
    writeIntegerSequence(writer, values + 1, count - 1);
  }

 private:
  static constexpr size_t kMinDictionaryBits = 8;

  bool writeDivisor(size_t count, uint64_t min) {
    uint64_t divisor = 0;
    for (size_t i = 0; i < count && divisor != 1; i++) {
      for (uint64_t other = values[i] - min; other != 0 && (divisor == 0 || (other %= divisor) != 0);) {
        const uint64_t previous = divisor;
        divisor = other, other = previous;
      }
    }
    if (!writer.writeFlag(divisor > 1 && count > kMaxPlainCount)) return false;
    writer.writeSigned(min), writer.writeUnsigned(divisor);
    for (size_t i = 0; i < count; i++) values[i] = (values[i] - min) / divisor;
    return true;
  }

  void writeDeltas(size_t count) {
    writer.writeField(uint64_t(IntegerTransform::kDelta), 2);
    writer.writeSigned(values[0]);
    for (size_t i = 1; i < count; i++) values[i - 1] = values[i] - values[i - 1];
    writeIntegerSequence(writer, values, count - 1);
  }

  // `rivalBits` is the estimated size without a dictionary.
  bool tryDictionary(size_t count, size_t rivalBits) {
    if (rivalBits < kMinDictionaryBits * count || count < 8) return false;
    uint64_t *const entries = workspace.entries, *const codes = workspace.runLengths;
    // Each entry costs about what a value does, and each row a code.
    const size_t codeBits = minOf<size_t>(count * (getBitWidth(count) - 3), rivalBits);
    const size_t maxEntryCount = (rivalBits - codeBits) * count / rivalBits * 7 / 8;
    SmallHashTable table(workspace.indices, maxEntryCount + 1);
    for (size_t i = 0; i < count; i++) {
      const uint64_t value = values[i];
      codes[i] = table.findOrInsert(value ^ value >> 32, [&](size_t index) { return entries[index] == value; });
      if (table.entryCount > maxEntryCount) return false;
      entries[minOf<size_t>(codes[i], i)] = value;
    }
    writer.writeField(uint64_t(IntegerTransform::kDictionary), 2);
    memcpy(values, codes, count * sizeof *values);
    writeCodes(count);
    writeIntegerSequence(writer, entries, table.entryCount);
    return true;
  }

  BitStreamWriter& writer;
  SmallFrameWorkspace& workspace;
  uint64_t* const values;
};

}  // namespace
