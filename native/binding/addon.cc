// Exports one object of operations for each supported instruction set, fastest first. The addon keeps no state, so any
// thread may load it and exit at any time.
#include "binding/background_populate.h"
#include "binding/commands.h"
#include "binding/file_lock.h"
#include "isa/isa.h"

namespace {

constexpr size_t kMaxArguments = 20;

template <Operation operation>
[[gnu::flatten]] napi_value invokeOperation(napi_env env, napi_callback_info info) {
  napi_value arguments[kMaxArguments];
  HostCall host(env, info, arguments);
  Call call(host, *static_cast<const KernelTable*>(host.data));
  operation(call);
  return host.result;
}

// For an operation that also uses the runtime's thread pool.
template <void (*operation)(Call&, HostCall&), size_t kArgumentCount>
napi_value invokeWithHost(napi_env env, napi_callback_info info) {
  napi_value arguments[kArgumentCount];
  HostCall host(env, info, arguments);
  Call call(host, *static_cast<const KernelTable*>(host.data));
  operation(call, host);
  return host.result;
}

struct NamedCallback {
  const char* name;
  napi_callback callback;
};

#define NAMED_CALLBACK(instantiations, name) {#name, invokeOperation<OPERATION_##instantiations(op::name)>},
constexpr NamedCallback kCallbacks[] = {
    {"runCommands", invokeWithHost<op::runCommands, kRunCommandsArguments + kMaxCommandBuffers>},
    {"populatePagesAsync", invokeWithHost<op::populatePagesAsync, kMaxArguments>},
    LANEPACK_OPERATIONS(NAMED_CALLBACK)};

Napi::Object createExports(Napi::Env env, Napi::Object exports) {
  const lanepack::Isa* isas[lanepack::kMaxIsas];
  const size_t isaCount = lanepack::detectIsas(isas);
  for (size_t i = 0; i < isaCount; i++) {
    const auto operations = Napi::Object::New(env);
    void* const kernelTable = const_cast<void*>(isas[i]->kernelTable);
    for (const auto& [name, callback] : kCallbacks) {
      // Napi::Function::New would construct a Napi::CallbackInfo on each call.
      napi_value function;
      const napi_status status = napi_create_function(env, name, NAPI_AUTO_LENGTH, callback, kernelTable, &function);
      NAPI_THROW_IF_FAILED(env, status, Napi::Object());
      if (!operations.Set(name, function)) return {};
    }
    if (!exports.Set(isas[i]->name, operations)) return {};
  }
  // It is not enumerable, since the enumerable properties are the instruction sets.
  const napi_property_descriptor lock = {
      "tryLockFile", nullptr,      invokeOperation<op::tryLockFile>,       nullptr, nullptr,
      nullptr,       napi_default, const_cast<void*>(isas[0]->kernelTable)};
  const napi_status status = napi_define_properties(env, exports, 1, &lock);
  NAPI_THROW_IF_FAILED(env, status, Napi::Object());
  return exports;
}

}  // namespace

NODE_API_MODULE(lanepack, createExports)
