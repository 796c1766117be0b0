// Adds rows to the aggregates of their groups. A group's cell has 16 bytes: its count as a double, and then its value.
#pragma once

#include "kernels/compute/sums.h"

namespace {

struct GroupedRows {
  UnalignedPtr<uint32_t> ids;
  size_t count;
  // At least 1. A greater id counts as the last group.
  size_t groupCount;

  LANEPACK_INLINE size_t getId(size_t row) const { return minOf<size_t>(ids[row], groupCount - 1); }

  // Calls update(cell, row, id) for each row in order. Rows of one group are often adjacent, and then their cell stays
  // in registers.
  template <typename Cell>
  LANEPACK_INLINE void updateCells(UnalignedPtr<Cell> cells, auto update) const {
#ifdef LANEPACK_PREFERS_SMALL_CODE
    for (size_t row = 0; row < count; row++) {
      const size_t id = getId(row);
      Cell cell = cells[id];
      update(cell, row, id);
      cells.set(id, cell);
    }
#else
    forEachBatch<8>(count, [&](size_t first, auto size) {
      const auto batch = minOf(ids.load<size>(first), splat<uint32_t, size>(uint32_t(groupCount - 1)));
      uint32_t batchIds[size], differences = 0;
      memcpy(batchIds, &batch, sizeof batch);
      if constexpr (size > 1) differences = anyDiffers(batch);
      if (differences == 0) {
        Cell cell = cells[batchIds[0]];
        for (size_t i = 0; i < size; i++) update(cell, first + i, batchIds[0]);
        cells.set(batchIds[0], cell);
        return true;
      }
LANEPACK_UNROLL(8)
      for (size_t i = 0; i < size; i++) {
        Cell cell = cells[batchIds[i]];
        update(cell, first + i, batchIds[i]);
        cells.set(batchIds[i], cell);
      }
      return true;
    });
#endif
  }

 private:
  LANEPACK_INLINE static bool anyDiffers(const Vec<uint32_t, 8>& batch) {
    const auto differences = std::bit_cast<Vec<uint64_t, 4>>(batch ^ batch[0]);
    return reduceLanes(differences, [](auto a, auto b) { return a | b; }) != 0;
  }
};

template <typename Value>
struct GroupCell {
  double count;
  Value value;
};

void countGroupRows(GroupedRows rows, UnalignedPtr<GroupCell<double>> cells) {
  rows.updateCells(UnalignedPtr<Vec<double, 2>>{cells.bytes},
                   [](auto& cell, size_t, size_t) { cell += Vec<double, 2>{1, 0}; });
}

void sumGroupDoubles(GroupedRows rows, UnalignedPtr<double> values, UnalignedPtr<GroupCell<double>> cells) {
  rows.updateCells(UnalignedPtr<Vec<double, 2>>{cells.bytes},
                   [=](auto& cell, size_t row, size_t) { cell += Vec<double, 2>{1, values[row]}; });
}

// The sum of a group is the signed value of its cell, plus its carry times 2^64.
template <typename UInt>
void sumGroupIntegers(GroupedRows rows, bool isSigned, UnalignedPtr<UInt> values,
                      UnalignedPtr<GroupCell<int64_t>> cells, UnalignedPtr<double> carries) {
  const auto sum = [&]<typename Integer>(UnalignedPtr<Integer> integers) {
    rows.updateCells(cells, [=](auto& cell, size_t row, size_t id) {
      const Integer value = integers[row];
      cell.count++;
      if (__builtin_add_overflow(cell.value, value, &cell.value)) [[unlikely]]
        carries.set(id, carries[id] + (value > 0 ? 1 : -1));
    });
  };
  if (isSigned)
    sum(UnalignedPtr<Signed<UInt>>{values.bytes});
  else
    sum(values);
}

// A cell holds the complement of the least word, so that it starts as zero.
void findGroupMinima(GroupedRows rows, UnalignedPtr<uint64_t> words, UnalignedPtr<GroupCell<uint64_t>> cells) {
  rows.updateCells(cells,
                   [=](auto& cell, size_t row, size_t) { cell = {cell.count + 1, maxOf(cell.value, ~words[row])}; });
}

}  // namespace
