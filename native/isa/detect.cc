#include "isa/isa.h"

#include <atomic>
#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace lanepack {
namespace {

#if defined(__x86_64__)
struct CpuidLeaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  explicit CpuidLeaf(unsigned number) { __get_cpuid_count(number, 0, &eax, &ebx, &ecx, &edx); }
};

bool hasAllBits(unsigned bits, unsigned required) { return (bits & required) == required; }

// The register sets that the operating system saves on a context switch (XCR0).
unsigned getSavedRegisters() {
  if (!hasAllBits(CpuidLeaf(1).ecx, bit_OSXSAVE)) return 0;
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

bool hasAvx2() {
  constexpr unsigned kXmmAndYmm = 0x06, kLzcnt = 1u << 5;
  return hasAllBits(getSavedRegisters(), kXmmAndYmm) &&
         hasAllBits(CpuidLeaf(1).ecx, bit_AVX | bit_SSE4_2 | bit_POPCNT) &&
         hasAllBits(CpuidLeaf(7).ebx, bit_AVX2 | bit_BMI | bit_BMI2) && hasAllBits(CpuidLeaf(0x80000001).ecx, kLzcnt);
}

bool hasAvx512() {
#if defined(LANEPACK_EMULATE_AVX512)
  return hasAvx2();
#else
  constexpr unsigned kMasksAndZmm = 0xE0;
  return hasAvx2() && hasAllBits(getSavedRegisters(), kMasksAndZmm) &&
         hasAllBits(CpuidLeaf(7).ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
#endif
}
#elif defined(__aarch64__)
// NEON is part of every arm64 CPU, but the CRC instructions are optional before ARMv8.1. Only Linux runs on such CPUs.
bool hasNeon() {
#if defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0;
#else
  return true;
#endif
}
#endif

}  // namespace

#if defined(__x86_64__)
namespace {

// CPUID is slow, above all in a virtual machine, so an answer is cached. Threads that race store the same one.
template <typename Query>
bool queryOnce(Query query) {
  static constinit std::atomic<int> cached = -1;
  if (cached < 0) cached = query();
  return cached == 1;
}

}  // namespace

bool hasVbmi2() {
  return queryOnce([] { return hasAllBits(CpuidLeaf(7).ecx, bit_AVX512VBMI2); });
}

// AMD ran them in microcode before Zen 3, which is family 0x19. Intel's families with AVX2 are 6, and 0x12 or 0x13.
bool hasFastBitDeposit() {
  return queryOnce([] {
    const unsigned signature = CpuidLeaf(1).eax, family = (signature >> 8 & 15) + (signature >> 20 & 255);
    return family < 0x15 || family >= 0x19;
  });
}
#endif

size_t detectIsas(const Isa* (&isas)[kMaxIsas]) {
  size_t count = 0;
#if defined(__x86_64__)
  if (hasAvx512()) isas[count++] = &kAvx512;
  if (hasAvx2()) isas[count++] = &kAvx2;
#elif defined(__aarch64__)
  if (hasNeon()) isas[count++] = &kNeon;
#endif
  isas[count++] = &kPortable;
  return count;
}

}  // namespace lanepack
