// The kernels of groups, sorts and searches, as a part of the list in kernels/registry.h.
#pragma once
#include "kernels/query/key_tables.h"
#include "kernels/query/quantiles.h"
#include "kernels/query/search.h"
#include "kernels/query/sort.h"
#include "kernels/query/sort_words.h"

// clang-format off
#define LANEPACK_QUERY_KERNELS(X) \
  X(BY_WIDTH, encodeSortWords) \
  X(BY_WIDTH, decodeSortWords) \
  X(BY_WIDTH, floorToMultiples) \
  X(BY_WIDTH, assignDenseIds) \
  X(BY_WIDTH, listDenseKeys) \
  X(PLAIN, pairIds) \
  X(PLAIN, assignWordIds) \
  X(PLAIN, assignStringIds) \
  X(PLAIN, countGroupRows) \
  X(PLAIN, sumGroupDoubles) \
  X(BY_WIDTH, sumGroupIntegers) \
  X(PLAIN, findGroupMinima) \
  X(PLAIN, scatterByGroup) \
  X(PLAIN, selectQuantiles) \
  X(PLAIN, sortRowsByWords) \
  X(PLAIN, sortStrings) \
  X(PLAIN, searchStrings)
// clang-format on
