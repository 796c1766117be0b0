// scripts/module-builds.ts resolves these.

/** The WebAssembly module, compressed with zstd, as base64. Empty if it is not built. */
declare module 'lanepack:wasm-string' {
  const base64: string;
  export default base64;
}

declare module 'lanepack:wasm-file*' {
  const wasmModule: WebAssembly.Module;
  export default wasmModule;
}

/** The same for the zstd decoder. */
declare module 'lanepack:zstd-string' {
  const base64: string;
  export default base64;
}

declare module 'lanepack:zstd-file*' {
  const zstdModule: WebAssembly.Module;
  export default zstdModule;
}
