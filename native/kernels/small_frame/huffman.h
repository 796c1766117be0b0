// Canonical Huffman codes for at most 256 symbols.
#pragma once

#include "kernels/bitonic_sort.h"
#include "kernels/small_frame/bit_stream.h"

namespace {

constexpr size_t kMaxHuffmanSymbols = 256;
constexpr unsigned kMaxHuffmanBits = 11;

struct HuffmanCode {
  size_t symbolCount;
  // 0 for a symbol that does not occur.
  uint8_t lengths[kMaxHuffmanSymbols];
  // Bit-reversed, as they appear in the stream.
  uint16_t codes[kMaxHuffmanSymbols];

  // Returns false if fewer than two symbols occur. Each count is below 2^24.
  bool chooseLengths(const uint32_t* counts) {
    uint32_t keys[kMaxHuffmanSymbols];
    size_t keyCount = 0;
    for (size_t symbol = 0; symbol < symbolCount; symbol++) {
      keys[keyCount] = counts[symbol] << 8 | symbol;
      keyCount += counts[symbol] > 0;
    }
    if (keyCount < 2) return false;
    sortSample<uint32_t>({reinterpret_cast<uint8_t*>(keys)}, keyCount);
    memset(lengths, 0, symbolCount);
    // Raising the lowest counts flattens the tree.
    for (uint32_t minCount = maxOf(1u, keys[keyCount - 1] >> 18); !buildTree(keys, keyCount, minCount);) minCount *= 2;
    return true;
  }

  // Returns the longest length, or 0 if the lengths are not those of a complete code.
  unsigned assignCodes() {
    uint32_t nextCodes[16] = {}, code = 0;
    for (size_t symbol = 0; symbol < symbolCount; symbol++) nextCodes[lengths[symbol]]++;
    unsigned maxLength = 0;
    for (unsigned length = 1; length < 16; length++) {
      const uint32_t count = nextCodes[length];
      if (count > 0) maxLength = length;
      nextCodes[length] = code;
      code = (code + count) * 2;
    }
    for (size_t symbol = 0; symbol < symbolCount; symbol++)
      codes[symbol] = reverseBits(nextCodes[lengths[symbol]]++) >> (16 - lengths[symbol]);
    return code == 1 << 16 && maxLength <= kMaxHuffmanBits ? maxLength : 0;
  }

  size_t measureLengths() const {
    size_t bits = 8;
    for (size_t symbol = 0; symbol < symbolCount; symbol++) bits += getLengthField(symbol).width;
    return bits;
  }

  void writeLengths(BitStreamWriter& shared) const {
    BitStreamWriter writer = shared;
    writer.writeField(symbolCount - 1, 8);
    for (size_t symbol = 0; symbol < symbolCount; symbol++) {
      const auto [value, width] = getLengthField(symbol);
      writer.writeField(value, width);
    }
    shared = writer;
  }

  void readLengths(BitStreamReader& shared) {
    BitStreamReader reader = shared;
    symbolCount = reader.readField(8) + 1;
    for (size_t symbol = 0, length = 0; symbol < symbolCount; symbol++) {
      const uint64_t bits = reader.peekBits();
      lengths[symbol] = length = bits & 1 ? bits >> 1 & 15 : length;
      reader.skipBits(1 + 4 * (bits & 1));
    }
    shared = reader;
  }

 private:
  struct Field {
    unsigned value, width;
  };

  // A clear bit repeats the previous length.
  LANEPACK_INLINE Field getLengthField(size_t symbol) const {
    const unsigned length = lengths[symbol], differs = length != (symbol > 0 ? lengths[symbol - 1] : 0);
    return {(length << 1 | 1) * differs, 1 + 4 * differs};
  }

  static LANEPACK_INLINE uint32_t reverseBits(uint32_t bits) {
    bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
    bits = (bits & 0x0F0F) << 4 | (bits >> 4 & 0x0F0F);
    return __builtin_bswap16(uint16_t(bits));
  }

  // The two-queue algorithm, on leaves `[0, leafCount)` and the inner nodes after them. False if a code is too long.
  bool buildTree(const uint32_t* keys, size_t leafCount, uint32_t minCount) {
    uint32_t weights[2 * kMaxHuffmanSymbols];
    uint16_t parents[2 * kMaxHuffmanSymbols];
    uint8_t depths[2 * kMaxHuffmanSymbols];
    for (size_t leaf = 0; leaf < leafCount; leaf++) weights[leaf] = maxOf(keys[leaf] >> 8, minCount);
    const size_t root = 2 * leafCount - 2;
    for (size_t node = leafCount, nextLeaf = 0, nextInner = leafCount; node <= root; node++) {
      uint32_t weight = 0;
      weights[node] = UINT32_MAX;
      for (int side = 0; side < 2; side++) {
        const bool isLeaf = (nextLeaf < leafCount) & (weights[nextLeaf] <= weights[nextInner]);
        const size_t child = selectBranchless(isLeaf, nextLeaf, nextInner);
        nextLeaf += isLeaf, nextInner += !isLeaf;
        weight += weights[child], parents[child] = uint16_t(node);
      }
      weights[node] = weight;
    }
    depths[root] = 0;
    for (size_t node = root; node-- > 0;) depths[node] = depths[parents[node]] + 1;
    for (size_t leaf = 0; leaf < leafCount; leaf++) lengths[keys[leaf] & 255] = depths[leaf];
    return depths[0] <= kMaxHuffmanBits;
  }
};

}  // namespace
