// Copies the rows at given indices, as decoding a dictionary does.
#pragma once

#include "kernels/text/string_array.h"

namespace {

int64_t sumTakenStringBytes(const StringArray strings, UnalignedPtr<uint32_t> rows, size_t count) {
  int64_t bytes = 0;
  LANEPACK_UNROLL(4)
  for (size_t i = 0; i < count; i++) {
    const size_t row = rows[i];
    if (row >= strings.count) return kFailure;
    bytes += uint32_t(strings.offsets[row + 1] - strings.offsets[row]);
  }
  return bytes;
}

struct StringTaker {
  static constexpr size_t kBatchRows = 4;

  const StringArray strings;
  // The bytes of `strings.data` that may be read.
  const size_t readableBytes;
  uint8_t* const out;
  const size_t capacity;
  size_t written = 0;

  // Copies kBatchRows rows in moves of `MoveBytes`. Returns false, and writes nothing, unless that suffices for each.
  // Stores are fastest when those to one cache line are consecutive, so the offsets are written last.
  template <size_t MoveBytes>
  LANEPACK_INLINE bool takeBatch(UnalignedPtr<uint32_t> rows, UnalignedPtr<uint32_t> ends) {
    size_t starts[kBatchRows], sizes[kBatchRows];
#pragma GCC unroll 4
    for (size_t i = 0; i < kBatchRows; i++) {
      const size_t row = rows[i];
      if (row >= strings.count) return false;
      starts[i] = strings.offsets[row], sizes[i] = strings.offsets[row + 1] - starts[i];
      if (sizes[i] > MoveBytes || starts[i] + MoveBytes > readableBytes) return false;
    }
    if (written + kBatchRows * MoveBytes > capacity) return false;
#pragma GCC unroll 4
    for (size_t i = 0; i < kBatchRows; i++) {
      if constexpr (MoveBytes == kShortBytes)
        moveShort(out + written, strings.data + starts[i]);
      else
        storeUnaligned(out + written, loadUnaligned<Vec<uint8_t, MoveBytes>>(strings.data + starts[i]));
      sizes[i] = written += sizes[i];
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < kBatchRows; i++) ends.set(i, uint32_t(sizes[i]));
    return true;
  }

  LANEPACK_INLINE bool takeEach(UnalignedPtr<uint32_t> rows, size_t count, UnalignedPtr<uint32_t> ends) {
    for (size_t i = 0; i < count; i++) {
      const size_t row = rows[i];
      if (row >= strings.count) return false;
      const ByteSpan text = strings[row];
      if (text.size > capacity - written) return false;
      strings.copyRow(text, out + written, capacity - written);
      ends.set(i, uint32_t(written += text.size));
    }
    return true;
  }

  template <size_t MoveBytes>
  LANEPACK_INLINE ptrdiff_t takeAll(UnalignedPtr<uint32_t> rows, size_t count, UnalignedPtr<uint32_t> ends) {
    size_t i = 0;
    for (; i + kBatchRows <= count; i += kBatchRows) {
      if (!takeBatch<MoveBytes>(rows + i, ends + i) && !takeEach(rows + i, kBatchRows, ends + i)) return kFailure;
    }
    return takeEach(rows + i, count - i, ends + i) ? ptrdiff_t(written) : kFailure;
  }
};

// Returns the number of bytes written.
ptrdiff_t takeStrings(StringArray strings, UnalignedPtr<uint32_t> rows, size_t count, UnalignedPtr<uint32_t> offsets,
                      uint8_t* out, size_t capacity) {
  // A small dictionary is copied, so that its last rows can be read in fixed-size moves too.
  constexpr size_t kMaxCopiedBytes = 4096;
  uint8_t padded[kMaxCopiedBytes + kShortBytes];
  size_t readableBytes = strings.dataBytes;
  if (strings.dataBytes <= minOf(kMaxCopiedBytes, 8 * count)) {
    memcpy(padded, strings.data, strings.dataBytes);
    memset(padded + strings.dataBytes, 0, kShortBytes);
    strings.data = padded, readableBytes += kShortBytes;
  }
  offsets.set(0, 0);
  StringTaker taker{strings, readableBytes, out, capacity};
  // A narrower move is faster, and suffices for nearly all rows if their mean size is at most half of it.
  return capacity <= 8 * count ? taker.takeAll<16>(rows, count, offsets + 1)
                               : taker.takeAll<kShortBytes>(rows, count, offsets + 1);
}

}  // namespace
