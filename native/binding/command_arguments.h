// The arguments of the operations in a command list. lib/addon/command-list.ts writes them, and describes the layout.
#pragma once

#if defined(__wasm__)
#include "binding/wasm_host.h"
#else
#include "binding/host.h"
#include "binding/threads.h"
#endif

namespace {

constexpr size_t kMaxCommandBuffers = 192;

// What all threads share while a list runs. Buffer 0 is the workspace, of which each thread has its own part.
struct CommandList {
  const uint8_t* words;
  size_t wordCount;
  size_t bufferCount;
  HostBuffer buffers[kMaxCommandBuffers];
};

// Rows [start, end) of a loop that began at `loopStart`.
struct Batch {
  size_t loopStart, start, end;
};

// Reads the words of a list in order. Each is read once and then checked, so it does not matter what they hold.
class CommandArguments {
 public:
  CommandArguments(const CommandList& list, size_t threadIndex)
      : list(list),
        workspace(list.buffers[0].slice(threadIndex * list.buffers[0].byteLength, list.buffers[0].byteLength)) {}

  // Returns a value that every check rejects for a word that is missing or too large.
  int64_t readWord() {
    if (wordIndex >= list.wordCount) return INT64_MIN;
    double word;
    __builtin_memcpy(&word, list.words + sizeof word * wordIndex++, sizeof word);
    return __builtin_fabs(word) < 0x1p53 ? int64_t(word) : INT64_MIN;
  }

  int64_t readInteger() {
    const int64_t word = readWord();
    if (word >= 0) return word;
    return word == kBatchStart    ? int64_t(batch.start)
           : word == kBatchEnd    ? int64_t(batch.end)
           : word == kBatchLength ? int64_t(batch.end - batch.start)
                                  : word;
  }

  bool readBuffer(HostBuffer& rest) {
    const auto selector = uint64_t(readWord());
    const size_t index = selector % kStrideUnit, stride = selector / kStrideUnit;
    if (index >= list.bufferCount || stride > 8) return false;
    const HostBuffer buffer = index == 0 ? workspace : list.buffers[index];
    const uint64_t byteOffset = uint64_t(readWord()) + stride * (batch.start - batch.loopStart);
    if (byteOffset > buffer.byteLength) return false;
    rest = buffer.slice(byteOffset, buffer.byteLength - byteOffset);
    return true;
  }

  size_t wordIndex = 0;
  Batch batch = {};

 private:
  static constexpr int64_t kBatchStart = -1, kBatchEnd = -2, kBatchLength = -3;
  static constexpr size_t kStrideUnit = 256;

  const CommandList& list;
  const HostBuffer workspace;
};

}  // namespace
