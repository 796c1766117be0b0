// Sequences of integers, bit-packed or Huffman-coded. `T` is uint8_t for the bytes of text, and otherwise uint64_t,
// which is ordered as signed.
#pragma once

#include "kernels/small_frame/huffman.h"

namespace {

// Up to this many integers have no header.
constexpr size_t kMaxPlainCount = 2;
constexpr size_t kMinHuffmanCount = 16;
// A symbol keeps `precision` bits after the highest set bit. With this many, a byte is its own symbol.
constexpr unsigned kMaxPrecision = 7;
constexpr size_t kValuesPerSymbol = 6;

struct IntegerBounds {
  int64_t min, max;
  uint64_t getRange() const { return uint64_t(max) - uint64_t(min); }
};

template <typename T>
IntegerBounds findIntegerBounds(const T* values, size_t count) {
  using Ordered = std::conditional_t<sizeof(T) == 1, uint8_t, int64_t>;
  Ordered min = values[0], max = min;
  for (size_t i = 0; i < count; i++) min = minOf(min, Ordered(values[i])), max = maxOf(max, Ordered(values[i]));
  return {min, max};
}

LANEPACK_INLINE unsigned countExtraBits(uint64_t value, unsigned precision) {
  return 63 - std::countl_zero(value >> precision | 1);
}

LANEPACK_INLINE size_t getHuffmanSymbol(uint64_t value, unsigned precision) {
  const unsigned extraBits = countExtraBits(value, precision);
  return (extraBits << precision) + (value >> extraBits);
}

LANEPACK_INLINE unsigned getSymbolExtraBits(size_t symbol, unsigned precision) {
  return maxOf<size_t>(symbol >> precision, 1) - 1;
}

// Codes the distance of each value from the minimum, or its zigzag code if the values have both signs.
template <typename T>
class HuffmanPlan {
 public:
  HuffmanPlan(const T* values, size_t count, IntegerBounds bounds) : values(values), count(count) {
    isZigzag = bounds.min < 0 && bounds.max > 0;
    base = isZigzag ? 0 : bounds.min;
    const uint64_t max = isZigzag ? maxOf(encodeZigzag(bounds.min), encodeZigzag(bounds.max)) : bounds.getRange();
    const size_t maxSymbolCount = minOf(count / kValuesPerSymbol, kMaxHuffmanSymbols);
    while (sizeof(T) > 1 && precision > 0 && getHuffmanSymbol(max, precision) >= maxSymbolCount) precision--;
    code.symbolCount = getHuffmanSymbol(max, precision) + 1;
  }

  // The size in bits, or SIZE_MAX if there is no code.
  size_t measure() {
    // Two tables halve the chain of dependent increments in a run.
    uint32_t counts[2][kMaxHuffmanSymbols] = {};
    for (size_t i = 0; i < count; i++) counts[i % 2][getSymbol(getUnsigned(i))]++;
    for (size_t symbol = 0; symbol < code.symbolCount; symbol++) counts[0][symbol] += counts[1][symbol];
    if (!code.chooseLengths(counts[0])) return SIZE_MAX;
    size_t bits = code.measureLengths();
    for (size_t symbol = 0; symbol < code.symbolCount; symbol++)
      bits += size_t{counts[0][symbol]} * (code.lengths[symbol] + getSymbolExtraBits(symbol, precision));
    return bits;
  }

  void write(BitStreamWriter& shared) {
    if (!shared.writeFlag(isZigzag)) shared.writeSigned(base);
    shared.writeField(precision, 3);
    code.writeLengths(shared);
    code.assignCodes();
    BitStreamWriter writer = shared;
    const size_t groupedCount = code.symbolCount <= 2u << precision ? writeGroups(writer) : 0;
    for (size_t i = groupedCount; i < count; i++) {
      const uint64_t value = getUnsigned(i);
      const unsigned extraBits = countExtraBits(value, precision), symbol = getSymbol(value);
      const unsigned length = code.lengths[symbol] & 15;
      const uint64_t extra = keepLowBits(value, extraBits);
      if (length + extraBits <= kMaxFieldBits)
        writer.writeField(code.codes[symbol] | extra << length, length + extraBits);
      else
        writer.writeField(code.codes[symbol], length), writer.writeWideField(extra, extraBits);
    }
    shared = writer;
  }

 private:
  LANEPACK_INLINE uint64_t getUnsigned(size_t i) const {
    return sizeof(T) > 1 && isZigzag ? encodeZigzag(values[i]) : T(values[i] - base);
  }

  LANEPACK_INLINE uint8_t getSymbol(uint64_t value) const {
    return uint8_t(sizeof(T) == 1 ? value : getHuffmanSymbol(value, precision));
  }

