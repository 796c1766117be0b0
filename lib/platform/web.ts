// `#platform` in browsers and edge runtimes. test/web/platform.test-d.ts checks it against node.ts.
export * from './web/codecs.ts';
export * from './web/event-loop.ts';
export * from './web/files.ts';
export * from './web/format-value.ts';
export * from './web/kernels.ts';
export * from './web/memory.ts';
export * from './web/own-zstd.ts';
export * from './web/streams.ts';
export * from './web/text.ts';
export * from './web/values.ts';
export * from './web/workers.ts';
export * from './web/zstd.ts';
