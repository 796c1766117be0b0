// WebAssembly with SIMD128. portable.h states what each primitive does.
#pragma once

#include <wasm_simd128.h>

#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// Kernels rely on 64-bit sizes: a sum or a product of 32-bit values from untrusted bytes must not wrap before it is
// checked. Only addresses have 32 bits here. No system header may follow these.
#define size_t uint64_t
#define ptrdiff_t int64_t
#undef SIZE_MAX
#define SIZE_MAX UINT64_MAX

constexpr unsigned kVectorBytes = 16;
constexpr bool kConvertsInt64 = false;
constexpr bool kShufflesBytes = true;

#define LANEPACK_PREFERS_SMALL_CODE

#include "kernels/vectors.h"
#include "isa/baseline.h"

namespace {

template <typename Mask>
LANEPACK_INLINE uint64_t moveMask(Mask mask) {
  const auto lanes = std::bit_cast<v128_t>(mask);
  if constexpr (sizeof mask[0] == 1) return wasm_i8x16_bitmask(lanes);
  if constexpr (sizeof mask[0] == 2) return wasm_i16x8_bitmask(lanes);
  if constexpr (sizeof mask[0] == 4) return wasm_i32x4_bitmask(lanes);
  return wasm_i64x2_bitmask(lanes);
}

LANEPACK_INLINE Vec<uint8_t, 16> shuffleBytes(Vec<uint8_t, 16> bytes, Vec<uint8_t, 16> indices) {
  return std::bit_cast<Vec<uint8_t, 16>>(
      wasm_i8x16_swizzle(std::bit_cast<v128_t>(bytes), std::bit_cast<v128_t>(indices)));
}

}  // namespace
