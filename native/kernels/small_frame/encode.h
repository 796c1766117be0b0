// Encodes the arrays of a tape as the bit stream of a small frame.
#pragma once

#include "kernels/small_frame/encode_integers.h"
#include "kernels/small_frame/text.h"

namespace {

// Returns a float times 10^`digitCount` as an integer, or 0 if that is too large to be exact.
template <typename UInt>
LANEPACK_INLINE uint64_t scaleToInteger(UInt bits, unsigned digitCount) {
  // Adding this rounds to an integer, which is then the low bits of the sum.
  constexpr double kRounder = 0x1.8p52;
  const double scaled = double(std::bit_cast<FloatOfBits<UInt>>(bits)) * kDecimalScales[digitCount];
  return __builtin_fabs(scaled) < 0x1p51
             ? std::bit_cast<uint64_t>(scaled + kRounder) - std::bit_cast<uint64_t>(kRounder)
             : 0;
}

// The digit count with the lowest estimated size, from a sample. A value that needs more digits costs most of its bits.
template <typename UInt>
unsigned chooseDigitCount(UnalignedPtr<UInt> floats, size_t count) {
  constexpr size_t kSampleCount = 32;
  size_t countsByDigits[kNoDecimalDigits + 1] = {}, sampleCount = 0;
  unsigned maxDigitCount = 0;
  for (size_t i = 0; i < count; i += ceilDiv(count, kSampleCount), sampleCount++) {
    const UInt bits = floats[i];
    unsigned digits = 0;
    while (digits < kNoDecimalDigits && getDecimalBits<UInt>(scaleToInteger(bits, digits), digits) != bits) digits++;
    countsByDigits[digits]++, maxDigitCount = maxOf(maxDigitCount, digits);
  }
  // In thirds of a bit, of which a digit takes 10.
  constexpr size_t kInexactCost = 3 * kBits<UInt> * 7 / 8;
  size_t bestCost = kInexactCost * sampleCount, inexactCount = sampleCount;
  unsigned best = kNoDecimalDigits;
  for (unsigned digits = 0; digits <= minOf(maxDigitCount, kNoDecimalDigits - 1); digits++) {
    inexactCount -= countsByDigits[digits];
    const size_t cost = 10 * digits * (sampleCount - inexactCount) + kInexactCost * inexactCount;
    if (cost < bestCost) bestCost = cost, best = digits;
  }
  return best;
}

LANEPACK_INLINE uint64_t loadShortString(const uint8_t* bytes, size_t length) {
  return length >= 8 ? loadUnaligned<uint64_t>(bytes) : keepLowBits(loadUnaligned<uint64_t>(bytes), 8 * length);
}

LANEPACK_INLINE uint64_t hashSmallString(const uint8_t* bytes, size_t length) {
  uint64_t hash = loadShortString(bytes, length) + length;
  for (size_t i = 8; i < length; i += 8)
    hash = std::rotl(hash * 0xFF51AFD7ED558CCD, 29) + loadUnaligned<uint64_t>(bytes + minOf(i, length - 8));
  return hash ^ hash >> 32;
}

class SmallFrameEncoder {
 public:
  SmallFrameEncoder(BitStreamWriter& writer, SmallFrameWorkspace& workspace)
      : writer(writer), workspace(workspace), values(workspace.values), integers(writer, workspace) {}

  // `tape` is followed by kSmallTextPadding readable bytes. Returns false if it is invalid.
  bool writeTape(ByteSpan tape) {
    for (size_t offset = 0; offset < tape.size;) {
      const size_t count = loadUnaligned<uint32_t>(tape.bytes + offset);
      const auto kind = loadUnaligned<TapeKind>(tape.bytes + offset + 4);
      uint8_t* const data = const_cast<uint8_t*>(tape.bytes) + offset + kTapeHeaderBytes;
      offset += kTapeHeaderBytes + padToWords(getTapeByteLength(kind, count));
      if (count == 0 || count > kMaxSmallArrayValues || offset > tape.size) return false;
      if (kind != TapeKind::kText) {
        writeArray(kind, data, count);
        continue;
      }
      const UnalignedPtr<uint32_t> offsets{data};
      const ByteSpan text{tape.bytes + offset, size_t{offsets[count]} - offsets[0]};
      if (text.size > tape.size - offset || !writeText(offsets, text, count)) return false;
      offset += padToWords(text.size);
    }
    writeSmallText(writer, workspace, textBytes);
    return true;
  }

 private:
  void writeArray(TapeKind kind, uint8_t* data, size_t count) {
    using enum TapeKind;
    switch (kind) {
      case kU8:
      case kTags:
        return writeElements<uint8_t>({data}, count);
      case kU16:
        return writeElements<uint16_t>({data}, count);
      case kU32:
        return writeElements<uint32_t>({data}, count);
      case kI8:
        return writeElements<int8_t>({data}, count);
      case kI16:
        return writeElements<int16_t>({data}, count);
      case kI32:
        return writeElements<int32_t>({data}, count);
      case kU64:
      case kI64:
        return writeElements<int64_t>({data}, count);
      case kF32:
        return writeFloats<uint32_t>({data}, count);
      case kF64:
        return writeFloats<uint64_t>({data}, count);
      case kBits:
        return writeBitmap({data}, count);
      case kOffsets:
        return writeListLengths({data}, count);
      default:
        return;
    }
  }

  template <typename T>
  void writeElements(UnalignedPtr<T> elements, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = uint64_t(elements[i]);
    integers.writeIntegers(count);
  }

