// Converts between JavaScript's UTF-16 and WTF-8, which is UTF-8 that also allows lone surrogates.
#pragma once

#include "kernels/text/string_array.h"

namespace {

constexpr uint64_t kHighBits = 0x8080808080808080;
// The bits that are clear in four ASCII UTF-16 units.
constexpr uint64_t kNotAscii = 0xFF80FF80FF80FF80;

template <typename Vector>
LANEPACK_INLINE uint64_t orWords(Vector vector) {
  const auto words = std::bit_cast<Vec<uint64_t, sizeof vector / 8>>(vector);
  uint64_t combined = 0;
  for (size_t i = 0; i < sizeof vector / 8; i++) combined |= words[i];
  return combined;
}

LANEPACK_INLINE bool isAscii(ByteSpan text) {
  uint64_t combined = 0;
  size_t i = 0;
  if (text.size < 8) {
    for (; i < text.size; i++) combined |= text.bytes[i];
    return combined < 0x80;
  }
  Vec<uint8_t> wide{};
  for (; i + kVectorBytes <= text.size; i += kVectorBytes) wide |= loadUnaligned<Vec<uint8_t>>(text.bytes + i);
  for (; i + 8 <= text.size; i += 8) combined |= loadUnaligned<uint64_t>(text.bytes + i);
  return ((combined | orWords(wide) | loadUnaligned<uint64_t>(text.bytes + text.size - 8)) & kHighBits) == 0;
}

// Keeps the low byte of each unit, and returns whether they were all ASCII.
bool narrowUnits(UnalignedPtr<uint16_t> units, size_t count, uint8_t* out) {
  constexpr size_t kStep = kLanes<uint16_t>;
  Vec<uint16_t> wide{};
  uint64_t combined = 0;
  size_t i = 0;
  for (; i + kStep <= count; i += kStep) {
    const auto vector = units.load(i);
    wide |= vector;
    storeUnaligned(out + i, __builtin_convertvector(vector, Vec<uint8_t, kStep>));
  }
  for (; i < count; i++) {
    combined |= units[i];
    out[i] = uint8_t(units[i]);
  }
  return ((combined | orWords(wide)) & kNotAscii) == 0;
}

// Writes units [i, end), at most 3 bytes for each.
LANEPACK_INLINE uint8_t* encodeUnits(UnalignedPtr<uint16_t> units, size_t i, size_t end, uint8_t* out) {
  while (i < end) {
    const size_t stop = minOf(i + 8, end);
    if (stop == i + 8 && (orWords(units.load<8>(i)) & kNotAscii) == 0) {
      storeUnaligned(out, __builtin_convertvector(units.load<8>(i), Vec<uint8_t, 8>));
      out += 8, i += 8;
      continue;
    }
    while (i < stop) {
      const uint32_t unit = units[i++];
      if (unit < 0x800) {
        storeUnaligned(out, uint16_t(selectBranchless(unit < 0x80, unit, 0x80C0 | unit >> 6 | (unit & 63) << 8)));
        out += 1 + (unit >= 0x80);
      } else if (unit >> 10 == 0x36 && i < end && units[i] >> 10 == 0x37) {
        const uint32_t codePoint = 0x10000 + ((unit & 1023) << 10 | (units[i++] & 1023));
        storeUnaligned(out, 0x808080F0 | codePoint >> 18 | (codePoint >> 12 & 63) << 8 | (codePoint >> 6 & 63) << 16 |
                                (codePoint & 63) << 24);
        out += 4;
      } else {
        storeUnaligned(out, uint16_t(0x80E0 | unit >> 12 | (unit >> 6 & 63) << 8));
        out[2] = uint8_t(0x80 | (unit & 63));
        out += 3;
      }
    }
  }
  return out;
}

// Encodes rows of `lengths` units each, and replaces those by their lengths in bytes. Surrogates pair only inside a
// row.
ptrdiff_t encodeWtf8(UnalignedPtr<uint16_t> units, size_t unitCount, UnalignedPtr<uint32_t> lengths, size_t rows,
                     uint8_t* out, size_t capacity) {
  if (unitCount <= capacity && narrowUnits(units, unitCount, out)) return unitCount;
  if (unitCount > capacity / 3) return kFailure;
  uint8_t* to = out;
  for (size_t row = 0, start = 0; row < rows; row++) {
    const size_t end = start + minOf<size_t>(lengths[row], unitCount - start);
    uint8_t* next = encodeUnits(units, start, end, to);
    lengths.set(row, uint32_t(next - to));
    to = next, start = end;
  }
  return to - out;
}

// Writes at most one unit for each byte. Returns null for bytes that are not WTF-8.
LANEPACK_INLINE char16_t* decodeWtf8(ByteSpan text, char16_t* out) {
  const uint8_t *from = text.bytes, *end = from + text.size;
  while (from < end) {
    const size_t remaining = end - from;
    uint32_t sequence = 0;
    if (remaining >= 8) {
      const uint64_t word = loadUnaligned<uint64_t>(from);
      sequence = uint32_t(word);
      if ((sequence & 0x80) == 0) {
        const auto wide = __builtin_convertvector(std::bit_cast<Vec<uint8_t, 8>>(word), Vec<uint16_t, 8>);
        const size_t ascii = word & kHighBits ? __builtin_ctzll(word & kHighBits) / 8 : 8;
        memcpy(out, &wide, sizeof wide);
        from += ascii, out += ascii;
        continue;
      }
    } else {
      for (size_t i = 0; i < minOf<size_t>(remaining, 4); i++) sequence |= uint32_t{from[i]} << 8 * i;
    }
    if ((sequence & 0x80) == 0) {
      *out++ = char16_t(sequence & 0x7F), from++;
    } else if ((sequence & 0xC0E0) == 0x80C0 && (sequence & 0x1E) != 0) {
      *out++ = char16_t((sequence & 31) << 6 | (sequence >> 8 & 63)), from += 2;
    } else if ((sequence & 0xC0C0F0) == 0x8080E0 && (sequence & 0x200F) != 0) {
      *out++ = char16_t((sequence & 15) << 12 | (sequence >> 8 & 63) << 6 | (sequence >> 16 & 63)), from += 3;
    } else {
      const uint32_t supplementary =
          ((sequence & 7) << 18 | (sequence >> 8 & 63) << 12 | (sequence >> 16 & 63) << 6 | (sequence >> 24 & 63)) -
          0x10000;
      if ((sequence & 0xC0C0C0F8) != 0x808080F0 || supplementary > 0xFFFFF) return nullptr;
      *out++ = char16_t(0xD800 | supplementary >> 10), *out++ = char16_t(0xDC00 | (supplementary & 1023)), from += 4;
    }
  }
  return out;
}

// Decodes the rows of `text`, which starts at offset `first`, and writes where each ends in `units`.
char16_t* decodeWtf8Rows(ByteSpan text, UnalignedPtr<uint32_t> offsets, size_t rowCount, size_t first, char16_t* units,
                         UnalignedPtr<uint32_t> ends) {
  char16_t* out = units;
  for (size_t row = 0, start = first; row < rowCount && out; row++) {
    const size_t end = minOf(maxOf<size_t>(offsets[row + 1], start), first + text.size);
    out = decodeWtf8({text.bytes + (start - first), end - start}, out);
    if (out) ends.set(row, uint32_t(out - units));
    start = end;
  }
  return out;
}

}  // namespace
