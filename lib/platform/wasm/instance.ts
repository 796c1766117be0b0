// One instance of the module, and the imports that native/binding/wasm_host.h declares. An address arrives as a signed
// 32-bit integer.
import { CallArguments } from './call-arguments.ts';
import { type LinearMemory, MEMORY_FULL } from './linear-memory.ts';
import { Staging } from './staging.ts';
import { readAscii, readUtf16 } from './strings.ts';

export class KernelInstance {
  /** The number of commands that the current call has begun. */
  commandCount = 0;
  /** The memory from here is free: first for `residentBytes` that JavaScript uses, and then for copies. */
  readonly heapAddress: number;
  readonly functions: Record<string, () => void>;
  private readonly memory: LinearMemory;
  private readonly staging: Staging;
  private readonly stackPointer: WebAssembly.Global;
  private readonly stackAddress: number;
  private readonly args: CallArguments;
  private skippedCommandCount = 0;
  private result: unknown = undefined;

  constructor(module: WebAssembly.Module, memory: LinearMemory, residentBytes: number) {
    this.memory = memory;
    const { exports } = new WebAssembly.Instance(module, {
      env: { memory: memory.memory },
      host: this.createImports(),
    });
    const {
      __heap_base: heapBase,
      __stack_pointer: stackPointer,
      __wasm_call_ctors: initialize,
      getArgumentsAddress,
      ...functions
    } = exports;
    (initialize as () => void)();
    this.args = new CallArguments(memory, (getArgumentsAddress as () => number)());
    this.functions = functions as Record<string, () => void>;
    this.stackPointer = stackPointer as WebAssembly.Global;
    this.stackAddress = this.stackPointer.value;
    this.heapAddress = ((heapBase as WebAssembly.Global).value + 4095) & ~4095;
    this.staging = new Staging(memory, this.heapAddress + residentBytes);
  }

  /** After MEMORY_FULL, the arguments hold the results of all commands but the last that began. */
  run(operation: () => void, args: readonly unknown[], skippedCommandCount: number): unknown {
    const { staging } = this;
    this.args.write(args);
    this.commandCount = 0;
    this.skippedCommandCount = skippedCommandCount;
    try {
      operation();
      // A command list has flushed each batch that succeeded.
      if (this.result === false || this.commandCount > 0) staging.discardOutputs();
      staging.flush();
      return this.result;
    } catch (error) {
      this.stackPointer.value = this.stackAddress;
      if (error === MEMORY_FULL && this.commandCount > 0) staging.flush();
      throw error;
    } finally {
      staging.reset();
      this.args.clear();
      this.result = undefined;
    }
  }

  private throwError(isTypeError: number, formatAddress: number, ...values: number[]): never {
    const { bytes } = this.memory;
    const format = readAscii(bytes, formatAddress, bytes.indexOf(0, formatAddress) - formatAddress);
    throw new (isTypeError ? TypeError : RangeError)(format.replaceAll(/%z[ud]/g, () => String(values.shift())));
  }

  private createImports() {
    const { memory } = this;
    return {
      mapBuffer: (index: number, byteOffset: number, byteLength: number, access: number) => {
        const { buffers, starts, ends } = this.args;
        const start = starts[index] + byteOffset;
        return this.staging.map(buffers[index] as ArrayBufferLike, start, start + byteLength, ends[index], access);
      },
      copyBytes: (source: number, sourceOffset: number, target: number, targetOffset: number, byteLength: number) =>
        this.args
          .viewBytes(target, targetOffset, byteLength)
          .set(this.args.viewBytes(source, sourceOffset, byteLength)),
      allocate: (byteLength: number) => this.staging.allocate(byteLength),
      setNumber: (value: number) => {
        this.result = value;
      },
      setBoolean: (value: number) => {
        this.result = value !== 0;
      },
      setAscii: (address: number, length: number) => {
        this.result = readAscii(memory.bytes, address >>> 0, length);
      },
      setUtf16: (address: number, length: number) => {
        this.result = readUtf16(memory.buffer, address >>> 0, length);
      },
      throwError: this.throwError.bind(this),
      beginTask: () => this.staging.beginTask(),
      beginCommand: () => this.commandCount++ >= this.skippedCommandCount,
      endBatch: () => this.staging.flush(),
    };
  }
}
