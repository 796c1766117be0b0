// Comparisons and sums on one page of a partition tree, without merging its values.
#pragma once

#include "kernels/compute/match.h"
#include "kernels/compute/sums.h"
#include "kernels/partition_tree/page.h"

namespace {

// A subtree whose values all lie inside the range, or all outside, is not read. In a tree that the encoder wrote, that
// leaves about one path from the root for each limit of the range.
template <typename UInt>
class TreeMatcher {
 public:
  TreeMatcher(TreePage<UInt>& page, IntegerRange<UInt> range) : page(page), range(range) {}

  // Sets a bit for each of the node's next `count` values that lies outside the range. `out` has kBatchWords.
  bool matchNode(size_t index, size_t count, uint64_t* out, UnalignedPtr<uint8_t> workspace) {
    auto& node = page.nodes[index];
    const UInt min = UInt(node.base - range.low);
    if (count == 0 || isDecided(node)) {
      memset(out, min > range.span ? 0xFF : 0, 8 * (count / 64 + 2));
      return true;
    }
    const size_t first = node.nextIndex;
    if (first + count > node.count) return false;
    node.nextIndex += uint32_t(count);
    if (node.width == kInnerNodeMarker) return matchChildren(index, first, count, out, workspace);
    const UnalignedPtr<TreeLane<UInt>> values{workspace.bytes};
    page.unpackRows(node, first, count, TreeLane<UInt>(min), {(values + count + kTreePaddingRows).bytes}, values);
    const auto isOutside = [=, span = range.span](size_t i, auto lanes) {
      return findOutOfRange(values.template load<lanes>(i) & UInt(-1), TreeLane<UInt>(0), TreeLane<UInt>(span));
    };
    for (size_t row = 0; row < count; row += 64) out[row / 64] = matchBits<TreeLane<UInt>>(row, 64, isOutside);
    return true;
  }

  // A word beyond the last may be read.
  static constexpr size_t kBatchWords = kTreeBatchRows / 64 + 2;

 private:
  bool isDecided(const typename TreePage<UInt>::Node& node) const {
    const UInt min = UInt(node.base - range.low);
    return node.range <= UInt(~min) && (min > range.span || min + node.range <= range.span);
  }

  // `out` first holds the node's bitmap.
  bool matchChildren(size_t index, size_t first, size_t count, uint64_t* out, UnalignedPtr<uint8_t> workspace) {
    uint64_t left[kBatchWords], right[kBatchWords];
    const size_t rightIndex = page.nodes[index].rightChild;
    const size_t rightCount = page.loadWords(page.nodes[index], first, count, workspace, out);
    if (!matchNode(index + 1, count - rightCount, left, workspace) ||
        !matchNode(rightIndex, rightCount, right, workspace))
      return false;
    const size_t wordCount = ceilDiv(count, 64);
    if (isDecided(page.nodes[index + 1]))
      mergeBits<true, false>(left, right, wordCount, out);
    else if (isDecided(page.nodes[rightIndex]))
      mergeBits<false, true>(left, right, wordCount, out);
    else
      mergeBits<false, false>(left, right, wordCount, out);
    return true;
  }

  template <bool isLeftConstant, bool isRightConstant>
  static void mergeBits(const uint64_t* left, const uint64_t* right, size_t wordCount, uint64_t* out) {
    const BitDepositor depositor;
    const auto depositChild = [&](const uint64_t* words, size_t bit, uint64_t selector) {
      return depositor.deposit(words[bit / 64] >> bit % 64 | words[bit / 64 + 1] << 1 << (63 - bit % 64), selector);
    };
    const uint64_t leftConstant = isLeftConstant ? left[0] : 0, rightConstant = isRightConstant ? right[0] : 0;
    for (size_t word = 0, rightBit = 0; word < wordCount; word++) {
      const uint64_t goesRight = out[word];
      out[word] = (isLeftConstant ? leftConstant & ~goesRight : depositChild(left, 64 * word - rightBit, ~goesRight)) |
                  (isRightConstant ? rightConstant & goesRight : depositChild(right, rightBit, goesRight));
      rightBit += std::popcount(goesRight);
    }
  }

