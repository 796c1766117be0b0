// Trains an FSST symbol table (Boncz, Neumann and Leis, VLDB 2020): encode a sample, count the symbols and adjacent
// pairs, keep the 255 with the highest gain, and repeat. It uses only integers and breaks every tie, so it is
// deterministic.
#pragma once

#include "kernels/text/fsst_encode.h"

namespace {

class FsstTrainer {
 public:
  static constexpr size_t kMaxSampleBytes = 32 << 10;

  FsstEncoder encoder;

  // Fills `table` in Vortex's order: lengths 2 to 8, then 1. Returns the estimated number of code bytes per input byte.
  double train(const StringArray& strings, size_t sampleBytes, SymbolTable table) {
    const StringArray sample = drawSample(strings, sampleBytes);
    memset(table.bytes, 0, SymbolTable::kBytes);
    if (sample.count == 0) return 1;
    const size_t weight = maxOf<size_t>(1, (strings.offsets[strings.count] - strings.offsets[0]) / sample.dataBytes);
    size_t codeBytes = 0;
    bool occurs[256] = {};
    for (size_t i = 0; i < sample.dataBytes; i++) occurs[sampleText[i]] = true;
    // Early rounds only have to find the common substrings, for which a part of the sample is enough.
    constexpr size_t kEighths[] = {1, 2, 3, 5, 8};
    for (const size_t eighths : kEighths) {
      StringArray part = sample;
      part.count = ceilDiv(sample.count * eighths, 8);
      encoder.matcher.build(table, occurs);
      codeBytes = encoder.encode(part, {reinterpret_cast<uint8_t*>(codeCounts)}, codes, sizeof codes);
      countCandidates(part, table, eighths < 8);
      selectSymbols(table, eighths < 8 ? 0 : weight);
    }
    return double(codeBytes) / double(sample.dataBytes);
  }

 private:
  static constexpr size_t kFragmentBytes = 256, kMaxFragments = 4096, kIndexBits = 14;
  // The concatenations are followed by the current symbols, the single bytes, and one unused slot.
  static constexpr size_t kMaxConcatenations = 7680, kMaxCandidates = kMaxConcatenations + 2 * 256 + 1;

  struct Candidate {
    uint64_t symbol;
    uint32_t length, count;
  };

  // Samples rows, or fragments of long ones, at a low-discrepancy sequence of byte offsets, so that any prefix of the
  // sample is evenly distributed too.
  StringArray drawSample(const StringArray& strings, size_t targetBytes) {
    const size_t first = strings.offsets[0], total = uint32_t(strings.offsets[strings.count] - first);
    size_t fragmentCount = 0, used = 0;
    sampleOffsets[0] = 0;
    for (uint64_t draw = 0; draw < kMaxFragments && used < targetBytes && fragmentCount < kMaxFragments; draw++) {
      const size_t byteOffset = first + (uint64_t{uint32_t(draw * 0x9E3779B9)} * total >> 32);
      size_t row = findRowAt(strings, byteOffset),
             skip = uint32_t(byteOffset - strings.offsets[row]) / kFragmentBytes * kFragmentBytes;
      // Short rows come with their neighbours, which saves most searches.
      for (const size_t drawEnd = minOf(used + 64, targetBytes);
           used < drawEnd && row < strings.count && fragmentCount < kMaxFragments;) {
        const ByteSpan text = strings[row++];
        if (skip >= text.size) break;
        const size_t size = minOf(text.size - skip, kFragmentBytes);
        memcpy(sampleText + used, text.bytes + skip, size);
        sampleOffsets[++fragmentCount] = uint32_t(used += size);
        skip = 0;
      }
    }
    return {fragmentCount, {reinterpret_cast<uint8_t*>(sampleOffsets)}, sampleText, used};
  }

  static size_t findRowAt(const StringArray& strings, size_t byteOffset) {
    size_t row = 0;
    for (size_t span = strings.count; span > 1; span -= span / 2)
      row += strings.offsets[row + span / 2] <= byteOffset ? span / 2 : 0;
    return row;
  }

  // Lists as candidates the current symbols, their first bytes and, if `extend`, each concatenated with its successor.
  void countCandidates(const StringArray& sample, SymbolTable table, bool extend) {
    uint32_t codeUses[256] = {}, byteUses[256] = {};
    if (extend) memset(index, 0, sizeof index);
    size_t listSize = 0;
    const uint8_t* code = codes;
    for (size_t row = 0; row < sample.count; row++) {
      uint64_t last = 0;
      size_t lastLength = 8;
      for (const uint8_t* end = code + codeCounts[row]; code < end; code++) {
        uint64_t next = table.symbol(*code);
        size_t length = table.length(*code);
        codeUses[*code]++;
        if (*code == kEscape) next = *++code, length = 1;
        byteUses[uint8_t(next)] += selectBranchless(length == 1, 2, extend);
        if (extend) {
          const uint64_t concatenation = last | next << 8 * lastLength % 64;
          const size_t shortest = minOf<size_t>(lastLength + 1, 8);
          countCandidate(concatenation, minOf<size_t>(lastLength + length, 8), lastLength < 8, listSize);
          countCandidate(truncateToBytes(concatenation, shortest), shortest, (length > 1) & (lastLength < 7), listSize);
        }
        last = next, lastLength = length;
      }
    }
    for (size_t i = 0; i < 256; i++) {
      candidates[listSize] = {table.symbol(i), uint32_t(table.length(i)), codeUses[i]};
      listSize += (table.length(i) > 1) & (codeUses[i] != 0);
      candidates[listSize] = {i, 1, byteUses[i]};
      listSize += byteUses[i] != 0;
    }
    candidateCount = listSize;
  }

