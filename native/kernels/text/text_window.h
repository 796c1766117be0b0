// Scans text 64 bytes at a time, with a bit for each byte.
#pragma once

#include "kernels/text/string_array.h"

namespace {

constexpr size_t kWindowBytes = 64;
// The bytes that a kernel may access past the end of a padded buffer.
constexpr size_t kTextPaddingBytes = 2 * kWindowBytes;

class WindowReader {
 public:
  explicit WindowReader(const StringArray& strings) : end(strings.data + strings.dataBytes) {}

  // The result has kTextPaddingBytes readable bytes, even near the end of the data. It is valid until the next call.
  LANEPACK_INLINE const uint8_t* getWindow(const uint8_t* position) {
    if (size_t(end - position) >= sizeof tail) [[likely]]
      return position;
    memset(tail, 0, sizeof tail);
    memcpy(tail, position, end - position);
    return tail;
  }

 private:
  const uint8_t* const end;
  uint8_t tail[kTextPaddingBytes];
};

// A bit for each of the first `size` bytes of a window, set if the byte is from `min` to `max`.
LANEPACK_INLINE uint64_t matchByteRange(const uint8_t* window, size_t size, uint8_t min, uint8_t max) {
  uint64_t bits = 0;
  for (size_t i = 0; i < kWindowBytes; i += kVectorBytes) {
    const Vec<uint8_t> shifted = loadUnaligned<Vec<uint8_t>>(window + i) - min;
    bits |= uint64_t(moveMask(shifted <= uint8_t(max - min))) << i;
  }
  return bits & makeLowMask<uint64_t>(unsigned(size));
}

// Copies at least `size` bytes, in moves of kShortBytes.
LANEPACK_INLINE void copyPadded(uint8_t* to, const uint8_t* from, size_t size) {
  moveShort(to, from);
  for (size_t i = kShortBytes; i < size; i += kShortBytes) moveShort(to + i, from + i);
}

// The rows that a kernel writes. `data` has kTextPaddingBytes more than `capacity`.
struct StringOutput {
  UnalignedPtr<uint32_t> offsets;
  uint8_t* data;
  size_t capacity;
};

}  // namespace
