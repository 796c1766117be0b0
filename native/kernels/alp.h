// ALP: floats that are decimals, as integers. A value decodes as (integer * 10^f) * 10^-e, each step rounded.
#pragma once

#include "kernels/masks.h"
#include "kernels/sampling.h"

namespace {

template <typename UInt>
struct Alp;

template <>
struct Alp<uint64_t> {
  using Float = double;
  static constexpr unsigned kMaxExponent = 23;
  // 10^-14 is unusually close to a double, so this e reproduces the most decimals.
  static constexpr unsigned kLikeliestExponent = 14;
  static constexpr Float kRoundingConstant = 0x1.8p52, kLimit = 0x1p51;
  static constexpr Float kPowersOfTen[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                           1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23};
  static constexpr Float kInversePowersOfTen[] = {1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,
                                                  1e-8,  1e-9,  1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15,
                                                  1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23};
};

template <>
struct Alp<uint32_t> {
  using Float = float;
  static constexpr unsigned kMaxExponent = 10;
  static constexpr unsigned kLikeliestExponent = 6;
  static constexpr Float kRoundingConstant = 0x1.8p23f, kLimit = 0x1p31f;
  static constexpr Float kPowersOfTen[] = {1e0f, 1e1f, 1e2f, 1e3f, 1e4f, 1e5f, 1e6f, 1e7f, 1e8f, 1e9f, 1e10f};
  static constexpr Float kInversePowersOfTen[] = {1e0f,  1e-1f, 1e-2f, 1e-3f, 1e-4f, 1e-5f,
                                                  1e-6f, 1e-7f, 1e-8f, 1e-9f, 1e-10f};
};

template <typename UInt>
using Float = typename Alp<UInt>::Float;

template <typename UInt, size_t Count>
struct Rounded {
  Vec<Signed<UInt>, Count> integers, inRange;
  Vec<Float<UInt>, Count> floats;  // the integers again, exactly as a decoder converts them
};

template <typename UInt, size_t Count>
LANEPACK_INLINE Rounded<UInt, Count> roundToIntegers(Vec<Float<UInt>, Count> scaled) {
  using Floats = Vec<Float<UInt>, Count>;
  using Integers = Vec<Signed<UInt>, Count>;
  constexpr auto kRoundingConstant = Alp<UInt>::kRoundingConstant;
  const auto magnitudes = std::bit_cast<Floats>(std::bit_cast<Vec<UInt, Count>>(scaled) & (UInt(-1) >> 1));
  const auto inRange = std::bit_cast<Integers>(magnitudes < Alp<UInt>::kLimit);
  const Floats shifted = scaled + kRoundingConstant;
  if constexpr (sizeof(UInt) == 8) {
    return {std::bit_cast<Integers>(std::bit_cast<Vec<UInt, Count>>(shifted) - std::bit_cast<UInt>(kRoundingConstant)),
            inRange, shifted - kRoundingConstant};
  } else {
    const Floats integral = magnitudes < 0x1p22f ? shifted - kRoundingConstant : scaled;
    const auto integers = convert<int32_t>(std::bit_cast<Floats>(std::bit_cast<Integers>(integral) & inRange));
    return {integers, inRange, convert<float>(integers)};
  }
}

template <typename UInt, typename Integers>
LANEPACK_INLINE auto convertToFloats(Integers integers) {
  if constexpr (sizeof integers[0] == 4 || kConvertsInt64) {
    return convert<Float<UInt>>(integers);
  } else {
    // Each half goes into a double's mantissa. The subtraction is exact, so the sum is the only rounding.
    constexpr size_t kCount = sizeof integers / 8;
    const auto bits = std::bit_cast<Vec<uint64_t, kCount>>(integers);
    const auto low = std::bit_cast<Vec<double, kCount>>((bits & 0xFFFFFFFF) | 0x4330000000000000);
    const auto high = std::bit_cast<Vec<double, kCount>>((bits >> 32) ^ 0x4530000080000000);
    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
  }
}

template <typename UInt, typename Floats, typename Mask>
LANEPACK_INLINE Mask findMismatches(Floats a, Floats b, Mask inRange) {
  return ~((std::bit_cast<Mask>(a) == std::bit_cast<Mask>(b)) & inRange);
}

template <typename UInt>
struct Exponents {
  Float<UInt> powerE, inversePowerE, powerF, inversePowerF;

  Exponents(unsigned e, unsigned f)
      : powerE(Alp<UInt>::kPowersOfTen[e]),
        inversePowerE(Alp<UInt>::kInversePowersOfTen[e]),
        powerF(Alp<UInt>::kPowersOfTen[f]),
        inversePowerF(Alp<UInt>::kInversePowersOfTen[f]) {}

  template <typename Floats>
  LANEPACK_INLINE Floats decode(Floats integral) const {
    return integral * powerF * inversePowerE;
  }