  // Counts an occurrence if `isEligible`, without a branch. A slot belongs to the first symbol that hashes to it, which
  // is likely a common one.
  LANEPACK_INLINE void countCandidate(uint64_t symbol, size_t length, bool isEligible, size_t& listSize) {
    uint16_t& slot = index[(symbol + length) * 0x9E3779B97F4A7C15 >> (64 - kIndexBits)];
    const size_t storedIndex = slot;
    const bool isNew = isEligible & (storedIndex == 0) & (listSize < kMaxConcatenations);
    candidates[listSize] = {symbol, uint32_t(length), 0};
    Candidate& found = candidates[selectBranchless(storedIndex == 0, listSize, storedIndex - 1)];
    found.count += isEligible & (found.symbol == symbol) & (found.length == length);
    listSize += isNew;
    slot = uint16_t(selectBranchless(isNew, listSize, storedIndex));
  }

  // Selects the best candidates. In the last round, where an occurrence in the sample represents `weight` in the input,
  // each must also save more bytes than its table entry takes.
  void selectSymbols(SymbolTable table, size_t weight) {
    const size_t minUses = weight == 0 ? 2 : ceilDiv(3, weight);
    size_t count = 0;
    for (size_t i = 0; i < candidateCount; i++) {
      const auto [symbol, length, uses] = candidates[i];
      // A byte without a symbol costs two, so single bytes are favoured.
      const size_t gain = minOf<size_t>(uses * selectBranchless(length == 1, 3, length), 0xFFFF);
      ranked[count] = uint32_t((0xFFFF - gain) << 16 | i);
      count += (length == 1) | (uses >= minUses);
    }
    sortByByte(ranked, sortScratch, count, 16);
    sortByByte(sortScratch, ranked, count, 24);
    Candidate chosen[kEscape];
    size_t chosenCount = 0;
    bool occupiedSlots[Matcher::kSlots] = {};
    for (size_t i = 0; i < count && chosenCount < kEscape; i++) {
      const Candidate best = chosen[chosenCount] = candidates[uint16_t(ranked[i])];
      bool& isSlotOccupied = occupiedSlots[Matcher::getSlotIndex(best.symbol)];
      const bool needsSlot = best.length > 2, fits = !containsRowEnd(best.symbol) & !(needsSlot & isSlotOccupied);
      isSlotOccupied |= fits & needsSlot;
      chosenCount += fits;
    }
    fillTable(table, chosen, chosenCount);
  }

  // One stable pass of a radix sort.
  static void sortByByte(const uint32_t* from, uint32_t* to, size_t count, unsigned shift) {
    uint16_t bucketOffsets[256] = {};
    for (size_t i = 0; i < count; i++) bucketOffsets[uint8_t(from[i] >> shift)]++;
    for (size_t byte = 0, sum = 0; byte < 256; byte++) {
      const size_t bucketSize = bucketOffsets[byte];
      bucketOffsets[byte] = uint16_t(sum), sum += bucketSize;
    }
    for (size_t i = 0; i < count; i++) to[bucketOffsets[uint8_t(from[i] >> shift)]++] = from[i];
  }

  static void fillTable(SymbolTable table, const Candidate* chosen, size_t count) {
    memset(table.bytes, 0, SymbolTable::kBytes);
    size_t nextCode[9] = {};
    const auto rank = [](const Candidate& candidate) { return (candidate.length + 6) % 8; };
    for (size_t i = 0; i < count; i++) nextCode[rank(chosen[i]) + 1]++;
    for (size_t i = 1; i < 8; i++) nextCode[i] += nextCode[i - 1];
    for (size_t i = 0; i < count; i++) table.set(nextCode[rank(chosen[i])]++, chosen[i].symbol, chosen[i].length);
  }

  uint8_t sampleText[kMaxSampleBytes + kFragmentBytes];
  uint32_t sampleOffsets[kMaxFragments + 1];
  uint8_t codes[2 * (kMaxSampleBytes + kFragmentBytes)];
  uint32_t codeCounts[kMaxFragments];
  Candidate candidates[kMaxCandidates];
  size_t candidateCount;
  // A candidate's index plus one, by its hash.
  uint16_t index[1 << kIndexBits];
  // Sort keys: 0xFFFF minus a candidate's gain in the high half, and its index in the low half.
  uint32_t ranked[kMaxCandidates], sortScratch[kMaxCandidates];
};

double trainFsst(FsstTrainer* workspace, const StringArray& strings, size_t sampleBytes, SymbolTable table) {
  return workspace->train(strings, sampleBytes, table);
}

ptrdiff_t encodeFsst(FsstTrainer* workspace, SymbolTable table, const StringArray& strings,
                     UnalignedPtr<uint32_t> lengths, uint8_t* out, size_t capacity) {
  workspace->encoder.matcher.build(table);
  return workspace->encoder.encode(strings, lengths, out, capacity);
}

}  // namespace
