// Chooses the shape of a partition tree from a sample. Costs are integers, so that every CPU makes the same choice.
#pragma once

#include "kernels/bitonic_sort.h"
#include "kernels/partition_tree/layout.h"

namespace {

constexpr size_t kMaxTreeSample = 8192;
constexpr size_t kMaxTreeBins = 128;

// The costs of all nodes form a triangle, with a row for each number of bins. Rows are padded to whole vectors.
constexpr size_t getCostRowOffset(size_t size) { return (size - 1) * (2 * (kMaxTreeBins + 17) - size) / 2; }
constexpr size_t kTreePlanBytes = sizeof(uint32_t) * getCostRowOffset(kMaxTreeBins + 1);
static_assert(kMaxTreeSample * sizeof(uint32_t) <= kTreePlanBytes);

// Costs count sixteenths of a bit.
constexpr uint32_t kCostPerBit = 16;

struct TreeSearch {
  size_t sampleSize, binCount;
  // What a bit of a bitmap costs beyond its size, for the time that it takes to merge.
  uint32_t mergeCost;
  // The same for a node, in bytes.
  uint32_t nodePenaltyBytes;
};

// Groups the sorted sample into bins, and finds the cheapest tree over them by dynamic programming. All values here are
// offsets from the minimum.
class TreePlan {
 public:
  template <typename UInt>
  TreePlan(UnalignedPtr<UInt> values, size_t count, UInt min, UInt range, const TreeSearch& search)
      : sampleSize(minOf(count, minOf(search.sampleSize, range <= UINT32_MAX ? kMaxTreeSample : kMaxTreeSample / 2))),
        bitmapCost(kCostPerBit + search.mergeCost) {
    if (range <= UINT16_MAX)
      sampleBins<uint16_t>(values, count, min, range, search.binCount);
    else if (range <= UINT32_MAX)
      sampleBins<uint32_t>(values, count, min, range, search.binCount);
    else
      sampleBins<uint64_t>(values, count, min, range, search.binCount);
    const size_t splitBytes = kInnerNodeHeaderBytes + 2 + sizeof(UInt) + search.nodePenaltyBytes;
    splitCost = uint32_t(8 * kCostPerBit * splitBytes * sampleSize / count);
    assignGaps();
    computeCosts();
  }

  // For `count` values, with the penalties.
  double estimateBytes(size_t count) const {
    return double(getCost(0, binCount)) * double(count) / double(8 * kCostPerBit * sampleSize);
  }

  // The first bin on the right of the node over bins [first, end), or 0 if that node is a leaf.
  size_t findSplit(size_t first, size_t end) const {
    if (getCost(first, end) == getLeafCost(first, end)) return 0;
    size_t split = first + 1;
    while (getNodeCost(first, end) + getCost(first, split) + getCost(split, end) != getCost(first, end)) split++;
    return split;
  }

  unsigned getLeafWidth(size_t first, size_t end) const { return getBitWidth(highs[end - 1] - lows[first]); }

  size_t binCount = 0;
  // Bin i has the values from lows[i] up to the next bin's. The sample suggests that none is above highs[i].
  uint64_t lows[kMaxTreeBins], highs[kMaxTreeBins];

 private:
  template <typename Key, typename UInt>
  void sampleBins(UnalignedPtr<UInt> values, size_t count, UInt min, UInt range, size_t targetBinCount) {
    const UnalignedPtr<Key> keys{memory};
    const uint64_t stride = (uint64_t(count) << 16) / sampleSize;
    for (size_t i = 0; i < sampleSize; i++) {
      const size_t jitter = uint16_t(i * 0x9E37) * (stride >> 16) >> 16;
      keys.set(i, Key(minOf(range, UInt(values[(i * stride >> 16) + jitter] - min))));
    }
    sortSample(keys, sampleSize);
    // The tree must also hold the extremes that the sample missed.
    keys.set(sampleSize - 1, Key(range));
    keys.set(0, 0);
    cutBins(keys, maxOf<size_t>(1, sampleSize / targetBinCount));
  }

