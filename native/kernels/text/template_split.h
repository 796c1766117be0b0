// Splits rows into templates and streams of digit runs. docs/format-text.md gives the layout.
#pragma once

#include "kernels/text/digit_runs.h"
#include "kernels/text/text_window.h"

namespace {

// Writes each row's skeleton, in which one '0' replaces each run of up to kMaxRunDigits digits, and the runs of all
// rows in order. Returns the number of runs.
ptrdiff_t splitDigitRuns(const StringArray strings, const StringOutput skeletons, UnalignedPtr<uint64_t> runs,
                         size_t maxRunCount) {
  WindowReader reader(strings);
  size_t written = 0, runCount = 0;
  skeletons.offsets.set(0, 0);
  for (size_t row = 0; row < strings.count; row++) {
    const ByteSpan text = strings[row];
    if (text.size > skeletons.capacity - written) return kFailure;
    for (size_t position = 0; position < text.size;) {
      if (maxRunCount - runCount < kWindowBytes) return kFailure;
      const uint8_t* window = reader.getWindow(text.bytes + position);
      size_t size = minOf(text.size - position, kWindowBytes), copied = 0;
      uint64_t digits = matchByteRange(window, size, '0', '9');
      // A run that may continue is left to the next window. If it fills this one, only its incomplete last part is.
      const size_t trailing = std::countl_one(digits);
      const size_t deferred = trailing == kWindowBytes ? kWindowBytes % kMaxRunDigits : trailing;
      size -= deferred;
      digits &= ~uint64_t{0} >> deferred;
      while (digits != 0) {
        const uint64_t carried = digits + (digits & -digits);
        const size_t start = std::countr_zero(digits), end = std::countr_zero(carried);
        copyPadded(skeletons.data + written, window + copied, start - copied);
        written += start - copied;
        for (copied = start; end - copied > kMaxRunDigits; copied += kMaxRunDigits) {
          runs.set(runCount++, parseDigitRun(window + copied, kMaxRunDigits));
          skeletons.data[written++] = '0';
        }
        runs.set(runCount++, parseDigitRun(window + copied, end - copied));
        skeletons.data[written++] = '0';
        copied = end;
        digits &= carried;
      }
      copyPadded(skeletons.data + written, window + copied, size - copied);
      written += size - copied;
      position += size;
    }
    skeletons.offsets.set(row + 1, uint32_t(written));
  }
  return runCount;
}

// The digit runs of all rows in order. Those of a row with code c belong to slots [slotOffsets[c], slotOffsets[c + 1]).
struct SlottedRuns {
  size_t rowCount;
  UnalignedPtr<uint32_t> codes;
  size_t templateCount;
  UnalignedPtr<uint32_t> slotOffsets;
  size_t slotCount;
  size_t runCount;
  UnalignedPtr<uint64_t> runs;

  // Calls visit(code, firstSlot, rowRuns, count) for each row, until it returns false or an index is out of bounds.
  template <typename Visit>
  LANEPACK_INLINE bool forEachRow(Visit visit) const {
    for (size_t row = 0, runIndex = 0; row < rowCount; row++) {
      const size_t code = codes[row];
      if (code >= templateCount) return false;
      const size_t first = slotOffsets[code], end = slotOffsets[code + 1];
      if (first > end || end > slotCount || end - first > runCount - runIndex) return false;
      if (!visit(code, first, runs + runIndex, end - first)) return false;
      runIndex += end - first;
    }
    return true;
  }
};

// Writes the number of rows of each template, and each slot's minimum and maximum run, as doubles.
bool summarizeSlots(const SlottedRuns input, UnalignedPtr<uint32_t> rowCounts, UnalignedPtr<int64_t> minRuns,
                    UnalignedPtr<int64_t> maxRuns) {
  memset(rowCounts.bytes, 0, 4 * input.templateCount);
  memset(minRuns.bytes, 0x7F, 8 * input.slotCount);
  memset(maxRuns.bytes, 0, 8 * input.slotCount);
  const bool isValid = input.forEachRow([&](size_t code, size_t slot, UnalignedPtr<uint64_t> runs, size_t count) {
    rowCounts.set(code, rowCounts[code] + 1);
    forEachVector<int64_t>(count, [&](size_t i, auto lanes) {
      const auto values = UnalignedPtr<int64_t>{runs.bytes}.load<lanes>(i);
      minRuns.store(slot + i, minOf(minRuns.load<lanes>(slot + i), values));
      maxRuns.store(slot + i, maxOf(maxRuns.load<lanes>(slot + i), values));
    });
    return true;
  });
  for (size_t slot = 0; slot < input.slotCount; slot++) {
    minRuns.store(slot, double(minRuns[slot]));
    maxRuns.store(slot, double(maxRuns[slot]));
  }
  return isValid;
}

// Streams of integers in one buffer. Every access takes 8 bytes, so each stream is followed by padding.
struct RunStreams {
  struct Cursor {
    uint32_t byteOffset, byteWidth;
  };

  size_t count;
  UnalignedPtr<Cursor> cursors;
  uint8_t* data;
  size_t dataBytes;

  // Gets the cursor of a stream, and advances the stream. Returns false if either is out of bounds.
  LANEPACK_INLINE bool advance(size_t stream, Cursor& cursor) const {
    if (stream >= count) return false;
    cursor = cursors[stream];
    cursors.set(stream, {cursor.byteOffset + cursor.byteWidth, cursor.byteWidth});
    return uint64_t{cursor.byteOffset} + 8 <= dataBytes;
  }
};

// What becomes of the runs of a slot. If `scale` is not 0, each continues the previous run, which is multiplied by it.
// If `stream` is positive, the result is appended to that stream, counted from 1.
struct SlotAction {
  int32_t stream;
  uint32_t scale;
};

bool scatterDigitRuns(const SlottedRuns input, UnalignedPtr<SlotAction> actions, const RunStreams streams) {
  return input.forEachRow([&](size_t, size_t slot, UnalignedPtr<uint64_t> runs, size_t count) {
    uint64_t run = 0;
    for (size_t i = 0; i < count; i++) {
      const SlotAction action = actions[slot + i];
      run = run * action.scale + runs[i];
      if (action.stream <= 0) continue;
      RunStreams::Cursor cursor;
      if (!streams.advance(action.stream - 1, cursor)) return false;
      storeUnaligned(streams.data + cursor.byteOffset, run);
    }
    return true;
  });
}

}  // namespace
