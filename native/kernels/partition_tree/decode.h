// Decodes rows of one page of a partition tree, a cache-sized batch at a time.
#pragma once

#include "kernels/partition_tree/merge.h"
#include "kernels/partition_tree/page.h"

namespace {

template <typename UInt>
class TreeDecoder {
 public:
  explicit TreeDecoder(TreePage<UInt>& page) : page(page) {}

  bool decodeRows(size_t start, size_t end, UnalignedPtr<uint8_t> workspace, UnalignedPtr<UInt> out) {
    using Lane = TreeLane<UInt>;
    for (size_t row = start; row < end; row += kTreeBatchRows) {
      const size_t rows = minOf(kTreeBatchRows, end - row);
      const UnalignedPtr<UInt> batch = out + (row - start);
      if (sizeof(Lane) == sizeof(UInt) && row + rows + kTreePaddingRows <= end) {
        if (!decodeNode<Lane>(0, rows, nodes[0].base, {batch.bytes}, workspace)) return false;
      } else {
        const bool isValid = nodes[0].range <= UINT16_MAX
                                 ? decodeAndConvert<uint16_t>(0, rows, nodes[0].base, batch, workspace)
                                 : decodeAndConvert<Lane>(0, rows, nodes[0].base, batch, workspace);
        if (!isValid) return false;
      }
    }
    return true;
  }

 private:
  using Node = typename TreePage<UInt>::Node;

  // Decodes in `Narrow` lanes, which hold the node's range, and writes exactly `count` values.
  template <typename Narrow, typename Lane>
  bool decodeAndConvert(size_t index, size_t count, Lane base, UnalignedPtr<Lane> out,
                        UnalignedPtr<uint8_t> workspace) {
    const UnalignedPtr<Narrow> offsets{workspace.bytes};
    if (!decodeNode<Narrow>(index, count, 0, offsets, {(offsets + count + kTreePaddingRows).bytes})) return false;
    convertAndAdd(offsets, count, base, out);
    return true;
  }

  // Writes the node's next `count` values, with `base` in place of its own.
  template <typename Lane>
  bool decodeNode(size_t index, size_t count, Lane base, UnalignedPtr<Lane> out, UnalignedPtr<uint8_t> workspace) {
    Node& node = nodes[index];
    const size_t first = node.nextIndex;
    if (count == 0) return true;
    if (first + count > node.count) return false;
    if (node.width != kInnerNodeMarker) {
      node.nextIndex += uint32_t(count);
      page.unpackRows(node, first, count, base, workspace, out);
      return true;
    }
    if constexpr (sizeof(Lane) > 2) {
      if (node.range <= UINT16_MAX) return decodeAndConvert<uint16_t>(index, count, base, out, workspace);
    }
    if constexpr (sizeof(Lane) > 4) {
      if (node.range <= UINT32_MAX) return decodeAndConvert<uint32_t>(index, count, base, out, workspace);
    }
    node.nextIndex += uint32_t(count);
    uint64_t words[kTreeBatchRows / 64];
    const size_t rightCount = page.loadWords(node, first, count, workspace, words), leftCount = count - rightCount;
    const UnalignedPtr<Lane> left{workspace.bytes}, right = left + leftCount + kTreePaddingRows;
    const UnalignedPtr<uint8_t> rest{(right + rightCount + kTreePaddingRows).bytes};
    const Lane rightBase = Lane(base + UInt(nodes[node.rightChild].base - node.base));
    if (!decodeNode(index + 1, leftCount, base, left, rest) ||
        !decodeNode(node.rightChild, rightCount, rightBase, right, rest))
      return false;
    mergeChildren(words, ceilDiv(count, 64), minOf(leftCount, rightCount) < count / 128, left, right, out);
    return true;
  }

  TreePage<UInt>& page;
  Node* const nodes = page.nodes;
};

// Writes rows [start, end) of a page of `count` rows. Returns false if the page is corrupt.
template <typename UInt>
bool decodePartitionTree(UnalignedPtr<uint8_t> page, size_t byteLength, size_t count, size_t start, size_t end,
                         UnalignedPtr<uint8_t> workspace, UnalignedPtr<UInt> out) {
  TreePage<UInt> tree(page, byteLength);
  return tree.parse(count, start) && TreeDecoder<UInt>(tree).decodeRows(start, end, workspace, out);
}

}  // namespace
