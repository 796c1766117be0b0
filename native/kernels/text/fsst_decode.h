// Decodes FSST: a code below 255 stands for a symbol of 1 to 8 bytes, and 255 escapes the byte after it.
#pragma once

#include "kernels/text/string_array.h"

namespace {

constexpr unsigned kEscape = 255;

// The top bit of each byte that is 255.
LANEPACK_INLINE uint64_t findEscapeBytes(uint64_t word) {
  return ((word & 0x7F7F7F7F7F7F7F7F) + 0x0101010101010101) & word & 0x8080808080808080;
}

// 256 symbols, each padded to 8 bytes, and then their lengths. Unused codes have length 0.
struct SymbolTable {
  static constexpr size_t kBytes = 256 * 9;
  uint8_t* bytes;

  LANEPACK_INLINE uint64_t symbol(size_t code) const { return loadUnaligned<uint64_t>(bytes + 8 * code); }
  // The mask keeps a corrupt length within the capacity that the decoder checks for.
  LANEPACK_INLINE size_t length(size_t code) const { return bytes[2048 + code] & 15; }

  void set(size_t code, uint64_t symbol, size_t length) const {
    storeUnaligned(bytes + 8 * code, symbol);
    bytes[2048 + code] = uint8_t(length);
  }
};

size_t getFsstDecodedSize(SymbolTable table, ByteSpan codes) {
  size_t bytes = 0;
  for (size_t i = 0; i < codes.size; i++) {
    const size_t code = codes.bytes[i];
    if (code == kEscape)
      bytes++, i++;
    else
      bytes += table.length(code);
  }
  return bytes;
}

struct FsstDecoder {
  const SymbolTable table;
  const ByteSpan codes;
  uint8_t* const out;
  const size_t capacity;
  size_t read = 0, written = 0;

  // Decodes the codes that start before `stop`, and at most 8 more. Calls onCode(inputOffset, outputOffset) for each.
  template <typename OnCode>
  LANEPACK_INLINE bool decodeUntil(size_t stop, OnCode onCode) {
    while (read < stop && read + 9 <= codes.size && written + 8 * 16 <= capacity) decodeEight(onCode);
    while (read < stop) {
      if (!decodeOne(onCode)) return false;
    }
    return true;
  }

 private:
  // Escapes are rare, so all eight codes are decoded as symbols, and the output after an escape is then discarded.
  template <typename OnCode>
  LANEPACK_INLINE void decodeEight(OnCode onCode) {
    const uint64_t word = loadUnaligned<uint64_t>(codes.bytes + read);
    const size_t start = written;
    LANEPACK_UNROLL(8)
    for (size_t i = 0; i < 8; i++) {
      const size_t code = uint8_t(word >> 8 * i);
      onCode(read + i, written);
      storeUnaligned(out + written, table.symbol(code));
      written += table.length(code);
    }
    const uint64_t escapes = findEscapeBytes(word);
    if (__builtin_expect(escapes == 0, 1)) {
      read += 8;
      return;
    }
    const size_t escapeIndex = __builtin_ctzll(escapes) / 8;
    written = start;
    for (size_t i = 0; i < escapeIndex; i++) written += table.length(uint8_t(word >> 8 * i));
    read += escapeIndex + 2;
    onCode(read - 1, written);
    out[written++] = codes.bytes[read - 1];
  }

  template <typename OnCode>
  LANEPACK_INLINE bool decodeOne(OnCode onCode) {
    onCode(read, written);
    const size_t code = codes.bytes[read++];
    uint64_t symbol = table.symbol(code);
    size_t length = table.length(code);
    if (code == kEscape) {
      if (read == codes.size) return false;
      onCode(read, written);
      symbol = codes.bytes[read++], length = 1;
    }
    if (length - 1 >= 8 || length > capacity - written) return false;
    if (capacity - written >= 8)
      storeUnaligned(out + written, symbol);
    else
      memcpy(out + written, &symbol, length);
    written += length;
    return true;
  }
};

LANEPACK_INLINE ptrdiff_t expandFsstRow(SymbolTable table, ByteSpan codes, uint8_t* out, size_t capacity) {
  FsstDecoder decoder{table, codes, out, capacity};
  return decoder.decodeUntil(codes.size, [](size_t, size_t) {}) ? ptrdiff_t(decoder.written) : kFailure;
}

// Decodes all rows as one stream, which avoids a mispredicted branch per row, and then looks up each row's offset.
ptrdiff_t decodeFsst(SymbolTable table, const StringArray rows, UnalignedPtr<uint32_t> offsets, uint8_t* out,
                     size_t capacity) {
  constexpr size_t kTile = 2048;
  uint32_t outputOffsets[kTile + 16];
  const size_t end = minOf<size_t>(rows.offsets[rows.count], rows.dataBytes);
  FsstDecoder decoder{table, {rows.data, end}, out, capacity, minOf<size_t>(rows.offsets[0], end)};
  size_t row = 0;
  do {
    const size_t start = decoder.read;
    const auto onCode = [&](size_t code, size_t outputOffset) { outputOffsets[code - start] = uint32_t(outputOffset); };
    if (!decoder.decodeUntil(minOf(start + kTile, end), onCode)) return kFailure;
    onCode(decoder.read, decoder.written);
    for (; row <= rows.count; row++) {
      const size_t code = rows.offsets[row] - start;
      if (code > decoder.read - start) break;
      offsets.set(row, outputOffsets[code]);
    }
  } while (decoder.read < end);
  return row > rows.count ? ptrdiff_t(decoder.written) : kFailure;
}

}  // namespace
