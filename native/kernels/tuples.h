// A dictionary of tuples, each of 2, 4 or 8 consecutive values.
#pragma once

#include "kernels/vectors.h"

namespace {

constexpr size_t kMaxTupleBytes = 32;

// Writes a 64-bit key for each tuple, with the offsets of its values from `min` in equal lanes. The offsets must fit
// those. The last tuple is padded with `min`.
template <typename UInt>
void packTuples(UnalignedPtr<UInt> values, size_t count, size_t tupleSize, UInt min, UnalignedPtr<uint64_t> keys) {
  keys.set((count - 1) / tupleSize, 0);
  const auto packLanes = [=]<typename Lane>(Lane) {
    forEachVector<std::conditional_t<(sizeof(Lane) > sizeof(UInt)), Lane, UInt>>(count, [=](size_t i, auto lanes) {
      UnalignedPtr<Lane>{keys.bytes}.store(i, convert<Lane>(values.template load<lanes>(i) - min));
    });
  };
  tupleSize == 2 ? packLanes(uint32_t{}) : tupleSize == 4 ? packLanes(uint16_t{}) : packLanes(uint8_t{});
}

// The inverse, for the few keys of a dictionary.
template <typename UInt>
void unpackTuples(UnalignedPtr<uint64_t> keys, size_t keyCount, size_t tupleSize, UInt min, UnalignedPtr<UInt> out) {
  const unsigned laneBits = unsigned(64 / tupleSize);
  for (size_t key = 0, row = 0; key < keyCount; key++) {
    for (unsigned bit = 0; bit < 64; bit += laneBits)
      out.set(row++, UInt(min + (keys[key] >> bit & makeLowMask<uint64_t>(laneBits))));
  }
}

// Returns the largest code. One above `lastCode` gives the last entry.
template <size_t TupleBytes>
size_t takeWholeTuples(UnalignedPtr<uint8_t> entries, size_t lastCode, UnalignedPtr<uint16_t> codes, size_t count,
                       UnalignedPtr<uint8_t> out) {
  size_t maxCode = 0;
  LANEPACK_UNROLL(4)
  for (size_t i = 0; i < count; i++) {
    const size_t code = codes[i];
    maxCode = maxOf(maxCode, code);
    memcpy(out.bytes + i * TupleBytes, entries.bytes + minOf(code, lastCode) * TupleBytes, TupleBytes);
  }
  return maxCode;
}

// Concatenates the entries that `codes` refer to, and writes `byteLength` bytes of that, after the first `skipBytes`,
// which are less than a tuple. Returns false for a code outside the entries, of which there is at least one.
bool takeTuples(UnalignedPtr<uint8_t> entries, size_t entryCount, size_t tupleBytes, UnalignedPtr<uint16_t> codes,
                size_t skipBytes, size_t byteLength, UnalignedPtr<uint8_t> out) {
  const auto takePart = [&](size_t partBytes) {
    if (partBytes == 0) return true;
    const size_t code = codes[0];
    if (code >= entryCount) return false;
    memmove(out.bytes, entries.bytes + code * tupleBytes + skipBytes, partBytes);
    codes = codes + 1, out = out + partBytes, byteLength -= partBytes, skipBytes = 0;
    return true;
  };
  if (skipBytes > 0 && !takePart(minOf(byteLength, tupleBytes - skipBytes))) return false;
  constexpr decltype(&takeWholeTuples<2>) kKernels[] = {takeWholeTuples<2>, takeWholeTuples<4>, takeWholeTuples<8>,
                                                        takeWholeTuples<16>, takeWholeTuples<kMaxTupleBytes>};
  const size_t count = byteLength / tupleBytes;
  if (kKernels[std::countr_zero(tupleBytes) - 1](entries, entryCount - 1, codes, count, out) >= entryCount)
    return false;
  codes = codes + count, out = out + count * tupleBytes;
  return takePart(byteLength % tupleBytes);
}

}  // namespace
