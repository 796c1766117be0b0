// Operations on plain bytes and on the pages that hold them.
#pragma once

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "binding/call.h"

namespace {

enum class Advice { kHugePages, kPopulate, kDiscard };

#if defined(__linux__)

size_t getPageSize() { return size_t(sysconf(_SC_PAGESIZE)); }

// The pages that lie entirely inside `range`.
HostBuffer getWholePages(HostBuffer range) {
  const size_t pageSize = getPageSize();
  const size_t headBytes = minOf(range.byteLength, -reinterpret_cast<uintptr_t>(range.bytes) % pageSize);
  return range.slice(headBytes, (range.byteLength - headBytes) / pageSize * pageSize);
}

// Memory that the allocator has reused is already resident, and mincore costs less than populating it again.
bool needsPopulating(HostBuffer range) {
  const auto [bytes, byteLength] = getWholePages(range);
  const size_t pageSize = getPageSize();
  unsigned char resident = 0;
  return byteLength > 0 && !(mincore(bytes + byteLength - pageSize, pageSize, &resident) == 0 && resident & 1);
}

// Advice is only a hint.
void advisePages(Advice advice, HostBuffer range) {
  // MADV_POPULATE_WRITE, which the headers of older systems lack and their kernels reject.
  constexpr int kPopulateWrite = 23;
  constexpr int kCodes[] = {MADV_HUGEPAGE, kPopulateWrite, MADV_DONTNEED};
  const auto [bytes, byteLength] = getWholePages(range);
  if (byteLength > 0) madvise(bytes, byteLength, kCodes[int(advice)]);
}

#else

bool needsPopulating(HostBuffer) { return false; }
void advisePages(Advice, HostBuffer) {}

#endif

namespace op {

constexpr size_t kMaxByteLength = INT64_MAX;

void copyBytes(Call& call) {
  const size_t bytes = call.readInteger(kMaxByteLength);
  const HostBuffer from = call.readBuffer<uint8_t>(bytes), to = call.readBuffer<uint8_t>(bytes);
  if (!call.failed) from.copyTo(to);
}

void computeCrc32c(Call& call) {
  const size_t bytes = call.readInteger(kMaxByteLength);
  const auto data = call.readInput<uint8_t>(bytes);
  if (!call.failed) call.setResult(int32_t(call.kernels.computeCrc32c(data, bytes)));
}

// For a command list, in which an operation has no result.
void storeCrc32c(Call& call) {
  const size_t bytes = call.readInteger(kMaxByteLength);
  const auto data = call.readInput<uint8_t>(bytes);
  const auto out = call.readOutput<uint32_t>(1);
  if (call.failed) return;
  const uint32_t checksum = call.kernels.computeCrc32c(data, bytes);
  memcpy(out.bytes, &checksum, sizeof checksum);
}

void getCacheLinePadding(Call& call) {
  const HostBuffer start = call.readBuffer<uint8_t>(0);
  if (!call.failed) call.setResult(-start.getAddress() % 64);
}

HostBuffer readByteRange(Call& call) {
  const size_t byteLength = call.readInteger(kMaxByteLength);
  return call.readBuffer<uint8_t>(byteLength);
}

template <Advice advice>
void adviseMemory(Call& call) {
  const HostBuffer range = readByteRange(call);
  if (call.failed) return;
  const bool isNeeded = advice != Advice::kPopulate || needsPopulating(range);
  if (isNeeded) advisePages(advice, range);
  call.setResult(isNeeded);
}

constexpr Operation adviseHugePages = adviseMemory<Advice::kHugePages>;
constexpr Operation populatePages = adviseMemory<Advice::kPopulate>;
constexpr Operation discardPages = adviseMemory<Advice::kDiscard>;

}  // namespace op
}  // namespace
