// Reads the arguments of one operation, from JavaScript or from a command list, and checks each against the memory that
// the kernel will access.
#pragma once

#include "binding/command_arguments.h"

namespace {

// Arguments are read in order. The first invalid one throws in JavaScript and sets `failed`. An operation reads all of
// them, and returns on `failed` before it accesses memory. No JavaScript runs in between, so no buffer can shrink.
class Call {
 public:
  static constexpr size_t kMaxCount = 0x7FFFFFFF;

  Call(HostCall& host, const KernelTable& kernels) : kernels(kernels), host(&host) {}

  // This one may run on any thread, so it throws nothing and has no result but `hasCorruptInput`.
  Call(CommandArguments& command, const KernelTable& kernels) : kernels(kernels), command(&command) {}

  LANEPACK_BINDING_INLINE size_t readInteger(size_t max = kMaxCount) {
    int64_t value;
    if (command)
      value = command->readInteger();
    else if (!host->getInteger(nextIndex++, value))
      return throwTypeError("argument %zu must be a number"), 0;
    // No limit reaches 2^63, so this rejects negative values too.
    if (uint64_t(value) > max)
      return throwRangeError("argument %zu is %zd, expected 0 to %zu", nextIndex - 1, size_t(value), max), 0;
    return size_t(value);
  }

  size_t readPositive(size_t max = kMaxCount) {
    const size_t value = readInteger(max);
    check(value > 0, "argument %zu is 0, expected at least 1", nextIndex - 1);
    return value;
  }

  bool readFlag() { return readInteger(1) == 1; }

  // Reads two arguments, a typed array and a byte offset. The array must have `count` elements from that offset.
  template <typename T>
  LANEPACK_INLINE HostBuffer readBuffer(size_t count) {
    return readBuffer(count, sizeof(T));
  }

  template <typename T>
  LANEPACK_INLINE UnalignedPtr<T> readArray(size_t count, Access access = Access::kReadWrite) {
    return {mapBuffer(count, sizeof(T), access)};
  }

  template <typename T>
  LANEPACK_INLINE UnalignedPtr<T> readInput(size_t count) {
    return readArray<T>(count, Access::kRead);
  }

  template <typename T>
  LANEPACK_INLINE UnalignedPtr<T> readOutput(size_t count) {
    return readArray<T>(count, Access::kOverwrite);
  }

  template <typename T>
  LANEPACK_INLINE UnalignedPtr<T> readWorkspace(size_t count) {
    return readArray<T>(count, Access::kWorkspace);
  }

  // Reads one argument from JavaScript, a typed array.
  LANEPACK_INLINE HostBuffer readWholeArray() {
    HostBuffer buffer = {};
    if (!host->getTypedArray(nextIndex++, buffer)) throwTypeError("argument %zu must be a typed array");
    return buffer;
  }

  // Throws a RangeError unless `condition` holds. Each value is a %zu in `format`.
  LANEPACK_INLINE bool check(bool condition, const char* format, std::same_as<size_t> auto... values) {
    if (!condition) throwRangeError(format, values...);
    return condition;
  }

  template <typename T>
    requires std::is_arithmetic_v<T>
  void setResult(T value) {
    if constexpr (!std::same_as<T, bool>)
      host->setNumber(double(value));
    else if (command)
      hasCorruptInput = !value;
    else
      host->setBoolean(value);
  }

  void setLatin1Result(const uint8_t* bytes, size_t length) { check(host->setLatin1(bytes, length), kTooLong, length); }

  void setUtf16Result(const char16_t* units, size_t length) { check(host->setUtf16(units, length), kTooLong, length); }

  const KernelTable& kernels;
  bool failed = false;
  bool hasCorruptInput = false;

 private:
  static constexpr char kTooLong[] = "a string of length %zu is longer than JavaScript allows";

  LANEPACK_INLINE HostBuffer readRestOfArray() {
    if (command) {
      HostBuffer buffer = {};
      if (!command->readBuffer(buffer)) failed = true;
      return buffer;
    }
    const HostBuffer array = readWholeArray();
    const size_t byteOffset = readInteger(array.byteLength);
    return array.slice(byteOffset, array.byteLength - byteOffset);
  }

  LANEPACK_BINDING_INLINE HostBuffer readBuffer(size_t count, size_t elementBytes) {
    const HostBuffer rest = readRestOfArray();
    // The fuzzer parses this message, to give a kernel arrays of exactly the required size.
    check(count <= rest.byteLength / elementBytes, "argument %zu needs %zu bytes after its byteOffset, but has %zu",
          nextIndex - 2, count * elementBytes, rest.byteLength);
    return rest.slice(0, failed ? 0 : count * elementBytes);
  }

  LANEPACK_BINDING_INLINE uint8_t* mapBuffer(size_t count, size_t elementBytes, Access access) {
    return readBuffer(count, elementBytes).map(access);
  }

  [[gnu::noinline, gnu::cold]] void throwTypeError(const char* format) {
    if (!failed) host->throwTypeError(format, nextIndex - 1);
    failed = true;
  }

  [[gnu::noinline, gnu::cold]] void throwRangeError(const char* format, size_t first = 0, size_t second = 0,
                                                    size_t third = 0) {
    if (!failed && host) host->throwRangeError(format, first, second, third);
    failed = true;
  }

  HostCall* const host = nullptr;
  CommandArguments* const command = nullptr;
  size_t nextIndex = 0;
};

using Operation = void (*)(Call&);

// Reads a byte width, and runs the operation for it. A null operation marks an unsupported width.
template <Operation for1, Operation for2, Operation for4, Operation for8>
void dispatchByWidth(Call& call) {
  const size_t byteWidth = call.readInteger();
  const Operation operation = byteWidth == 1   ? for1
                              : byteWidth == 2 ? for2
                              : byteWidth == 4 ? for4
                              : byteWidth == 8 ? for8
                                               : nullptr;
  if (call.check(operation != nullptr, "this operation does not support byteWidth %zu", byteWidth)) operation(call);
}

}  // namespace
