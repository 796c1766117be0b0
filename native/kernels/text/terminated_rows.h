// Converts between rows and a text in which a terminator follows each row. docs/format-text.md gives the layout.
#pragma once

#include "kernels/text/text_window.h"

namespace {

// Neither occurs in UTF-8. In a row, each is written as kRowEscape and then its lowest bit.
constexpr uint8_t kRowEscape = 0xFE, kRowTerminator = 0xFF;

// Copies a window, and returns the number of its first `size` bytes that precede any escape or terminator.
LANEPACK_INLINE size_t copyPlainBytes(uint8_t* to, const uint8_t* window, size_t size) {
  copyPadded(to, window, kWindowBytes);
  return minOf<size_t>(std::countr_zero(matchByteRange(window, kWindowBytes, kRowEscape, kRowTerminator)), size);
}

// `out` has kTextPaddingBytes more than `capacity`. Returns the number of bytes written.
ptrdiff_t terminateRows(const StringArray strings, uint8_t* out, size_t capacity) {
  WindowReader reader(strings);
  size_t written = 0;
  for (size_t row = 0; row < strings.count; row++) {
    const ByteSpan text = strings[row];
    for (size_t position = 0; position < text.size;) {
      const size_t size = minOf(text.size - position, kWindowBytes);
      const size_t plainBytes = copyPlainBytes(out + written, reader.getWindow(text.bytes + position), size);
      written += plainBytes, position += plainBytes;
      if (plainBytes < size) {
        out[written++] = kRowEscape;
        out[written++] = text.bytes[position++] & 1;
      }
      if (written > capacity) return kFailure;
    }
    out[written++] = kRowTerminator;
    if (written > capacity) return kFailure;
  }
  return written;
}

// `text` is followed by kTextPaddingBytes. Returns false unless it is exactly `rowCount` rows of at most `maxLength`
// bytes, which fill `out`.
bool splitTerminatedRows(const ByteSpan text, size_t rowCount, size_t maxLength, const StringOutput out) {
  size_t row = 0, rowStart = 0, written = 0, position = 0;
  out.offsets.set(0, 0);
  while (row < rowCount && position < text.size && written <= out.capacity) {
    const size_t plainBytes = copyPlainBytes(out.data + written, text.bytes + position, kWindowBytes);
    if (plainBytes == kWindowBytes) {
      written += kWindowBytes, position += kWindowBytes;
      continue;
    }
    written += plainBytes, position += plainBytes;
    if (text.bytes[position++] == kRowTerminator) {
      if (written - rowStart > maxLength) return false;
      out.offsets.set(++row, uint32_t(rowStart = written));
    } else {
      const uint8_t lowBit = text.bytes[position++];
      if (lowBit > 1) return false;
      out.data[written++] = kRowEscape | lowBit;
    }
  }
  return row == rowCount && written == out.capacity && position == text.size;
}

}  // namespace
