// Many kernel calls in one native call. A list is loops over batches of rows, so that what one kernel writes is still in
// the cache when the next reads it. native/binding/commands.h runs it.
//
// A list is a sequence of doubles. A loop is 0, the index of the word after its body, its start and end rows, and the
// rows in a batch. A command is its opcode plus 32 times the index of its error source, and then the arguments of its
// operation, where a buffer is two words: its index plus 256 times its stride, and a byte offset.

import { operations } from './load.ts';
import type { BufferArgs, TypedArray } from './memory-kernels.ts';
import { scratch } from './scratch.ts';
import type { ByteWidth, Span } from './span.ts';

/** The arguments are those of the operation in native/binding/, after the byte width. */
export const Command = {
  writeSequence: 1,
  unpackShort: 2,
  unpackBlocks: 3,
  applyReferences: 4,
  applyPatches: 5,
  decodeDelta: 6,
  multiplyValues: 7,
  expandRuns: 8,
  takeValues: 9,
  decodePartitionTree: 10,
  decodeAlp: 11,
  decodeAlpRd: 12,
  decodeFloatMultiples: 13,
  copyBytes: 14,
  storeCrc32c: 15,
  takeTuples: 16,
} as const;
export type Command = (typeof Command)[keyof typeof Command];

/** As an integer argument: the number of rows in the current batch. */
export const BATCH_LENGTH = -3;
const BATCH_START = -1;
const BATCH_END = -2;

export const MAX_COMMAND_THREADS = 16;

/** Where the rows of the current batch are. With a `stride` of 0, every batch uses the same memory. */
export interface BatchBuffer {
  readonly array: TypedArray;
  /** Of the first row of the loop. */
  readonly byteOffset: number;
  readonly stride: ByteWidth | 0;
}

/** Explains why its command found the input corrupt. */
export interface ErrorSource {
  createError(): Error;
}

interface CommandKernels {
  /** Returns -1, or the index of an error source. */
  runCommands(
    threadCount: number,
    wordCount: number,
    ...rest: [
      ...words: BufferArgs,
      workspaceBytesPerThread: number,
      ...workspace: BufferArgs,
      bufferCount: number,
      ...buffers: TypedArray[],
    ]
  ): number;
}

const commandKernels = operations as CommandKernels;

const MAX_COMMAND_WORDS = 24;
/** Past these, a list takes no further child arrays. Those that it has begun still fit the addon's 191 buffers. */
const FULL_BUFFER_COUNT = 48;
const FULL_SCRATCH_BYTES = 6 << 20;

/** Scratch memory that commands use must not be released before the list has run. */
export class CommandList {
  /** The rows of the innermost open loop. */
  start = 0;
  end = 0;
  /** An output that exceeds the cache, so that non-temporal stores to it are faster. */
  streamedOutput: TypedArray | undefined = undefined;
  private words = new Float64Array(512);
  private length = 0;
  private buffers: TypedArray[] = [];
  private errorSources: ErrorSource[] = [];
  private workspaceBytes = 0;
  private scratchBytes = 0;

  get isFull(): boolean {
    return this.scratchBytes > FULL_SCRATCH_BYTES || this.buffers.length > FULL_BUFFER_COUNT;
  }

  allocate(byteWidth: ByteWidth, length: number): Span {
    // The constant stands for the words of a command, so that many tiny arrays fill a list too.
    this.scratchBytes += byteWidth * length + 1024;
    return scratch.allocate(byteWidth, length);
  }

  /**
   * Returns the argument for `endLoop`. Batches start at multiples of `batchRows`, a power of two. A loop inside another
   * runs once, in its first batch. Loops at the top may run in any order, or at the same time.
   */
  beginLoop(start: number, end: number, batchRows: number): number {
    const { words, length } = this.reserve();
    words[length] = 0;
    words[length + 2] = this.start = start;
    words[length + 3] = this.end = end;
    words[length + 4] = batchRows;
    this.length = length + 5;
    return length;
  }

  /** `outerStart` and `outerEnd` are the values of `start` and `end` before `beginLoop`. */
  endLoop(loopIndex: number, outerStart: number, outerEnd: number): void {
    this.words[loopIndex + 1] = this.length;
    this.start = outerStart;
    this.end = outerEnd;
  }

  /** A command that can find its input corrupt needs an `errorSource`. One on plain bytes takes their count as `byteWidth`. */
  addCommand(command: Command, byteWidth: number, errorSource?: ErrorSource): this {
    const { words, length } = this.reserve();
    words[length] = errorSource ? command + 32 * (this.errorSources.push(errorSource) - 1) : command;
    words[length + 1] = byteWidth;
    this.length = length + 2;
    return this;
  }

  addInteger(value: number): this {
    this.words[this.length++] = value;
    return this;
  }

  /** The start and the end of the current batch. */
  addRange(): this {
    return this.addIntegers(BATCH_START, BATCH_END);
  }

  addIntegers(first: number, second: number): this {
    const { words, length } = this;
    words[length] = first;
    words[length + 1] = second;
    this.length = length + 2;
    return this;
  }

  /** Memory that is the same in every batch. */
  addSpan({ array, byteOffset }: Span): this {
    return this.addIntegers(this.getBufferIndex(array), byteOffset);
  }

  addBatch({ array, byteOffset, stride }: BatchBuffer): this {
    return this.addIntegers(this.getBufferIndex(array) + 256 * stride, byteOffset);
  }

  /** Memory of the thread that runs the command, which holds nothing afterwards. */
  addWorkspace(byteLength: number): this {
    this.workspaceBytes = Math.max(this.workspaceBytes, byteLength);
    return this.addIntegers(0, 0);
  }

  /** Empties the list. Allocates scratch memory. */
  run(threadCount: number): void {
    const { words, length, buffers, errorSources, workspaceBytes } = this;
    const workspace = scratch.allocate(1, threadCount * workspaceBytes);
    this.clear();
    // biome-ignore format: an array and its offset belong together
    const errorIndex = commandKernels.runCommands(threadCount, length, words, 0,
      workspaceBytes, workspace.array, workspace.byteOffset, buffers.length, ...buffers);
    if (errorIndex >= 0) throw errorSources[errorIndex].createError();
  }

  clear(): void {
    if (this.length === 0 && this.scratchBytes === 0) return;
    this.length = this.workspaceBytes = this.scratchBytes = 0;
    this.buffers = [];
    this.errorSources = [];
  }

  /** Index 0 is the workspace. */
  private getBufferIndex(array: TypedArray): number {
    const { buffers } = this;
    for (let i = 0; i < buffers.length; i++) if (buffers[i] === array) return i + 1;
    return buffers.push(array);
  }

  private reserve(): this {
    if (this.length + MAX_COMMAND_WORDS > this.words.length) {
      const words = new Float64Array(2 * this.words.length);
      words.set(this.words);
      this.words = words;
    }
    return this;
  }
}

/** Emitting a list may run another, to fill a cache or to read an array that has no commands. */
const idleLists: CommandList[] = [];

export const acquireCommandList = (): CommandList => idleLists.pop() ?? new CommandList();

export function releaseCommandList(list: CommandList): void {
  list.clear();
  list.streamedOutput = undefined;
  idleLists.push(list);
}
