// Portable SIMD types and operations. The including source has set kVectorBytes.
//
// Everything under kernels/ is compiled once per instruction set, so it has internal linkage, and uses only those
// standard-library functions that are always inlined, such as those of <bit>. The linker keeps one definition of any
// other, which could be the one with wide instructions. scripts/check-elf.ts checks the object files for that.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

static_assert(std::endian::native == std::endian::little, "lanepack needs a little-endian CPU");

#define LANEPACK_INLINE inline __attribute__((always_inline))

// Unrolls the next loop, except for the fallback instruction sets, whose size matters more: every page downloads
// WebAssembly, and few CPUs run the portable kernels. `#pragma GCC unroll` is for the loops that decoding depends on.
#if defined(LANEPACK_PREFERS_SMALL_CODE)
#define LANEPACK_UNROLL(count)
#else
#define LANEPACK_PRAGMA(text) _Pragma(#text)
#define LANEPACK_UNROLL(count) LANEPACK_PRAGMA(GCC unroll count)
#endif

namespace {

template <typename T, size_t Count>
struct VectorOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * Count)));
};

template <typename T>
constexpr size_t kLanes = kVectorBytes / sizeof(T);

template <typename T>
constexpr unsigned kBits = 8 * sizeof(T);

template <typename T, size_t Count = kLanes<T>>
using Vec = typename VectorOf<T, Count>::Type;

template <typename T>
using Signed = std::make_signed_t<T>;

template <typename T, size_t Count = kLanes<T>>
LANEPACK_INLINE Vec<T, Count> splat(T value) {
  return value - Vec<T, Count>{};
}

// Both accept scalars and vectors.
template <typename T>
LANEPACK_INLINE T minOf(T a, T b) {
  return a < b ? a : b;
}

template <typename T>
LANEPACK_INLINE T maxOf(T a, T b) {
  return a < b ? b : a;
}

LANEPACK_INLINE unsigned getBitWidth(uint64_t value) { return std::bit_width(value); }

template <typename UInt>
LANEPACK_INLINE UInt makeLowMask(unsigned count) {
  return count >= 64 ? UInt(-1) : UInt((uint64_t{1} << count) - 1);
}

constexpr size_t ceilDiv(size_t a, size_t b) { return (a + b - 1) / b; }

constexpr size_t kBlockSize = 1024;

enum class NumericKind { kUnsigned, kSigned, kFloat };

// A pointer to elements at any alignment, because serialized data can start at any byte.
template <typename T>
struct UnalignedPtr {
  uint8_t* bytes;

  LANEPACK_INLINE T operator[](size_t i) const {
    T item;
    memcpy(&item, bytes + i * sizeof(T), sizeof item);
    return item;
  }

  LANEPACK_INLINE void set(size_t i, T item) const { memcpy(bytes + i * sizeof(T), &item, sizeof item); }

  template <size_t Count = kLanes<T>>
  LANEPACK_INLINE Vec<T, Count> load(size_t i) const {
    Vec<T, Count> vector;
    memcpy(&vector, bytes + i * sizeof(T), sizeof vector);
    return vector;
  }

  template <typename Vector>
  LANEPACK_INLINE void store(size_t i, Vector vector) const {
    memcpy(bytes + i * sizeof(T), &vector, sizeof vector);
  }

  // Element `i` may be out of bounds.
  LANEPACK_INLINE void prefetch(size_t i) const {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(bytes) + i * sizeof(T)));
  }

  LANEPACK_INLINE UnalignedPtr operator+(size_t i) const { return {bytes + i * sizeof(T)}; }
};

// An uninitialized array on the stack.
template <typename T, size_t Count>
struct StackBuffer {
  alignas(64) uint8_t bytes[Count * sizeof(T)];
  UnalignedPtr<T> data() { return {bytes}; }
};

template <typename Pattern, typename Vector, auto... Lane>
LANEPACK_INLINE Vector shuffleLanes(Vector a, Vector b, std::index_sequence<Lane...>) {
  return __builtin_shufflevector(a, b, Pattern::getSourceLane(Lane)...);
}

// Lane i of the result is lane Pattern::getSourceLane(i) of `a` followed by `b`.
template <typename Pattern, typename Vector>
LANEPACK_INLINE Vector shuffle(Vector a, Vector b) {
  return shuffleLanes<Pattern>(a, b, std::make_index_sequence<sizeof a / sizeof a[0]>());
}

