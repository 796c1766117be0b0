#include "isa/portable.h"
#include "isa/isa.h"
#include "isa/kernel_table.h"

constexpr KernelTable kKernels = LANEPACK_KERNEL_TABLE;
constinit const lanepack::Isa lanepack::kPortable = {"portable", &kKernels};
