// Replaces text by FSST codes, always taking the longest symbol that matches inside the row.
#pragma once

#include "kernels/text/fsst_decode.h"

namespace {

// Appended to each row, so that no match crosses its end. WTF-8 has no such byte, and no symbol may contain one.
constexpr uint8_t kRowEnd = 0xFF;

LANEPACK_INLINE bool containsRowEnd(uint64_t symbol) { return findEscapeBytes(symbol) != 0; }

// Finds the symbol that text starts with.
struct Matcher {
  static constexpr size_t kSlots = 2048;

  // No two symbols of 3 bytes or more share a slot. Vortex rebuilds a matcher with these same slots to compare
  // compressed strings, and requires that of any table it reads.
  static LANEPACK_INLINE size_t getSlotIndex(uint64_t word) {
    const uint32_t prefix = word & 0xFFFFFF;
    return (prefix * 2971215073u ^ prefix >> 15) % kSlots;
  }

  static constexpr uint16_t match(size_t code, size_t bytesWritten, size_t bytesRead) {
    return uint16_t(code | bytesWritten << 8 | bytesRead << 12);
  }

  struct Slot {
    uint64_t symbol;
    uint32_t match, unusedBits;
  } slots[kSlots];
  // Indexed by the next two bytes.
  uint16_t shortMatches[65536];

  // If `occurs` is given, the matcher serves only text whose bytes it marks, and is quicker to build.
  void build(SymbolTable table, const bool* occurs = nullptr) {
    uint16_t singleByteMatches[256];
    for (size_t byte = 0; byte < 256; byte++) singleByteMatches[byte] = match(kEscape, 2, 1);
    for (size_t code = 0; code < kEscape; code++) {
      if (table.length(code) == 1) singleByteMatches[uint8_t(table.symbol(code))] = match(code, 1, 1);
    }
    singleByteMatches[kRowEnd] = match(0, 0, 1);
    for (size_t second = 0; second < 256; second++) {
      if (occurs && !occurs[second] && second != 0 && second != kRowEnd) continue;
      for (size_t i = 0; i < 256; i += kLanes<uint16_t>)
        memcpy(shortMatches + 256 * second + i, singleByteMatches + i, kVectorBytes);
    }
    // A free slot holds a symbol that belongs in another, so nothing matches it.
    memset(slots, 0, sizeof slots);
    slots[getSlotIndex(0)].symbol = 1;
    for (size_t code = 0; code < kEscape; code++) {
      const uint64_t symbol = table.symbol(code);
      const size_t length = table.length(code);
      if (length > 8 || containsRowEnd(symbol)) continue;
      if (length == 2) shortMatches[uint16_t(symbol)] = match(code, 1, 2);
      if (length > 2) slots[getSlotIndex(symbol)] = {symbol, match(code, 1, length), uint32_t(64 - 8 * length)};
    }
  }

  // Writes two bytes, of which the second counts only after an escape. Returns the bytes of text that it covered.
  LANEPACK_INLINE size_t emit(uint64_t word, uint8_t* out, size_t& written) const {
    const Slot& slot = slots[getSlotIndex(word)];
    const size_t found =
        selectBranchless((word ^ slot.symbol) << slot.unusedBits == 0, slot.match, shortMatches[uint16_t(word)]);
    out[written] = uint8_t(found);
    out[written + 1] = uint8_t(word);
    written += found >> 8 & 3;
    return found >> 12;
  }
};

// Each match depends on the previous one, so the text is encoded a tile at a time, in several interleaved streams.
class FsstEncoder {
 public:
  Matcher matcher;

  // Writes the codes and each row's code count. Returns kFailure once they come near `capacity`.
  ptrdiff_t encode(const StringArray& strings, UnalignedPtr<uint32_t> lengths, uint8_t* out, size_t capacity) {
    size_t written = 0;
    for (size_t row = 0; row < strings.count;) {
      const size_t rows = fillTile(strings, row), end = row + maxOf<size_t>(rows, 1);
      const ByteSpan all = strings.sliceRows(row, end);
      const bool tiled = rows > 1 && !memchr(all.bytes, kRowEnd, all.size);
      const ptrdiff_t bytes = tiled ? encodeTile(rows, lengths + row, out + written, capacity - written)
                                    : encodeRows(strings, row, end, lengths, out + written, capacity - written);
      if (bytes == kFailure) return kFailure;
      written += bytes, row = end;
    }
    return written;
  }

 private:
  static constexpr size_t kTileBytes = 30 << 10, kStreams = 4;
  // Rows this long would unbalance the streams of a tile, so each is split across all streams.
  static constexpr size_t kLongRowBytes = 2048, kMinSegmentBytes = 128;

  // Copies in as many rows from `first` as fit, and returns how many.
  size_t fillTile(const StringArray strings, size_t first) {
    size_t rows = 0, used = 0;
    for (starts[0] = 0; first + rows < strings.count;) {
      const ByteSpan row = strings[first + rows];
      if (row.size >= minOf(kLongRowBytes, kTileBytes - used)) break;
      strings.copyRow(row, text + used, sizeof text - used);
      used += row.size;
      text[used++] = kRowEnd;
      starts[++rows] = uint16_t(used);
    }
    memset(text + used, 0, 8);
    return rows;
  }

  LANEPACK_INLINE void step(size_t& read, size_t& written) {
    codeOffsets[read] = uint16_t(written);
    read += matcher.emit(loadUnaligned<uint64_t>(text + read), codes, written);
  }

