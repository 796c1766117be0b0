// Every operation of the addon. lib/addon/ declares and documents each for TypeScript.
#pragma once

#include "binding/bitmaps.h"
#include "binding/compute.h"
#include "binding/cross_column.h"
#include "binding/csv.h"
#include "binding/floats.h"
#include "binding/foreign.h"
#include "binding/fsst.h"
#include "binding/memory.h"
#include "binding/nested.h"
#include "binding/packing.h"
#include "binding/partition_tree.h"
#include "binding/query.h"
#include "binding/small_frame.h"
#include "binding/text_streams.h"
#include "binding/transforms.h"
#include "binding/tuples.h"

// X(instantiations, name) for the operations that have no kernel of the same name, and then for the others.
// clang-format off
#define LANEPACK_OPERATIONS(X) \
  X(PLAIN, copyBytes) \
  X(PLAIN, getCacheLinePadding) \
  X(PLAIN, adviseHugePages) \
  X(PLAIN, populatePages) \
  X(PLAIN, discardPages) \
  X(PLAIN, decodeString) \
  X(PLAIN, decodeStringRows) \
  X(PLAIN, getFsstWorkspaceSize) \
  X(PLAIN, decodeFsstString) \
  LANEPACK_KERNELS(X)
// clang-format on

// The Operation for a function in namespace `op`. The first argument from JavaScript selects a template's byte width,
// and the function itself selects the kernel's second template argument, if it has one.
#define OPERATION_PLAIN(f) f
#define OPERATION_BY_FLOAT(f) dispatchByWidth<nullptr, nullptr, INSTANTIATE_BY_FLOAT(f)>
#define OPERATION_BY_WIDTH(f) dispatchByWidth<INSTANTIATE_BY_WIDTH(f)>
#define OPERATION_BY_FLOAT_AND_CHILD OPERATION_BY_FLOAT
#define OPERATION_BY_WIDTH_AND_CHILD OPERATION_BY_WIDTH
#define OPERATION_BY_WIDTH_AND_INDEX OPERATION_BY_WIDTH
#define OPERATION_BY_WIDTH_AND_RANGE OPERATION_BY_WIDTH
