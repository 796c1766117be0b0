const WASM_PAGE_BYTES = 65_536;

type ArrayConstructor<T> = new (buffer: ArrayBuffer, byteOffset: number, length: number) => T;

/** The part of WebAssembly that is used here; Node's types do not declare it. */
declare const WebAssembly: { Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer } };

/**
 * Allocates a zeroed array with the type and length of `template`, `byteOffset` bytes past a page boundary.
 * Only WebAssembly memory guarantees that alignment.
 */
export function allocateAligned<T extends ArrayBufferView & { length: number }>(template: T, byteOffset = 0): T {
  const { buffer } = new WebAssembly.Memory({
    initial: Math.ceil((template.byteLength + byteOffset) / WASM_PAGE_BYTES),
  });
  return new (template.constructor as ArrayConstructor<T>)(buffer, byteOffset, template.length);
}
