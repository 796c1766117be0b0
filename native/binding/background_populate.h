// Takes page faults on the runtime's thread pool, so that the calling thread does not wait for them.
#pragma once

#include <cstdlib>

#include "binding/memory.h"

namespace {

// Populating changes no byte and fails for an address that is not mapped, so the memory may be freed meanwhile.
class BackgroundPopulate {
 public:
  // Returns a promise, or null if there is no memory for one.
  static napi_value start(napi_env env, HostBuffer range) {
    const auto work = static_cast<BackgroundPopulate*>(malloc(sizeof(BackgroundPopulate)));
    if (!work) return nullptr;
    work->range = range;
    work->handle = nullptr;
    napi_value promise, name;
    if (napi_create_promise(env, &work->deferred, &promise) != napi_ok) return free(work), nullptr;
    if (napi_create_string_latin1(env, "lanepack", NAPI_AUTO_LENGTH, &name) != napi_ok ||
        napi_create_async_work(env, nullptr, name, execute, complete, work, &work->handle) != napi_ok ||
        napi_queue_async_work(env, work->handle) != napi_ok) {
      complete(env, napi_cancelled, work);
    }
    return promise;
  }

 private:
  static void execute(napi_env, void* data) {
    advisePages(Advice::kPopulate, static_cast<BackgroundPopulate*>(data)->range);
  }

  static void complete(napi_env env, napi_status, void* data) {
    const auto work = static_cast<BackgroundPopulate*>(data);
    if (napi_value undefined; napi_get_undefined(env, &undefined) == napi_ok)
      napi_resolve_deferred(env, work->deferred, undefined);
    if (work->handle) napi_delete_async_work(env, work->handle);
    free(work);
  }

  HostBuffer range;
  napi_deferred deferred;
  napi_async_work handle;
};

namespace op {

// Returns a promise, or undefined if there is nothing to do.
void populatePagesAsync(Call& call, HostCall& host) {
  const HostBuffer range = readByteRange(call);
  if (!call.failed && needsPopulating(range)) host.result = BackgroundPopulate::start(host.env, range);
}

}  // namespace op
}  // namespace