  // Bins have about `targetSize` keys, and fewer towards the tails. Equal keys share a bin.
  template <typename Key>
  void cutBins(UnalignedPtr<Key> keys, size_t targetSize) {
    starts[0] = 0;
    for (size_t start = 0, end = 0; start < sampleSize; start = end) {
      const size_t size = maxOf<size_t>(1, minOf(targetSize, minOf(start, (sampleSize - start) / 2)));
      end = binCount + 1 == kMaxTreeBins ? sampleSize : findBinEnd(keys, start, size);
      lows[binCount] = keys[start];
      highs[binCount] = keys[end - 1];
      starts[++binCount] = uint32_t(end);
    }
  }

  template <typename Key>
  size_t findBinEnd(UnalignedPtr<Key> keys, size_t start, size_t size) const {
    const Key first = keys[start], last = keys[start + size - 1];
    size_t end = start + size;
    // A gap that is most of the bin's range separates two clusters.
    for (size_t i = start + 3; i < end && last - first > 2; i++) {
      if (Key(keys[i] - keys[i - 1]) > Key(last - first) - Key(last - first) / 4) return i;
    }
    size_t runStart = end - 1;
    while (runStart > start && keys[runStart - 1] == last) runStart--;
    while (end < sampleSize && keys[end] == last) end++;
    // A frequent key gets a bin of its own.
    return runStart > start && end - runStart >= size ? runStart : end;
  }

  // Unsampled values may lie between two bins. The sparser bin takes them, unless both look like separate clusters.
  void assignGaps() {
    constexpr uint32_t kMinClusterSize = 4;
    for (size_t left = 0, right = 1; right < binCount; left++, right++) {
      const uint64_t leftRange = highs[left] - lows[left], rightRange = highs[right] - lows[right];
      const uint32_t leftSize = countKeys(left, right), rightSize = countKeys(right, right + 1);
      const bool areClusters =
          minOf(leftSize, rightSize) >= kMinClusterSize && lows[right] - highs[left] > maxOf(leftRange, rightRange);
      if (areClusters) continue;
      const bool isLeftSparser = minOf(leftSize, rightSize) < kMinClusterSize
                                     ? leftSize < rightSize
                                     : leftRange / leftSize > rightRange / rightSize;
      if (isLeftSparser)
        highs[left] = lows[right] - 1;
      else
        lows[right] = highs[left] + 1;
    }
  }

  // All nodes over the same number of bins are computed together, a vector at a time.
  void computeCosts() {
    for (size_t size = 1; size <= binCount; size++) {
      const UnalignedPtr<uint32_t> row = getCostRow(size);
      const size_t nodeCount = binCount - size + 1;
      for (size_t first = 0; first < nodeCount; first += kLanes<uint32_t>) {
        auto childrenCosts = splat<uint32_t>(UINT32_MAX / 2);
        for (size_t leftSize = 1; leftSize < size; leftSize++) {
          childrenCosts = minOf(childrenCosts,
                                getCostRow(leftSize).load(first) + getCostRow(size - leftSize).load(first + leftSize));
        }
        row.store(first, childrenCosts);
      }
      for (size_t first = 0; first < nodeCount; first++) {
        row.set(first, minOf(getLeafCost(first, first + size), getNodeCost(first, first + size) + row[first]));
      }
    }
  }

  UnalignedPtr<uint32_t> getCostRow(size_t size) const { return {memory + sizeof(uint32_t) * getCostRowOffset(size)}; }

  uint32_t countKeys(size_t first, size_t end) const { return starts[end] - starts[first]; }
  uint32_t getCost(size_t first, size_t end) const { return getCostRow(end - first)[first]; }
  uint32_t getLeafCost(size_t first, size_t end) const {
    return kCostPerBit * getLeafWidth(first, end) * countKeys(first, end);
  }
  uint32_t getNodeCost(size_t first, size_t end) const { return splitCost + bitmapCost * countKeys(first, end); }

  const size_t sampleSize;
  const uint32_t bitmapCost;
  uint32_t splitCost;
  uint32_t starts[kMaxTreeBins + 1];
  // Holds the sample, and later the costs. They share it because a thread of musl has a stack of only 128 KB.
  alignas(64) mutable uint8_t memory[kTreePlanBytes];
};

// The size in bytes of all values, which lie in [min, min + range], plus the penalties.
template <typename UInt>
double estimatePartitionTree(UnalignedPtr<UInt> values, size_t count, UInt min, UInt range, const TreeSearch& search) {
  return TreePlan(values, count, min, range, search).estimateBytes(count);
}

}  // namespace
