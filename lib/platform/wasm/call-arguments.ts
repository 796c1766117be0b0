// The arguments of the current call, as `callArguments` in native/binding/wasm_host.h lays them out.
import type { LinearMemory } from './linear-memory.ts';

const MAX_ARGUMENTS = 256;
const ARGUMENT_BYTES = 16;
const EXTERNAL_ARRAY = 0;
const NUMBER = -1;
const OTHER_TYPE = -2;

export class CallArguments {
  /** These three describe each typed array, by its index. Reading a property of an array of any class is slow. */
  readonly buffers: (ArrayBufferLike | undefined)[] = new Array(MAX_ARGUMENTS).fill(undefined);
  readonly starts = new Float64Array(MAX_ARGUMENTS);
  readonly ends = new Float64Array(MAX_ARGUMENTS);
  private count = 0;
  private readonly memory: LinearMemory;
  private readonly address: number;

  constructor(memory: LinearMemory, address: number) {
    this.memory = memory;
    this.address = address;
  }

  write(args: readonly unknown[]): void {
    const { view } = this.memory;
    this.count = Math.min(args.length, MAX_ARGUMENTS);
    view.setInt32(this.address + MAX_ARGUMENTS * ARGUMENT_BYTES, this.count, true);
    for (let i = 0, address = this.address; i < this.count; i++, address += ARGUMENT_BYTES) {
      const value = args[i];
      if (typeof value === 'number') {
        view.setFloat64(address, value, true);
        view.setInt32(address + 8, NUMBER, true);
      } else if (value instanceof Uint8Array) {
        // Most are of this class, and a branch of their own keeps these property reads monomorphic.
        this.writeArray(i, address, value.buffer, value.byteOffset, value.byteLength);
      } else if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
        this.writeArray(i, address, value.buffer, value.byteOffset, value.byteLength);
      } else view.setInt32(address + 8, OTHER_TYPE, true);
    }
  }

  /** Releases the arrays. */
  clear(): void {
    for (let i = 0; i < this.count; i++) this.buffers[i] = undefined;
  }

  viewBytes(index: number, byteOffset: number, byteLength: number): Uint8Array {
    return new Uint8Array(this.buffers[index] as ArrayBufferLike, this.starts[index] + byteOffset, byteLength);
  }

  private writeArray(index: number, address: number, buffer: ArrayBufferLike, start: number, byteLength: number): void {
    const { view, buffer: ownBuffer } = this.memory;
    this.buffers[index] = buffer;
    this.starts[index] = start;
    this.ends[index] = start + byteLength;
    view.setFloat64(address, byteLength, true);
    view.setInt32(address + 8, buffer === ownBuffer ? start : EXTERNAL_ARRAY, true);
  }
}