  // For symbols with no extra bits. Returns the number of values written.
  LANEPACK_INLINE size_t writeGroups(BitStreamWriter& writer) const {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
      uint64_t bits = 0;
      unsigned width = 0;
      for (size_t j = i; j < i + 4; j++) {
        const uint8_t symbol = uint8_t(getUnsigned(j));
        bits |= uint64_t{code.codes[symbol]} << width, width += code.lengths[symbol] & 15;
      }
      writer.writeField(bits, minOf(width, kMaxFieldBits));
    }
    return i;
  }

  const T* values;
  size_t count;
  uint64_t base;
  bool isZigzag;
  unsigned precision = kMaxPrecision;
  HuffmanCode code;
};

template <typename T>
void writePackedSequence(BitStreamWriter& shared, const T* values, size_t count, uint64_t base, unsigned width) {
  shared.writeSigned(base);
  shared.writeUnsigned(width);
  BitStreamWriter writer = shared;
  for (size_t i = 0; width > 0 && i < count; i++) writer.writeWideField(values[i] - base, width);
  shared = writer;
}

template <typename T>
void writeIntegerSequence(BitStreamWriter& writer, const T* values, size_t count) {
  if (count <= kMaxPlainCount) {
    for (size_t i = 0; i < count; i++) writer.writeSigned(values[i]);
    return;
  }
  const IntegerBounds bounds = findIntegerBounds(values, count);
  const unsigned width = getBitWidth(bounds.getRange());
  // The lengths of the codes for text take about 30 bytes.
  if (count >= (sizeof(T) == 1 ? 8 : 1) * kMinHuffmanCount && width > 1) {
    HuffmanPlan<T> plan(values, count, bounds);
    if (plan.measure() < count * width - count / 8) return writer.writeFlag(true), plan.write(writer);
  }
  writer.writeFlag(false);
  writePackedSequence(writer, values, count, bounds.min, width);
}

template <typename T>
bool readHuffmanSequence(BitStreamReader& shared, T* out, size_t count) {
  const bool isZigzag = shared.readFlag();
  const uint64_t base = isZigzag ? 0 : shared.readSigned();
  const unsigned precision = shared.readField(3);
  HuffmanCode code;
  code.readLengths(shared);
  const unsigned maxLength = code.assignCodes();
  if (maxLength == 0 || code.symbolCount > getHuffmanSymbol(UINT64_MAX, precision) + 1) return false;
  struct {
    uint8_t length, symbol, extraBits, highBits;
  } table[1 << kMaxHuffmanBits];
  for (size_t symbol = 0; symbol < code.symbolCount; symbol++) {
    const uint8_t length = code.lengths[symbol], extraBits = getSymbolExtraBits(symbol, precision);
    for (size_t i = code.codes[symbol]; length > 0 && i >> maxLength == 0; i += 1 << length)
      table[i] = {length, uint8_t(symbol), extraBits, uint8_t(symbol - (extraBits << precision))};
  }
  BitStreamReader reader = shared;
  size_t i = 0;
  for (const bool hasExtraBits = code.symbolCount > 2u << precision; !hasExtraBits && i + 5 <= count;) {
    uint64_t bits = reader.peekBits();
    for (const size_t end = i + 5; i < end; i++) {
      const auto& entry = table[keepLowBits(bits, maxLength)];
      out[i] = T(base + entry.symbol), bits >>= entry.length, reader.skipBits(entry.length);
    }
  }
  for (; i < count; i++) {
    const auto entry = table[keepLowBits(reader.peekBits(), maxLength)];
    reader.skipBits(entry.length);
    out[i] = T(base + (uint64_t{entry.highBits} << entry.extraBits | reader.readWideField(entry.extraBits)));
  }
  for (i = 0; isZigzag && i < count; i++) out[i] = T(decodeZigzag(out[i]));
  shared = reader;
  return true;
}

// Returns false for an invalid header.
template <typename T>
bool readIntegerSequence(BitStreamReader& shared, T* out, size_t count) {
  if (count <= kMaxPlainCount) {
    for (size_t i = 0; i < count; i++) out[i] = T(shared.readSigned());
    return true;
  }
  if (shared.readFlag()) return readHuffmanSequence(shared, out, count);
  const uint64_t base = shared.readSigned(), width = shared.readUnsigned();
  if (width > 64) return false;
  BitStreamReader reader = shared;
  for (size_t i = 0; i < count; i++) out[i] = T(base + reader.readWideField(unsigned(width)));
  shared = reader;
  return true;
}

}  // namespace
