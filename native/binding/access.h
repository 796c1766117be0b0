// What an operation does with a buffer. WebAssembly works on copies of most buffers, and this decides which way they
// are copied. lib/platform/wasm/staging.ts has the same values.
#pragma once

namespace {

enum class Access {
  // Its contents matter neither before nor after the operation.
  kWorkspace,
  kRead,
  // The operation writes every byte, unless its result is false.
  kOverwrite,
  kReadWrite,
  // As kRead, for bytes that no later batch of a command list needs.
  kReadOnce = 5,
};

}  // namespace
