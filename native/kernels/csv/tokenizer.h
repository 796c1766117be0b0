// Finds the rows and cells of CSV in UTF-8 bytes.
//
// The grammar is RFC 4180 with these extensions: LF, CRLF and CR each end a row; a quote is special only as the first
// byte of a cell; spaces and tabs after a closing quote are ignored.
#pragma once

#include "kernels/csv/cells.h"

namespace {

struct CsvInput {
  size_t byteLength;
  const uint8_t* bytes;
  // One UTF-8 character, so at least one byte.
  size_t delimiterLength;
  const uint8_t* delimiter;
  bool allowsQuotes;
  // Whether the end of `bytes` is the end of the file, and so ends the last row.
  bool isFinal;
};

// A row is three u32 totals up to its end: cells, bytes and lines.
constexpr size_t kCsvRowFields = 3;

struct CsvOutput {
  size_t cellCapacity;
  UnalignedPtr<uint32_t> cellBounds;
  size_t rowCapacity;
  UnalignedPtr<uint32_t> rowEnds;
};

// The negative values are errors, and are returned to JavaScript.
enum class CsvStatus {
  kTooManyCells = -3,
  kNoTerminator = -2,
  kUnclosedQuote = -1,
  kIncomplete = 0,
  kCellEnd,
  kRowEnd
};

// Iterates over the offsets of quotes, line breaks and first bytes of the delimiter, 64 bytes at a time.
class StructuralScanner {
 public:
  explicit StructuralScanner(const CsvInput& input)
      : bytes(input.bytes), byteLength(input.byteLength), delimiter(input.delimiter[0]), mask(classifyBlock()) {}

  // Consumes and returns the first such offset that is at least `minOffset`, or returns byteLength.
  LANEPACK_INLINE size_t findNext(size_t minOffset) {
    for (;;) {
      while (mask == 0) {
        if (blockStart + kBlockBytes >= byteLength) return byteLength;
        blockStart += kBlockBytes;
        mask = classifyBlock();
      }
      const size_t offset = blockStart + __builtin_ctzll(mask);
      mask &= mask - 1;
      if (offset >= minOffset) return offset;
    }
  }

 private:
  static constexpr size_t kBlockBytes = 64;

  LANEPACK_INLINE uint64_t classifyBytes(const uint8_t* block) const {
    uint64_t bits = 0;
    for (size_t i = 0; i < kBlockBytes; i += kVectorBytes) {
      Vec<uint8_t> vector;
      memcpy(&vector, block + i, sizeof vector);
      bits |= moveMask((vector == delimiter) | (vector == '"') | (vector == '\n') | (vector == '\r')) << i;
    }
    return bits;
  }

  LANEPACK_INLINE uint64_t classifyBlock() const {
    const size_t remaining = byteLength - blockStart;
    if (remaining >= kBlockBytes) return classifyBytes(bytes + blockStart);
    uint8_t padded[kBlockBytes] = {};
    memcpy(padded, bytes + blockStart, remaining);
    return classifyBytes(padded) & makeLowMask<uint64_t>(unsigned(remaining));
  }

  const uint8_t* const bytes;
  const size_t byteLength;
  const uint8_t delimiter;
  size_t blockStart = 0;
  uint64_t mask;
};

class CsvTokenizer {
 public:
  CsvTokenizer(CsvInput input, CsvOutput output) : input(input), output(output), scanner(input) {}

  // Returns the number of complete rows. Only an error in the first row is returned, as a negative CsvStatus, with the
  // number of lines before the invalid cell in that row's line total. The caller meets a later error in its next call.
  LANEPACK_INLINE double tokenizeRows() {
    size_t rowCount = 0;
    for (; rowCount < output.rowCapacity && offset < input.byteLength; rowCount++) {
      CsvStatus status;
      do status = readCell();
      while (status == CsvStatus::kCellEnd);
      output.rowEnds.set(kCsvRowFields * rowCount, uint32_t(cellCount));
      output.rowEnds.set(kCsvRowFields * rowCount + 1, uint32_t(offset));
      output.rowEnds.set(kCsvRowFields * rowCount + 2, uint32_t(lineCount));
      if (status != CsvStatus::kRowEnd) return rowCount > 0 ? double(rowCount) : double(int(status));
    }
    return double(rowCount);
  }

