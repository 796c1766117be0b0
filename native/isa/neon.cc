// NEON with the CRC extension. portable.h states what each primitive does.
#include <arm_acle.h>
#include <arm_neon.h>

constexpr unsigned kVectorBytes = 16;
constexpr bool kConvertsInt64 = true;

#include "kernels/vectors.h"

namespace {

template <typename Mask>
LANEPACK_INLINE uint64_t moveMask(Mask mask) {
  if constexpr (sizeof mask[0] == 1) {
    const uint8x16_t bits =
        std::bit_cast<uint8x16_t>(mask) & std::bit_cast<uint8x16_t>(vdupq_n_u64(0x8040201008040201));
    return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
  }
  if constexpr (sizeof mask[0] == 2) {
    return vaddvq_u16(std::bit_cast<uint16x8_t>(mask) & uint16x8_t{1, 2, 4, 8, 16, 32, 64, 128});
  }
  if constexpr (sizeof mask[0] == 4) return vaddvq_u32(std::bit_cast<uint32x4_t>(mask) & uint32x4_t{1, 2, 4, 8});
  return vaddvq_u64(std::bit_cast<uint64x2_t>(mask) & uint64x2_t{1, 2});
}

constexpr bool kShufflesBytes = true;

LANEPACK_INLINE Vec<uint8_t, 16> shuffleBytes(Vec<uint8_t, 16> bytes, Vec<uint8_t, 16> indices) {
  return std::bit_cast<Vec<uint8_t, 16>>(
      vqtbl1q_u8(std::bit_cast<uint8x16_t>(bytes), std::bit_cast<uint8x16_t>(indices)));
}

// Arm cores detect full cache-line writes and stream them automatically.
template <typename Vector>
LANEPACK_INLINE void streamStore(uint8_t* to, Vector vector) {
  memcpy(to, &vector, sizeof vector);
}

LANEPACK_INLINE void finishStreaming() {}

LANEPACK_INLINE uint64_t updateCrcWord(uint64_t crc, uint64_t word) { return __crc32cd(uint32_t(crc), word); }

LANEPACK_INLINE uint32_t updateCrcByte(uint32_t crc, uint8_t byte) { return __crc32cb(crc, byte); }

}  // namespace

#include "isa/isa.h"
#include "isa/kernel_table.h"

constexpr KernelTable kKernels = LANEPACK_KERNEL_TABLE;
constinit const lanepack::Isa lanepack::kNeon = {"neon", &kKernels};
