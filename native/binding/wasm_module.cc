// The WebAssembly module: the binding and the kernels of one instruction set. It exports a function for each operation.
#include "binding/commands.h"

constexpr KernelTable kKernels = LANEPACK_KERNEL_TABLE;

#define EXPORT_OPERATION(name, operation)             \
  [[clang::export_name(#name)]] void name##Export() { \
    HostCall host;                                    \
    Call call(host, kKernels);                        \
    operation;                                        \
  }
#define EXPORT_LISTED_OPERATION(instantiations, name) \
  EXPORT_OPERATION(name, (OPERATION_##instantiations(op::name))(call))

[[clang::export_name("getArgumentsAddress")]] void* getArgumentsAddress() { return &callArguments; }

EXPORT_OPERATION(runCommands, op::runCommands(call, host))
LANEPACK_OPERATIONS(EXPORT_LISTED_OPERATION)