 private:
  LANEPACK_INLINE CsvStatus readCell() {
    if (cellCount == output.cellCapacity) return CsvStatus::kTooManyCells;
    if (offset < input.byteLength && input.bytes[offset] == '"' && input.allowsQuotes) return readQuotedCell();
    const size_t start = offset;
    for (;;) {
      const size_t end = scanner.findNext(start);
      const CsvStatus status = readTerminator(end);
      if (status == CsvStatus::kNoTerminator) continue;
      addCell(start, end);
      return status;
    }
  }

  LANEPACK_INLINE CsvStatus readQuotedCell() {
    const size_t start = offset + 1;
    size_t end = offset, innerLineCount = 0, escapeFlag = 0;
    for (;;) {
      end = scanner.findNext(end + 1);
      if (end == input.byteLength) return input.isFinal ? CsvStatus::kUnclosedQuote : CsvStatus::kIncomplete;
      const uint8_t byte = input.bytes[end];
      innerLineCount += byte == '\r' || (byte == '\n' && input.bytes[end - 1] != '\r');
      if (byte != '"') continue;
      if (!hasByte(end + 1, '"')) break;
      escapeFlag = kCsvCellFlag;
      end++;
    }
    addCell(start | kCsvCellFlag, end | escapeFlag);
    for (size_t next = end + 1;; next++) {
      const CsvStatus status = readTerminator(next);
      if (status != CsvStatus::kNoTerminator) {
        lineCount += innerLineCount;
        return status;
      }
      if (!hasByte(next, ' ') && !hasByte(next, '\t')) return status;
    }
  }

  // Advances past the delimiter or line break at `position`. Returns kNoTerminator if there is neither.
  LANEPACK_INLINE CsvStatus readTerminator(size_t position) {
    if (position == input.byteLength) return input.isFinal ? endRow(position) : CsvStatus::kIncomplete;
    const uint8_t byte = input.bytes[position];
    if (byte == firstDelimiterByte) return readDelimiter(position);
    if (byte == '\n') return endRow(position + 1);
    if (byte != '\r') return CsvStatus::kNoTerminator;
    if (position + 1 == input.byteLength && !input.isFinal) return CsvStatus::kIncomplete;
    return endRow(position + 1 + hasByte(position + 1, '\n'));
  }

  LANEPACK_INLINE CsvStatus readDelimiter(size_t position) {
    for (size_t i = 1; i < input.delimiterLength; i++) {
      if (position + i == input.byteLength && !input.isFinal) return CsvStatus::kIncomplete;
      if (!hasByte(position + i, input.delimiter[i])) return CsvStatus::kNoTerminator;
    }
    offset = position + input.delimiterLength;
    return CsvStatus::kCellEnd;
  }

  LANEPACK_INLINE CsvStatus endRow(size_t nextRowOffset) {
    offset = nextRowOffset;
    lineCount++;
    return CsvStatus::kRowEnd;
  }

  LANEPACK_INLINE bool hasByte(size_t position, uint8_t byte) const {
    return position < input.byteLength && input.bytes[position] == byte;
  }

  LANEPACK_INLINE void addCell(size_t flaggedStart, size_t flaggedEnd) {
    output.cellBounds.set(2 * cellCount, uint32_t(flaggedStart));
    output.cellBounds.set(2 * cellCount + 1, uint32_t(flaggedEnd));
    cellCount++;
  }

  const CsvInput input;
  const CsvOutput output;
  const uint8_t firstDelimiterByte = input.delimiter[0];
  StructuralScanner scanner;
  size_t offset = 0;
  size_t cellCount = 0;
  size_t lineCount = 0;
};

inline double tokenizeCsv(CsvInput input, CsvOutput output) { return CsvTokenizer(input, output).tokenizeRows(); }

}  // namespace