  TreePage<UInt>& page;
  const IntegerRange<UInt> range;
};

// Writes a bit for each of rows [start, end) of a page of `count` rows. Returns false if the page is corrupt.
template <typename UInt>
bool matchPartitionTree(UnalignedPtr<uint8_t> page, size_t byteLength, size_t count, size_t start, size_t end,
                        IntegerRange<UInt> range, uint64_t flip, UnalignedPtr<uint8_t> workspace,
                        UnalignedPtr<uint8_t> out) {
  TreePage<UInt> tree(page, byteLength);
  if (!tree.parse(count, start)) return false;
  TreeMatcher<UInt> matcher(tree, range);
  for (size_t first = 0; first < end - start; first += kTreeBatchRows) {
    const size_t rows = minOf(kTreeBatchRows, end - start - first);
    uint64_t words[matcher.kBatchWords];
    if (!matcher.matchNode(0, rows, words, workspace)) return false;
    for (size_t word = 0; word < ceilDiv(rows, 64); word++) words[word] ^= flip;
    copyBits({reinterpret_cast<uint8_t*>(words)}, 0, rows, out + first / 8);
  }
  return true;
}

// The sum of the leaf's values [first, end), each flipped by `bias`, less that bias.
template <typename UInt>
Int128 sumLeaf(const TreePage<UInt>& tree, const typename TreePage<UInt>::Node& leaf, size_t first, size_t end,
               UInt bias, UnalignedPtr<uint8_t> workspace) {
  const UInt base = leaf.base ^ bias;
  const auto sumBatches = [&]<typename Lane>(Lane addend) {
    const UnalignedPtr<Lane> values{workspace.bytes};
    Int128 sum = 0;
    for (size_t row = first; row < end; row += kTreeBatchRows) {
      const size_t count = minOf(kTreeBatchRows, end - row);
      tree.unpackRows(leaf, row, count, addend, {(values + count + kTreePaddingRows).bytes}, values);
      if constexpr (sizeof(UInt) == 1) {
        forEachVector<Lane>(count,
                            [=](size_t i, auto lanes) { values.store(i, values.template load<lanes>(i) & 0xFF); });
      }
      sum += sumIntegers<Lane>(values, count, 0);
    }
    return sum;
  };
  const Int128 biases = Int128(bias) * (end - first);
  // Unless they wrap, the offsets can be summed without the base, in narrow lanes.
  if (leaf.width > 16 || leaf.range > UInt(~base)) return sumBatches(TreeLane<UInt>(base)) - biases;
  return (leaf.width > 0 ? sumBatches(uint16_t{0}) : 0) + Int128(base) * (end - first) - biases;
}

// Adds rows [start, end) of a page of `count` rows, a leaf at a time. Returns false if the page is corrupt.
template <typename UInt>
bool sumPartitionTree(UnalignedPtr<uint8_t> page, size_t byteLength, size_t count, size_t start, size_t end, UInt bias,
                      UnalignedPtr<uint8_t> workspace, Int128& total) {
  TreePage<UInt> tree(page, byteLength);
  if (!tree.parse(count, start)) return false;
  uint32_t firstIndices[kMaxTreeNodes];
  for (size_t i = 0; i < tree.nodeCount; i++) firstIndices[i] = tree.nodes[i].nextIndex;
  const bool isWhole = end - start == count;
  if (!isWhole && !tree.skipRows(0, end - start)) return false;
  for (size_t i = 0; i < tree.nodeCount; i++) {
    const auto& node = tree.nodes[i];
    if (node.width == kInnerNodeMarker) continue;
    total += sumLeaf(tree, node, firstIndices[i], isWhole ? node.count : node.nextIndex, bias, workspace);
  }
  return true;
}

}  // namespace
