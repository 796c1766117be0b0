// Operations for reading CSV.
#pragma once

#include "binding/call.h"

namespace {

inline CsvColumnCells readCsvColumnCells(Call& call) {
  CsvColumnCells cells;
  cells.byteLength = call.readInteger();
  cells.bytes = call.readInput<uint8_t>(cells.byteLength).bytes;
  cells.cellCount = call.readInteger();
  cells.cellBounds = call.readInput<uint32_t>(2 * cells.cellCount);
  cells.rowCount = call.readInteger();
  cells.firstCellIndices = call.readInput<uint32_t>(cells.rowCount);
  cells.columnIndex = call.readInteger();
  return cells;
}

namespace op {

inline void tokenizeCsv(Call& call) {
  CsvInput input;
  input.byteLength = call.readInteger();
  input.bytes = call.readInput<uint8_t>(input.byteLength).bytes;
  input.delimiterLength = call.readPositive(4);
  input.delimiter = call.readInput<uint8_t>(input.delimiterLength).bytes;
  input.allowsQuotes = call.readFlag();
  input.isFinal = call.readFlag();
  CsvOutput output;
  output.cellCapacity = call.readInteger();
  output.cellBounds = call.readArray<uint32_t>(2 * output.cellCapacity);
  output.rowCapacity = call.readInteger();
  output.rowEnds = call.readArray<uint32_t>(kCsvRowFields * output.rowCapacity);
  if (!call.failed) call.setResult(call.kernels.tokenizeCsv(input, output));
}

inline void matchCsvCells(Call& call) {
  const CsvColumnCells cells = readCsvColumnCells(call);
  const size_t textLength = call.readInteger();
  const auto text = call.readInput<uint8_t>(textLength), matches = call.readArray<uint8_t>(cells.rowCount);
  if (!call.failed) call.setResult(call.kernels.matchCsvCells(cells, text.bytes, textLength, matches.bytes));
}

inline void copyCsvTexts(Call& call) {
  const CsvColumnCells cells = readCsvColumnCells(call);
  const auto validity = call.readInput<uint8_t>(cells.rowCount);
  const auto offsets = call.readArray<uint32_t>(cells.rowCount + 1);
  const size_t dataCapacity = call.readInteger();
  const HostBuffer data = call.readBuffer<uint8_t>(dataCapacity);
  if (call.failed) return;
  // The cells of a column do not overlap, so they add no more than the input has.
  const size_t start = minOf<size_t>(offsets[0], dataCapacity);
  const size_t end = minOf(dataCapacity, start + cells.byteLength + kShortCsvCellBytes);
  call.setResult(
      call.kernels.copyCsvTexts(cells, validity.bytes, offsets, end, data.mapRange(start, end, Access::kReadWrite)));
}

inline void parseCsvNumbers(Call& call) {
  const CsvColumnCells cells = readCsvColumnCells(call);
  const auto decimalMark = uint8_t(call.readInteger(255));
  const auto values = call.readArray<double>(cells.rowCount);
  const auto statuses = call.readArray<uint16_t>(cells.rowCount);
  if (!call.failed) call.kernels.parseCsvNumbers(cells, decimalMark, values, statuses);
}

inline void parseCsvTimes(Call& call) {
  const CsvColumnCells cells = readCsvColumnCells(call);
  CsvTimeFormat format;
  format.patternLength = call.readInteger(kCsvMaxTimeBytes);
  format.pattern = call.readInput<uint8_t>(format.patternLength).bytes;
  format.unitDigits = call.readInteger(9);
  format.output = CsvTimeOutput(call.readInteger(size_t(CsvTimeOutput::kTimeOfDay)));
  const auto values = call.readArray<int64_t>(cells.rowCount);
  const auto statuses = call.readArray<uint16_t>(cells.rowCount);
  if (!call.failed) call.kernels.parseCsvTimes(cells, format, values, statuses);
}

}  // namespace op
}  // namespace
