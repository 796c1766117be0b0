// Tables that advance a CRC-32C over a fixed number of zero bytes.
#pragma once

namespace {

constexpr uint32_t multiplyByX(uint32_t polynomial) { return polynomial >> 1 ^ (polynomial & 1 ? 0x82F63B78 : 0); }

struct CrcSkip {
  uint32_t byByte[4][256] = {};

  // Skipping is a linear map. Bit 31 represents x^0 and each lower bit the next power, so one loop computes all 32
  // images.
  constexpr explicit CrcSkip(size_t bytes) {
    uint32_t image = 1u << 31;
    for (size_t i = 0; i < 8 * bytes; i++) image = multiplyByX(image);
    for (int bit = 31; bit >= 0; bit--, image = multiplyByX(image)) {
      for (unsigned value = 0; value < 256; value++) byByte[bit / 8][value] ^= value >> bit % 8 & 1 ? image : 0;
    }
  }

  LANEPACK_INLINE uint32_t operator()(uint32_t crc) const {
    return byByte[0][crc & 255] ^ byByte[1][crc >> 8 & 255] ^ byByte[2][crc >> 16 & 255] ^ byByte[3][crc >> 24];
  }
};

#if defined(__wasm__)
// Computed when the module starts, because they do not compress and would be a tenth of its download.
template <size_t Bytes>
const CrcSkip kCrcSkip(hideValue(Bytes));
#else
template <size_t Bytes>
constexpr CrcSkip kCrcSkip(Bytes);
#endif

}  // namespace
