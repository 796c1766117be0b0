// The primitives of an instruction set that has no streaming stores and no CRC instruction.
#pragma once

#include "kernels/crc_tables.h"

namespace {

// Stores to an address aligned to 16 bytes, bypassing the cache if the CPU can. finishStreaming must follow.
template <typename Vector>
LANEPACK_INLINE void streamStore(uint8_t* to, Vector vector) {
  memcpy(to, &vector, sizeof vector);
}

LANEPACK_INLINE void finishStreaming() {}

#define LANEPACK_CRC_BY_TABLE

// Advance a CRC-32C, without its initial and final inversion.
LANEPACK_INLINE uint64_t updateCrcWord(uint64_t crc, uint64_t word) {
  return kCrcSkip<8>(uint32_t(crc ^ word)) ^ kCrcSkip<4>(uint32_t(word >> 32));
}

LANEPACK_INLINE uint32_t updateCrcByte(uint32_t crc, uint8_t byte) { return kCrcSkip<1>(crc ^ byte); }

}  // namespace
