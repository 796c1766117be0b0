interface Runtime {
  wasmModule: WebAssembly.Module | undefined;
  /** Set only by the entry points that read zstd. */
  loadZstdModule?: () => WebAssembly.Module;
  /** Whether it is a server runtime in which each request has its own timers and events. */
  isEdge: boolean;
}

/** What differs between the web runtimes. Each entry point imports a variants/set-up-*.ts before the library. */
export const runtime: Runtime = { wasmModule: undefined, isEdge: false };
