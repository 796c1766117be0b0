// Run-end encoding.
#pragma once

#include "kernels/masks.h"
#include "kernels/binary_search.h"

namespace {

// Returns the number of runs, or more than `capacity`, which is at least one.
template <typename UInt>
size_t findRuns(UnalignedPtr<UInt> values, size_t count, size_t capacity, UnalignedPtr<uint32_t> ends,
                UnalignedPtr<UInt> runValues) {
  const auto endRun = [=](size_t slot, size_t lastRow) {
    ends.set(slot, uint32_t(lastRow + 1));
    runValues.set(slot, values[lastRow]);
  };
  const size_t changes = emitMatches<UInt>(
      count - 1, 0, capacity - 1,
      [=](size_t i, auto lanes) { return values.template load<lanes>(i) != values.template load<lanes>(i + 1); },
      endRun);
  if (changes < capacity) endRun(changes, count - 1);
  return changes + 1;
}

// A run is written in whole strides, and the next run overwrites the excess, so most runs take one iteration.
template <typename UInt, size_t StrideBytes>
bool expandRunsInStrides(UnalignedPtr<uint32_t> ends, UnalignedPtr<UInt> runValues, size_t runCount, size_t start,
                         size_t end, UnalignedPtr<UInt> out) {
  constexpr size_t kStride = StrideBytes / sizeof(UInt);
  const size_t count = end - start;
  size_t row = 0;
  for (size_t run = start == 0 ? 0 : findFirstAtLeast(ends, runCount, start + 1); run < runCount && row < count;
       run++) {
    const size_t runEnd = ends[run];
    if (runEnd <= start + row) return false;
    const size_t stop = minOf(runEnd - start, count);
    const UInt value = runValues[run];
    const auto vector = splat(value);
    for (; row < stop && row + kStride <= count; row += kStride) {
      const UnalignedPtr<UInt> to = out + row;
#pragma GCC unroll 16
      for (size_t lane = 0; lane < kStride; lane += kLanes<UInt>) to.store(lane, vector);
    }
    for (; row < stop; row++) out.set(row, value);
    row = stop;
  }
  return row == count;
}

// Writes rows [start, end). Returns false unless the ends of their runs increase and cover them.
template <typename UInt>
bool expandRuns(UnalignedPtr<uint32_t> ends, UnalignedPtr<UInt> runValues, size_t runCount, size_t start, size_t end,
                UnalignedPtr<UInt> out) {
  if (runCount == 0) return start == end;
  // A stride of about three mean runs balances wasted stores against mispredicted branches.
  const size_t meanRunBytes = ends[runCount - 1] * sizeof(UInt) / runCount;
  const auto kernel = meanRunBytes < 80 ? expandRunsInStrides<UInt, 128> : expandRunsInStrides<UInt, 256>;
  return kernel(ends, runValues, runCount, start, end, out);
}

}  // namespace
