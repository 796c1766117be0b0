// Physical arrays that are decoded by a command list, and the ways in which a parent reads a child in one.

import {
  acquireCommandList,
  type BatchBuffer,
  Command,
  type CommandList,
  releaseCommandList,
} from '../addon/command-list.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { type ByteWidth, type Span, ZERO } from '../addon/span.ts';
import { PhysicalArray, PrimitiveArray } from './physical-array.ts';

/** The intermediate values of a batch fit the L2 cache many times, and its commands take a few percent of its time. */
const COMMAND_BATCH_ROWS = 8192;

/** An array whose `emitRead` adds commands. */
export abstract class CommandArray extends PhysicalArray {
  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const mark = scratch.mark();
    const list = acquireCommandList();
    try {
      this.emitRead(list, start, end, out, byteOffset);
      list.run(1);
    } finally {
      releaseCommandList(list);
      scratch.release(mark);
    }
  }

  abstract override emitRead(list: CommandList, start: number, end: number, out: TypedArray, byteOffset: number): void;
}

/** An array that can decode any batch of rows on its own, and so inside its parent's loop. */
export abstract class BatchedArray extends CommandArray {
  /** Adds the commands that write the current batch to `out`. */
  abstract emitBatch(list: CommandList, out: BatchBuffer): void;

  emitRead(list: CommandList, start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { start: outerStart, end: outerEnd } = list;
    const loopIndex = list.beginLoop(start, end, COMMAND_BATCH_ROWS);
    this.emitBatch(list, { array: out, byteOffset, stride: this.byteWidth });
    list.endLoop(loopIndex, outerStart, outerEnd);
  }
}

/** As `decodeValues`, but the values may be there only once the list runs. */
export function emitValues(list: CommandList, array: PhysicalArray, start: number, end: number): Span {
  if (array instanceof PrimitiveArray) return array.values.slice(start, end);
  const { isFull } = list;
  const values = list.allocate(array.byteWidth, end - start);
  if (isFull) array.read(start, end, values.array, values.byteOffset);
  else array.emitRead(list, start, end, values.array, values.byteOffset);
  return values;
}

/** `values` holds every row of the current loop. */
export const toBatchBuffer = ({ array, byteOffset, byteWidth }: Span): BatchBuffer => ({
  array,
  byteOffset,
  stride: byteWidth,
});

export function allocateBatchBuffer(list: CommandList, byteWidth: ByteWidth): BatchBuffer {
  const { array, byteOffset } = list.allocate(byteWidth, Math.min(COMMAND_BATCH_ROWS, list.end - list.start));
  return { array, byteOffset, stride: 0 };
}

/** The current batch of `child`, for reading only. */
export function emitChild(list: CommandList, child: PhysicalArray): BatchBuffer {
  if (!(child instanceof BatchedArray) || list.isFull)
    return toBatchBuffer(emitValues(list, child, list.start, list.end));
  const batch = allocateBatchBuffer(list, child.byteWidth);
  child.emitBatch(list, batch);
  return batch;
}

/** Writes the current batch of `child` to `out`. */
export function emitChildInto(list: CommandList, child: PhysicalArray, out: BatchBuffer): void {
  if (child instanceof BatchedArray && !list.isFull) child.emitBatch(list, out);
  else emitCopy(list, child.byteWidth, emitChild(list, child), out);
}

export function emitCopy(list: CommandList, byteWidth: ByteWidth, values: BatchBuffer, out: BatchBuffer): void {
  list.addCommand(Command.applyReferences, byteWidth).addRange().addIntegers(0, 0).addSpan(ZERO);
  list.addBatch(values).addBatch(out);
}