  void writeListLengths(UnalignedPtr<uint32_t> offsets, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = offsets[i + 1] - offsets[i];
    integers.writeIntegers(count);
  }

  template <typename UInt>
  void writeFloats(UnalignedPtr<UInt> floats, size_t count) {
    const unsigned digitCount = chooseDigitCount(floats, count);
    writer.writeField(digitCount, 4);
    if (digitCount == kNoDecimalDigits) return writeElements(floats, count);
    const auto getCorrection = [&](size_t i, uint64_t integer) {
      return uint64_t(Signed<UInt>(floats[i] - getDecimalBits<UInt>(integer, digitCount)));
    };
    uint64_t correctionBits = 0;
    for (size_t i = 0; i < count; i++)
      correctionBits |= getCorrection(i, values[i] = scaleToInteger(floats[i], digitCount));
    integers.writeIntegers(count);
    if (!writer.writeFlag(correctionBits != 0)) return;
    for (size_t i = 0; i < count; i++) values[i] = getCorrection(i, scaleToInteger(floats[i], digitCount));
    integers.writeIntegers(count);
  }

  // The bits that `mode` lists, of one word.
  static uint64_t getListedBits(UnalignedPtr<uint64_t> words, size_t count, size_t word, BitmapMode mode) {
    uint64_t bits = mode == BitmapMode::kClear ? ~words[word] : words[word];
    if (mode == BitmapMode::kChanged) bits ^= bits << 1 | (word > 0 ? words[word - 1] >> 63 : 0);
    return bits & makeLowMask<uint64_t>(unsigned(count - 64 * word));
  }

  static BitmapMode chooseBitmapMode(UnalignedPtr<uint64_t> words, size_t count) {
    BitmapMode best = BitmapMode::kBits;
    // A position costs about 5 bits, and a sequence 15.
    size_t minListedCount = (count - 12) / 5;
    for (int mode = int(BitmapMode::kSet); mode <= int(BitmapMode::kChanged); mode++) {
      size_t listedCount = 0;
      for (size_t word = 0; 64 * word < count; word++)
        listedCount += std::popcount(getListedBits(words, count, word, BitmapMode(mode)));
      if (listedCount < minListedCount) minListedCount = listedCount, best = BitmapMode(mode);
    }
    return best;
  }

  void writeBitmap(UnalignedPtr<uint64_t> words, size_t count) {
    const BitmapMode mode = count > kMaxPlainBits ? chooseBitmapMode(words, count) : BitmapMode::kBits;
    if (count > kMaxPlainBits) writer.writeField(uint64_t(mode), 2);
    size_t gapCount = 0;
    for (size_t word = 0, next = 0; 64 * word < count; word++) {
      uint64_t bits = getListedBits(words, count, word, mode);
      if (mode == BitmapMode::kBits) writer.writeWideField(bits, minOf<size_t>(64, count - 64 * word));
      for (; mode != BitmapMode::kBits && bits != 0; bits &= bits - 1) {
        const size_t position = 64 * word + std::countr_zero(bits);
        values[gapCount++] = position - next, next = position + 1;
      }
    }
    if (mode == BitmapMode::kBits) return;
    writer.writeUnsigned(gapCount);
    integers.writeIntegers(gapCount);
  }

  // Appends the distinct values to `workspace.text`. An entry has its offset there in its high half, and its length.
  bool writeText(UnalignedPtr<uint32_t> offsets, ByteSpan text, size_t count) {
    uint64_t* const entries = workspace.entries;
    SmallHashTable table(workspace.indices, count);
    size_t usedBytes = textBytes;
    for (size_t i = 0, start = 0; i < count; i++) {
      const size_t length = offsets[i + 1] - offsets[i], entryCount = table.entryCount;
      if (start + length > text.size || usedBytes + length > kMaxSmallFrameTextBytes) return false;
      const uint8_t* const bytes = text.bytes + start;
      values[i] = table.findOrInsert(hashSmallString(bytes, length), [&](size_t index) {
        const uint64_t entry = entries[index];
        const uint8_t* const stored = workspace.text + minOf<size_t>(entry >> 32, usedBytes);
        if (uint32_t(entry) != length) return false;
        return length <= 8 ? loadShortString(stored, length) == loadShortString(bytes, length)
                           : memcmp(stored, bytes, length) == 0;
      });
      start += length;
      if (table.entryCount == entryCount) continue;
      entries[entryCount] = uint64_t{usedBytes} << 32 | length;
      copySmallText(workspace.text + usedBytes, bytes, length);
      usedBytes += length;
    }
    textBytes = usedBytes;
    if (count > 1 && writer.writeFlag(table.entryCount < count))
      integers.writeCodes(integers.writeRuns(count, getBitWidth(table.entryCount)));
    for (size_t i = 0; i < table.entryCount; i++) values[i] = uint32_t(entries[i]);
    integers.writeIntegers(table.entryCount);
    return true;
  }

  BitStreamWriter& writer;
  SmallFrameWorkspace& workspace;
  uint64_t* const values;
  SmallIntegerEncoder integers;
  size_t textBytes = 0;
};

// Returns the size of the stream, or kFailure if the tape is invalid or `out` is full. `capacity` is at least 8.
ptrdiff_t encodeSmallFrame(ByteSpan tape, SmallFrameWorkspace& workspace, uint8_t* out, size_t capacity) {
  BitStreamWriter writer(out, capacity);
  return SmallFrameEncoder(writer, workspace).writeTape(tape) ? writer.getByteLength() : kFailure;
}

}  // namespace
