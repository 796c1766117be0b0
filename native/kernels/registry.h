// The list of kernels. To add one, write the function under kernels/, write the operation of the same name that reads
// its arguments under binding/, add a line here, and declare the operation in lib/addon/.
//
// The binding is compiled with other flags than the kernels that it calls. So no parameter or result of a listed kernel
// may be or contain a vector, or have a size that depends on kVectorBytes.
#pragma once

#include "kernels/alp.h"
#include "kernels/alp_rd.h"
#include "kernels/bitmaps.h"
#include "kernels/compute/cast.h"
#include "kernels/compute/min_max.h"
#include "kernels/compute/filter.h"
#include "kernels/compute/match.h"
#include "kernels/compute/match_strings.h"
#include "kernels/compute/sums.h"
#include "kernels/crc.h"
#include "kernels/cross_column/registry.h"
#include "kernels/csv/numbers.h"
#include "kernels/csv/times.h"
#include "kernels/csv/tokenizer.h"
#include "kernels/delta.h"
#include "kernels/dictionary.h"
#include "kernels/divisor.h"
#include "kernels/float_multiples.h"
#include "kernels/foreign.h"
#include "kernels/nested.h"
#include "kernels/partition_tree/compute.h"
#include "kernels/partition_tree/decode.h"
#include "kernels/partition_tree/encode.h"
#include "kernels/patches.h"
#include "kernels/query/registry.h"
#include "kernels/runs.h"
#include "kernels/short_packing.h"
#include "kernels/small_frame/decode.h"
#include "kernels/small_frame/encode.h"
#include "kernels/statistics.h"
#include "kernels/text/registry.h"
#include "kernels/tuples.h"

// X(instantiations, name), where isa/kernel_table.h defines the first. JavaScript sees an operation for each.
// clang-format off
#define LANEPACK_KERNELS(X) \
  X(PLAIN, computeCrc32c) \
  LANEPACK_TEXT_KERNELS(X) \
  LANEPACK_CROSS_COLUMN_KERNELS(X) \
  LANEPACK_QUERY_KERNELS(X) \
  X(PLAIN, encodeSmallFrame) \
  X(PLAIN, decodeSmallFrame) \
  X(PLAIN, countSetBits) \
  X(PLAIN, copyBits) \
  X(BY_WIDTH, forwardFillNulls) \
  X(BY_WIDTH, fillNullsWithValue) \
  X(BY_WIDTH, computeStatistics) \
  X(BY_WIDTH, chooseBitPackingParams) \
  X(BY_WIDTH, packBlocks) \
  X(BY_WIDTH, unpackBlocks) \
  X(BY_WIDTH, applyReferences) \
  X(BY_WIDTH, packShort) \
  X(BY_WIDTH, unpackShort) \
  X(BY_WIDTH, findPatches) \
  X(BY_WIDTH, applyPatches) \
  X(BY_WIDTH, findMajority) \
  X(BY_WIDTH, writeSequence) \
  X(BY_WIDTH, encodeDelta) \
  X(BY_WIDTH, decodeDelta) \
  X(BY_WIDTH, findRuns) \
  X(BY_WIDTH, expandRuns) \
  X(BY_WIDTH, findDivisor) \
  X(BY_WIDTH_AND_CHILD, divideValues) \
  X(BY_WIDTH_AND_CHILD, multiplyValues) \
  X(BY_WIDTH, estimateDistinct) \
  X(BY_WIDTH, buildDictionary) \
  X(PLAIN, rankByFrequency) \
  X(BY_WIDTH, packTuples) \
  X(BY_WIDTH, unpackTuples) \
  X(PLAIN, takeTuples) \
  X(BY_WIDTH, estimatePartitionTree) \
  X(BY_WIDTH, encodePartitionTree) \
  X(BY_WIDTH, decodePartitionTree) \
  X(BY_WIDTH, matchPartitionTree) \
  X(BY_WIDTH, sumPartitionTree) \
  X(BY_WIDTH_AND_INDEX, takeValues) \
  X(BY_WIDTH, expandRepeats) \
  X(BY_WIDTH, expandLookbacks) \
  X(PLAIN, matchTags) \
  X(PLAIN, computeVariantIndices) \
  X(BY_FLOAT, chooseExponents) \
  X(BY_FLOAT_AND_CHILD, encodeAlp) \
  X(BY_FLOAT_AND_CHILD, decodeAlp) \
  X(BY_FLOAT, chooseAlpRdSplit) \
  X(BY_FLOAT, encodeAlpRd) \
  X(BY_FLOAT, decodeAlpRd) \
  X(BY_FLOAT, encodeFloatMultiples) \
  X(BY_FLOAT, decodeFloatMultiples) \
  X(BY_WIDTH_AND_RANGE, matchRange) \
  X(BY_WIDTH_AND_RANGE, matchPatches) \
  X(BY_WIDTH, matchPacked) \
  X(BY_WIDTH, matchDeltas) \
  X(BY_WIDTH, matchMembers) \
  X(PLAIN, matchStrings) \
  X(PLAIN, expandRunBits) \
  X(PLAIN, combineBits) \
  X(PLAIN, copyBitRange) \
  X(PLAIN, depositBits) \
  X(PLAIN, extractBits) \
  X(PLAIN, listSetBits) \
  X(BY_WIDTH, filterValues) \
  X(BY_WIDTH, takePacked) \
  X(BY_WIDTH, takePatches) \
  X(PLAIN, findRunIndices) \
  X(PLAIN, castNumbers) \
  X(BY_WIDTH, findMinMax) \
  X(BY_WIDTH, sumIntegers) \
  X(BY_WIDTH, sumPacked) \
  X(BY_WIDTH, sumRuns) \
  X(BY_FLOAT, sumFloats) \
  X(BY_WIDTH, decodeZigzag) \
  X(BY_WIDTH, addIntegers) \
  X(BY_WIDTH, concatTokens) \
  X(PLAIN, tokenizeCsv) \
  X(PLAIN, matchCsvCells) \
  X(PLAIN, copyCsvTexts) \
  X(PLAIN, parseCsvNumbers) \
  X(PLAIN, parseCsvTimes)

// These have no operation of their own. The operations that return strings call them.
#define LANEPACK_INTERNAL_KERNELS(X) \
  X(PLAIN, isAscii) \
  X(PLAIN, decodeWtf8) \
  X(PLAIN, decodeWtf8Rows) \
  X(PLAIN, expandFsstRow)
// clang-format on
