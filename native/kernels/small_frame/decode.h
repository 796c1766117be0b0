// Decodes the bit stream of a small frame to a tape, and validates every count, code and tag.
#pragma once

#include "kernels/small_frame/decode_integers.h"
#include "kernels/small_frame/text.h"

namespace {

// One array to decode. `counts` starts with the row count, and each array appends those of its children.
struct SmallFrameCommand {
  uint16_t kind, countIndex, variantCount;
};

class SmallFrameDecoder {
 public:
  SmallFrameDecoder(ByteSpan input, SmallFrameWorkspace& workspace, uint8_t* tape)
      : reader(input), workspace(workspace), values(workspace.values), integers(reader, workspace), tape(tape) {}

  // Returns the offset of the text entries in the tape.
  ptrdiff_t readTape(UnalignedPtr<SmallFrameCommand> commands, size_t commandCount, size_t rowCount) {
    counts[0] = uint32_t(rowCount), workspace.indices[0] = 0;
    size_t offset = 0;
    for (size_t i = 0, valueCount = 0; i < commandCount; i++) {
      const SmallFrameCommand command = commands[i];
      if (command.countIndex >= countCount || countCount + maxOf<size_t>(command.variantCount, 1) > kMaxCounts)
        return kFailure;
      const auto kind = TapeKind(command.kind);
      const size_t count = counts[command.countIndex], firstEntry = entryCount;
      if (count > kMaxSmallArrayValues || (valueCount += count) > kMaxSmallFrameValues) return kFailure;
      if (!readArray(kind, tape + offset + kTapeHeaderBytes, count, command.variantCount)) return kFailure;
      storeUnaligned(tape + offset, count | uint64_t{entryCount - firstEntry} << 32);
      offset += kTapeHeaderBytes + padToWords(getTapeByteLength(kind, count));
    }
    return readEntries(tape + offset) && reader.isAtEnd() ? ptrdiff_t(offset) : kFailure;
  }

 private:
  static constexpr size_t kMaxCounts = 2 * kMaxSmallFrameArrays;

  bool readArray(TapeKind kind, uint8_t* out, size_t count, size_t variantCount) {
    using enum TapeKind;
    switch (kind) {
      case kU8:
      case kI8:
        return readElements<uint8_t>({out}, count);
      case kU16:
      case kI16:
        return readElements<uint16_t>({out}, count);
      case kU32:
      case kI32:
        return readElements<uint32_t>({out}, count);
      case kU64:
      case kI64:
        return readElements<uint64_t>({out}, count);
      case kF32:
        return count == 0 || readFloats<uint32_t>({out}, count);
      case kF64:
        return count == 0 || readFloats<uint64_t>({out}, count);
      case kBits:
        return readBitmap({out}, count);
      case kText:
        return count == 0 || readText({out}, count);
      case kOffsets:
        return readOffsets({out}, count);
      case kTags:
        return readTags(out, count, variantCount);
      default:
        return kind == kStruct;
    }
  }

  template <typename UInt>
  bool readElements(UnalignedPtr<UInt> out, size_t count) {
    if (!integers.readIntegers(count)) return false;
    for (size_t i = 0; i < count; i++) out.set(i, UInt(values[i]));
    return true;
  }

  template <typename UInt>
  bool readFloats(UnalignedPtr<UInt> out, size_t count) {
    const unsigned digitCount = reader.readField(4);
    if (digitCount == kNoDecimalDigits) return readElements(out, count);
    if (!integers.readIntegers(count)) return false;
    for (size_t i = 0; i < count; i++) out.set(i, getDecimalBits<UInt>(values[i], digitCount));
    if (!reader.readFlag()) return true;
    if (!integers.readIntegers(count)) return false;
    for (size_t i = 0; i < count; i++) out.set(i, UInt(out[i] + values[i]));
    return true;
  }

  bool readListedBits(UnalignedPtr<uint64_t> words, size_t count) {
    memset(words.bytes, 0, 8 * ceilDiv(count, 64));
    const uint64_t gapCount = reader.readUnsigned();
    if (gapCount > count || !integers.readIntegers(gapCount)) return false;
    for (size_t i = 0, position = 0; i < gapCount; i++, position++) {
      if ((position += minOf<uint64_t>(values[i], count)) >= count) return false;
      words.set(position / 64, words[position / 64] | uint64_t{1} << position % 64);
    }
    return true;
  }

