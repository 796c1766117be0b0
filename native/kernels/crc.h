// CRC-32C.
#pragma once

#include "kernels/crc_tables.h"

namespace {

#if defined(LANEPACK_CRC_BY_TABLE)

// x^209 + x^144 + x^54 + x^39 + x^14 + 1 is a multiple of the polynomial, and so is its 32nd power. A byte can
// therefore be cleared by XORing it into the five that follow it at these distances, which vectors do far faster than
// tables.
constexpr size_t kFoldScale = 4;
constexpr size_t kFoldDistances[] = {65 * kFoldScale, 155 * kFoldScale, 170 * kFoldScale, 195 * kFoldScale,
                                     209 * kFoldScale};
constexpr size_t kFoldRemainderBytes = ceilDiv(kFoldDistances[4], 64) * 64;

// out[i] is in[i], and what the cleared bytes before cleared[i] have added to it. `count` is a multiple of 64.
LANEPACK_INLINE void foldBytes(UnalignedPtr<uint8_t> in, size_t count, uint8_t* cleared, uint8_t* out) {
  UnalignedPtr<uint8_t> history{cleared - kFoldRemainderBytes};
  for (const uint8_t* end = out + count; out < end; out += 64, in = in + 64, history = history + 64) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i += kVectorBytes) {
      auto vector = in.load(i);
#pragma GCC unroll 5
      for (const size_t distance : kFoldDistances) vector ^= history.load(kFoldRemainderBytes - distance + i);
      UnalignedPtr<uint8_t>{out}.store(i, vector);
    }
  }
}

// Advances `crc` over all whole cache lines, if there are enough of them.
LANEPACK_INLINE void updateCrcInBulk(uint32_t& crc, UnalignedPtr<uint64_t>& words, size_t& bytes) {
  constexpr size_t kStepBytes = 12288;
  if (bytes < 2 * kFoldRemainderBytes) return;
  StackBuffer<uint8_t, kFoldRemainderBytes + kStepBytes> buffer;
  uint8_t* const cleared = buffer.bytes + kFoldRemainderBytes;
  UnalignedPtr<uint8_t> in{words.bytes};
  // The state so far is added to the first four bytes. Nothing is near enough to add to the first cache line.
  memset(buffer.bytes, 0, kFoldRemainderBytes);
  memcpy(cleared - 64, in.bytes, 64);
  UnalignedPtr<uint32_t>{cleared - 64}.set(0, UnalignedPtr<uint32_t>{cleared - 64}[0] ^ crc);
  in = in + 64;
  for (size_t rest = bytes / 64 * 64 - 64 - kFoldRemainderBytes; rest > 0;) {
    const size_t count = minOf(rest, kStepBytes);
    foldBytes(in, count, cleared, cleared);
    memmove(buffer.bytes, buffer.bytes + count, kFoldRemainderBytes);
    in = in + count, rest -= count;
  }
  memset(cleared, 0, kFoldRemainderBytes);
  const UnalignedPtr<uint64_t> remainder{cleared + kFoldRemainderBytes};
  foldBytes(in, kFoldRemainderBytes, cleared, remainder.bytes);
  crc = 0;
  for (size_t i = 0; i < kFoldRemainderBytes / 8; i++) crc = uint32_t(updateCrcWord(crc, remainder[i]));
  words.bytes = in.bytes + kFoldRemainderBytes;
  bytes %= 64;
}

#else

// A CRC instruction takes three cycles, and up to three can start in each, so several streams run side by side.
template <size_t Streams, size_t StreamBytes>
LANEPACK_INLINE void updateCrcStreams(uint32_t& crc, UnalignedPtr<uint64_t>& words, size_t& bytes) {
  constexpr size_t kWords = StreamBytes / 8;
  for (; bytes >= Streams * StreamBytes; bytes -= Streams * StreamBytes, words = words + Streams * kWords) {
    uint64_t parts[Streams] = {crc};
#pragma GCC unroll 2
    for (size_t i = 0; i < kWords; i++) {
      // The streams are too short for the CPU's own prefetching to get going.
      words.prefetch(Streams * (kWords + i));
#pragma GCC unroll 8
      for (size_t s = 0; s < Streams; s++) parts[s] = updateCrcWord(parts[s], words[s * kWords + i]);
    }
    crc = uint32_t(parts[0]);
#pragma GCC unroll 8
    for (size_t s = 1; s < Streams; s++) crc = kCrcSkip<StreamBytes>(crc) ^ uint32_t(parts[s]);
  }
}

LANEPACK_INLINE void updateCrcInBulk(uint32_t& crc, UnalignedPtr<uint64_t>& words, size_t& bytes) {
  // The odd cache line keeps the streams in different sets of the cache.
  updateCrcStreams<8, 2048 + 64>(crc, words, bytes);
  updateCrcStreams<6, 192>(crc, words, bytes);
  updateCrcStreams<2, 192>(crc, words, bytes);
}

#endif

uint32_t computeCrc32c(UnalignedPtr<uint8_t> data, size_t bytes) {
  uint32_t crc = ~0u;
  UnalignedPtr<uint64_t> words{data.bytes};
  updateCrcInBulk(crc, words, bytes);
  for (size_t i = 0; i < bytes / 8; i++) crc = uint32_t(updateCrcWord(crc, words[i]));
  for (size_t i = bytes & ~size_t{7}; i < bytes; i++) crc = updateCrcByte(crc, words.bytes[i]);
  return ~crc;
}

}  // namespace
