// A stream of bit fields, lowest bit first. Neither class accesses memory outside its buffer.
#pragma once

#include "kernels/text/string_array.h"

namespace {

// The widest field that one 8-byte access covers at any bit offset.
constexpr unsigned kMaxFieldBits = 56;

LANEPACK_INLINE uint64_t encodeZigzag(uint64_t value) { return value << 1 ^ uint64_t(int64_t(value) >> 63); }
LANEPACK_INLINE uint64_t decodeZigzag(uint64_t value) { return value >> 1 ^ -(value & 1); }
LANEPACK_INLINE uint64_t keepLowBits(uint64_t value, unsigned count) { return value & ((uint64_t{1} << count) - 1); }

// Loops work on a local copy, because each store could alias the members of a shared one.
class BitStreamWriter {
 public:
  // `capacity` is at least 8.
  BitStreamWriter(uint8_t* out, size_t capacity) : start(out), next(out), limit(out + capacity - 8) {}

  // `value` is below 2^`width`, and `width` is at most kMaxFieldBits.
  LANEPACK_INLINE void writeField(uint64_t value, unsigned width) {
    pending |= value << pendingBits;
    pendingBits += width;
    storeUnaligned(next, pending);
    next += minOf<size_t>(pendingBits / 8, limit - next);
    pending >>= pendingBits & 56;
    pendingBits %= 8;
  }

  LANEPACK_INLINE void writeWideField(uint64_t value, unsigned width) {
    if (width > kMaxFieldBits) writeField(uint32_t(value), 32), value >>= 32, width -= 32;
    writeField(value, width);
  }

  bool writeFlag(bool flag) { return writeField(flag, 1), flag; }

  // The bit width in a Rice code, and then the bits below the highest.
  [[gnu::noinline]] void writeUnsigned(uint64_t value) {
    const unsigned width = getBitWidth(value), zeroCount = width / 8;
    writeField((1 | width % 8 << 1) << zeroCount, zeroCount + 4);
    if (width > 1) writeWideField(keepLowBits(value, width - 1), width - 1);
  }

  void writeSigned(uint64_t value) { writeUnsigned(encodeZigzag(value)); }

  ptrdiff_t getByteLength() const { return next == limit ? kFailure : next - start + (pendingBits > 0); }

 private:
  uint8_t *start, *next, *limit;
  uint64_t pending = 0;
  unsigned pendingBits = 0;
};

// Bits past the end read as zero; `isAtEnd` is then false.
class BitStreamReader {
 public:
  explicit BitStreamReader(ByteSpan input) : bytes(input.bytes), size(input.size) {}

  // At least kMaxFieldBits of the result are valid.
  LANEPACK_INLINE uint64_t peekBits() const {
    const size_t byteOffset = position / 8;
    if (__builtin_expect(byteOffset + 8 <= size, 1)) return loadUnaligned<uint64_t>(bytes + byteOffset) >> position % 8;
    uint64_t word = 0;
    for (size_t i = byteOffset; i < size; i++) word |= uint64_t{bytes[i]} << 8 * (i - byteOffset);
    return word >> position % 8;
  }

  LANEPACK_INLINE void skipBits(unsigned count) { position += count; }

  LANEPACK_INLINE uint64_t readField(unsigned width) {
    const uint64_t value = keepLowBits(peekBits(), width);
    return skipBits(width), value;
  }

  // `width` is at most 64.
  LANEPACK_INLINE uint64_t readWideField(unsigned width) {
    if (width <= kMaxFieldBits) return readField(width);
    const uint64_t low = readField(32);
    return low | readField(width - 32) << 32;
  }

  bool readFlag() { return readField(1); }

  [[gnu::noinline]] uint64_t readUnsigned() {
    const uint64_t bits = peekBits();
    const unsigned zeroCount = std::countr_zero(bits | 256);
    const unsigned width = minOf<unsigned>(8 * zeroCount + (bits >> (zeroCount + 1) & 7), 64);
    skipBits(zeroCount + 4);
    return width == 0 ? 0 : uint64_t{1} << (width - 1) | readWideField(width - 1);
  }

  uint64_t readSigned() { return decodeZigzag(readUnsigned()); }

  bool isAtEnd() const { return ceilDiv(position, 8) == size; }

 private:
  const uint8_t* bytes;
  size_t size, position = 0;
};

}  // namespace
