// The table of function pointers through which the binding calls the kernels of one instruction set.
#pragma once

#include "kernels/registry.h"

// The instantiations of a kernel. BY_WIDTH covers the unsigned integers, and BY_FLOAT those that hold a float's bits.
// The second template argument is a child array's integer, which may be narrower, an index, or a range predicate.
#define INSTANTIATE_PLAIN(f) f
#define INSTANTIATE_BY_FLOAT(f) f<uint32_t>, f<uint64_t>
#define INSTANTIATE_BY_WIDTH(f) f<uint8_t>, f<uint16_t>, INSTANTIATE_BY_FLOAT(f)
#define INSTANTIATE_BY_FLOAT_AND_CHILD(f) f<uint32_t, int32_t>, f<uint64_t, int32_t>, f<uint64_t, int64_t>
#define INSTANTIATE_BY_WIDTH_AND_CHILD(f) \
  f<uint8_t, uint8_t>, f<uint16_t, uint16_t>, f<uint32_t, uint32_t>, f<uint64_t, uint32_t>, f<uint64_t, uint64_t>
#define INSTANTIATE_FOR_INDEX(f, Index) f<uint8_t, Index>, f<uint16_t, Index>, f<uint32_t, Index>, f<uint64_t, Index>
#define INSTANTIATE_BY_WIDTH_AND_INDEX(f) \
  INSTANTIATE_FOR_INDEX(f, uint8_t), INSTANTIATE_FOR_INDEX(f, uint16_t), INSTANTIATE_FOR_INDEX(f, uint32_t)
#define INSTANTIATE_FOR_RANGE(f, Range) f<uint32_t, Range<uint32_t>>, f<uint64_t, Range<uint64_t>>
#define INSTANTIATE_BY_WIDTH_AND_RANGE(f)                                                                         \
  f<uint8_t, IntegerRange<uint8_t>>, f<uint16_t, IntegerRange<uint16_t>>, INSTANTIATE_FOR_RANGE(f, IntegerRange), \
      f<uint16_t, HalfRange>, INSTANTIATE_FOR_RANGE(f, FloatRange)

namespace {

template <typename Signature>
struct FunctionPointer;

template <typename Result, typename... Parameters>
struct FunctionPointer<Result(Parameters...)> {
  Result (*pointer)(Parameters...);
  LANEPACK_INLINE Result operator()(Parameters... arguments) const { return pointer(arguments...); }
};

// One pointer for each instantiation of a kernel. A call selects among them by overload resolution.
template <typename... Signatures>
struct OverloadSet : FunctionPointer<Signatures>... {
  using FunctionPointer<Signatures>::operator()...;
};

template <typename... Signatures>
constexpr OverloadSet<Signatures...> makeOverloadSet(Signatures*... pointers) {
  return {FunctionPointer<Signatures>{pointers}...};
}

#define DECLARE_KERNEL(instantiations, name) decltype(makeOverloadSet(INSTANTIATE_##instantiations(&::name))) name;

struct KernelTable {
  LANEPACK_KERNELS(DECLARE_KERNEL)
  LANEPACK_INTERNAL_KERNELS(DECLARE_KERNEL)
};

}  // namespace

// A macro, so that only the source of an instruction set instantiates the kernels.
#define INITIALIZE_KERNEL(instantiations, name) makeOverloadSet(INSTANTIATE_##instantiations(&::name)),
#define LANEPACK_KERNEL_TABLE {LANEPACK_KERNELS(INITIALIZE_KERNEL) LANEPACK_INTERNAL_KERNELS(INITIALIZE_KERNEL)}