  bool readBitmap(UnalignedPtr<uint64_t> words, size_t count) {
    const auto mode = count > kMaxPlainBits ? BitmapMode(reader.readField(2)) : BitmapMode::kBits;
    if (mode != BitmapMode::kBits && !readListedBits(words, count)) return false;
    uint32_t setCount = 0;
    for (uint64_t word = 0, bits = 0; 64 * word < count; word++) {
      const unsigned width = minOf<size_t>(64, count - 64 * word);
      const uint64_t carry = bits >> 63;
      bits = mode == BitmapMode::kBits ? reader.readWideField(width) : words[word];
      if (mode == BitmapMode::kClear) bits = ~bits;
      if (mode == BitmapMode::kChanged) {
        bits ^= carry;
        for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
      }
      words.set(word, bits &= makeLowMask<uint64_t>(width));
      setCount += std::popcount(bits);
    }
    counts[countCount++] = setCount;
    return true;
  }

  bool readOffsets(UnalignedPtr<uint32_t> offsets, size_t count) {
    if (!integers.readIntegers(count)) return false;
    uint64_t end = 0;
    offsets.set(0, 0);
    for (size_t i = 0; i < count; i++) offsets.set(i + 1, uint32_t(end += minOf<uint64_t>(values[i], UINT32_MAX)));
    counts[countCount++] = uint32_t(end);
    return end <= kMaxSmallArrayValues;
  }

  bool readTags(uint8_t* tags, size_t count, size_t variantCount) {
    uint32_t* const variantCounts = counts + countCount;
    memset(variantCounts, 0, variantCount * sizeof *counts);
    countCount += variantCount;
    if (!integers.readIntegers(count)) return false;
    for (size_t i = 0; i < count; i++) {
      const uint64_t tag = values[i];
      if (tag >= variantCount) return false;
      tags[i] = uint8_t(tag), variantCounts[tag]++;
    }
    return true;
  }

  // Writes the index of each row's entry, among the entries of all arrays.
  bool readText(UnalignedPtr<uint32_t> codes, size_t count) {
    size_t newEntryCount = count;
    const bool hasCodes = count > 1 && reader.readFlag();
    if (hasCodes &&
        !integers.readRuns(count, [&](size_t runCount) { return (newEntryCount = integers.readCodes(runCount)) > 0; }))
      return false;
    for (size_t i = 0; i < count; i++) codes.set(i, uint32_t(entryCount + (hasCodes ? values[i] : i)));
    if (!integers.readIntegers(newEntryCount)) return false;
    for (size_t i = 0; i < count; i++)
      rowTextBytes += minOf<uint64_t>(values[(codes[i] - entryCount) % kMaxSmallArrayValues], UINT32_MAX);
    for (size_t i = 0; i < newEntryCount; i++)
      workspace.indices[++entryCount] = uint32_t(textBytes += minOf<uint64_t>(values[i], UINT32_MAX));
    return maxOf(rowTextBytes, textBytes) <= kMaxSmallFrameTextBytes;
  }

  bool readEntries(uint8_t* out) {
    storeUnaligned(out, entryCount | textBytes << 32);
    const size_t offsetBytes = getTapeByteLength(TapeKind::kText, entryCount);
    memmove(out + kTapeHeaderBytes, workspace.indices, offsetBytes);
    return readSmallText(reader, workspace, out + kTapeHeaderBytes + padToWords(offsetBytes), textBytes);
  }

  BitStreamReader reader;
  SmallFrameWorkspace& workspace;
  uint64_t* const values;
  SmallIntegerDecoder integers;
  uint8_t* const tape;
  size_t countCount = 1, entryCount = 0;
  // The bytes of the entries, and of the rows that use them.
  uint64_t textBytes = 0, rowTextBytes = 0;
  uint32_t counts[kMaxCounts];
};

// `tape` has kTapeBytes, and `commandCount` is at most kMaxSmallFrameArrays. Returns kFailure for an invalid stream.
ptrdiff_t decodeSmallFrame(ByteSpan input, UnalignedPtr<SmallFrameCommand> commands, size_t commandCount,
                           size_t rowCount, SmallFrameWorkspace& workspace, uint8_t* tape) {
  return SmallFrameDecoder(input, workspace, tape).readTape(commands, commandCount, rowCount);
}

}  // namespace
