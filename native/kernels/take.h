// Takes values from a table by index.
#pragma once

namespace {

// The caller ensures that the indices are in bounds. The loads are scalar, because vector-indexed loads are slower on
// AMD and on Intel with current microcode. The number of loads is the bottleneck, so indices are loaded in pairs. It
// may work in place.
template <typename UInt, typename Index>
[[gnu::noinline]] void takeUnchecked(UnalignedPtr<UInt> table, UnalignedPtr<Index> indices, size_t count,
                                     UnalignedPtr<UInt> out) {
  using Pair =
      std::conditional_t<sizeof(Index) == 1, uint16_t, std::conditional_t<sizeof(Index) == 2, uint32_t, uint64_t>>;
  constexpr size_t kStep = 16 / sizeof(UInt);
  const size_t rest = count % kStep, whole = count - rest;
  LANEPACK_UNROLL(4)
  for (size_t i = 0; i < whole; i += kStep) {
    Vec<UInt, kStep> values = {};
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kStep; lane += 2) {
      const Pair pair = UnalignedPtr<Pair>{(indices + i).bytes}[lane / 2];
      values[lane] = table[Index(pair)];
      values[lane + 1] = table[pair >> kBits<Index>];
    }
    out.store(i, values);
  }
  for (size_t i = 0; i < rest; i++) out.set(whole + i, table[indices[whole + i]]);
}

// Returns the largest index. The indices are copied, because another thread could change shared memory between their
// check and their use.
template <typename Index>
[[gnu::noinline]] size_t copyIndices(UnalignedPtr<Index> indices, size_t count, UnalignedPtr<Index> out) {
  Vec<Index> maxIndices = {};
  forEachVector<Index>(count, [&](size_t i, auto lanes) {
    const auto vector = indices.template load<lanes>(i);
    out.store(i, vector);
    if constexpr (lanes == 1)
      maxIndices = maxOf(maxIndices, splat(vector[0]));
    else
      maxIndices = maxOf(maxIndices, vector);
  });
  return reduceLanes(maxIndices, [](auto a, auto b) { return maxOf(a, b); });
}

// Returns false for an index outside the table.
template <typename UInt, typename Index>
bool takeValues(UnalignedPtr<UInt> table, size_t tableSize, UnalignedPtr<Index> indices, size_t count,
                UnalignedPtr<UInt> out) {
  constexpr size_t kBatchSize = 512;
  StackBuffer<Index, kBatchSize> checkedBuffer;
  const UnalignedPtr<Index> checked = checkedBuffer.data();
  for (size_t first = 0; first < count; first += kBatchSize) {
    const size_t rows = minOf(kBatchSize, count - first);
    if (copyIndices(indices + first, rows, checked) >= tableSize) return false;
    takeUnchecked(table, checked, rows, out + first);
  }
  return true;
}

}  // namespace
