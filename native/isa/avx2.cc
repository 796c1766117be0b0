// AVX2 with BMI2. portable.h states what each primitive does.
#include <immintrin.h>

constexpr unsigned kVectorBytes = 32;
constexpr bool kConvertsInt64 = false;

#include "kernels/vectors.h"
#include "isa/x86.h"

namespace {

template <typename Mask>
LANEPACK_INLINE uint64_t moveMask(Mask mask) {
  const auto lanes = std::bit_cast<__m256i>(mask);
  if constexpr (sizeof mask[0] == 1) return uint32_t(_mm256_movemask_epi8(lanes));
  if constexpr (sizeof mask[0] == 2) {
    return uint32_t(
        _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1))));
  }
  if constexpr (sizeof mask[0] == 4) return uint32_t(_mm256_movemask_ps(_mm256_castsi256_ps(lanes)));
  return uint32_t(_mm256_movemask_pd(_mm256_castsi256_pd(lanes)));
}

CONVERSION(uint32_t, uint16_t) {
  return std::bit_cast<Vec<uint32_t>>(_mm256_cvtepu16_epi32(std::bit_cast<__m128i>(vector)));
}

CONVERSION(uint64_t, uint16_t) {
  return std::bit_cast<Vec<uint64_t>>(_mm256_cvtepu16_epi64(_mm_cvtsi64_si128(std::bit_cast<int64_t>(vector))));
}

CONVERSION(uint64_t, uint32_t) {
  return std::bit_cast<Vec<uint64_t>>(_mm256_cvtepu32_epi64(std::bit_cast<__m128i>(vector)));
}

CONVERSION(double, int32_t) { return std::bit_cast<Vec<double>>(_mm256_cvtepi32_pd(std::bit_cast<__m128i>(vector))); }

CONVERSION(uint32_t, uint64_t) {
  const auto lanes = std::bit_cast<__m256>(vector);
  return std::bit_cast<Vec<uint32_t, 4>>(
      _mm_shuffle_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1), 0x88));
}

CONVERSION(int32_t, int64_t) {
  return std::bit_cast<Vec<int32_t, 4>>(convert<uint32_t>(std::bit_cast<Vec<uint64_t>>(vector)));
}

CONVERSION(uint16_t, uint64_t) {
  const auto halves = std::bit_cast<__m128i>(convert<uint32_t>(vector));
  return std::bit_cast<Vec<uint16_t, 4>>(
      _mm_cvtsi128_si64(_mm_shuffle_epi8(halves, _mm_cvtsi64_si128(0x0D0C090805040100))));
}

}  // namespace

#include "isa/isa.h"
#include "isa/kernel_table.h"

constexpr KernelTable kKernels = LANEPACK_KERNEL_TABLE;
constinit const lanepack::Isa lanepack::kAvx2 = {"avx2", &kKernels};
