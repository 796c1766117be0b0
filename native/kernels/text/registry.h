// The text kernels, as a part of the list in kernels/registry.h.
#pragma once
#include "kernels/text/distinct.h"
#include "kernels/text/fsst_train.h"
#include "kernels/text/lz.h"
#include "kernels/text/lz_streams.h"
#include "kernels/text/take_strings.h"
#include "kernels/text/template_join.h"
#include "kernels/text/template_split.h"
#include "kernels/text/terminated_rows.h"
#include "kernels/text/words.h"
#include "kernels/text/wtf8.h"

// clang-format off
#define LANEPACK_TEXT_KERNELS(X) \
  X(PLAIN, encodeWtf8) \
  X(PLAIN, convertLengthsToOffsets) \
  X(PLAIN, convertOffsetsToLengths) \
  X(PLAIN, sumTakenStringBytes) \
  X(PLAIN, takeStrings) \
  X(PLAIN, findStringBounds) \
  X(PLAIN, findDistinctStrings) \
  X(PLAIN, sampleDuplicateStrings) \
  X(PLAIN, trainFsst) \
  X(PLAIN, encodeFsst) \
  X(PLAIN, getFsstDecodedSize) \
  X(PLAIN, decodeFsst) \
  X(PLAIN, compressLzPage) \
  X(PLAIN, decompressLzPage) \
  X(PLAIN, terminateRows) \
  X(PLAIN, splitTerminatedRows) \
  X(PLAIN, findLzSequences) \
  X(PLAIN, expandLzSequences) \
  X(PLAIN, splitDigitRuns) \
  X(PLAIN, summarizeSlots) \
  X(PLAIN, scatterDigitRuns) \
  X(PLAIN, countTemplateRuns) \
  X(PLAIN, formatDigitRuns) \
  X(PLAIN, joinTemplates) \
  X(PLAIN, splitWords) \
  X(PLAIN, joinWords)
// clang-format on
