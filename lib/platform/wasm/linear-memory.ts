const PAGE_BYTES = 1 << 16;

/** Thrown through an operation by a memory that must not grow. */
export const MEMORY_FULL = Symbol('memory full');

/** The memory of one instance. Growing detaches every view of it. */
export class LinearMemory {
  readonly memory: WebAssembly.Memory;
  bytes: Uint8Array<ArrayBuffer>;
  buffer: ArrayBuffer;
  view: DataView;
  private readonly canGrow: boolean;

  constructor(byteLength: number, canGrow: boolean) {
    const initial = byteLength / PAGE_BYTES;
    this.memory = new WebAssembly.Memory(canGrow ? { initial } : { initial, maximum: initial });
    this.buffer = this.memory.buffer;
    this.bytes = new Uint8Array(this.buffer);
    this.view = new DataView(this.buffer);
    this.canGrow = canGrow;
  }

  /** Makes the memory at least this long. */
  reserve(byteLength: number): void {
    if (byteLength > this.bytes.length) this.grow(byteLength);
  }

  private grow(byteLength: number): void {
    if (!this.canGrow) throw MEMORY_FULL;
    try {
      this.memory.grow(Math.min(Math.ceil((byteLength - this.bytes.length) / PAGE_BYTES), 2 ** 31));
    } catch (cause) {
      throw new RangeError(
        `The input is too large for WebAssembly: one operation needs ${byteLength} bytes of its memory, which cannot ` +
          `grow past ${2 ** 32} bytes, or less if the runtime has a limit. Use smaller values or smaller row groups.`,
        { cause },
      );
    }
    this.buffer = this.memory.buffer;
    this.bytes = new Uint8Array(this.buffer);
    this.view = new DataView(this.buffer);
  }
}
