// Encodes one page of a partition tree.
#pragma once

#include "kernels/compute/filter.h"
#include "kernels/compute/min_max.h"
#include "kernels/partition_tree/leaves.h"
#include "kernels/partition_tree/plan.h"

namespace {

// A copy of the values in each lane width, the values that go right, and a bitmap.
constexpr size_t getTreeEncoderWorkspaceBytes(size_t count) { return (8 + 4 + 2 + 8 + 1) * (count + 8); }

template <typename UInt>
class TreeEncoder {
 public:
  TreeEncoder(const TreePlan& plan, size_t count, UInt min, UnalignedPtr<uint8_t> workspace, UnalignedPtr<uint8_t> out,
              size_t capacity)
      : plan(plan), min(min), paddedCount(count + 8), workspace(workspace), out(out), capacity(capacity) {}

  // Returns the size of the page, or 0 if that exceeds the capacity.
  size_t encodePage(UnalignedPtr<UInt> values, size_t count, UInt range) {
    encodeInLanes<UInt>({values, count, 0, range, 0, plan.binCount, 0}, min, 0);
    return isFull ? 0 : byteLength;
  }

 private:
  // `origin` plus a value is its offset from the page's minimum. Those offsets lie in bins [firstBin, endBin), and are
  // at most `maxOffset`.
  template <typename Lane>
  struct Subtree {
    UnalignedPtr<Lane> values;
    size_t count;
    uint64_t origin, maxOffset;
    size_t firstBin, endBin;
    unsigned depth;
  };

  // Copies the values, less `subtrahend`, to the narrowest lanes that hold them. They then count from `origin`.
  template <typename Lane>
  void encodeInLanes(const Subtree<Lane>& tree, Lane subtrahend, uint64_t origin) {
    const auto encodeCopy = [&]<typename Narrow>(Narrow) {
      const UnalignedPtr<Narrow> copy{(workspace + (sizeof(Narrow) - 2) * paddedCount).bytes};
      convertAndAdd(tree.values, tree.count, Narrow(-uint64_t(subtrahend)), copy);
      // Bytes were widened before the subtraction, so it did not wrap.
      if constexpr (sizeof(Lane) == 1) {
        forEachVector<Narrow>(tree.count,
                              [=](size_t i, auto lanes) { copy.store(i, copy.template load<lanes>(i) & 0xFF); });
      }
      encodeSubtree<Narrow>({copy, tree.count, origin, tree.maxOffset, tree.firstBin, tree.endBin, tree.depth});
    };
    if (sizeof(Lane) <= 2 || tree.maxOffset - origin <= UINT16_MAX) return encodeCopy(uint16_t{});
    if constexpr (sizeof(Lane) >= 4)
      tree.maxOffset - origin <= UINT32_MAX ? encodeCopy(uint32_t{}) : encodeCopy(Lane{});
  }

  template <typename Lane>
  void encodeSubtree(const Subtree<Lane>& tree) {
    const size_t split = tree.depth < kMaxTreeDepth ? plan.findSplit(tree.firstBin, tree.endBin) : 0;
    if (split == 0) return encodePlannedLeaf(tree);
    if constexpr (sizeof(Lane) > 2) {
      const uint64_t low = plan.lows[tree.firstBin];
      if (tree.maxOffset - low < uint64_t{1} << kBits<Lane> / 2)
        return encodeInLanes(tree, Lane(low - tree.origin), low);
    }
    Subtree<Lane> left = tree, right = tree;
    left.endBin = right.firstBin = split;
    left.maxOffset = plan.lows[split] - 1;
    if (!partition(Lane(plan.lows[split] - tree.origin), left, right)) return;
    if (left.count > 0) encodeSubtree(left);
    if (right.count > 0) encodeSubtree(right);
  }

  // If values that the sample missed would widen the leaf by two bits or more, they get a leaf of their own.
  template <typename Lane>
  void encodePlannedLeaf(const Subtree<Lane>& tree) {
    const auto [low, width] = measureLeaf(tree);
    const unsigned plannedWidth = plan.getLeafWidth(tree.firstBin, tree.endBin);
    if (width < plannedWidth + 2 || tree.depth >= kMaxTreeDepth) return writeLeaf(tree, low, width);
    Subtree<Lane> left = tree, right = tree;
    if (!partition(Lane(low + (uint64_t{1} << plannedWidth)), left, right)) return;
    for (const Subtree<Lane>* child : {&left, &right}) {
      if (child->count == 0) continue;
      const auto [childLow, childWidth] = measureLeaf(*child);
      writeLeaf(*child, childLow, childWidth);
    }
  }

