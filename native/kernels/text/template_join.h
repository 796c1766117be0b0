// Joins templates and digit runs into rows. docs/format-text.md gives the layout.
#pragma once

#include "kernels/text/run_formatter.h"
#include "kernels/text/text_window.h"

namespace {

// Reads the steps of a template backward from its end, until they meet its literals.
struct StepReader {
  static constexpr ptrdiff_t kStepBytes = 3;

  const uint8_t *literals, *end;

  struct Step {
    ByteSpan literals;
    // Counted from 0. It is SIZE_MAX for none.
    size_t stream;
  };

  explicit StepReader(ByteSpan text) : literals(text.bytes), end(text.bytes + text.size) {}

  // Returns false at the end of the template, or at a truncated step.
  LANEPACK_INLINE bool read(Step& step) {
    if (end - literals < kStepBytes) return false;
    const uint8_t* const header = end - kStepBytes;
    step = {{literals, header[0]}, size_t{loadUnaligned<uint16_t>(header + 1)} - 1};
    if (literals + step.literals.size > header) [[unlikely]]
      return false;
    literals += step.literals.size, end = header;
    return true;
  }
};

// Adds the number of runs that these rows read from each stream to `runCounts`, and returns the number of their literal
// bytes. `rowCounts` is a workspace with an element for each template.
int64_t countTemplateRuns(const StringArray templates, UnalignedPtr<uint32_t> codes, size_t rowCount,
                          UnalignedPtr<uint32_t> rowCounts, UnalignedPtr<double> runCounts, size_t streamCount) {
  const auto forEachRowCode = [&](auto visit) {
    for (size_t row = 0; row < rowCount; row++) {
      const size_t code = codes[row];
      if (code >= templates.count || !visit(code)) return false;
    }
    return true;
  };
  // Visits each code of the rows at least once, in the fewer steps.
  const auto forEachCode = [&](auto visit) {
    if (rowCount < templates.count) return forEachRowCode(visit);
    for (size_t code = 0; code < templates.count; code++) {
      if (!visit(code)) return false;
    }
    return true;
  };
  uint64_t literalBytes = 0;
  const auto addTemplate = [&](size_t code) {
    const uint32_t count = rowCounts[code];
    if (count == 0) return true;
    rowCounts.set(code, 0);
    StepReader reader(templates[code]);
    for (StepReader::Step step; reader.read(step);) {
      literalBytes += uint64_t{count} * step.literals.size;
      if (step.stream < streamCount)
        runCounts.set(step.stream, runCounts[step.stream] + count);
      else if (step.stream != SIZE_MAX || step.literals.size == 0)
        return false;
    }
    return reader.literals == reader.end;
  };
  const bool isValid = forEachCode([&](size_t code) { return rowCounts.set(code, 0), true; }) &&
                       forEachRowCode([&](size_t code) { return rowCounts.set(code, rowCounts[code] + 1), true; }) &&
                       forEachCode(addTemplate);
  return isValid ? int64_t(literalBytes) : kFailure;
}

// The result of formatDigitRuns, and the index of each stream's next slot.
struct FormattedRuns {
  size_t streamCount;
  UnalignedPtr<uint32_t> cursors;
  const uint8_t* slots;
  size_t slotCount;
};

// Advances the cursors, and returns the number of bytes written. The templates are followed by kTextPaddingBytes
// readable bytes. It skips what countTemplateRuns rejects.
ptrdiff_t joinTemplates(const StringArray templates, UnalignedPtr<uint32_t> codes, size_t rowCount,
                        const FormattedRuns runs, const StringOutput out) {
  uint8_t *to = out.data, *const limit = to + out.capacity;
  out.offsets.set(0, 0);
  for (size_t row = 0; row < rowCount; row++) {
    const size_t code = codes[row];
    if (code >= templates.count) return kFailure;
    StepReader reader(templates[code]);
    for (StepReader::Step step; reader.read(step);) {
      if (to + step.literals.size > limit) return kFailure;
      copyPadded(to, step.literals.bytes, step.literals.size);
      to += step.literals.size;
      if (step.stream >= runs.streamCount) continue;
      const size_t index = runs.cursors[step.stream];
      if (index >= runs.slotCount) return kFailure;
      runs.cursors.set(step.stream, uint32_t(index + 1));
      const uint8_t* const slot = runs.slots + index * kRunSlotBytes;
      const size_t length = slot[0] % kRunSlotBytes;
      storeUnaligned(to, loadUnaligned<RunSlot>(slot + kRunSlotBytes - length));
      to += length;
    }
    out.offsets.set(row + 1, uint32_t(to - out.data));
  }
  return to <= limit ? to - out.data : kFailure;
}

}  // namespace
