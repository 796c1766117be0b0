// The JavaScript side of one call in WebAssembly, with the interface of host.h. lib/platform/wasm/instance.ts
// implements the imports, and holds the call's state. An import that fails throws through the module.
#pragma once

#include "binding/access.h"
#include "isa/wasm.h"
#include "isa/kernel_table.h"

// Every browser downloads the module, and reading arguments is most of an operation's code.
#define LANEPACK_BINDING_INLINE __attribute__((noinline))

#define LANEPACK_IMPORT(name) __attribute__((import_module("host"), import_name(#name))) name

// An i64 would be a bigint in JavaScript, so sizes are doubles.
namespace imports {

uint8_t* LANEPACK_IMPORT(mapBuffer)(int index, double byteOffset, double byteLength, int access);
void LANEPACK_IMPORT(copyBytes)(int source, double sourceOffset, int target, double targetOffset, double byteLength);
void* LANEPACK_IMPORT(allocate)(double byteLength);
void LANEPACK_IMPORT(setNumber)(double value);
void LANEPACK_IMPORT(setBoolean)(bool value);
void LANEPACK_IMPORT(setAscii)(const uint8_t* bytes, int length);
void LANEPACK_IMPORT(setUtf16)(const char16_t* units, int length);
void LANEPACK_IMPORT(throwError)(bool isTypeError, const char* format, double first, double second, double third);
void LANEPACK_IMPORT(beginTask)();
bool LANEPACK_IMPORT(beginCommand)();
void LANEPACK_IMPORT(endBatch)();

}  // namespace imports

namespace {

// JavaScript writes these before a call. The address of an array outside this memory is 0.
struct Argument {
  static constexpr int32_t kNumber = -1, kOtherType = -2;
  double valueOrByteLength;
  int32_t addressOrType;
};

constexpr size_t kMaxArguments = 256;

struct {
  Argument values[kMaxArguments];
  uint32_t count;
} callArguments;

struct HostBuffer {
  int argumentIndex;
  size_t byteOffset, byteLength;

  HostBuffer slice(size_t offset, size_t length) const { return {argumentIndex, byteOffset + offset, length}; }

  uint8_t* map(Access access) const {
    static uint8_t placeholder;
    if (byteLength == 0) return &placeholder;
    if (const int32_t address = callArguments.values[argumentIndex].addressOrType)
      return reinterpret_cast<uint8_t*>(address) + byteOffset;
    return imports::mapBuffer(argumentIndex, double(byteOffset), double(byteLength), int(access));
  }

  // Copies only bytes [start, end). The compiler must not know that the result lies before the copy.
  uint8_t* mapRange(size_t start, size_t end, Access access) const {
    const auto address = reinterpret_cast<uintptr_t>(slice(start, end - start).map(access));
    return reinterpret_cast<uint8_t*>(hideValue(address - uintptr_t(start)));
  }

  // Only its alignment has a meaning, for an array that starts on a cache line.
  size_t getAddress() const { return byteOffset; }

  void copyTo(const HostBuffer& target) const {
    if (byteLength == 0) return;
    imports::copyBytes(argumentIndex, double(byteOffset), target.argumentIndex, double(target.byteOffset),
                       double(byteLength));
  }
};

struct HostCall {
  bool getInteger(size_t index, int64_t& value) const {
    if (index >= callArguments.count) return false;
    value = __builtin_wasm_trunc_saturate_s_i64_f64(callArguments.values[index].valueOrByteLength);
    return callArguments.values[index].addressOrType == Argument::kNumber;
  }

  bool getTypedArray(size_t index, HostBuffer& buffer) const {
    if (index >= callArguments.count || callArguments.values[index].addressOrType < 0) return false;
    buffer = {int(index), 0, size_t(callArguments.values[index].valueOrByteLength)};
    return true;
  }

  void setNumber(double value) { imports::setNumber(value); }

  void setBoolean(bool value) { imports::setBoolean(value); }

  bool setLatin1(const uint8_t* bytes, size_t length) { return imports::setAscii(bytes, int(length)), true; }

  bool setUtf16(const char16_t* units, size_t length) { return imports::setUtf16(units, int(length)), true; }

  void throwTypeError(const char* format, size_t value) const {
    imports::throwError(true, format, double(value), 0, 0);
  }

  void throwRangeError(const char* format, int64_t first, int64_t second, int64_t third) const {
    imports::throwError(false, format, double(first), double(second), double(third));
  }

  static void* allocate(size_t byteLength) { return imports::allocate(double(byteLength)); }

  static void release(void*) {}

  static void beginTask() { imports::beginTask(); }

  // Returns false for a command that another instance has run.
  static bool beginCommand() { return imports::beginCommand(); }

  static void endBatch() { imports::endBatch(); }
};

template <typename Job>
void runOnThreads(HostCall&, size_t, Job& job) {
  job(0);
}

}  // namespace
