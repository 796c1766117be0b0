// The nodes of one page of a partition tree, and access to their bits. Every reader takes a batch of rows at a time,
// and advances each node's `nextIndex` by the rows that reach it.
#pragma once

#include "kernels/partition_tree/leaves.h"

namespace {

constexpr size_t kTreeBatchRows = 8192;
// Every buffer of a batch is followed by this many elements, which merging and unpacking may access.
constexpr size_t kTreePaddingRows = 128;
// A buffer for each level, each change of lane width, the root, and a leaf at the end of the page.
constexpr size_t kTreeDecoderWorkspaceBytes = (kMaxTreeDepth + 4) * (kTreeBatchRows + 2 * kTreePaddingRows) * 8;

template <typename UInt>
class TreePage {
 public:
  // The left child follows its parent.
  struct Node {
    UInt base;
    // No value is further above `base`, wrapping. It saturates.
    uint64_t range;
    uint32_t dataOffset, count, nextIndex;
    uint16_t rightChild;
    uint8_t width;
  };

  TreePage(UnalignedPtr<uint8_t> page, size_t byteLength) : page(page), byteLength(byteLength) {}

  // Finds the nodes of a page of `count` rows, and in each the index of row `start`. Returns false if it is corrupt.
  bool parse(size_t count, size_t start) {
    return parseNode(count, 0) && byteOffset == byteLength && skipRows(0, start);
  }

  // Advances the node and those below it past `count` rows.
  bool skipRows(size_t index, size_t count) {
    Node& node = nodes[index];
    const size_t first = node.nextIndex;
    if (count == 0) return true;
    if (first + count > node.count) return false;
    node.nextIndex += uint32_t(count);
    if (node.width != kInnerNodeMarker) return true;
    const UnalignedPtr<uint8_t> bits = page + (node.dataOffset + first / 8);
    const size_t rightCount = minOf(count, countSetBits(bits, first % 8 + count) - countSetBits(bits, first % 8));
    return skipRows(index + 1, count - rightCount) && skipRows(node.rightChild, rightCount);
  }

  // Writes `count` offsets of a leaf plus `base`, and up to a vector of other values.
  template <typename Lane>
  LANEPACK_INLINE void unpackRows(const Node& leaf, size_t first, size_t count, Lane base,
                                  UnalignedPtr<uint8_t> workspace, UnalignedPtr<Lane> out) const {
    const size_t firstBit = first * leaf.width;
    const auto packed =
        getPaddedBytes(leaf.dataOffset + firstBit / 8, ceilDiv(firstBit % 8 + count * leaf.width, 8), workspace);
    unpackLeaf(packed, firstBit % 8, leaf.width, count, base, out);
  }

  // Copies `count` bits of an inner node, at least one, which then cannot change. Returns how many are set.
  LANEPACK_INLINE size_t loadWords(const Node& node, size_t first, size_t count, UnalignedPtr<uint8_t> workspace,
                                   uint64_t* words) const {
    const unsigned firstBit = first % 8;
    const UnalignedPtr<uint64_t> source{
        getPaddedBytes(node.dataOffset + first / 8, ceilDiv(firstBit + count, 8), workspace).bytes};
    const size_t wordCount = ceilDiv(count, 64);
    const UnalignedPtr<uint64_t> out{reinterpret_cast<uint8_t*>(words)};
    forEachVector<uint64_t>(wordCount, [=](size_t i, auto lanes) {
      out.store(i, source.load<lanes>(i) >> firstBit | source.load<lanes>(i + 1) << 1 << (63 - firstBit));
    });
    words[wordCount - 1] &= makeLowMask<uint64_t>(count - 64 * (wordCount - 1));
    return countSetBits({out.bytes}, 64 * wordCount);
  }

  // In preorder.
  Node nodes[kMaxTreeNodes];
  size_t nodeCount = 0;

 private:
  bool parseNode(size_t count, unsigned depth) {
    if (nodeCount == kMaxTreeNodes || depth > kMaxTreeDepth || byteOffset >= byteLength) return false;
    const size_t index = nodeCount++, header = byteOffset + 1;
    Node& node = nodes[index];
    node.width = page[byteOffset];
    const bool isInner = node.width == kInnerNodeMarker;
    node.count = uint32_t(count);
    node.nextIndex = 0;
    node.dataOffset = uint32_t(header + (isInner ? 2 : sizeof(UInt)));
    byteOffset = node.dataOffset + ceilDiv(count * (isInner ? 1 : node.width), 8);
    if (byteOffset > byteLength) return false;
    if (!isInner) {
      node.base = UnalignedPtr<UInt>{(page + header).bytes}[0];
      node.range = makeLowMask<uint64_t>(node.width);
      return node.width <= kBits<UInt>;
    }
    const size_t rightCount = UnalignedPtr<uint16_t>{(page + header).bytes}[0];
    if (rightCount == 0 || rightCount >= count || !parseNode(count - rightCount, depth + 1)) return false;
    node.rightChild = uint16_t(nodeCount);
    if (!parseNode(rightCount, depth + 1)) return false;
    const Node &left = nodes[index + 1], &right = nodes[node.rightChild];
    const uint64_t rightOffset = UInt(right.base - left.base);
    node.base = left.base;
    node.range = maxOf(left.range, rightOffset + minOf(right.range, ~rightOffset));
    return true;
  }

  // Near the end of the page, the bytes are copied so that they can be read in whole vectors.
  LANEPACK_INLINE UnalignedPtr<uint8_t> getPaddedBytes(size_t offset, size_t size,
                                                       UnalignedPtr<uint8_t> workspace) const {
    if (offset + size + kLeafPaddingBytes <= byteLength) return page + offset;
    memmove(workspace.bytes, (page + offset).bytes, size);
    return workspace;
  }

  const UnalignedPtr<uint8_t> page;
  const size_t byteLength;
  size_t byteOffset = 0;
};

}  // namespace
