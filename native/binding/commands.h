// Runs a command list: loops over batches of rows, whose bodies are operations and other loops.
#pragma once

#include <atomic>

#include "binding/operations.h"

namespace {

// X(instantiations, name), in the order of `Command` in lib/addon/command-list.ts, whose first entry is the loop.
// clang-format off
#define LANEPACK_COMMANDS(X) \
  X(BY_WIDTH, writeSequence) \
  X(BY_WIDTH, unpackShort) \
  X(BY_WIDTH, unpackBlocks) \
  X(BY_WIDTH, applyReferences) \
  X(BY_WIDTH, applyPatches) \
  X(BY_WIDTH, decodeDelta) \
  X(BY_WIDTH, multiplyValues) \
  X(BY_WIDTH, expandRuns) \
  X(BY_WIDTH, takeValues) \
  X(BY_WIDTH, decodePartitionTree) \
  X(BY_FLOAT, decodeAlp) \
  X(BY_FLOAT, decodeAlpRd) \
  X(BY_FLOAT, decodeFloatMultiples) \
  X(PLAIN, copyBytes) \
  X(PLAIN, storeCrc32c) \
  X(PLAIN, takeTuples)
// clang-format on

enum class CommandStatus { kDone, kCorruptInput, kInvalidList };

template <Operation operation>
[[gnu::flatten]] CommandStatus invokeCommand(CommandArguments& arguments, const KernelTable& kernels) {
  Call call(arguments, kernels);
  // A command is skipped by reading its arguments as a failed call does.
  const bool isSkipped = call.failed = !HostCall::beginCommand();
  operation(call);
  if (isSkipped) return CommandStatus::kDone;
  return call.failed            ? CommandStatus::kInvalidList
         : call.hasCorruptInput ? CommandStatus::kCorruptInput
                                : CommandStatus::kDone;
}

#define COMMAND_INVOKER(instantiations, name) invokeCommand<OPERATION_##instantiations(op::name)>,
constexpr CommandStatus (*kCommandInvokers[])(CommandArguments&,
                                              const KernelTable&) = {LANEPACK_COMMANDS(COMMAND_INVOKER)};

// The result of a list is one of these, or the index of the error source of a command that met corrupt input.
constexpr int64_t kListDone = INT32_MAX, kListInvalid = -1;

// The part of a loop that follows its opcode.
struct LoopHeader {
  size_t endIndex, start, end, batchRows;

  bool read(CommandArguments& arguments, size_t maxEndIndex) {
    endIndex = size_t(arguments.readWord());
    start = size_t(arguments.readWord());
    end = size_t(arguments.readWord());
    batchRows = size_t(arguments.readWord());
    return arguments.wordIndex <= endIndex && endIndex <= maxEndIndex && start <= end && end <= Call::kMaxCount &&
           batchRows >= kBlockSize && batchRows <= Call::kMaxCount && std::has_single_bit(batchRows);
  }
};

class CommandRunner {
 public:
  CommandRunner(const CommandList& list, const KernelTable& kernels, size_t threadIndex)
      : arguments(list, threadIndex), kernels(kernels), wordCount(list.wordCount) {}

  // The loops at the top of the list are its tasks. Runs the one at `taskIndex`, which must ascend between calls, and
  // returns false if there is none.
  bool runTask(size_t taskIndex, int64_t& result) {
    for (LoopHeader loop; arguments.wordIndex < wordCount; arguments.wordIndex = loop.endIndex) {
      if (arguments.readWord() != 0 || !loop.read(arguments, wordCount)) return result = kListInvalid, false;
      if (nextTaskIndex++ < taskIndex) continue;
      HostCall::beginTask();
      result = runLoop(loop, 0);
      arguments.wordIndex = loop.endIndex;
      return result == kListDone;
    }
    return false;
  }

 private:
  static constexpr unsigned kMaxDepth = 64;
  static constexpr uint64_t kErrorSourceUnit = 32;

