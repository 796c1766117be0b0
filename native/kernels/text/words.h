// Splits rows at spaces into the codes of a dictionary of words, and joins them.
#pragma once

#include "kernels/text/text_window.h"

namespace {

// A hash set with open addressing that collects distinct words. It has at least two slots for each word.
struct WordDictionary {
  // The first 15 bytes of a word, padded with zeros, and the low byte of its size.
  struct Key {
    uint64_t low, high;
  };

  static constexpr size_t kKeyBytes = 15;
  // A bound on the mean number of probes for a word, so that no input takes quadratic time.
  static constexpr size_t kMaxMeanProbes = 8;

  size_t maxCount;
  StringOutput words;
  UnalignedPtr<uint32_t> frequencies;
  UnalignedPtr<Key> keys;
  unsigned slotBits;
  // One more than a code, or zero in a free slot.
  UnalignedPtr<uint32_t> slots;
  size_t count = 0, byteLength = 0, probesLeft = 1024;

  struct HashedWord {
    ByteSpan word;
    Key key;
    size_t homeSlot;
  };

  // `prefix` has the word's first 16 bytes.
  LANEPACK_INLINE HashedWord hashWord(ByteSpan word, const uint8_t* prefix) const {
    const Key key = createKey(word.size, prefix);
    uint64_t hash = key.low ^ std::rotl(key.high * 0xD6E8FEB86659FD93, 32);
    if (word.size > kKeyBytes) [[unlikely]]
      hash = hashSuffix(hash, word);
    const size_t homeSlot = hashInteger(hash) >> (64 - slotBits);
    slots.prefetch(homeSlot);
    return {word, key, homeSlot};
  }

  // Writes the codes of several words, whose cache misses overlap. Returns false if the dictionary is full.
  bool addBatch(const HashedWord* batch, size_t size, UnalignedPtr<uint32_t> codes) {
    for (size_t i = 0; i < size; i++) keys.prefetch(size_t{slots[batch[i].homeSlot]} - 1);
    for (size_t i = 0; i < size; i++) {
      const ptrdiff_t code = add(batch[i]);
      if (code == kFailure) return false;
      codes.set(i, uint32_t(code));
    }
    return true;
  }

 private:
  LANEPACK_INLINE ptrdiff_t add(const HashedWord& hashed) {
    const auto [word, key, homeSlot] = hashed;
    probesLeft += kMaxMeanProbes;
    for (size_t slot = homeSlot; --probesLeft != 0; slot = (slot + 1) & makeLowMask<size_t>(slotBits)) {
      const size_t code = size_t{slots[slot]} - 1;
      if (code >= count) return insert(slot, key, word);
      const Key other = keys[code];
      if (((other.low ^ key.low) | (other.high ^ key.high)) != 0) continue;
      if (word.size > kKeyBytes && !isEqual(code, word)) continue;
      frequencies.set(code, frequencies[code] + 1);
      return code;
    }
    return kFailure;
  }

  static LANEPACK_INLINE Key createKey(size_t size, const uint8_t* prefix) {
    static constexpr uint8_t kMasks[2 * 16] = {255, 255, 255, 255, 255, 255, 255, 255,
                                               255, 255, 255, 255, 255, 255, 255};
    const uint8_t* mask = kMasks + kKeyBytes - minOf(size, kKeyBytes);
    const auto loadMasked = [&](size_t i) {
      return loadUnaligned<uint64_t>(prefix + i) & loadUnaligned<uint64_t>(mask + i);
    };
    return {loadMasked(0), loadMasked(8) | uint64_t{minOf<size_t>(size, 255)} << 56};
  }

  static uint64_t hashSuffix(uint64_t hash, ByteSpan word) {
    for (size_t i = kKeyBytes; i < word.size; i += 8)
      hash = hashInteger(hash) ^ loadUnaligned<uint64_t>(word.bytes + minOf(i, word.size - 8));
    return hash;
  }

  LANEPACK_INLINE bool isEqual(size_t code, ByteSpan word) const {
    const ByteSpan other = StringArray{count, words.offsets, words.data, byteLength}[code];
    return other.size == word.size && memcmp(other.bytes, word.bytes, word.size) == 0;
  }

  LANEPACK_INLINE ptrdiff_t insert(size_t slot, Key key, ByteSpan word) {
    if (count == maxCount || word.size > words.capacity - byteLength) return kFailure;
    memmove(words.data + byteLength, word.bytes, word.size);
    byteLength += word.size;
    keys.set(count, key);
    frequencies.set(count, 1);
    words.offsets.set(count + 1, uint32_t(byteLength));
    slots.set(slot, uint32_t(count + 1));
    return count++;
  }
};

// Writes the code of each word, and the index of each row's first code, followed by the number of codes. Returns the
// number of distinct words.
ptrdiff_t splitWords(const StringArray strings, WordDictionary dictionary, UnalignedPtr<uint32_t> codeOffsets,
                     UnalignedPtr<uint32_t> codes, size_t maxCodeCount) {
  memset(dictionary.slots.bytes, 0, size_t{4} << dictionary.slotBits);
  dictionary.words.offsets.set(0, 0);
  codeOffsets.set(0, 0);
  WindowReader reader(strings);
  constexpr size_t kBatchWords = 128;
  WordDictionary::HashedWord batch[kBatchWords + kWindowBytes];
  size_t codeCount = 0, batchSize = 0;
  const auto flush = [&] {
    if (batchSize > maxCodeCount - codeCount || !dictionary.addBatch(batch, batchSize, codes + codeCount)) return false;
    codeCount += batchSize, batchSize = 0;
    return true;
  };
  for (size_t row = 0; row < strings.count; row++) {
    const ByteSpan text = strings[row];
    for (size_t position = 0, start = 0; position <= text.size; position += kWindowBytes) {
      const size_t size = minOf(text.size - position, kWindowBytes);
      uint64_t ends = matchByteRange(reader.getWindow(text.bytes + position), size, ' ', ' ');
      if (size < kWindowBytes) ends |= uint64_t{1} << size;
      for (; ends != 0; ends &= ends - 1) {
        const size_t end = position + std::countr_zero(ends);
        batch[batchSize++] =
            dictionary.hashWord({text.bytes + start, end - start}, reader.getWindow(text.bytes + start));
        start = end + 1;
      }
      if (batchSize >= kBatchWords && !flush()) return kFailure;
    }
    codeOffsets.set(row + 1, uint32_t(codeCount + batchSize));
  }
  return flush() ? ptrdiff_t(dictionary.count) : kFailure;
}

// Returns the number of bytes written. `words` is followed by kTextPaddingBytes readable bytes, and every row has a
// word.
ptrdiff_t joinWords(const StringArray words, UnalignedPtr<uint32_t> codeOffsets, size_t rowCount,
                    UnalignedPtr<uint32_t> codes, size_t codeCount, const StringOutput out) {
  size_t written = 0, index = 0;
  out.offsets.set(0, 0);
  for (size_t row = 0; row < rowCount; row++) {
    const size_t end = codeOffsets[row + 1];
    if (end <= index || end > codeCount) return kFailure;
    for (; index < end; index++) {
      const size_t code = codes[index];
      if (code >= words.count) return kFailure;
      const ByteSpan word = words[code];
      if (written + word.size > out.capacity) return kFailure;
      copyPadded(out.data + written, word.bytes, word.size);
      written += word.size;
      out.data[written++] = ' ';
    }
    out.offsets.set(row + 1, uint32_t(--written));
  }
  return written;
}

}  // namespace
