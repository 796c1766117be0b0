// A small frame holds all arrays of a short column in one bit stream, which one call writes or reads.
// docs/format-records.md gives the stream, and lib/addon/small-frame-kernels.ts the tape and the commands.
#pragma once

#include "kernels/vectors.h"

namespace {

constexpr size_t kMaxSmallArrayValues = 1 << 16;
constexpr size_t kMaxSmallFrameValues = 1 << 17;
constexpr size_t kMaxSmallFrameTextBytes = 1 << 19;
constexpr size_t kMaxSmallFrameArrays = 1 << 12;

constexpr size_t kTapeHeaderBytes = 8;
// The bytes that a copy of text may read or write past its end.
constexpr size_t kSmallTextPadding = 64;
// Text has 4 bytes for its code and 4 for the offset of its entry. Every array is padded to 8 bytes.
constexpr size_t kTapeBytes =
    8 * kMaxSmallFrameValues + 32 * kMaxSmallFrameArrays + kMaxSmallFrameTextBytes + 2 * kSmallTextPadding;

// The number types have their type codes.
enum class TapeKind : uint32_t {
  kU8,
  kU16,
  kU32,
  kU64,
  kI8,
  kI16,
  kI32,
  kI64,
  kF32,
  kF64,
  kBits,
  kText,
  kOffsets,
  kTags,
  kStruct,
};

constexpr size_t padToWords(size_t byteLength) { return (byteLength + 7) / 8 * 8; }

// The bytes between an array's header and its padding. Text has its offsets, and its data follows the padding.
constexpr size_t getTapeByteLength(TapeKind kind, size_t count) {
  if (kind <= TapeKind::kI64) return count << uint32_t(kind) % 4;
  if (kind <= TapeKind::kF64) return count * (kind == TapeKind::kF32 ? 4 : 8);
  if (kind == TapeKind::kBits) return ceilDiv(count, 8);
  return kind <= TapeKind::kOffsets ? 4 * (count + 1) : kind == TapeKind::kTags ? count : 0;
}

// The caller can write to it, so no value in it is used as an index without a check.
struct SmallFrameWorkspace {
  uint64_t values[kMaxSmallArrayValues], runLengths[kMaxSmallArrayValues], entries[kMaxSmallArrayValues];
  // The encoder's hash tables, or the decoder's offsets of text entries.
  uint32_t indices[kMaxSmallFrameValues + 2];
  uint8_t text[kMaxSmallFrameTextBytes + kSmallTextPadding], literals[kMaxSmallFrameTextBytes + kSmallTextPadding];
};

// The factor of a float's decimal digits. Each is exact.
constexpr double kDecimalScales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
// In place of a digit count: the floats are stored as their bits.
constexpr unsigned kNoDecimalDigits = 15;

template <typename UInt>
using FloatOfBits = std::conditional_t<sizeof(UInt) == 4, float, double>;

template <typename UInt>
LANEPACK_INLINE UInt getDecimalBits(uint64_t integer, unsigned digitCount) {
  return std::bit_cast<UInt>(FloatOfBits<UInt>(double(int64_t(integer)) / kDecimalScales[digitCount]));
}

// What a bitmap stores: its bits, or the positions of some.
enum class BitmapMode { kBits, kSet, kClear, kChanged };
// A bitmap of up to this many bits has no mode.
constexpr size_t kMaxPlainBits = 16;

enum class IntegerTransform { kNone, kDelta, kDictionary };

}  // namespace
