// ALP-RD: floats that are not decimals, split into a dictionary-coded left part of up to 16 bits and a bit-packed right
// part.
#pragma once

#include "kernels/bitonic_sort.h"
#include "kernels/masks.h"
#include "kernels/sampling.h"

namespace {

constexpr size_t kMaxLeftParts = 8;

// The ALP-RD scheme in lib/schemes/ reads this layout.
struct AlpRdSplit {
  uint16_t leftParts[kMaxLeftParts];
  uint16_t leftPartCount, rightWidth;
  uint32_t bitsPerBlock;
};

struct PartCount {
  uint16_t part, count;
};

// Keeps `top` sorted by descending count.
LANEPACK_INLINE void insertByCount(PartCount (&top)[kMaxLeftParts], PartCount entry) {
  size_t index = kMaxLeftParts;
  for (; index > 0 && top[index - 1].count < entry.count; index--) {
    if (index < kMaxLeftParts) top[index] = top[index - 1];
  }
  if (index < kMaxLeftParts) top[index] = entry;
}

template <typename UInt>
AlpRdSplit chooseAlpRdSplit(UnalignedPtr<UInt> values, size_t count) {
  constexpr size_t kSample = 128, kExceptionBits = 32;
  StackBuffer<uint16_t, kSample> sample;
  for (size_t i = 0; i < kSample; i++) {
    sample.data().set(i, uint16_t(values[getSampleRow(i, kSample, count)] >> (kBits<UInt> - 16)));
  }
  sortSample(sample.data(), kSample);
  PartCount partCounts[kSample];
  for (size_t i = 0; i < kSample; i++) partCounts[i] = {sample.data()[i], 1};
  AlpRdSplit best = {{}, 0, 0, UINT32_MAX};
  for (size_t leftWidth = 16, size = kSample; leftWidth > 0; leftWidth--) {
    size_t merged = 0;
    for (size_t i = 0; i < size; i++) {
      const PartCount entry = {uint16_t(partCounts[i].part >> (leftWidth < 16)), partCounts[i].count};
      if (merged > 0 && partCounts[merged - 1].part == entry.part)
        partCounts[merged - 1].count += entry.count;
      else
        partCounts[merged++] = entry;
    }
    size = merged;
    PartCount top[kMaxLeftParts] = {};
    for (size_t i = 0; i < size; i++) insertByCount(top, partCounts[i]);
    for (size_t parts = 1, exceptionCount = kSample; parts <= minOf(size, kMaxLeftParts); parts++) {
      exceptionCount -= top[parts - 1].count;
      const size_t rightWidth = kBits<UInt> - leftWidth;
      const size_t bits =
          (rightWidth + getBitWidth(parts - 1)) * kBlockSize + exceptionCount * kExceptionBits * kBlockSize / kSample;
      if (bits >= best.bitsPerBlock) continue;
      best = {{}, uint16_t(parts), uint16_t(rightWidth), uint32_t(bits)};
      for (size_t i = 0; i < parts; i++) best.leftParts[i] = top[i].part;
    }
  }
  return best;
}

// Writes each left part's code, or 0 and an exception. Returns the number of exceptions, or more than `capacity`.
template <typename UInt>
size_t encodeAlpRd(UnalignedPtr<UInt> values, size_t count, unsigned rightWidth, UnalignedPtr<uint16_t> parts,
                   size_t partCount, size_t capacity, UnalignedPtr<uint16_t> codes, UnalignedPtr<uint32_t> rows,
                   UnalignedPtr<uint16_t> exceptions) {
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    codes.store(i, convert<uint16_t>(values.template load<lanes>(i) >> rightWidth));
  });
  return emitMatches<uint16_t>(
      count, 0, capacity,
      [=](size_t i, auto lanes) {
        const auto left = codes.load<lanes>(i);
        Vec<int16_t, lanes> code = {}, isInDictionary = {};
        for (size_t part = 0; part < partCount; part++) {
          const auto isMatch = left == parts[part];
          code |= isMatch & int16_t(part);
          isInDictionary |= isMatch;
        }
        codes.store(i, code);
        return ~isInDictionary;
      },
      [=](size_t slot, size_t row) {
        rows.set(slot, uint32_t(row));
        exceptions.set(slot, uint16_t(values[row] >> rightWidth));
      });
}

// `values` holds the right parts, and receives the decoded values.
template <typename UInt>
void decodeAlpRd(UnalignedPtr<uint16_t> left, size_t count, unsigned rightWidth, UnalignedPtr<UInt> values) {
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    values.store(i, convert<UInt>(left.load<lanes>(i)) << rightWidth | values.template load<lanes>(i));
  });
}

}  // namespace
