// Converts between numeric types, through the widest type that can represent the source.
#pragma once

#include "kernels/vectors.h"

namespace {

struct NumericType {
  size_t byteWidth;
  NumericKind kind;
};

// An f16. Not every instruction set converts one, so a multiplication moves its bits between the two exponent biases.
struct Half {
  uint16_t bits;

  static constexpr uint32_t kInfinity = 0x7c00, kQuietNan = 0x7e00, kExtraMantissaBits = 13;

  LANEPACK_INLINE operator double() const {
    const uint32_t magnitude = bits & 0x7fff;
    const uint32_t scaled = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude << kExtraMantissaBits) * 0x1p112f);
    const uint32_t exponent = magnitude >= kInfinity ? 0x7f800000 : 0;
    return std::bit_cast<float>(scaled | exponent | uint32_t(bits & 0x8000) << 16);
  }

  // The same value if an f16 holds it, and otherwise some other value.
  LANEPACK_INLINE static Half approximate(float value) {
    const uint32_t scaled = std::bit_cast<uint32_t>(value * 0x1p-112f);
    const uint32_t magnitude =
        value != value ? kQuietNan : minOf((scaled & 0x7fffffff) >> kExtraMantissaBits, kInfinity);
    return {uint16_t(magnitude | (scaled >> 16 & 0x8000))};
  }
};

// Calls `visit` with a zero of the C++ type that `type` describes.
template <typename Visit>
LANEPACK_INLINE auto withNumericType(NumericType type, Visit visit) {
  const bool isSigned = type.kind == NumericKind::kSigned;
  if (type.kind == NumericKind::kFloat && type.byteWidth == 2) return visit(Half{});
  if (type.kind == NumericKind::kFloat) return type.byteWidth == 4 ? visit(float{}) : visit(double{});
  if (type.byteWidth == 1) return isSigned ? visit(int8_t{}) : visit(uint8_t{});
  if (type.byteWidth == 2) return isSigned ? visit(int16_t{}) : visit(uint16_t{});
  if (type.byteWidth == 4) return isSigned ? visit(int32_t{}) : visit(uint32_t{});
  return isSigned ? visit(int64_t{}) : visit(uint64_t{});
}

// Whether a float can be converted to this integer at all; outside that range the conversion is undefined.
template <typename Integer>
LANEPACK_INLINE bool isInRangeOf(double value) {
  constexpr double kHalf = double(uint64_t{1} << (kBits<Integer> - 1));
  return std::is_signed_v<Integer> ? (value >= -kHalf) & (value < kHalf) : (value >= 0) & (value < 2 * kHalf);
}

// Returns whether the value is unchanged. If not, `to` is unspecified.
template <typename To, typename Wide>
LANEPACK_INLINE bool convertExactly(Wide from, To& to) {
  constexpr bool kFromFloat = std::is_floating_point_v<Wide>, kToFloat = std::is_floating_point_v<To>;
  if constexpr (std::is_same_v<To, Half>) {
    // An integer that a double rounds is far above every finite f16.
    to = Half::approximate(float(from));
    return (double(to) == double(from)) | (from != from);
  } else if constexpr (kFromFloat && !kToFloat) {
    to = To(isInRangeOf<To>(from) ? from : 0);
    return std::bit_cast<uint64_t>(Wide(to)) == std::bit_cast<uint64_t>(from);
  } else {
    to = To(from);
    if constexpr (kFromFloat) return (Wide(to) == from) | (from != from);
    if constexpr (!kFromFloat && kToFloat) return isInRangeOf<Wide>(to) && Wide(to) == from;
    if constexpr (!kToFloat) {
      return (Wide(to) == from) & (std::is_signed_v<To> == std::is_signed_v<Wide> || int64_t(from) >= 0);
    }
  }
}

template <typename To, typename Wide>
__attribute__((noinline)) bool narrowNumbers(const Wide* __restrict from, size_t count, UnalignedPtr<To> out) {
  uint64_t inexact = 0;
  for (size_t i = 0; i < count; i++) {
    To to;
    inexact |= !convertExactly(from[i], to);
    out.set(i, to);
  }
  return inexact == 0;
}

template <typename From>
bool castFrom(UnalignedPtr<From> values, size_t count, NumericType to, UnalignedPtr<uint8_t> out) {
  using Wide = std::conditional_t<!std::is_integral_v<From>, double,
                                  std::conditional_t<std::is_same_v<From, uint64_t>, uint64_t, int64_t>>;
  bool isExact = true;
  for (size_t first = 0; first < count; first += kBlockSize) {
    const size_t rows = minOf(kBlockSize, count - first);
    Wide wide[kBlockSize];
    for (size_t i = 0; i < rows; i++) wide[i] = values[first + i];
    isExact &= withNumericType(
        to, [&](auto zero) { return narrowNumbers(wide, rows, UnalignedPtr<decltype(zero)>{out.bytes} + first); });
  }
  return isExact;
}

// Converts every value, and returns whether all are unchanged.
bool castNumbers(NumericType from, UnalignedPtr<uint8_t> values, size_t count, NumericType to,
                 UnalignedPtr<uint8_t> out) {
  return withNumericType(
      from, [&]<typename From>(From) { return castFrom(UnalignedPtr<From>{values.bytes}, count, to, out); });
}

}  // namespace