  ptrdiff_t encodeTile(size_t rows, UnalignedPtr<uint32_t> lengths, uint8_t* out, size_t capacity) {
    size_t firstRows[kStreams + 1] = {}, read[kStreams], stops[kStreams], written[kStreams];
    for (size_t s = 0, row = 0; s < kStreams; s++) {
      read[s] = starts[row], written[s] = 2 * read[s];
      while (starts[row] < starts[rows] * (s + 1) / kStreams) row++;
      firstRows[s + 1] = row, stops[s] = starts[row];
    }
    runStreams(read, stops, written);
    size_t total = 0;
    for (size_t s = 0; s < kStreams; s++) {
      const size_t begin = 2 * starts[firstRows[s]], to = written[s];
      if (to - begin > capacity - total) return kFailure;
      memcpy(out + total, codes + begin, to - begin);
      total += to - begin;
      for (size_t row = firstRows[s]; row < firstRows[s + 1]; row++) {
        lengths.set(row, codeOffsets[starts[row + 1] - 1] - codeOffsets[starts[row]]);
      }
    }
    return total;
  }

  // Steps all streams together until one is near its stop, and then each to its own.
  void runStreams(size_t (&read)[kStreams], const size_t (&stops)[kStreams], size_t (&written)[kStreams]) {
    size_t r0 = read[0], r1 = read[1], r2 = read[2], r3 = read[3];
    size_t w0 = written[0], w1 = written[1], w2 = written[2], w3 = written[3];
    while (size_t steps = minOf(minOf(stops[0] - r0, stops[1] - r1), minOf(stops[2] - r2, stops[3] - r3)) / 8) {
      for (; steps > 0; steps--) step(r0, w0), step(r1, w1), step(r2, w2), step(r3, w3);
    }
    read[0] = r0, read[1] = r1, read[2] = r2, read[3] = r3;
    written[0] = w0, written[1] = w1, written[2] = w2, written[3] = w3;
    for (size_t s = 0; s < kStreams; s++) {
      size_t from = read[s], to = written[s];
      while (from < stops[s]) step(from, to);
      read[s] = from, written[s] = to;
    }
  }

  // For long rows, and for those that hold kRowEnd themselves.
  ptrdiff_t encodeRows(const StringArray& strings, size_t first, size_t end, UnalignedPtr<uint32_t> lengths,
                       uint8_t* out, size_t capacity) {
    size_t written = 0;
    for (size_t i = first; i < end; i++) {
      const ByteSpan row = strings[i];
      const size_t start = written;
      for (size_t read = 0; read < row.size;) {
        const size_t bytes = minOf(row.size - read, kTileBytes);
        const bool isParallel = bytes >= kMinSegmentBytes && !memchr(row.bytes + read, kRowEnd, bytes);
        const ptrdiff_t next =
            isParallel ? encodeSegment({row.bytes + read, bytes}, out, written, capacity)
                       : encodeSerially(strings, {row.bytes + read, row.size - read}, bytes, out, written, capacity);
        if (next == kFailure) return kFailure;
        read += next;
      }
      lengths.set(i, uint32_t(written - start));
    }
    return written;
  }

  // Encodes at least `bytes` of the rest of a row, and returns how many.
  ptrdiff_t encodeSerially(const StringArray& strings, ByteSpan rest, size_t bytes, uint8_t* out, size_t& written,
                           size_t capacity) const {
    size_t read = 0, to = written;
    while (read < bytes) {
      if (to + 2 > capacity) return kFailure;
      const size_t left = rest.size - read;
      const uint64_t word = left >= 8 ? loadUnaligned<uint64_t>(rest.bytes + read)
                                      : strings.loadWord(rest, read) | ~uint64_t{0} << 8 * left;
      read += matcher.emit(word, out, to);
      if (uint8_t(word) == kRowEnd) out[to++] = kEscape, out[to++] = kRowEnd;
    }
    written = to;
    return read;
  }

  // Encodes all but the last few bytes of a segment of one row, and returns the bytes consumed. Streams start
  // speculatively at arbitrary bytes. The true match sequence soon reaches an offset where one of a stream's matches
  // began, and from there on that stream's codes are valid.
  ptrdiff_t encodeSegment(ByteSpan segment, uint8_t* out, size_t& total, size_t capacity) {
    memcpy(text, segment.bytes, segment.size);
    const size_t bytesPerStream = (segment.size - 8) / kStreams;
    size_t read[kStreams], stops[kStreams], written[kStreams], consumed = 0;
    for (size_t s = 0; s < kStreams; s++)
      read[s] = s * bytesPerStream, stops[s] = read[s] + bytesPerStream, written[s] = 2 * read[s];
    runStreams(read, stops, written);
    for (size_t s = 0; s < kStreams; s++) {
      size_t speculativeOffset = s * bytesPerStream, discardedBytes = 0;
      while (consumed < stops[s] && speculativeOffset != consumed) {
        if (total + 2 > capacity) return kFailure;
        uint8_t discarded[2];
        size_t count = 0;
        if (consumed < speculativeOffset)
          consumed += matcher.emit(loadUnaligned<uint64_t>(text + consumed), out, total);
        else
          speculativeOffset += matcher.emit(loadUnaligned<uint64_t>(text + speculativeOffset), discarded, count);
        discardedBytes += count;
      }
      if (speculativeOffset != consumed) continue;
      const size_t validStart = 2 * s * bytesPerStream + discardedBytes, count = written[s] - validStart;
      if (count > capacity - total) return kFailure;
      memcpy(out + total, codes + validStart, count);
      total += count, consumed = read[s];
    }
    return consumed;
  }

  uint8_t text[kTileBytes + kShortBytes];
  // Each stream writes from twice its start offset, which is enough even if every byte is escaped.
  uint8_t codes[2 * kTileBytes];
  // For each byte of `text` that starts a match, the offset of its code in `codes`.
  uint16_t codeOffsets[kTileBytes];
  uint16_t starts[kTileBytes + 1];
};

}  // namespace
