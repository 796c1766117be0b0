// The primitives that AVX2 and AVX-512 share.
#pragma once

#include "isa/isa.h"

// Declares the conversion of a vector whose wider side fills a register.
#define CONVERSION(To, From)                                                                    \
  template <>                                                                                   \
  LANEPACK_INLINE Vec<To, kWiderLanes<To, From>> convertLanes<To, From, kWiderLanes<To, From>>( \
      Vec<From, kWiderLanes<To, From>> vector)

namespace {

template <typename A, typename B>
constexpr size_t kWiderLanes = sizeof(A) > sizeof(B) ? kLanes<A> : kLanes<B>;

constexpr bool kShufflesBytes = true;

LANEPACK_INLINE Vec<uint8_t, 16> shuffleBytes(Vec<uint8_t, 16> bytes, Vec<uint8_t, 16> indices) {
  return std::bit_cast<Vec<uint8_t, 16>>(
      _mm_shuffle_epi8(std::bit_cast<__m128i>(bytes), std::bit_cast<__m128i>(indices)));
}

LANEPACK_INLINE Vec<uint8_t, 32> shuffleBytes(Vec<uint8_t, 32> bytes, Vec<uint8_t, 32> indices) {
  return std::bit_cast<Vec<uint8_t, 32>>(
      _mm256_shuffle_epi8(std::bit_cast<__m256i>(bytes), std::bit_cast<__m256i>(indices)));
}

LANEPACK_INLINE Vec<uint8_t, 32> joinHalves(Vec<uint8_t, 16> low, Vec<uint8_t, 16> high) {
  return std::bit_cast<Vec<uint8_t, 32>>(
      _mm256_inserti128_si256(_mm256_castsi128_si256(std::bit_cast<__m128i>(low)), std::bit_cast<__m128i>(high), 1));
}

// Stores 16 bytes at a time, because typed arrays are rarely aligned to more. The CPU combines them into cache lines.
template <typename Vector>
LANEPACK_INLINE void streamStore(uint8_t* to, Vector vector) {
  if constexpr (sizeof vector == 16) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to), std::bit_cast<__m128i>(vector));
  } else {
    streamStore(to, extractHalf<0>(vector));
    streamStore(to + sizeof vector / 2, extractHalf<1>(vector));
  }
}

LANEPACK_INLINE void finishStreaming() { _mm_sfence(); }

#define LANEPACK_DEPOSITS_BITS

LANEPACK_INLINE uint64_t depositByInstruction(uint64_t bits, uint64_t selector) { return _pdep_u64(bits, selector); }

LANEPACK_INLINE uint64_t extractByInstruction(uint64_t bits, uint64_t selector) { return _pext_u64(bits, selector); }

LANEPACK_INLINE uint64_t updateCrcWord(uint64_t crc, uint64_t word) { return _mm_crc32_u64(crc, word); }

LANEPACK_INLINE uint32_t updateCrcByte(uint32_t crc, uint8_t byte) { return _mm_crc32_u8(crc, byte); }

}  // namespace
