// `#platform` on Node: all that the library needs beyond ECMAScript and the web APIs that every runtime has. Another
// backend exports the same names. Built-in modules load on first use, so that `import 'lanepack'` loads few of them.
// Only `export *` lets the bundler keep a module out of the entry points that do not use it.

export * from './node/event-loop.ts';
export * from './node/file-destination.ts';
export * from './node/file-reader.ts';
export * from './node/kernels.ts';
export * from './node/locked-file.ts';
export * from './node/memory.ts';
export * from './node/streams.ts';
export * from './node/text.ts';
export * from './node/unlinked-file.ts';
export * from './node/values.ts';
export * from './node/workers.ts';
export * from './node/zlib.ts';
