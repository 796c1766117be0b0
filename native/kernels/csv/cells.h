// The cells that the CSV tokenizer finds, and the kernels that treat them as plain bytes.
#pragma once

#include "kernels/vectors.h"

namespace {

// A cell is two u32 byte offsets: the start and the end of its content, without the enclosing quotes.
// The top bit of the start marks a quoted cell, and the top bit of the end marks content with doubled quotes.
constexpr uint32_t kCsvCellFlag = 0x80000000;

struct CsvCell {
  const uint8_t* bytes;
  size_t byteLength;
  bool isQuoted;
  bool hasDoubledQuotes;
  // The bytes from the cell's start to the end of the input. A load of a fixed size may pass the end of the cell.
  size_t readableLength;
};

// One column of the tokenizer's output. Row i has the cell at index firstCellIndices[i] + columnIndex.
struct CsvColumnCells {
  size_t byteLength;
  const uint8_t* bytes;
  size_t cellCount;
  UnalignedPtr<uint32_t> cellBounds;
  size_t rowCount;
  UnalignedPtr<uint32_t> firstCellIndices;
  size_t columnIndex;

  // An index or an offset that is out of range gives an empty cell.
  LANEPACK_INLINE CsvCell getCell(size_t row) const {
    const size_t index = firstCellIndices[row] + columnIndex;
    if (index >= cellCount) return {bytes, 0, false, false, 0};
    const uint32_t flaggedStart = cellBounds[2 * index], flaggedEnd = cellBounds[2 * index + 1];
    const size_t start = flaggedStart & ~kCsvCellFlag, end = flaggedEnd & ~kCsvCellFlag;
    if (start > end || end > byteLength) return {bytes, 0, false, false, 0};
    return {bytes + start, end - start, flaggedStart >= kCsvCellFlag, flaggedEnd >= kCsvCellFlag, byteLength - start};
  }
};

// Bits. See CellMatch in lib/addon/csv-kernels.ts.
enum CsvMatch : uint8_t { kCsvUnquotedMatch = 1, kCsvQuotedMatch = 2, kCsvUnquotedCell = 4 };

// Writes the CsvMatch of each cell, or 0 if it differs from `text`. Returns their union, and kCsvUnquotedCell if any
// cell is unquoted.
inline size_t matchCsvCells(CsvColumnCells cells, const uint8_t* text, size_t textLength, uint8_t* matches) {
  size_t summary = 0;
  for (size_t row = 0; row < cells.rowCount; row++) {
    const CsvCell cell = cells.getCell(row);
    bool isEqual = cell.byteLength == textLength;
    for (size_t i = 0; i < textLength && isEqual; i++) isEqual = cell.bytes[i] == text[i];
    const uint8_t match = matches[row] = uint8_t(isEqual << cell.isQuoted);
    summary |= match | kCsvUnquotedCell * !cell.isQuoted;
  }
  return summary;
}

// Returns the number of bytes written, which is at most cell.byteLength.
inline size_t copyUnescapedCell(CsvCell cell, uint8_t* output) {
  size_t outputLength = 0;
  for (size_t i = 0; i < cell.byteLength; i++) {
    const uint8_t byte = output[outputLength++] = cell.bytes[i];
    i += byte == '"';
  }
  return outputLength;
}

constexpr size_t kShortCsvCellBytes = 32;

// Appends each cell whose `validity` byte is not 0 to `data`, starting at offsets[0], and writes its end to the next
// element of `offsets`. Returns the number of cells appended, or -1 if `dataCapacity` is too small.
inline double copyCsvTexts(CsvColumnCells cells, const uint8_t* validity, UnalignedPtr<uint32_t> offsets,
                           size_t dataCapacity, uint8_t* data) {
  size_t dataLength = offsets[0], valueCount = 0;
  if (dataLength > dataCapacity) return -1;
  for (size_t row = 0; row < cells.rowCount; row++) {
    if (validity[row] == 0) continue;
    const CsvCell cell = cells.getCell(row);
    if (cell.byteLength + kShortCsvCellBytes > dataCapacity - dataLength) return -1;
    if (cell.hasDoubledQuotes) {
      dataLength += copyUnescapedCell(cell, data + dataLength);
    } else {
      // A memcpy of constant size compiles to vector loads and stores.
      if (cell.byteLength <= kShortCsvCellBytes && cell.readableLength >= kShortCsvCellBytes)
        memmove(data + dataLength, cell.bytes, kShortCsvCellBytes);
      else
        memmove(data + dataLength, cell.bytes, cell.byteLength);
      dataLength += cell.byteLength;
    }
    offsets.set(++valueCount, uint32_t(dataLength));
  }
  return double(valueCount);
}

}  // namespace