template <typename T, size_t XorMask>
struct LaneXor {
  static constexpr T getSourceLane(size_t lane) { return T(lane ^ XorMask); }
};

template <typename T, size_t Bit>
struct SecondWhereBit {
  static constexpr T getSourceLane(size_t lane) { return T(lane & Bit ? kLanes<T> + lane : lane); }
};

// Uses a shuffle, because a memcpy from the vector's address would keep it in memory, even in the loop that computes
// it.
template <size_t Half, typename Vector, auto... Lane>
LANEPACK_INLINE auto extractHalf(Vector vector, std::index_sequence<Lane...>) {
  return __builtin_shufflevector(vector, vector, (Half * sizeof...(Lane) + Lane)...);
}

template <size_t Half, typename Vector>
LANEPACK_INLINE auto extractHalf(Vector vector) {
  return extractHalf<Half>(vector, std::make_index_sequence<sizeof vector / sizeof vector[0] / 2>());
}

// Combines all lanes into one value.
template <typename Vector, typename Combine>
LANEPACK_INLINE auto reduceLanes(Vector vector, Combine combine) {
  if constexpr (sizeof vector > 16) {
    return reduceLanes(combine(extractHalf<0>(vector), extractHalf<1>(vector)), combine);
  } else {
    auto total = vector[0];
    for (size_t lane = 1; lane < sizeof vector / sizeof total; lane++) total = combine(total, vector[lane]);
    return total;
  }
}

// x86 has no shift of bytes, so bytes are shifted in pairs and the bits that cross over are cleared.
template <typename Vector>
LANEPACK_INLINE Vector shiftLeft(Vector vector, unsigned bits) {
  if constexpr (sizeof vector[0] > 1 || sizeof vector == 1)
    return vector << bits;
  else
    return std::bit_cast<Vector>(std::bit_cast<Vec<uint16_t, sizeof vector / 2>>(vector) << bits) &
           uint8_t(0xFF << bits);
}

template <typename Vector>
LANEPACK_INLINE Vector shiftRight(Vector vector, unsigned bits) {
  if constexpr (sizeof vector[0] > 1 || sizeof vector == 1)
    return vector >> bits;
  else
    return std::bit_cast<Vector>(std::bit_cast<Vec<uint16_t, sizeof vector / 2>>(vector) >> bits) &
           uint8_t(0xFF >> bits);
}

// In WebAssembly, keeps the compiler from using what it knows about a value.
template <typename T>
LANEPACK_INLINE T hideValue(T value) {
#if defined(__wasm__)
  asm("" : "+r"(value));
#endif
  return value;
}

// An instruction set specializes this where the compiler does not find its one instruction.
template <typename To, typename From, size_t Count>
LANEPACK_INLINE Vec<To, Count> convertLanes(Vec<From, Count> vector) {
  return __builtin_convertvector(vector, Vec<To, Count>);
}

template <typename To, typename Vector>
LANEPACK_INLINE auto convert(Vector vector) {
  return convertLanes<To, std::decay_t<decltype(vector[0])>, sizeof vector / sizeof vector[0]>(vector);
}

template <size_t Count>
using LaneCount = std::integral_constant<size_t, Count>;

// Calls step(i, lanes) for whole vectors of T and then for single lanes, so that one body covers any count.
template <typename T, typename Step>
LANEPACK_INLINE void forEachVector(size_t count, Step step) {
  const size_t rest = count % kLanes<T>, whole = count - rest;
#pragma GCC unroll 4
  for (size_t i = 0; i < whole; i += kLanes<T>) step(i, LaneCount<kLanes<T>>());
  for (size_t i = 0; i < rest; i++) step(whole + i, LaneCount<1>());
}

// Calls step(i, size) for batches and then for single elements, until one returns false. A scatter does all the loads
// of a batch before its stores: where speculative store bypass is disabled, a load waits for the address of every
// earlier store.
template <size_t Size, typename Step>
LANEPACK_INLINE bool forEachBatch(size_t count, Step step) {
  const size_t rest = count % Size, whole = count - rest;
  for (size_t i = 0; i < whole; i += Size) {
    if (!step(i, LaneCount<Size>())) return false;
  }
  for (size_t i = 0; i < rest; i++) {
    if (!step(whole + i, LaneCount<1>())) return false;
  }
  return true;
}

}  // namespace
