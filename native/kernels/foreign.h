// Decoding steps that only the encodings of other formats need.
#pragma once

#include "kernels/text/string_array.h"

namespace {

template <typename UInt>
void decodeZigzag(UnalignedPtr<UInt> values, size_t count) {
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    const auto vector = values.template load<lanes>(i);
    values.store(i, (vector >> 1) ^ -(vector & 1));
  });
}

template <typename UInt>
void addIntegers(UnalignedPtr<UInt> addends, size_t count, UnalignedPtr<UInt> sums) {
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    sums.store(i, sums.template load<lanes>(i) + addends.template load<lanes>(i));
  });
}

constexpr size_t kTokenBytes = 16;

// Concatenates the tokens that the codes refer to, and writes `count + 1` offsets. Every token is copied as
// kTokenBytes, so the token data has that much padding, and `out` has that many bytes per code.
template <typename Code>
bool concatTokens(const StringArray tokens, UnalignedPtr<Code> codes, size_t count, UnalignedPtr<uint32_t> offsets,
                  uint8_t* out) {
  using Token = Vec<uint8_t, kTokenBytes>;
  uint32_t written = 0;
  offsets.set(0, 0);
  return forEachBatch<8>(count, [&](size_t first, auto batch) {
    Token batchTokens[batch];
    uint32_t sizes[batch];
    for (size_t i = 0; i < batch; i++) {
      const size_t code = codes[first + i];
      if (code >= tokens.count) return false;
      const uint32_t start = tokens.offsets[code];
      sizes[i] = tokens.offsets[code + 1] - start;
      if (sizes[i] > kTokenBytes || size_t{start} + kTokenBytes > tokens.dataBytes) return false;
      batchTokens[i] = loadUnaligned<Token>(tokens.data + start);
    }
    for (size_t i = 0; i < batch; i++) {
      storeUnaligned(out + written, batchTokens[i]);
      offsets.set(first + i + 1, written += sizes[i]);
    }
    return true;
  });
}

}  // namespace
