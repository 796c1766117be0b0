// Operations for ALP and ALP-RD.
#pragma once

#include "binding/transforms.h"

namespace {

template <typename UInt>
Exponents<UInt> readExponents(Call& call) {
  const size_t e = call.readInteger(Alp<UInt>::kMaxExponent), f = call.readInteger(Alp<UInt>::kMaxExponent);
  return {unsigned(e), unsigned(f)};
}

namespace op {

template <typename UInt>
void chooseExponents(Call& call) {
  const size_t count = call.readPositive();
  const auto values = call.readInput<Float<UInt>>(count);
  if (!call.failed) call.setResult(call.kernels.chooseExponents(values, count));
}

template <typename UInt>
void encodeAlp(Call& call) {
  withChildType<UInt>(call, [&](auto child) {
    const auto exponents = readExponents<UInt>(call);
    const size_t count = call.readInteger(), capacity = call.readInteger();
    const auto values = call.readInput<Float<UInt>>(count);
    const auto integers = call.readArray<Signed<decltype(child)>>(count);
    const auto rows = call.readArray<uint32_t>(capacity);
    const auto exceptions = call.readArray<UInt>(capacity);
    if (!call.failed)
      call.setResult(call.kernels.encodeAlp(values, count, exponents, capacity, integers, rows, exceptions));
  });
}

template <typename UInt>
void decodeAlp(Call& call) {
  withChildType<UInt>(call, [&](auto child) {
    const auto exponents = readExponents<UInt>(call);
    const size_t count = call.readInteger();
    const auto integers = call.readInput<Signed<decltype(child)>>(count);
    const auto out = call.readOutput<Float<UInt>>(count);
    if (!call.failed) call.kernels.decodeAlp(integers, count, exponents, out);
  });
}

template <typename UInt>
void chooseAlpRdSplit(Call& call) {
  const size_t count = call.readPositive();
  const auto values = call.readInput<UInt>(count);
  const auto out = call.readArray<AlpRdSplit>(1);
  if (!call.failed) out.set(0, call.kernels.chooseAlpRdSplit(values, count));
}

template <typename UInt>
void encodeAlpRd(Call& call) {
  const auto rightWidth = unsigned(call.readInteger(kBits<UInt> - 1));
  const size_t partCount = call.readInteger(kMaxLeftParts), count = call.readInteger(), capacity = call.readInteger();
  const auto parts = call.readInput<uint16_t>(partCount);
  const auto values = call.readInput<UInt>(count);
  const auto codes = call.readArray<uint16_t>(count);
  const auto rows = call.readArray<uint32_t>(capacity);
  const auto exceptions = call.readArray<uint16_t>(capacity);
  if (call.failed) return;
  call.setResult(
      call.kernels.encodeAlpRd(values, count, rightWidth, parts, partCount, capacity, codes, rows, exceptions));
}

template <typename UInt>
void decodeAlpRd(Call& call) {
  const auto rightWidth = unsigned(call.readInteger(kBits<UInt> - 1));
  const size_t count = call.readInteger();
  const auto left = call.readInput<uint16_t>(count);
  const auto out = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.decodeAlpRd(left, count, rightWidth, out);
}

template <typename UInt>
void encodeFloatMultiples(Call& call) {
  const size_t count = call.readInteger();
  const auto base = call.readInput<UInt>(1), values = call.readInput<UInt>(count);
  const auto multipliers = call.readArray<int32_t>(count);
  const auto corrections = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.encodeFloatMultiples(values, count, base[0], multipliers, corrections);
}

template <typename UInt>
void decodeFloatMultiples(Call& call) {
  const size_t count = call.readInteger();
  const auto base = call.readInput<UInt>(1);
  const auto multipliers = call.readInput<int32_t>(count);
  const auto values = call.readArray<UInt>(count);
  if (!call.failed) call.kernels.decodeFloatMultiples(multipliers, count, base[0], values);
}

}  // namespace op
}  // namespace
