// The JavaScript side of one call in Node: its argument values, its result and its exception. wasm_host.h has the same
// interface. Only this file, threads.h, background_populate.h and addon.cc depend on Node.
#pragma once

#include <napi.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "binding/access.h"
// The binding takes types, constants and signatures from the kernels' headers, and calls kernels only through a table.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include "isa/portable.h"
#include "isa/kernel_table.h"
#pragma GCC diagnostic pop

// For the functions that every operation calls to read its arguments.
#define LANEPACK_BINDING_INLINE LANEPACK_INLINE

namespace {

// Bytes of a typed array.
struct HostBuffer {
  uint8_t* bytes;
  size_t byteLength;

  HostBuffer slice(size_t byteOffset, size_t length) const { return {bytes + byteOffset, length}; }

  // The address at which a kernel finds the bytes.
  uint8_t* map(Access) const { return bytes; }

  // The same, for a kernel that accesses only bytes [start, end).
  uint8_t* mapRange(size_t, size_t, Access) const { return bytes; }

  uintptr_t getAddress() const { return reinterpret_cast<uintptr_t>(bytes); }

  void copyTo(const HostBuffer& target) const { memmove(target.bytes, bytes, byteLength); }
};

// Values cross through Node-API's C functions. Napi::CallbackInfo allocates for more than six arguments, and
// Napi::Value needs a separate call to check a type. docs/development.md has the measured cost.
class HostCall {
 public:
  template <size_t Capacity>
  HostCall(napi_env env, napi_callback_info info, napi_value (&arguments)[Capacity])
      : env(env), arguments(arguments), capacity(Capacity) {
    size_t count = Capacity;
    // It fails only for a null pointer, and fills the rest of `arguments` with undefined.
    napi_get_cb_info(env, info, &count, arguments, nullptr, &data);
  }

  // These two return false for an argument of another type.
  bool getInteger(size_t index, int64_t& value) const {
    return index < capacity && napi_get_value_int64(env, arguments[index], &value) == napi_ok;
  }

  bool getTypedArray(size_t index, HostBuffer& buffer) const {
    // An empty array may have no memory, and memcpy must not be given a null pointer even for 0 bytes.
    static uint8_t placeholder;
    // Indexed by napi_typedarray_type. A type that is newer than this list counts as bytes, which underestimates.
    static constexpr uint8_t kByteWidths[] = {1, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 2};
    napi_typedarray_type type;
    size_t length;
    void* bytes;
    if (index >= capacity ||
        napi_get_typedarray_info(env, arguments[index], &type, &length, &bytes, nullptr, nullptr) != napi_ok) {
      return false;
    }
    buffer = {length == 0 ? &placeholder : static_cast<uint8_t*>(bytes),
              length * (size_t(type) < sizeof kByteWidths ? kByteWidths[type] : 1)};
    return true;
  }

  void setNumber(double value) { napi_create_double(env, value, &result); }

  void setBoolean(bool value) { napi_get_boolean(env, value, &result); }

  // These two return false for a string that is longer than the engine allows.
  bool setLatin1(const uint8_t* bytes, size_t length) {
    return napi_create_string_latin1(env, reinterpret_cast<const char*>(bytes), length, &result) == napi_ok;
  }

  bool setUtf16(const char16_t* units, size_t length) {
    return napi_create_string_utf16(env, units, length, &result) == napi_ok;
  }

  // Each value is a %zu or a %zd in `format`.
  void throwTypeError(const char* format, size_t value) const { throwError<Napi::TypeError>(format, value); }

  void throwRangeError(const char* format, size_t first, size_t second, size_t third) const {
    throwError<Napi::RangeError>(format, first, second, third);
  }

  // Memory for the rest of the call, or null.
  static void* allocate(size_t byteLength) { return malloc(byteLength); }

  static void release(void* memory) { free(memory); }

  // A command list reports its progress through these, for a host that copies buffers.
  static void beginTask() {}

  static bool beginCommand() { return true; }

  static void endBatch() {}

  // The pointer that the function was registered with.
  void* data;
  napi_value result = nullptr;
  const napi_env env;

 private:
  template <typename Error>
  void throwError(const char* format, auto... values) const {
    char message[128];
    snprintf(message, sizeof message, format, values...);
    Error::New(env, message).ThrowAsJavaScriptException();
  }

  const napi_value* const arguments;
  const size_t capacity;
};

}  // namespace