  int64_t runLoop(const LoopHeader& loop, unsigned depth) {
    if (depth == kMaxDepth) return kListInvalid;
    const size_t bodyIndex = arguments.wordIndex;
    for (size_t row = loop.start; row < loop.end;) {
      const Batch batch = {loop.start, row, minOf(loop.end, (row | (loop.batchRows - 1)) + 1)};
      for (arguments.wordIndex = bodyIndex; arguments.wordIndex < loop.endIndex;) {
        if (const int64_t result = runCommand(batch, loop.endIndex, depth); result != kListDone) return result;
      }
      HostCall::endBatch();
      row = batch.end;
    }
    return kListDone;
  }

  // An inner loop decodes something that every batch needs, so it runs in the first batch only.
  int64_t runCommand(const Batch& batch, size_t endIndex, unsigned depth) {
    const auto word = uint64_t(arguments.readWord());
    const size_t opcode = word % kErrorSourceUnit, errorSource = word / kErrorSourceUnit;
    if (errorSource >= kListDone || opcode > sizeof kCommandInvokers / sizeof kCommandInvokers[0]) return kListInvalid;
    if (opcode == 0) {
      LoopHeader loop;
      if (!loop.read(arguments, endIndex)) return kListInvalid;
      const int64_t result = batch.start == batch.loopStart ? runLoop(loop, depth + 1) : kListDone;
      arguments.wordIndex = loop.endIndex;
      return result;
    }
    arguments.batch = batch;
    const CommandStatus status = kCommandInvokers[opcode - 1](arguments, kernels);
    return status == CommandStatus::kDone           ? kListDone
           : status == CommandStatus::kCorruptInput ? int64_t(errorSource)
                                                    : kListInvalid;
  }

  CommandArguments arguments;
  const KernelTable& kernels;
  const size_t wordCount;
  size_t nextTaskIndex = 0;
};

// Threads claim tasks in order, and finish those that they claim, so the first task that fails is always among those
// that ran. Error sources ascend too, which makes the lowest result the same for any number of threads.
class CommandTasks {
 public:
  CommandTasks(const CommandList& list, const KernelTable& kernels) : list(list), kernels(kernels) {}

  void operator()(size_t threadIndex) {
    CommandRunner runner(list, kernels, threadIndex);
    int64_t own = kListDone;
    while (result.load() == kListDone && runner.runTask(nextTaskIndex++, own)) {
    }
    for (int64_t lowest = result.load(); own < lowest && !result.compare_exchange_weak(lowest, own);) {
    }
  }

  std::atomic<int64_t> result = kListDone;

 private:
  const CommandList& list;
  const KernelTable& kernels;
  std::atomic<size_t> nextTaskIndex = 0;
};

constexpr size_t kMaxCommandThreads = 16;

// The arguments that come before the buffers.
constexpr size_t kRunCommandsArguments = 8;

namespace op {

// Returns -1, or the index of an error source.
void runCommands(Call& call, HostCall& host) {
  CommandList list;
  const size_t threadCount = call.readPositive(kMaxCommandThreads);
  list.wordCount = call.readInteger();
  list.words = call.readInput<double>(list.wordCount).bytes;
  const size_t workspaceBytes = call.readInteger();
  list.buffers[0] = call.readBuffer<uint8_t>(threadCount * workspaceBytes).slice(0, workspaceBytes);
  list.bufferCount = 1 + call.readInteger(kMaxCommandBuffers - 1);
  for (size_t i = 1; i < list.bufferCount; i++) list.buffers[i] = call.readWholeArray();
  if (call.failed) return;
  CommandTasks tasks(list, call.kernels);
  runOnThreads(host, threadCount, tasks);
  const int64_t result = tasks.result;
  if (call.check(result != kListInvalid, "the list of %zu words has an invalid command", list.wordCount))
    call.setResult(result == kListDone ? -1 : result);
}

}  // namespace op
}  // namespace
