// AVX-512 F, BW, DQ and VL. portable.h states what each primitive does.
#if defined(LANEPACK_EMULATE_AVX512)
// Lets an AVX2 machine test the kernels at this vector size.
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#else
#include <immintrin.h>
#endif

constexpr unsigned kVectorBytes = 64;
constexpr bool kConvertsInt64 = true;

#include "kernels/vectors.h"
#include "isa/isa.h"
#include "isa/x86.h"

namespace {

template <typename Mask>
LANEPACK_INLINE uint64_t moveMask(Mask mask) {
  const auto lanes = std::bit_cast<__m512i>(mask);
  if constexpr (sizeof mask[0] == 1) return _mm512_movepi8_mask(lanes);
  if constexpr (sizeof mask[0] == 2) return _mm512_movepi16_mask(lanes);
  if constexpr (sizeof mask[0] == 4) return _mm512_movepi32_mask(lanes);
  return _mm512_movepi64_mask(lanes);
}

// SIMDe lacks these.
#if !defined(LANEPACK_EMULATE_AVX512)
CONVERSION(uint32_t, uint16_t) {
  return std::bit_cast<Vec<uint32_t>>(_mm512_cvtepu16_epi32(std::bit_cast<__m256i>(vector)));
}

CONVERSION(uint64_t, uint16_t) {
  return std::bit_cast<Vec<uint64_t>>(_mm512_cvtepu16_epi64(std::bit_cast<__m128i>(vector)));
}

CONVERSION(uint64_t, uint32_t) {
  return std::bit_cast<Vec<uint64_t>>(_mm512_cvtepu32_epi64(std::bit_cast<__m256i>(vector)));
}

CONVERSION(double, int32_t) { return std::bit_cast<Vec<double>>(_mm512_cvtepi32_pd(std::bit_cast<__m256i>(vector))); }

CONVERSION(uint16_t, uint64_t) {
  return std::bit_cast<Vec<uint16_t, 8>>(_mm512_cvtepi64_epi16(std::bit_cast<__m512i>(vector)));
}

#define LANEPACK_EXPANDS_LANES

__attribute__((target("avx512vbmi2"))) void mergeByExpanding16(const uint64_t* words, size_t wordCount,
                                                               UnalignedPtr<uint16_t> left,
                                                               UnalignedPtr<uint16_t> right,
                                                               UnalignedPtr<uint16_t> out) {
  for (size_t row = 0, rightCount = 0; row < 64 * wordCount; row += 32) {
    const uint32_t mask = uint32_t(words[row / 64] >> row % 64);
    const __m512i leftValues = _mm512_maskz_expand_epi16(~mask, _mm512_loadu_si512((left + (row - rightCount)).bytes));
    _mm512_storeu_si512((out + row).bytes,
                        _mm512_mask_expand_epi16(leftValues, mask, _mm512_loadu_si512((right + rightCount).bytes)));
    rightCount += std::popcount(mask);
  }
}

// Does the work of mergeChildren with expand instructions. Returns false if the CPU has none for these lanes.
template <typename Lane>
bool mergeByExpanding(const uint64_t* words, size_t wordCount, UnalignedPtr<Lane> left, UnalignedPtr<Lane> right,
                      UnalignedPtr<Lane> out) {
  if constexpr (sizeof(Lane) == 2) {
    if (!lanepack::hasVbmi2()) return false;
    mergeByExpanding16(words, wordCount, left, right, out);
  } else {
    for (size_t row = 0, rightCount = 0; row < 64 * wordCount; row += kLanes<Lane>) {
      const unsigned mask = unsigned(words[row / 64] >> row % 64) & makeLowMask<unsigned>(kLanes<Lane>);
      const __m512i leftValues = _mm512_loadu_si512((left + (row - rightCount)).bytes);
      const __m512i rightValues = _mm512_loadu_si512((right + rightCount).bytes);
      if constexpr (sizeof(Lane) == 4)
        out.store(row, _mm512_mask_expand_epi32(_mm512_maskz_expand_epi32(__mmask16(~mask), leftValues),
                                                __mmask16(mask), rightValues));
      else
        out.store(row, _mm512_mask_expand_epi64(_mm512_maskz_expand_epi64(__mmask8(~mask), leftValues), __mmask8(mask),
                                                rightValues));
      rightCount += std::popcount(mask);
    }
  }
  return true;
}
#endif

}  // namespace

#include "isa/kernel_table.h"

constexpr KernelTable kKernels = LANEPACK_KERNEL_TABLE;
constinit const lanepack::Isa lanepack::kAvx512 = {"avx512", &kKernels};