  // Passes the integers to `storeIntegers`, and returns a mask of the lanes that do not decode to the same bits.
  template <typename Floats, typename Store>
  LANEPACK_INLINE auto encode(Floats values, Store storeIntegers) const {
    const auto rounded = roundToIntegers<UInt, sizeof values / sizeof(UInt)>(values * powerE * inversePowerF);
    storeIntegers(rounded.integers);
    return findMismatches<UInt>(decode(rounded.floats), values, rounded.inRange);
  }
};

// Counts the values that are neither an integer divided by 10^digits nor one multiplied by 10^-digits.
template <typename UInt>
size_t countNotDecimal(UnalignedPtr<Float<UInt>> values, size_t count, unsigned digits) {
  const auto power = Alp<UInt>::kPowersOfTen[digits], inversePower = Alp<UInt>::kInversePowersOfTen[digits];
  return countMatches<UInt>(count, [=](size_t i, auto lanes) {
    const auto vector = values.template load<lanes>(i);
    const auto rounded = roundToIntegers<UInt, lanes>(vector * power);
    return findMismatches<UInt>(rounded.floats / power, vector, rounded.inRange) &
           findMismatches<UInt>(rounded.floats * inversePower, vector, rounded.inRange);
  });
}

// Returns the cheapest number of decimal places, e - f. Each one widens every integer, and may avoid some exceptions.
template <typename UInt>
unsigned chooseDigits(UnalignedPtr<Float<UInt>> sample, size_t count, size_t& exceptionCount) {
  constexpr size_t kTenthBitsPerDigit = 33, kTenthBitsPerException = 10 * kBits<UInt>;
  unsigned best = 0;
  size_t minCost = SIZE_MAX;
  for (unsigned digits = 0; digits <= Alp<UInt>::kMaxExponent && digits * kTenthBitsPerDigit * count < minCost;
       digits++) {
    const size_t failed = countNotDecimal<UInt>(sample, count, digits);
    const size_t cost = digits * kTenthBitsPerDigit * count + failed * kTenthBitsPerException;
    if (cost < minCost) best = digits, minCost = cost, exceptionCount = failed;
  }
  return best;
}

// Returns e * 256 + f, or -1 if most values are not decimals.
template <typename UInt>
int chooseExponents(UnalignedPtr<Float<UInt>> values, size_t count) {
  constexpr size_t kSample = 256, kRounds = kSample / kSmallSampleSize;
  StackBuffer<Float<UInt>, kSample> local;
  const auto sample = local.data();
  const auto sampleRounds = [&](size_t from, size_t to) {
    for (size_t i = from * kSmallSampleSize; i < to * kSmallSampleSize; i++) {
      sample.set(i, values[getSampleRow(i % kSmallSampleSize * kRounds + i / kSmallSampleSize, kSample, count)]);
    }
  };
  sampleRounds(0, 2);
  size_t exceptionCount = 0;
  const unsigned digits = chooseDigits<UInt>(sample, 2 * kSmallSampleSize, exceptionCount);
  if (exceptionCount > kSmallSampleSize) return -1;
  if (digits == 0) return 0;
  sampleRounds(2, kRounds);
  const size_t unavoidable = exceptionCount == 0 ? 0 : countNotDecimal<UInt>(sample, kSample, digits);
  unsigned best = digits;
  size_t minFailures = SIZE_MAX;
  const auto tryExponent = [&](unsigned e) {
    const Exponents<UInt> exponents(e, e - digits);
    const size_t failed = countMatches<UInt>(
        kSample, [&](size_t i, auto lanes) { return exponents.encode(sample.template load<lanes>(i), [](auto) {}); });
    if (failed < minFailures) best = e, minFailures = failed;
  };
  tryExponent(maxOf(digits, Alp<UInt>::kLikeliestExponent));
  for (unsigned e = digits; e <= Alp<UInt>::kMaxExponent && minFailures > unavoidable; e++) tryExponent(e);
  return int(best * 256 + best - digits);
}

// Returns the number of exceptions, or more than `capacity`. An exception's integer repeats the previous one, so that
// it increases no bit width or delta. The caller ensures that the integers fit in `Integer`.
template <typename UInt, typename Integer>
size_t encodeAlp(UnalignedPtr<Float<UInt>> values, size_t count, Exponents<UInt> exponents, size_t capacity,
                 UnalignedPtr<Integer> integers, UnalignedPtr<uint32_t> rows, UnalignedPtr<UInt> exceptions) {
  size_t leadingExceptions = 0;
  const size_t found = emitMatches<UInt>(
      count, 0, capacity,
      [=](size_t i, auto lanes) {
        return exponents.encode(values.template load<lanes>(i),
                                [=](auto vector) { integers.store(i, convert<Integer>(vector)); });
      },
      [&](size_t slot, size_t row) {
        rows.set(slot, uint32_t(row));
        exceptions.set(slot, UnalignedPtr<UInt>{values.bytes}[row]);
        if (row == leadingExceptions)
          leadingExceptions++;
        else
          integers.set(row, integers[row - 1]);
      });
  for (size_t row = 0; row < leadingExceptions; row++)
    integers.set(row, leadingExceptions < count ? integers[leadingExceptions] : 0);
  return found;
}

// `integers` and `out` may be the same memory if their elements have the same size.
template <typename UInt, typename Integer>
void decodeAlp(UnalignedPtr<Integer> integers, size_t count, Exponents<UInt> exponents, UnalignedPtr<Float<UInt>> out) {
  forEachVector<UInt>(count, [=](size_t i, auto lanes) {
    out.store(i, exponents.decode(convertToFloats<UInt>(integers.template load<lanes>(i))));
  });
}

}  // namespace