  template <typename Lane>
  struct LeafShape {
    Lane low;
    unsigned width;
  };

  template <typename Lane>
  static LeafShape<Lane> measureLeaf(const Subtree<Lane>& tree) {
    StackBuffer<Lane, 2> bounds;
    bounds.data().store(0, splat<Lane, 2>(tree.values[0]));
    findMinMax<Lane>(tree.values, tree.count, false, false, bounds.data());
    return {bounds.data()[0], getBitWidth(Lane(bounds.data()[1] - bounds.data()[0]))};
  }

  template <typename Lane>
  void writeLeaf(const Subtree<Lane>& tree, Lane low, unsigned width) {
    const size_t headerBytes = 1 + sizeof(UInt), leafBytes = headerBytes + ceilDiv(tree.count * width, 8);
    if (!reserveBytes(leafBytes)) return;
    out.set(byteLength, uint8_t(width));
    out.store(byteLength + 1, UInt(min + tree.origin + low));
    if (width > 0) packLeaf(tree.values, tree.count, low, width, out + byteLength + headerBytes);
    byteLength += leafBytes;
  }

  // Reorders the values, which both arguments have on entry, so that those below `threshold` come first. Writes an
  // inner node, unless one side is empty. Returns false if the output is full.
  template <typename Lane>
  bool partition(Lane threshold, Subtree<Lane>& left, Subtree<Lane>& right) {
    const UnalignedPtr<Lane> values = left.values, rightValues{(workspace + 14 * paddedCount).bytes};
    const size_t count = left.count, nodeBytes = kInnerNodeHeaderBytes + ceilDiv(count, 8);
    if (!reserveBytes(nodeBytes)) return false;
    const UnalignedPtr<uint8_t> goesRight = out + byteLength + kInnerNodeHeaderBytes,
                                goesLeft = workspace + 22 * paddedCount;
    const auto isRight = [=](size_t i, auto lanes) {
      return findOutOfRange(values.template load<lanes>(i), Lane(0), Lane(threshold - 1));
    };
    right.count = 0;
    const auto compareWord = [&](size_t first, size_t size) __attribute__((always_inline)) {
      const uint64_t bits = matchBits<Lane>(first, size, isRight);
      goesRight.store(first / 8, bits);
      goesLeft.store(first / 8, ~bits);
      right.count += std::popcount(bits);
    };
    for (size_t first = 0; first + 64 <= count; first += 64) compareWord(first, 64);
    compareWord(count - count % 64, count % 64);
    left.count = count - right.count;
    if (left.count == 0 || right.count == 0) return true;

    out.set(byteLength, kInnerNodeMarker);
    out.store(byteLength + 1, uint16_t(right.count));
    byteLength += nodeBytes;
    filterValues(values, goesRight, count, count, rightValues);
    filterValues(values, goesLeft, count, count, values);
    right.values = values + left.count;
    memcpy(right.values.bytes, rightValues.bytes, right.count * sizeof(Lane));
    left.depth++, right.depth++;
    return true;
  }

  bool reserveBytes(size_t size) {
    isFull |= byteLength + size + kLeafPaddingBytes > capacity;
    return !isFull;
  }

  const TreePlan& plan;
  const UInt min;
  const size_t paddedCount;
  const UnalignedPtr<uint8_t> workspace, out;
  const size_t capacity;
  size_t byteLength = 0;
  bool isFull = false;
};

// The values lie in [min, min + range]. Returns the size of the page, or 0 if `capacity` is too small.
template <typename UInt>
size_t encodePartitionTree(UnalignedPtr<UInt> values, size_t count, UInt min, UInt range, const TreeSearch& search,
                           UnalignedPtr<uint8_t> workspace, UnalignedPtr<uint8_t> out, size_t capacity) {
  const TreePlan plan(values, count, min, range, search);
  return TreeEncoder<UInt>(plan, count, min, workspace, out, capacity).encodePage(values, count, range);
}

}  // namespace
