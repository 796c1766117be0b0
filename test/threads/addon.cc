// The two operations that use the thread pool, with only the kernels that commands call. Compiling the whole addon with
// ThreadSanitizer would take minutes.
#include <unistd.h>

#include <string_view>

#include "binding/background_populate.h"
#include "binding/commands.h"

namespace {

#define IS_COMMAND(instantiations, name) kernel == #name ||
constexpr bool isCalledByCommand(std::string_view kernel) {
  return LANEPACK_COMMANDS(IS_COMMAND) kernel == "computeCrc32c";
}

// Sleeps before a kernel, so that the tasks of several threads overlap, even on one busy core.
template <auto kernel>
constexpr auto kDelayedKernel = decltype(kernel)([](auto... arguments) {
  usleep(20);
  return kernel(arguments...);
});

template <auto... kernels>
constexpr auto kDelayedSet = makeOverloadSet(kDelayedKernel<kernels>...);

#define SET_KERNEL(instantiations, name) \
  if constexpr (isCalledByCommand(#name)) table.name = kDelayedSet<INSTANTIATE_##instantiations(&::name)>;
constexpr KernelTable kKernels = [] {
  KernelTable table{};
  LANEPACK_KERNELS(SET_KERNEL)
  return table;
}();

template <void (*operation)(Call&, HostCall&)>
napi_value invokeOperation(napi_env env, napi_callback_info info) {
  napi_value arguments[kRunCommandsArguments + kMaxCommandBuffers];
  HostCall host(env, info, arguments);
  Call call(host, kKernels);
  operation(call, host);
  return host.result;
}

}  // namespace

NAPI_MODULE_INIT() {
  const napi_property_descriptor properties[] = {
      {.utf8name = "runCommands", .method = invokeOperation<op::runCommands>},
      {.utf8name = "populatePagesAsync", .method = invokeOperation<op::populatePagesAsync>}};
  napi_define_properties(env, exports, 2, properties);
  return exports;
}
