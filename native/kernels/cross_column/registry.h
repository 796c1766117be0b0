// The cross-column kernels, as a part of the list in kernels/registry.h.
#pragma once
#include "kernels/cross_column/keys.h"
#include "kernels/cross_column/mapping.h"
#include "kernels/cross_column/residuals.h"

// clang-format off
#define LANEPACK_CROSS_COLUMN_KERNELS(X) \
  X(BY_WIDTH, assignKeys) \
  X(PLAIN, groupRows) \
  X(BY_WIDTH, expandPresent) \
  X(PLAIN, rankValues) \
  X(PLAIN, rankValuesDensely) \
  X(BY_WIDTH, decodeMapping) \
  X(BY_WIDTH, encodeKeyedDelta) \
  X(BY_WIDTH, decodeKeyedDelta) \
  X(BY_WIDTH, convertToOperands) \
  X(BY_WIDTH, applyOperands) \
  X(PLAIN, measurePairs)
// clang-format on
