import { acquireCommandList, Command, releaseCommandList } from '../addon/command-list.ts';
import { Span } from '../addon/span.ts';
import { BLOCK_ROWS } from '../arrays/physical-array.ts';
import type { RowGroupSlice } from '../column/slices.ts';
import { FRAMING_BYTES, type Frame } from '../serde/frame.ts';
import type { ColumnChunk } from '../serde/row-group.ts';
import { BATCH_BYTES } from './batch-layout.ts';
import { getThreadCount } from './threads.ts';

/** A truncated frame is left to `Frame.open`, which reports it. */
const isComplete = ({ bytes, byteOffset, byteLength }: Frame): boolean =>
  byteLength >= FRAMING_BYTES && byteOffset + byteLength <= bytes.length;

function computeChecksums(chunks: readonly ColumnChunk[], threadCount: number): Int32Array {
  const checksums = new Int32Array(chunks.length);
  const list = acquireCommandList();
  try {
    for (const [i, { frame }] of chunks.entries()) {
      const checkedBytes = new Span(frame.bytes, frame.byteOffset, 1, frame.byteLength - 4);
      const loopIndex = list.beginLoop(0, 1, BLOCK_ROWS);
      list.addCommand(Command.storeCrc32c, checkedBytes.length).addSpan(checkedBytes);
      list.addSpan(new Span(checksums, 4 * i, 4, 1)).endLoop(loopIndex, 0, 0);
      if (list.isFull || i === chunks.length - 1) list.run(threadCount);
    }
  } finally {
    releaseCommandList(list);
  }
  return checksums;
}

/**
 * Verifies about a batch of column chunks from `slices[start]` on several threads, and returns the index of the next
 * slice. With one thread, each is left to be verified when it is read. May allocate scratch memory.
 */
export function verifyChunks(slices: readonly RowGroupSlice[], start: number): number {
  const chunks: ColumnChunk[] = [];
  let [end, byteLength] = [start, 0];
  for (; end < slices.length && byteLength < BATCH_BYTES; end++) {
    const { chunk } = slices[end].view;
    if (!chunk?.isUnverified || !isComplete(chunk.frame) || chunk === chunks.at(-1)) continue;
    chunks.push(chunk);
    byteLength += chunk.frame.byteLength;
  }
  const threadCount = getThreadCount(byteLength);
  if (threadCount === 1) return end;
  const checksums = computeChecksums(chunks, threadCount);
  for (const [i, chunk] of chunks.entries()) chunk.parseWithChecksum(checksums[i]);
  return end;
}
