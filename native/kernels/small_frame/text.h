// LZ77 over the text of all arrays of a small frame, so that fields share their matches and their Huffman codes.
#pragma once

#include "kernels/small_frame/layout.h"
#include "kernels/small_frame/sequences.h"

namespace {

constexpr size_t kSmallMinMatch = 4;
// Shorter text has only literals.
constexpr size_t kMinMatchedTextBytes = 32;

// Copies in steps of 16 bytes, so it may overwrite 16 more. The ranges are at least that far apart.
LANEPACK_INLINE void copySmallText(uint8_t* to, const uint8_t* from, size_t count) {
  size_t i = 0;
  do storeUnaligned(to + i, loadUnaligned<Vec<uint8_t, 16>>(from + i));
  while ((i += 16) < count);
}

// Compares the text at `position` with that `distance` before it, up to `end`.
LANEPACK_INLINE size_t measureSmallMatch(const uint8_t* text, size_t position, size_t distance, size_t end) {
  for (size_t i = position; i < end; i += 8) {
    const uint64_t difference = loadUnaligned<uint64_t>(text + i) ^ loadUnaligned<uint64_t>(text + i - distance);
    if (difference != 0) return minOf(i + std::countr_zero(difference) / 8, end) - position;
  }
  return end - position;
}

// Writes the first `size` bytes of `workspace.text`. Matching is greedy, and tries the previous distance first.
void writeSmallText(BitStreamWriter& writer, SmallFrameWorkspace& workspace, size_t size) {
  const uint8_t* const text = workspace.text;
  if (size < kMinMatchedTextBytes) return writeIntegerSequence(writer, text, size);
  uint64_t *const literalCounts = workspace.values, *const lengths = workspace.runLengths;
  uint64_t* const distances = workspace.entries;
  uint32_t* const positions = workspace.indices;
  const unsigned hashBits = minOf(getBitWidth(size), 14u);
  // In longer text, a match needs more bytes to pay for its distance.
  const unsigned ignoredBits = size < 2048 ? 32 : size < 32768 ? 24 : 16;
  const auto getSlot = [&](size_t position) -> uint32_t& {
    return positions[(loadUnaligned<uint64_t>(text + position) << ignoredBits) * 0x9E3779B97F4A7C15 >> (64 - hashBits)];
  };
  const auto isMatch = [&](size_t position, size_t distance) {
    return loadUnaligned<uint32_t>(text + position) == loadUnaligned<uint32_t>(text + position - distance);
  };
  memset(positions, 0, sizeof *positions << hashBits);
  size_t matchCount = 0, literalCount = 0, matchedEnd = 0, previousDistance = 1;
  for (size_t position = 1; position + 8 <= size && matchCount < kMaxSmallArrayValues;) {
    uint32_t& slot = getSlot(position);
    size_t distance = position - minOf<size_t>(slot, position - 1);
    slot = uint32_t(position);
    if (isMatch(position + 1, previousDistance)) {
      position++, distance = previousDistance;
    } else if (!isMatch(position, distance)) {
      position += 1 + (position - matchedEnd) / 64;
      continue;
    }
    const size_t end = position + maxOf(measureSmallMatch(text, position, distance, size), kSmallMinMatch);
    while (position > matchedEnd && position > distance && text[position - 1] == text[position - 1 - distance])
      position--;
    copySmallText(workspace.literals + literalCount, text + matchedEnd, position - matchedEnd);
    literalCount += literalCounts[matchCount] = position - matchedEnd;
    lengths[matchCount] = end - position - kSmallMinMatch;
    distances[matchCount++] = distance == previousDistance ? 0 : distance;
    previousDistance = distance, matchedEnd = position = end;
    if (end + 6 <= size) getSlot(end - 2) = uint32_t(end - 2);
  }
  memcpy(workspace.literals + literalCount, text + matchedEnd, size - matchedEnd);
  writer.writeUnsigned(matchCount);
  writeIntegerSequence(writer, literalCounts, matchCount);
  writeIntegerSequence(writer, lengths, matchCount);
  writeIntegerSequence(writer, distances, matchCount);
  writeIntegerSequence(writer, workspace.literals, literalCount + size - matchedEnd);
}

// `out` has kSmallTextPadding bytes more than `size`. Returns false for an invalid stream.
bool readSmallText(BitStreamReader& reader, SmallFrameWorkspace& workspace, uint8_t* out, size_t size) {
  if (size < kMinMatchedTextBytes) return readIntegerSequence(reader, out, size);
  uint64_t *const literalCounts = workspace.values, *const lengths = workspace.runLengths;
  uint64_t* const distances = workspace.entries;
  const uint64_t matchCount = reader.readUnsigned();
  if (matchCount > kMaxSmallArrayValues || !readIntegerSequence(reader, literalCounts, matchCount) ||
      !readIntegerSequence(reader, lengths, matchCount) || !readIntegerSequence(reader, distances, matchCount))
    return false;
  uint64_t matchedBytes = 0;
  for (size_t i = 0; i < matchCount; i++) matchedBytes += minOf<uint64_t>(lengths[i], size) + kSmallMinMatch;
  if (matchedBytes > size || !readIntegerSequence(reader, workspace.literals, size - matchedBytes)) return false;
  const uint8_t* literals = workspace.literals;
  size_t position = 0, distance = 1;
  for (size_t i = 0; i < matchCount; i++) {
    const uint64_t literalCount = literalCounts[i], length = minOf<uint64_t>(lengths[i], size) + kSmallMinMatch;
    if (literalCount > size || position + literalCount + length > size) return false;
    copySmallText(out + position, literals, literalCount);
    literals += literalCount, position += literalCount;
    if (const uint64_t stored = distances[i]; stored != 0) distance = stored;
    if (distance > position) return false;
    if (distance >= 16)
      copySmallText(out + position, out + position - distance, length);
    else
      for (size_t j = position; j < position + length; j++) out[j] = out[j - distance];
    position += length;
  }
  memmove(out + position, literals, size - position);
  return true;
}

}  // namespace
