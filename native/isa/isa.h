// The instruction sets that the addon is compiled for, and which of them the CPU supports.
#pragma once

#include <cstddef>

namespace lanepack {

struct Isa {
  const char* name;
  // A KernelTable. That type has internal linkage, like the kernels, so this header cannot name it.
  const void* kernelTable;
};

// Constant data only: no code of an instruction set runs before the CPU is known to support it.
extern const Isa kAvx512, kAvx2, kNeon, kPortable;

constexpr size_t kMaxIsas = 3;

// Lists the instruction sets that this CPU and operating system support, fastest first, and returns their count.
size_t detectIsas(const Isa* (&isas)[kMaxIsas]);

// Whether an x86 CPU has AVX-512 VBMI2, which that instruction set uses but does not require.
bool hasVbmi2();

// Whether PDEP and PEXT take a few cycles on an x86 CPU that has them.
bool hasFastBitDeposit();

}  // namespace lanepack
