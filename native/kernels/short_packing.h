// Bit-packing for short arrays: rows in their natural order, without padding to a whole block.
#pragma once

#include "kernels/delta.h"
#include "kernels/lanes.h"

namespace {

// Wide rows decode faster, and are used once their padding is a small part of the total size.
constexpr size_t getShortRowBytes(size_t count, unsigned width) { return count * width >= 12288 ? 64 : 16; }

template <typename UInt>
size_t getShortPackedBytes(size_t count, unsigned width) {
  const size_t rowBytes = getShortRowBytes(count, width);
  return ceilDiv(ceilDiv(count * sizeof(UInt), rowBytes) * width, kBits<UInt>) * rowBytes;
}

template <typename UInt, size_t RowBytes>
void packShortRows(UnalignedPtr<UInt> values, size_t count, unsigned width, UInt reference, UnalignedPtr<UInt> packed) {
  using Row = Lanes<UInt, RowBytes>;
  const size_t wholeRows = count / Row::kPerRow;
  StackBuffer<UInt, Row::kPerRow> padded;
  const UnalignedPtr<UInt> lastRow = padded.data();
  for (size_t lane = 0, i = wholeRows * Row::kPerRow; lane < Row::kPerRow; lane++, i++) {
    lastRow.set(lane, i < count ? values[i] : reference);
  }
  Row::packRows(ceilDiv(count, Row::kPerRow), width, packed, [=](size_t row, size_t lane) {
    return (row < wholeRows ? values + row * Row::kPerRow : lastRow).template load<Row::kPerVector>(lane) - reference;
  });
}

template <typename UInt, size_t RowBytes>
void unpackShortRows(UnalignedPtr<UInt> packed, unsigned width, UInt reference, size_t start, size_t end,
                     UnalignedPtr<UInt> out) {
  using Row = Lanes<UInt, RowBytes>;
  const auto mask = splat<UInt, Row::kPerVector>(makeLowMask<UInt>(width));
  const auto unpackRow = [=](size_t i, UnalignedPtr<UInt> to) {
    Row::readRow(packed, i / Row::kPerRow, width, mask,
                 [=](size_t lane, auto part) { to.store(lane, part + reference); });
  };
  const auto unpackPart = [=](size_t from, size_t to) {
    if (from == to) return;
    StackBuffer<UInt, Row::kPerRow> row;
    unpackRow(from, row.data());
    memcpy((out + (from - start)).bytes, (row.data() + from % Row::kPerRow).bytes, (to - from) * sizeof(UInt));
  };
  size_t i = minOf(end, ceilDiv(start, Row::kPerRow) * Row::kPerRow);
  unpackPart(start, i);
  for (; i + Row::kPerRow <= end; i += Row::kPerRow) unpackRow(i, out + (i - start));
  unpackPart(i, end);
}

template <typename UInt>
void packShort(UnalignedPtr<UInt> values, size_t count, unsigned width, UInt reference, UnalignedPtr<UInt> packed) {
  if (width == 0) return;
  const auto kernel = getShortRowBytes(count, width) == 16 ? packShortRows<UInt, 16> : packShortRows<UInt, 64>;
  kernel(values, count, width, reference, packed);
}

// Writes rows [start, end) of `count`.
template <typename UInt>
void unpackShort(UnalignedPtr<UInt> packed, size_t count, unsigned width, UInt reference, size_t start, size_t end,
                 UnalignedPtr<UInt> out) {
  if (width == 0) return writeSequence(reference, UInt(0), start, end - start, out);
  const auto kernel = getShortRowBytes(count, width) == 16 ? unpackShortRows<UInt, 16> : unpackShortRows<UInt, 64>;
  kernel(packed, width, reference, start, end, out);
}

}  // namespace
